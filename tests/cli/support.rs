use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub const SHOP: &[(&str, &str)] = &[
    (
        "package.json",
        r#"{"name": "shop", "description": "A shop", "dependencies": {"express": "^4.0.0"}}"#,
    ),
    (
        "README.md",
        "# Shop\n\nSells things to people.\n\n## Deploying\n\nRun the zeppelin script.\n",
    ),
    ("src/index.ts", "import { serve } from './http/server'\nserve()\n"),
    (
        "src/http/server.ts",
        "import { parseCookie } from './cookie'\nimport { total } from '../cart/total'\n\n\
         export function serve() {\n  return [parseCookie(''), parseCookie('a'), total([])]\n}\n",
    ),
    (
        "src/http/cookie.ts",
        "// Splits a header into pairs.\nexport function parseCookie(header: string) {\n  return header.split(';')\n}\n\n\
         function checkExpiry(days: number) {\n  throw new Error(`lifetime of ${days} days is beyond what browsers will keep`)\n}\n",
    ),
    (
        "src/cart/total.ts",
        "import { round } from '../utils/round'\n// 合計金額を計算する\nexport function total(prices: number[]) {\n  return round(prices.length)\n}\n",
    ),
    (
        "src/utils/round.ts",
        "export function round(amount: number) {\n  return Math.round(amount)\n}\n",
    ),
    (
        "tests/cookie.test.ts",
        "import { parseCookie } from '../src/http/cookie'\nparseCookie('flavour=ginger')\n",
    ),
    ("tests/server.test.ts", "import { serve } from '../src/http/server'\nserve()\n"),
];

pub struct Repo {
    scratch: TempDir,
    pub root: PathBuf,
}

impl Repo {
    /// A folder that is no git repository.
    pub fn plain(files: &[(&str, &str)]) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let repo = Self { root: scratch.path().join("project"), scratch };
        fs::create_dir_all(&repo.root).unwrap();
        fs::create_dir_all(repo.outside("home")).unwrap();
        files.iter().for_each(|(path, text)| repo.write(path, text));
        repo
    }

    /// A repository with the files in one commit.
    pub fn new(files: &[(&str, &str)]) -> Self {
        let repo = Self::plain(files);
        repo.git(&["init", "-q", "-b", "main"]);
        repo.commit("Start");
        repo
    }

    pub fn cloned(&self, options: &[&str]) -> Self {
        let clone = Self::plain(&[]);
        clone.git(
            &[&["clone", "-q"], options, &[&format!("file://{}", self.root.display()), "."]]
                .concat(),
        );
        clone
    }

    /// A path beside the project.
    pub fn outside(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    pub fn append(&self, path: &str, text: &str) {
        self.write(path, fs::read_to_string(self.root.join(path)).unwrap_or_default() + text);
    }

    pub fn remove(&self, path: &str) {
        let path = self.root.join(path);
        if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }.unwrap();
    }

    pub fn program(&self, program: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(&self.root).stdin(Stdio::null()).env_clear();
        command.env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", self.outside("home"));
        // What Windows needs to find its libraries, and its name for HOME.
        command
            .envs(std::env::var_os("SYSTEMROOT").map(|folder| ("SYSTEMROOT", folder)))
            .env("USERPROFILE", self.outside("home"));
        command.env("LODEMAP_CACHE", self.outside("cache")).env("GIT_CONFIG_NOSYSTEM", "1");
        for role in ["AUTHOR", "COMMITTER"] {
            command
                .env(format!("GIT_{role}_NAME"), "test")
                .env(format!("GIT_{role}_EMAIL"), "test@example.com");
        }
        command
    }

    pub fn git(&self, arguments: &[&str]) -> String {
        succeeded(self.program("git", arguments).output().unwrap())
    }

    pub fn commit(&self, message: &str) {
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "-m", message]);
    }

    /// Changes each file a little and commits.
    pub fn touch(&self, paths: &[&str], message: &str) {
        paths.iter().for_each(|path| self.append(path, "\n"));
        self.commit(message);
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        self.program(env!("CARGO_BIN_EXE_lodemap"), arguments)
    }

    pub fn run(&self, arguments: &[&str]) -> Output {
        self.command(arguments).output().unwrap()
    }

    pub fn run_with_stdin(&self, arguments: &[&str], input: &[u8]) -> Output {
        let mut child = self
            .command(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        // The child may refuse the input before it has all been written.
        drop(child.stdin.take().unwrap().write_all(input));
        child.wait_with_output().unwrap()
    }

    pub fn ok(&self, arguments: &[&str]) -> String {
        succeeded(self.run(arguments))
    }

    /// What a command that must fail with exit code 2 says.
    pub fn error(&self, arguments: &[&str]) -> String {
        failed(&self.run(arguments))
    }

    pub fn json(&self, arguments: &[&str]) -> Value {
        parse(&self.ok(&[arguments, &["--json"]].concat()))
    }

    /// The files that `locate` gives, best first.
    pub fn locate(&self, arguments: &[&str]) -> Vec<String> {
        column(&self.json(&[&["locate"], arguments].concat()), "file")
    }

    /// A repository with a committed context.
    pub fn with_context(files: &[(&str, &str)]) -> Self {
        let repo = Self::new(files);
        repo.ok(&["init"]);
        repo.commit("Add the context");
        repo
    }

    /// Edits a context file as a person would.
    pub fn edit(&self, name: &str, change: impl FnOnce(&mut Value)) {
        let mut document = self.context(name);
        change(&mut document);
        self.write(&format!(".context/{name}.json"), format!("{document:#}"));
    }

    pub fn depend_on(&self, name: &str, version: &str) {
        let mut manifest = parse(&self.read("package.json"));
        manifest["dependencies"][name] = version.into();
        self.write("package.json", format!("{manifest:#}"));
    }

    pub fn has_drift(&self, flags: &[&str]) -> bool {
        let output = self.run(&[&["diff", "--check"], flags].concat());
        assert_ne!(output.status.code(), Some(2), "{}", stderr(&output));
        !output.status.success()
    }

    /// Updates, and checks that nothing is left for a second update.
    pub fn update(&self) -> String {
        let said = self.ok(&["update"]);
        assert_eq!(self.ok(&["update"]), "Up to date.\n");
        assert!(!self.has_drift(&[]));
        said
    }

    pub fn context(&self, name: &str) -> Value {
        parse(self.read(&format!(".context/{name}.json")).trim_start_matches('\u{feff}'))
    }
}

