//! `lodemap locate`: which files a query finds, and what is said about each.

mod code;
mod reports;

use proptest::collection::vec;
use proptest::sample::select;
use proptest::strategy::Strategy;
use proptest::test_runner::{Config, RngSeed};
use proptest::{prop_assert, proptest};
use serde_json::json;

use crate::support::*;

#[test]
fn a_templates_boilerplate_does_not_outweigh_a_report() {
    let form = "// Describe the bug: steps to reproduce, expected behavior, environment, checked existing issues, node version\n";
    let repo = Repo::new(&[SHOP, &[("src/bug/reproduce.ts", &*form.repeat(5))]].concat());
    let report = "### Describe the bug\n<!-- Give the steps\nto reproduce the bug -->\nA header is cut in two\n\n**Steps to reproduce**\n\
        ### Expected behavior\n- [x] I checked existing issues\n### Environment\n- node version: 20.1.0\n";
    assert_eq!(repo.locate(&[report]), ["src/http/cookie.ts"]);
}

#[test]
fn a_public_name_leads_through_a_renaming_to_its_definition() {
    let repo = Repo::new(&[
        ("pkg/__init__.py", "from .inner import _make as build_widget\n"),
        ("pkg/inner.py", "def _make(): pass\n"),
        ("pkg/other.py", "def build(): pass\n"),
    ]);
    assert_eq!(repo.locate(&["pkg.build_widget"])[0], "pkg/inner.py");
    assert!(repo.locate(&["`build_widget` returns nothing"]).contains(&"pkg/inner.py".to_owned()));
}

#[test]
fn a_task_gives_the_file_with_reasons_symbols_importers_and_tests() {
    let repo = Repo::new(SHOP);
    let hit = &repo.json(&["locate", "fix", "the", "cookie", "parser"])[0];
    assert_eq!(
        (&hit["file"], &hit["module"], &hit["importedBy"]),
        (&json!("src/http/cookie.ts"), &json!("src/http"), &json!(1))
    );
    assert_eq!(hit["symbols"][0], json!({"name": "parseCookie", "line": 2, "endLine": 4}));
    assert_eq!(strings(&hit["tests"]), ["tests/cookie.test.ts", "tests/server.test.ts"]);
    assert_has(
        &repo.ok(&["locate", "fix the cookie parser"]),
        &["1. src/http/cookie.ts · 1 importer", "path has cookie", "at: parseCookie 2-4"],
    );
    assert_eq!(
        repo.git(&["status", "--porcelain", "--ignored"]),
        "",
        "locate writes nothing into the project"
    );
}

#[test]
fn a_name_leads_to_its_definition_before_its_callers() {
    let repo = Repo::new(SHOP);
    repo.write("src/parse-cookie-usage.ts", "parseCookie()\n".repeat(50));
    repo.commit("Call parseCookie everywhere");
    for query in ["parseCookie", "parse_cookie", "`parseCookie()`", "checkExpiry"] {
        assert_eq!(repo.locate(&[query])[0], "src/http/cookie.ts", "{query}");
    }
}

#[test]
fn an_error_message_leads_to_the_line_that_raises_it() {
    let repo = Repo::new(SHOP);
    repo.write(
        "src/browsers/lifetime.ts",
        "export const lifetime = 'days browsers keep beyond error'\n",
    );
    let hit =
        &repo.json(&["locate", "Error: lifetime of 900 days is beyond what browsers will keep"])[0];
    assert_eq!(
        (&hit["file"], &hit["symbols"][0]["name"]),
        (&json!("src/http/cookie.ts"), &json!("checkExpiry"))
    );
    assert_has(&hit["reasons"].to_string(), &["line 7 has"]);
}

