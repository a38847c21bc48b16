//! An answer claims no more than was read, and git's settings do not change it.

use std::fs::File;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use crate::support::*;

/// libgit2 reads the first of these, and only the `git` command reads the second.
const OBJECT_FORMATS: [&str; 2] = ["sha1", "sha256"];

fn uncommitted(object_format: &str, files: &[(&str, &str)]) -> Repo {
    let repo = Repo::plain(files);
    repo.git(&["init", "-q", "-b", "main", "--object-format", object_format]);
    repo
}

fn shop(object_format: &str) -> Repo {
    let repo = uncommitted(object_format, SHOP);
    repo.commit("Start");
    repo
}

/// Changes a file's time but not its contents, so that git has to read it again.
fn change_time(repo: &Repo, path: &str) {
    let file = File::options().write(true).open(repo.root.join(path)).unwrap();
    file.set_modified(SystemTime::now() - Duration::from_secs(100)).unwrap();
}

#[test]
fn unread_files_are_not_said_to_have_no_dependents() {
    let repo = Repo::new(SHOP);
    repo.write("App/Metrics.hs", "data Metrics = Metrics\n");
    repo.write("src/huge.py", "# filler\n".repeat(300_000));
    for path in ["App/Metrics.hs", "src/huge.py", "package.json"] {
        for arguments in [&["impact", path][..], &["impact", path, "src/index.ts"]] {
            let text = repo.ok(arguments);
            assert_has(&text, &[&format!("What uses {path} is unknown")]);
            assert!(!text.contains("No dependents"), "{text}");
            assert_eq!(repo.json(arguments)["dependentsUnknown"], json!([path]));
        }
    }
    assert_has(&repo.ok(&["impact", "src/index.ts"]), &["No dependents outside tests."]);
    let limited = repo.json(&["impact", "App", "package.json", "--limit", "1"]);
    assert_eq!(items(&limited["caveats"]).len(), 2);
    assert_has(&repo.ok(&["map", "App/Metrics.hs"]), &["is unknown"]);
    assert_has(&repo.ok(&["locate", "metrics"]), &["Metrics.hs · importers unknown"]);

    repo.write("src/small.py", "");
    repo.write("src/page.astro", "---\nimport './index'\n---\n");
    assert_has(&repo.ok(&["impact", "src/small.py"]), &["imports of src/huge.py were not read"]);
    assert_has(&repo.ok(&["impact", "src/index.ts"]), &["imports of src/page.astro were not read"]);
}

#[test]
fn a_shallow_clone_says_that_its_history_is_short() {
    for format in OBJECT_FORMATS {
        let origin = shop(format);
        origin.touch(&["README.md"], "Seems to add every file");
        origin.touch(&["src/index.ts"], "Latest");
        let clone = origin.cloned(&["--depth=2"]);
        assert_eq!(column(&clone.json(&["why", "src/index.ts"])["commits"], "subject"), ["Latest"]);
        for target in ["src/cart/total.ts", "src/cart/total.ts:total", "src/cart"] {
            assert_eq!(clone.json(&["why", target])["commits"], json!([]));
            let text = clone.ok(&["why", target]);
            assert_has(&text, &["No decision, memory or note concerns it.", "is shallow"]);
        }
        assert_has(&clone.ok(&["impact", "src/index.ts"]), &["by imports or names.", "is shallow"]);
        assert_has(&clone.ok(&["locate", "walrus"]), &["paths and text of", "is shallow"]);
        assert_has(&stderr(&clone.run(&["locate", "walrus", "--json"])), &["is shallow"]);
        assert_has(&clone.error(&["impact", "gone.ts"]), &["is shallow"]);
    }
}

#[test]
fn unreadable_history_is_told_from_none() {
    for format in OBJECT_FORMATS {
        let repo = uncommitted(format, SHOP);
        assert_has(&repo.ok(&["why", "src/index.ts"]), &["note or commit concerns it"]);
        repo.commit("Feed the walrus");
        repo.touch(&["src/index.ts"], "Feed the narwhal");
        let head = repo.git(&["rev-parse", "HEAD"]);
        let object = repo.root.join(format!(".git/objects/{}/{}", &head[..2], head[2..].trim()));
        std::fs::rename(&object, repo.outside("object")).unwrap();
        for arguments in
            [["why", "src/index.ts"], ["impact", "src/index.ts"], ["locate", "narwhal"]]
        {
            assert_has(&repo.ok(&arguments), &["history could not be read"]);
        }
        std::fs::rename(repo.outside("object"), &object).unwrap();
        assert_eq!(repo.locate(&["narwhal"]), ["src/index.ts"]);
    }
}

