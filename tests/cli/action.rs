//! The GitHub Action's scripts, against a bare remote and a stand-in for `gh`.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use crate::support::*;

const PROJECT: &str = env!("CARGO_MANIFEST_DIR");
const BRANCH: &str = "lodemap/update-context";
/// Keeps one pull request's state in files, and logs what changes it.
const GH: &str = r#"#!/bin/sh
if [ "$1" = api ]; then
  for word; do case $word in body=@*) body=${word#body=@} ;; POST | PATCH) method=$word ;; esac; done
  [ "$2" != user ] || exit 1
  [ -n "$method" ] || { [ ! -f "$STATE/comment" ] || echo 7; exit; }
  [ -z "$READ_ONLY" ] || exit 1
  cp "$body" "$STATE/comment" && echo "$method" >>"$STATE/log" && echo https://example.com/comment/7
  exit
fi
action=$2
case $action in create | edit | close) echo "$action" >>"$STATE/log" ;; esac
while [ $# -gt 0 ]; do
  case $1 in --base) echo "$2" >"$STATE/base" ;; --body-file) cp "$2" "$STATE/body" ;; esac
  shift
done
case $action in
  list) cat "$STATE/open" 2>/dev/null || true ;;
  view) cat "$STATE/base" ;;
  create) echo https://example.com/pull/1 | tee "$STATE/open" ;;
  close) rm "$STATE/open" ;;
esac
"#;

struct Site {
    author: Repo,
    remote: String,
}

struct Job {
    checkout: Repo,
    output: Output,
}

impl Site {
    fn new(author: Repo) -> Self {
        let remote = author.outside("remote.git").display().to_string();
        author.git(&["clone", "-q", "--bare", ".", &remote]);
        author.git(&["remote", "add", "origin", &remote]);
        write_script(&author.outside("stand-ins/gh"), GH);
        Self { author, remote }
    }

    fn push(&self, path: &str, text: &str) {
        self.author.write(path, text);
        self.author.commit("Change");
        self.author.git(&["push", "-q", "origin", "HEAD"]);
    }

    fn job(&self, clone: &[&str], inputs: &[(&str, &str)]) -> Job {
        let checkout = Repo::plain(&[]);
        checkout
            .git(&[&["clone", "-q"], clone, &[&format!("file://{}", self.remote), "."]].concat());
        let mut step = step(&checkout, "run.sh");
        step.env("PATH", path_with(&[self.author.outside("stand-ins"), binary_folder()]));
        let output = step
            .env("STATE", self.author.outside(""))
            .envs(inputs.iter().copied())
            .output()
            .unwrap();
        Job { checkout, output }
    }

    fn state(&self, name: &str) -> String {
        fs::read_to_string(self.author.outside(name)).unwrap_or_default()
    }

    fn git(&self, arguments: &[&str]) -> String {
        self.author.git(&[&["--git-dir", &self.remote], arguments].concat())
    }
}

impl Job {
    fn file(&self, name: &str) -> String {
        fs::read_to_string(self.checkout.outside(name)).unwrap_or_default()
    }

    fn passed(self) -> Self {
        succeeded(self.output.clone());
        self
    }
}

fn step(checkout: &Repo, script: &str) -> Command {
    let mut command = checkout.program("bash", &[&format!("{PROJECT}/action/{script}")]);
    command.env("GITHUB_ACTION_PATH", PROJECT).env("RUNNER_TEMP", checkout.outside(""));
    for name in ["GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY", "GITHUB_PATH"] {
        command.env(name, checkout.outside(name));
    }
    command
}