#[test]
fn a_traceback_on_stdin_leads_to_its_innermost_frame() {
    let function = |name: &str| format!("def other():\n    pass\n\ndef {name}():\n    step()\n");
    let repo = Repo::new(&[
        ("shop/pay.py", &function("run")),
        ("shop/bank.py", &function("run")),
        ("shop/decoder.py", &function("run")),
    ]);
    let report = "It crashes\r\n\r\nTraceback (most recent call last):\r\n  File \"C:\\env\\site-packages\\shop\\pay.py\", line 5, in run\r\n  \
                  File \"/env/site-packages/shop/bank.py\", line 2, in other\r\n  File \"/usr/lib/python3/json/decoder.py\", line 9, in run\r\nKeyError: 1";
    let hits =
        parse(&succeeded(repo.run_with_stdin(&["locate", "--json", "-"], report.as_bytes())));
    assert_eq!(column(&hits, "file"), ["shop/bank.py", "shop/pay.py", "shop/decoder.py"]);
    assert!(column(&hits[0]["symbols"], "name").contains(&"other".to_owned()), "{hits}");
}

#[test]
fn japanese_is_found_without_spaces() {
    let repo = Repo::new(SHOP);
    for query in ["合計金額の計算が間違っている", "金額"] {
        assert_eq!(repo.locate(&[query]), ["src/cart/total.ts"]);
    }
}

#[test]
fn an_abbreviation_meets_its_word() {
    let repo = Repo::new(&[("a.py", "def read_cfg(): ...\n"), ("b.py", "def write(): ...\n")]);
    assert_eq!(repo.locate(&["configuration"]), ["a.py"]);
}

#[test]
fn past_commits_lead_to_files_that_lack_the_words_even_after_a_rename() {
    let repo = Repo::new(SHOP);
    repo.touch(&["src/utils/round.ts"], "Stop losing a penny on invoices");
    repo.git(&["mv", "src/utils/round.ts", "src/utils/money.ts"]);
    repo.commit("Move");
    let hit = &repo.json(&["locate", "penny missing from invoice"])[0];
    assert_eq!(hit["file"], "src/utils/money.ts");
    assert_has(&hit["reasons"].to_string(), &["Stop losing a penny"]);
}

#[test]
fn flags_choose_what_is_searched() {
    let repo = Repo::new(SHOP);
    assert!(!repo.locate(&["cookie"]).contains(&"tests/cookie.test.ts".to_owned()));
    assert!(repo.locate(&["cookie", "--tests"]).contains(&"tests/cookie.test.ts".to_owned()));
    assert_eq!(
        repo.locate(&["ginger"]),
        ["tests/cookie.test.ts"],
        "tests are searched when nothing else matches"
    );
    assert!(repo.locate(&["zeppelin"]).is_empty());
    assert_eq!(
        repo.json(&["locate", "zeppelin", "--docs"])[0]["symbols"][0],
        json!({"name": "Deploying", "line": 5, "endLine": 7})
    );
    assert_eq!(repo.locate(&["total", "--scope", "./src/http/"]), ["src/http/server.ts"]);
    assert_has(&repo.ok(&["locate", "cookie", "--limit", "1"]), &["+1 more"]);
    assert_has(
        &repo.error(&["locate", "total", "--scope", "src/htp"]),
        &["did you mean src/http?"],
    );
}

#[test]
fn other_languages_are_searched_by_text() {
    let repo = Repo::new(&[
        ("Ledger.hs", "module Ledger where\nreconcileAccounts = id\n"),
        ("a.py", "x = 1\n"),
    ]);
    let hit = &repo.json(&["locate", "reconcile accounts"])[0];
    assert_eq!((&hit["file"], &hit["line"]), (&json!("Ledger.hs"), &json!(2)));
}

#[test]
fn no_match_says_what_was_searched_and_lists_the_hubs() {
    let repo = Repo::new(SHOP);
    assert_has(
        &repo.ok(&["locate", "xylophone"]),
        &["No match for xylophone", "8 files", "src/cart/total.ts · 1 importer"],
    );
    assert_eq!(repo.json(&["locate", "xylophone"]), json!([]));
}

#[test]
fn eight_hits_fit_in_about_600_tokens() {
    let repo = Repo::plain(&[]);
    for n in 0..12 {
        let functions: String =
            (0..5).map(|m| format!("export function refreshSessionToken{m}() {{}}\n")).collect();
        repo.write(
            &format!("packages/identity/src/session/refresher{n}.ts"),
            format!("// {n}\n{functions}"),
        );
        for kind in ["unit", "wire", "load"] {
            repo.write(
                &format!("packages/identity/tests/session/refresher{n}.{kind}.test.ts"),
                format!("import '../../src/session/refresher{n}'\n"),
            );
        }
    }
    let text = repo.ok(&["locate", "refresh the session token"]);
    assert_has(&text, &["\n8. ", "+4 more"]);
    assert!(text.chars().count() <= 4 * 600, "{text}");
}

