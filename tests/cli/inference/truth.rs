//! Shapes of real projects that invite a false statement.

use serde_json::json;

use super::assert_infers;
use crate::support::*;

#[test]
fn a_go_framework_counts_only_where_the_product_is_built_on_it() {
    let folders: Vec<String> = ('a'..='j').map(|name| format!("{name}/{name}.go")).collect();
    let manifest = "module example.com/srv\nrequire (\n\tgithub.com/go-chi/chi/v5 v5.0.0\n\tgithub.com/spf13/cobra v1.0.0\n)\n";
    let mut files = vec![
        ("go.mod", manifest),
        ("contrib/tool/main.go", "package main\nimport \"github.com/spf13/cobra\"\n"),
        ("web/web.go", "package web\nimport \"github.com/go-chi/chi/v5\"\n"),
    ];
    files.extend(folders.iter().map(|path| (path.as_str(), "package p\n")));
    assert_infers(&files, json!({"stack/frameworks": null}));
    files[2].1 =
        "package web\nimport \"github.com/go-chi/chi/v5\"\nfunc F() { r.Get(\"/a\", a) }\n";
    assert_infers(&files, json!({"stack/frameworks": ["Chi"]}));
}

#[test]
fn a_description_is_found_in_html_and_asciidoc() {
    let html = "<p align=\"center\"><a href=\"x\">Docs</a> and more links</p>\n<p align=\"center\">\n  Srv is a <b>small</b> server.\n</p>\n";
    let asciidoc = "Srv\n===\n\nimage:logo.png[the logo of it] here\n\nSrv is a small server.\n";
    for readme in [("README.md", html), ("README.adoc", asciidoc)] {
        assert_infers(
            &[readme, ("a.py", "")],
            json!({"project/description": "Srv is a small server"}),
        );
    }
}

#[test]
fn a_library_stays_one_with_an_optional_or_a_helping_command() {
    let python = "[build-system]\n[project]\nname = \"web\"\nscripts.web = \"web:main\"\noptional-dependencies.cli = [\"click\"]\n";
    assert_infers(
        &[
            ("pyproject.toml", python),
            ("web/__init__.py", ""),
            ("web/asgi.py", ""),
            ("Dockerfile", ""),
        ],
        json!({"architecture/type": "library", "architecture/keyFiles": null, "stack/deployment": null}),
    );
    assert_infers(
        &[
            ("Cargo.toml", "[package]\nname = \"args\"\ndescription = \"Parses arguments\"\n"),
            ("src/lib.rs", ""),
            ("src/bin/stdio-fixture.rs", ""),
        ],
        json!({"architecture/type": "library", "architecture/entryPoints/0/file": "src/lib.rs"}),
    );
}

#[test]
fn a_folder_is_not_taken_for_what_its_name_or_its_tests_suggest() {
    let repo = Repo::with_context(&[
        ("src/paths/common.test.ts", ""),
        ("src/paths/trie/node.ts", ""),
        ("src/controllers/bar.ts", "export function drawBar() {}\n"),
        ("api/controllers/user.ts", "export function show(req, res) {}\n"),
        ("src/models/net.py", "layer = tensor()\n"),
    ]);
    let mut modules = repo.context("map")["modules"].clone();
    for path in ["src/paths", "src/controllers", "src/models"] {
        assert!(at_path(&mut modules, path)["purpose"].is_null(), "{path}");
    }
    assert_eq!(at_path(&mut modules, "api/controllers")["purpose"], "Request handlers");
}

#[test]
fn the_heart_of_a_project_is_read_before_its_most_imported_file() {
    let parts: Vec<String> = ('a'..='f').map(|name| format!("src/{name}.ts")).collect();
    let imports: String = ('a'..='f').map(|name| format!("import './{name}'\n")).collect();
    let core = imports + &"run()\n".repeat(100);
    let mut files = vec![
        ("src/index.ts", "import './core'\n"),
        ("src/core.ts", &core),
        ("src/types.ts", "type A = 1\n"),
    ];
    files.extend(parts.iter().map(|path| (path.as_str(), "import './types'\n")));
    assert_infers(
        &files,
        json!({"architecture/readFirst/0": "src/core.ts", "map/hubs/0/file": "src/types.ts"}),
    );
}

#[test]
fn any_manifest_that_does_not_parse_is_named() {
    let manifests = [
        ("package.json", "{\"name\": ", "a.ts"),
        ("pyproject.toml", "[project\n", "a.py"),
        ("Cargo.toml", "[package\n", "src/lib.rs"),
        ("go.mod", "require (\n", "a.go"),
        ("composer.json", "{", "a.php"),
        ("app.csproj", "<Project><", "A.cs"),
    ];
    for (name, text, source) in manifests {
        assert_has(
            &stderr(&Repo::plain(&[(name, text), (source, "")]).run(&["init"])),
            &[name, "broken manifest"],
        );
    }
}