#[test]
fn an_uncommitted_symbol_has_the_commits_of_its_file() {
    let repo = Repo::new(SHOP);
    repo.append("src/cart/total.ts", "export function discount() {}\n");
    let why = repo.json(&["why", "src/cart/total.ts:discount"]);
    assert_eq!(column(&why["commits"], "subject"), ["Start"]);
    assert_has(&strings(&why["caveats"])[0], &["not committed yet"]);
}

#[test]
fn only_what_code_can_read_has_tests() {
    let repo = Repo::new(SHOP);
    let untestable = [".github/workflows/server.yml", "docs/cookie.md", "README.md", "LICENSE"];
    let testable = ["package.json", "src/rates.yml"];
    for path in untestable.iter().chain(&testable) {
        repo.write(path, "{}");
    }
    for _ in 0..3 {
        repo.touch(&[&untestable[..], &testable, &["tests/server.test.ts"]].concat(), "Together");
    }
    let tests = |path: &str| column(&repo.json(&["impact", path])["tests"], "file");
    for path in untestable {
        assert_eq!(tests(path), [""; 0], "{path}");
    }
    for path in testable {
        assert_eq!(tests(path), ["tests/server.test.ts"], "{path}");
    }
}

#[test]
fn a_json_list_that_is_cut_says_so_on_stderr() {
    let repo = Repo::with_context(SHOP);
    let matched = repo.locate(&["cookie"]).len();
    let said = stderr(&repo.run(&["locate", "cookie", "--limit", "1", "--json"]));
    assert_eq!(said, format!("+{} more (--limit)\n", matched - 1));
    assert_eq!(stderr(&repo.run(&["locate", "cookie", "--json"])), "");
    for name in ["react", "vue"] {
        repo.depend_on(name, "1.0.0");
        repo.ok(&["update"]);
    }
    assert_has(&stderr(&repo.run(&["history", "--limit", "1", "--json"])), &["more (--limit)"]);
}

#[test]
fn gits_settings_and_variables_change_no_answer() {
    for format in OBJECT_FORMATS {
        let repo = shop(format);
        repo.git(&["mv", "src/utils/round.ts", "src/utils/money.ts"]);
        repo.commit("Move the café");
        repo.git(&["notes", "add", "-m", "A note"]);
        repo.append("src/cart/total.ts", "export const tax = 1\n");
        repo.write("src/año.ts", "");
        let answers = |variables: &[(&str, &str)]| -> Vec<Value> {
            std::fs::remove_dir_all(repo.outside("cache")).ok();
            change_time(&repo, "src/index.ts");
            let commands = "why src/utils/money.ts|why src/utils/money.ts:round|why src|\
                locate café|impact|impact --since HEAD~1";
            let answer = |line: &str| {
                let mut command = repo.command(&line.split(' ').collect::<Vec<_>>());
                parse(&succeeded(command.arg("--json").envs(variables.to_vec()).output().unwrap()))
            };
            commands.split('|').map(answer).collect()
        };
        let expected = answers(&[]);
        assert_eq!(column(&expected[0]["commits"], "subject"), ["Move the café", "Start"]);
        repo.write(
            "../home/.gitconfig",
            "[log]\nshowRoot = false\nshowSignature\nfollow\ndecorate = full\ndate = relative\n\
             [i18n]\nlogOutputEncoding = UTF-16\n[color]\nui = always\n[format]\npretty = raw\n\
             [diff]\nrenames = false\nnoprefix\nrelative\norderFile = missing\nexternal = false\n\
             algorithm = patience\nautoRefreshIndex = false\n[core]\nquotePath = false\n\
             [status]\nshowUntrackedFiles = no\n[notes]\ndisplayRef = *\n",
        );
        let variables = [
            ("GIT_GLOB_PATHSPECS", "1"),
            ("GIT_ICASE_PATHSPECS", "1"),
            ("GIT_INDEX_FILE", "missing"),
            ("GIT_OBJECT_DIRECTORY", "missing"),
        ];
        assert_eq!(answers(&variables), expected);
    }
}

