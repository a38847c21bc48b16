//! `snap` as a hand-over.

use super::*;

fn edit(repo: &Repo, id: &str, path: &str) -> [Value; 2] {
    let input = json!({"file_path": format!("{}/{path}", repo.folder("")), "old_string": "a", "new_string": "b"});
    [call(id, "Edit", input), result(id, "ok", false)]
}

#[test]
fn it_gives_the_goal_the_edits_the_tests_and_what_is_left() {
    let repo = Repo::new(SHOP);
    let todos = json!({"todos": [
        {"content": "Round once", "status": "completed"},
        {"content": "Cover vouchers", "status": "pending"},
    ]});
    repo.claude(ONE, "", 1, &[user("hi"), reply("Hello."), user("Make the total round only once")]);
    repo.claude(ONE, "", 1, &edit(&repo, "e1", "src/cart/total.ts"));
    repo.claude(
        ONE,
        "",
        1,
        &[
            call("t1", "TodoWrite", todos),
            result("t1", "ok", false),
            call("t2", "Bash", json!({"command": "cd . && npm test | tail -3"})),
            result("t2", "1 failed, 4 passed", false),
            reply("One test of vouchers fails."),
            user("leave that one for tomorrow"),
            reply("It is left as it is."),
            user("thanks!"),
        ],
    );
    let text = repo.ok(&["snap", "--turns", "2"]);
    assert_has(
        &text,
        &[
            "goal: Make the total round only once",
            "edited: src/cart/total.ts",
            "tests: failed (npm test)",
            "to do: Cover vouchers\n",
            "leave that one for tomorrow",
        ],
    );
    assert!(!text.contains("thanks"), "{text}");

    let rerun =
        [call("t3", "Bash", json!({"command": "npm test"})), result("t3", "5 passed", false)];
    repo.claude(ONE, "", 1, &rerun);
    repo.claude(ONE, "", 1, &edit(&repo, "e2", "src/index.ts"));
    assert_has(&repo.ok(&["snap"]), &["tests: passed (npm test), before the last edit"]);
}