pub fn succeeded(output: Output) -> String {
    assert!(
        output.status.success(),
        "{}: {}{}",
        output.status,
        stderr(&output),
        String::from_utf8_lossy(&output.stdout)
    );
    String::from_utf8(output.stdout).unwrap()
}

pub fn failed(output: &Output) -> String {
    assert_eq!(output.status.code(), Some(2), "{}", stderr(output));
    assert!(output.stdout.is_empty());
    stderr(output)
}

pub fn stderr(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}

pub fn parse(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

pub fn strings(list: &Value) -> Vec<String> {
    items(list).iter().map(|item| item.as_str().unwrap().to_owned()).collect()
}

/// One key of each object in a list.
pub fn column(list: &Value, key: &str) -> Vec<String> {
    items(list).iter().map(|item| item[key].as_str().unwrap().to_owned()).collect()
}

/// Leaves out the empty files that stand for a folder's lock on Windows.
pub fn files_below(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let entries = entries.filter(|path| !(cfg!(windows) && path.ends_with(".lock")));
    entries.flat_map(|path| if path.is_dir() { files_below(&path) } else { vec![path] }).collect()
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}

/// The item of a list that has this `path`.
pub fn at_path<'a>(list: &'a mut Value, path: &str) -> &'a mut Value {
    list.as_array_mut().unwrap().iter_mut().find(|item| item["path"] == path).unwrap()
}

pub fn push(list: &mut Value, item: Value) {
    *list = items(list).iter().cloned().chain([item]).collect();
}

pub fn binary_folder() -> PathBuf {
    Path::new(env!("CARGO_BIN_EXE_lodemap")).parent().unwrap().to_owned()
}

/// The PATH with `folders` before it.
pub fn path_with(folders: &[PathBuf]) -> std::ffi::OsString {
    let usual = std::env::var_os("PATH").unwrap();
    std::env::join_paths(folders.iter().cloned().chain(std::env::split_paths(&usual))).unwrap()
}

pub fn write_script(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
    #[cfg(unix)]
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
}