#[cfg(unix)]
#[test]
fn a_file_that_git_converts_is_changed_only_when_it_is_edited() {
    let attributes = "secret.py filter=scramble\nstamped.py ident\nwindows.py text eol=crlf\n";
    let files = [
        (".gitattributes", attributes),
        ("secret.py", "def rate():\n    return 1\n"),
        ("stamped.py", "# $Id$\ndef stamp():\n    return '$Id$'\n"),
        ("windows.py", "a = 1\r\n"),
        ("tests/test_all.py", "from secret import rate\nfrom stamped import stamp\n"),
    ];
    for format in OBJECT_FORMATS {
        let repo = uncommitted(format, &files);
        for step in ["clean", "smudge"] {
            repo.git(&["config", &format!("filter.scramble.{step}"), "tr 19 91"]);
        }
        repo.commit("Start");
        repo.remove("stamped.py");
        repo.git(&["checkout", "stamped.py"]);
        for (path, _) in files {
            change_time(&repo, path);
        }
        assert_eq!(repo.json(&["impact"])["changed"], json!([]));
        assert!(!repo.ok(&["impact", "secret.py", "stamped.py"]).contains("which changed"));
        repo.write("secret.py", "def rate():\n    return 2\n");
        assert_eq!(repo.json(&["impact"])["changed"], json!(["secret.py"]));
    }
}

#[test]
fn a_message_in_another_encoding_reads_correctly() {
    let messages: [(&str, &[u8], &str); 2] = [
        ("ISO-8859-1", b"walrus caf\xe9", "walrus café"),
        ("CP932", b"walrus \x94\x4c", "walrus 猫"),
    ];
    for format in OBJECT_FORMATS {
        for (encoding, bytes, subject) in messages {
            let repo = shop(format);
            repo.git(&["config", "i18n.commitEncoding", encoding]);
            repo.write("../message", bytes);
            repo.append("src/index.ts", "\n");
            repo.git(&["commit", "-qa", "-F", "../message"]);
            assert_has(&repo.ok(&["locate", "walrus"]), &[subject]);
            assert_has(&repo.ok(&["why", "src/index.ts"]), &[subject]);
        }
    }
}

#[test]
fn a_subject_loses_its_secrets_before_it_is_shortened_or_cached() {
    for format in OBJECT_FORMATS {
        let repo = shop(format);
        let token = format!("ghp_{}", "Zq8xW3nB7vK2mP9rT4yL6cD1fG5hJ0sA1b2c");
        repo.touch(&["src/index.ts"], &format!("walrus {token} {} {token}", "x".repeat(238)));
        for arguments in [["locate", "walrus"], ["why", "src/index.ts"]] {
            let text = repo.ok(&arguments);
            assert!(text.contains("walrus [REDACTED]") && !text.contains("ghp_"), "{text}");
        }
        for file in files_below(&repo.outside("cache")) {
            assert!(!String::from_utf8_lossy(&std::fs::read(file).unwrap()).contains("ghp_Z"));
        }
    }
}

#[test]
fn in_a_large_change_each_file_still_finds_its_namesake() {
    for format in OBJECT_FORMATS {
        let repo = uncommitted(format, &[]);
        let apps = 0..70;
        for app in apps.clone() {
            repo.write(&format!("app{app}/models.py"), "");
            repo.write(&format!("app{app}/old.py"), "");
            repo.write(&format!("tests/app{app}/test_models.py"), "");
        }
        repo.commit("Start");
        let mut paths = String::new();
        for app in apps.clone() {
            repo.remove(&format!("app{app}/old.py"));
            paths += &format!("app{app}/models.py\napp{app}/old.py\n");
        }
        repo.commit("Delete");
        let output = repo.run_with_stdin(&["impact", "--stdin", "--json"], paths.as_bytes());
        let impact = parse(&succeeded(output));
        assert_eq!(items(&impact["changed"]).len(), 2 * apps.len());
        let reasons = column(&impact["tests"], "reason");
        for app in apps {
            assert!(reasons.contains(&format!("named after app{app}/models.py")), "{app}");
        }
    }
}