#[test]
fn it_works_from_a_subfolder_and_with_root() {
    let repo = Repo::new(SHOP);
    let below = repo
        .command(&["locate", "round", "--scope", ".", "--json"])
        .current_dir(repo.root.join("src/cart"))
        .output()
        .unwrap();
    assert_eq!(column(&parse(&succeeded(below)), "file"), ["src/cart/total.ts"]);
    assert_eq!(repo.locate(&["round", "--root", "src"])[0], "utils/round.ts");
    assert_has(&repo.error(&["locate", "round", "--root", "nowhere"]), &["nowhere"]);
}

#[test]
fn a_query_that_is_empty_or_huge_is_refused() {
    let repo = Repo::new(SHOP);
    assert_has(&repo.error(&["locate", " "]), &["empty"]);
    assert_has(
        &failed(&repo.run_with_stdin(&["locate", "-"], &vec![b'a'; 3 << 20])),
        &["over 1 MiB"],
    );
}

#[test]
fn no_query_breaks_it() {
    let repo = Repo::new(SHOP);
    let project =
        lodemap::Project::open(&repo.root).unwrap().with_cache(Some(repo.outside("cache")));
    let pieces = [
        "cookie",
        "src/http/cookie.ts",
        ":7",
        ": ",
        "(",
        "\"",
        "`",
        ".",
        "::",
        "/",
        "\\",
        "\n",
        " ",
        "é",
        "合計",
        "🐛",
        "_",
        "-",
        "9999999999",
        "\u{301}",
    ];
    let queries = vec(select(pieces.to_vec()), 1..14).prop_map(|pieces| pieces.concat());
    let config = Config {
        cases: 300,
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        ..Config::default()
    };
    proptest!(config, |(query in queries)| {
        let mut options = lodemap::LocateOptions::default();
        options.code = query.len() % 2 == 0;
        match project.locate(&query, &options) {
            Ok(located) => {
                for hit in &located.hits {
                    prop_assert!(hit.score.is_finite() && !hit.reasons.is_empty());
                    prop_assert!((0.0..=1.0).contains(&hit.confidence));
                }
            }
            Err(_) => prop_assert!(query.trim().is_empty()),
        }
    });
}

#[test]
fn a_frame_counts_only_if_it_can_be_this_projects_file() {
    let repo = Repo::new(&[
        ("package.json", "{\n\"name\": \"shop\"\n}"),
        ("lib/utils.js", "function round() {}\n"),
    ]);
    let points = |frame: &str| {
        repo.ok(&["locate", &format!("at round ({frame}:1:5)")]).contains("points at line 1")
    };
    for own in [
        "/srv/app/lib/utils.js",
        "/app/node_modules/shop/lib/utils.js",
        "/go/pkg/mod/x.test/shop@v1.2.0/lib/utils.js",
        "utils.js",
    ] {
        assert!(points(own), "{own}");
    }
    for other in ["/app/node_modules/body-parser/lib/utils.js", "/home/someone/myapp/utils.js"] {
        assert!(!points(other), "{other}");
    }
}

#[test]
fn reasons_are_in_the_users_words() {
    let repo = Repo::new(SHOP);
    assert_has(&repo.ok(&["locate", "合計金額が違う"]), &["mentions 合計金額\n"]);
    assert_has(&repo.ok(&["locate", "クッキー"]), &["No match for クッキー"]);
    assert_has(&repo.ok(&["locate", "cookie xylophone"]), &["No file has: xylophone"]);
    assert_has(&repo.ok(&["locate", "=>"]), &["no word"]);
}

#[test]
fn a_dotnet_frame_leads_to_its_line() {
    let repo = Repo::new(&[("Jar.cs", "class Jar {\n  void Fill() {}\n  void Seal() {}\n}\n")]);
    assert_eq!(
        repo.json(&["locate", r"in C:\shop\src\Jar.cs:line 3"])[0]["symbols"][0]["name"],
        "Seal"
    );
}
