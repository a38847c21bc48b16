//! What a team needs of the context: little drift, a hook that mends, and branches that merge.

mod block;
mod branches;
mod lean;
mod mending;
mod renames;

use crate::support::*;

const TAX: &str = "export const tax = 1\n";

fn lean_shop() -> Repo {
    let repo = Repo::new(SHOP);
    repo.ok(&["init", "--lean"]);
    repo.commit("Add the context");
    repo
}

fn with_block(repo: Repo) -> Repo {
    repo.ok(&["export", "--format", "agents-md"]);
    repo.commit("Add the block");
    repo
}

#[test]
fn tests_and_development_dependencies_are_drift_only_if_strict() {
    let with_tool = |name: &str| {
        let mut manifest = parse(SHOP[0].1);
        manifest["devDependencies"] = serde_json::json!({name: "1"});
        manifest.to_string()
    };
    let changes = [
        ("tests/cookie.test.ts", "import '../src/utils/round'\nexport const helper = 1\n"),
        ("tests/new.test.ts", "import '../src/index'\n"),
        ("tests/unit/deep/new.test.ts", ""),
        ("src/cart/total.test.ts", "import './total'\n"),
        ("src/cart/__tests__/total.ts", ""),
        ("package.json", &with_tool("left-pad")),
    ];
    for (path, text) in changes {
        let repo = Repo::with_context(SHOP);
        repo.write(path, text);
        assert!(!repo.has_drift(&[]), "{path}");
        assert!(repo.has_drift(&["--strict"]), "{path}");
    }
    let repo = Repo::with_context(SHOP);
    repo.write("package.json", with_tool("vitest"));
    assert!(repo.has_drift(&[]), "a new test runner is a stated fact");
}

#[test]
fn tests_beside_go_code_and_inside_rust_code_are_no_drift() {
    let repo = Repo::with_context(&[
        ("go.mod", "module example.com/m\n"),
        ("m.go", "package m\nfunc Add() {}\n"),
        ("m_test.go", "package m\nfunc TestAdd() {}\n"),
        ("Cargo.toml", "[package]\nname = \"m\"\n"),
        ("src/lib.rs", "mod a;\nmod b;\n"),
        ("src/a.rs", "pub fn a() {}\n"),
        ("src/b.rs", "pub fn b() {}\n"),
    ]);
    repo.append("m_test.go", "func TestZero() {}\n");
    repo.append(
        "src/a.rs",
        "#[cfg(test)]\nmod tests {\n    use crate::b::b;\n    #[test]\n    pub fn t() { b() }\n}\n",
    );
    assert_eq!(repo.ok(&["diff"]), "No drift.\n");
}