#[test]
fn guard_mode_fails_on_drift_with_annotations_and_a_summary() {
    let author = Repo::new(&[
        ("web, app/package.json", r#"{"name": "web"}"#),
        ("web, app/a.ts", "export const a = 1\n"),
    ]);
    author.ok(&["init", "web, app"]);
    author.commit("Add the context");
    let site = Site::new(author);
    let inputs = [("INPUT_CHECK", "true"), ("INPUT_WORKING_DIRECTORY", "web, app")];
    assert_eq!(site.job(&[], &inputs).passed().file("GITHUB_OUTPUT"), "drift=false\n");

    site.push("web, app/100%.ts", "export const b = 1\n");
    let job = site.job(&["--depth=1"], &inputs);
    assert_eq!(job.output.status.code(), Some(1));
    assert_has(
        &String::from_utf8_lossy(&job.output.stdout),
        &["::error file=web%2C app/.context/map.json,", "100%25.ts"],
    );
    assert_has(&job.file("GITHUB_STEP_SUMMARY"), &["## Context drift", "100%.ts"]);
    assert_eq!(
        (job.checkout.git(&["status", "--short"]), site.state("log")),
        (String::new(), String::new())
    );
}

#[test]
fn a_review_keeps_one_comment_or_falls_back_on_the_summary() {
    let author = Repo::with_context(SHOP);
    let target = "src/http/cookie.ts:parseCookie";
    author.ok(&["memory", "add", "Ask @octocat `first`, see #1 <img src=x>", "--file", target]);
    author.ok(&[
        "decision",
        "Split on semicolons",
        "--rationale",
        "The RFC",
        "--files",
        "src/http",
    ]);
    author.commit("Remember");
    let site = Site::new(author);
    site.author.git(&["checkout", "-qb", "work"]);
    let changed = site
        .author
        .read("src/http/cookie.ts")
        .replace("header: string", "header: string, strict: boolean");
    site.push("src/http/cookie.ts", &changed);
    site.author.git(&["checkout", "-q", "main"]);
    site.push("src/unrelated.ts", "export function unrelated() {}\n");

    let inputs = [
        ("INPUT_REVIEW", "true"),
        ("PULL_REQUEST", "1"),
        ("GITHUB_BASE_REF", "main"),
        ("GITHUB_REPOSITORY", "a/b"),
    ];
    for clone in [&["--branch=work"][..], &["--branch=work", "--depth=1"]] {
        assert_eq!(
            site.job(clone, &inputs).passed().file("GITHUB_OUTPUT"),
            "comment=https://example.com/comment/7\n"
        );
        let comment = site.state("comment");
        assert_has(
            &comment,
            &[
                "`parseCookie` has a new signature",
                "`src/http/server.ts:5` uses `parseCookie`",
                "makes stale\n\n- `` Ask @octocat `first`, see #1 <img src=x> ``",
                "Decision: `Split on semicolons`",
                "`tests/cookie.test.ts`",
            ],
        );
        assert!(!comment.contains("unrelated"), "{comment}");
    }
    assert_eq!(site.state("log"), "POST\nPATCH\n");

    let job = site.job(&["--branch=work"], &[&inputs[..], &[("READ_ONLY", "1")]].concat()).passed();
    assert_has(&job.file("GITHUB_STEP_SUMMARY"), &["has a new signature"]);
}

#[test]
fn update_mode_keeps_one_pull_request() {
    for clone in [&[][..], &["--depth=1"]] {
        let site = Site::new(Repo::with_context(SHOP));
        assert_eq!(site.job(clone, &[]).passed().file("GITHUB_OUTPUT"), "drift=false\n");
        assert_eq!(
            (site.git(&["branch", "--list", "lodemap/*"]), site.state("log")),
            (String::new(), String::new())
        );

        site.author.remove(".context/constraints.json");
        site.author.depend_on("redis", "^4.0.0");
        site.push("src/tax.ts", "export const tax = 1\n");
        let job = site.job(clone, &[]).passed();
        assert_eq!(
            job.file("GITHUB_OUTPUT"),
            "drift=true\npull-request=https://example.com/pull/1\n"
        );
        assert_eq!(job.checkout.git(&["diff", "--cached", "--name-only", "origin/main"]), "");
        assert_has(
            &site.git(&["diff", "--name-status", "main", BRANCH]),
            &["A\t.context/constraints.json", "M\t.context/map.json"],
        );
        assert_has(&site.state("body"), &["src/tax.ts"]);

        let tip = site.git(&["rev-parse", BRANCH]);
        site.job(clone, &[]).passed();
        assert_eq!(site.git(&["rev-parse", BRANCH]), tip, "nothing new, so nothing is pushed");

        site.push("src/fee.ts", "export const fee = 1\n");
        site.job(clone, &[]).passed();
        assert_eq!(
            site.git(&["rev-parse", &format!("{BRANCH}^")]),
            site.git(&["rev-parse", "main"])
        );
        assert_has(
            &site.git(&["show", &format!("{BRANCH}:.context/map.json")]),
            &["src/tax.ts", "src/fee.ts"],
        );

        site.author.update();
        site.push("notes.txt", "");
        site.job(clone, &[]).passed();
        assert_eq!(
            (site.state("log"), site.state("base")),
            ("create\nedit\nedit\nclose\n".to_owned(), "main\n".to_owned())
        );
    }
}

#[test]
fn what_a_person_pushed_to_the_branch_stays() {
    let site = Site::new(Repo::with_context(SHOP));
    site.push("src/tax.ts", "export const tax = 1\n");
    site.job(&[], &[]).passed();
    site.author.git(&["fetch", "-q"]);
    site.author.git(&["switch", "-q", BRANCH]);
    site.push(".context/changelog.md", "Mine\n");
    site.author.git(&["switch", "-q", "main"]);
    site.push("src/fee.ts", "export const fee = 1\n");
    assert_has(
        &succeeded(site.job(&["--depth=1"], &[]).output),
        &["::warning::Someone has added to"],
    );
    assert_eq!(site.git(&["show", &format!("{BRANCH}:.context/changelog.md")]), "Mine\n");
}

#[test]
fn a_pull_request_is_not_closed_by_a_dry_run_or_taken_by_another_branch() {
    let site = Site::new(Repo::with_context(SHOP));
    site.push("src/tax.ts", "export const tax = 1\n");
    site.job(&[], &[]).passed();
    assert_eq!(
        site.job(&[], &[("INPUT_ARGS", "update --dry-run")]).passed().file("GITHUB_OUTPUT"),
        "drift=true\n"
    );
    site.author.git(&["switch", "-qc", "release"]);
    site.push("src/fee.ts", "export const fee = 1\n");
    assert_has(&succeeded(site.job(&["--branch=release"], &[]).output), &["is open for main"]);
    assert_eq!(site.state("log"), "create\n");
}

#[test]
fn inputs_stay_text() {
    let site = Site::new(Repo::with_context(SHOP));
    let job = site
        .job(
            &[],
            &[("INPUT_ARGS", r#"annotate src/cart --notes "it's $(touch ran) `touch ran`; *""#)],
        )
        .passed();
    assert_has(
        &site.git(&["show", &format!("{BRANCH}:.context/map.json")]),
        &["it's $(touch ran) `touch ran`; *"],
    );
    assert!(!job.checkout.root.join("ran").exists());

    for input in ["INPUT_ARGS", "INPUT_CHECK", "INPUT_WORKING_DIRECTORY"] {
        let job = site.job(&[], &[(input, "\"$(touch ran)\n::notice::x")]);
        let said = String::from_utf8_lossy(&job.output.stdout);
        assert!(said.starts_with("::error::") && said.lines().count() == 1, "{said}");
        assert!(!job.output.status.success() && !job.checkout.root.join("ran").exists());
    }
}

#[test]
fn a_release_is_used_only_if_it_matches_its_checksum() {
    let runner = Repo::plain(&[]);
    let release =
        runner.outside(&format!("owner/lodemap/releases/download/v{}", env!("CARGO_PKG_VERSION")));
    let download = |version: &str| {
        drop(fs::remove_file(runner.outside("GITHUB_OUTPUT")));
        let mut step = step(&runner, "download.sh");
        step.env("GITHUB_SERVER_URL", format!("file://{}", runner.outside("").display()))
            .env("INPUT_VERSION", version);
        let output = step
            .envs([
                ("ACTION_REPOSITORY", "owner/lodemap"),
                ("RUNNER_OS", "Linux"),
                ("RUNNER_ARCH", "X64"),
            ])
            .output();
        (output.unwrap(), fs::read_to_string(runner.outside("GITHUB_OUTPUT")).unwrap_or_default())
    };
    assert!(download("").1.starts_with("source-hash="), "with no release, it is built");
    assert!(!download("1.0.0/../$(x)").0.status.success());

    let built: PathBuf = runner.outside("built");
    write_script(&built.join("lodemap"), "#!/bin/sh\necho released\n");
    let package = [
        &format!("{PROJECT}/action/package.sh"),
        built.to_str().unwrap(),
        "x86_64-unknown-linux-gnu",
        release.to_str().unwrap(),
    ];
    succeeded(runner.program("bash", &package).output().unwrap());
    let (output, outputs) = download("");
    assert_eq!((succeeded(output).as_str(), outputs.as_str()), ("released\n", "found=true\n"));

    fs::write(release.join("lodemap-x86_64-unknown-linux-gnu.tar.gz.sha256"), "0  x\n").unwrap();
    assert_has(&String::from_utf8_lossy(&download("").0.stdout), &["does not match its checksum"]);
    assert!(!runner.outside("lodemap/bin/lodemap").exists());
}
