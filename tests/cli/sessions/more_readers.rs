//! The readers of Cursor, Copilot CLI, opencode, pi and Cline. `tests/clients` has the last four
//! write real transcripts.

use super::*;

const TIME: &str = "2026-01-01T10:00:00.000Z";

fn assert_edited_total(repo: &Repo, id: &str) {
    assert_eq!(repo.listed(&["--file", "src/cart/total.ts"]), [id]);
    assert_eq!(repo.search(&["zeppelin"]), [id]);
    assert_has(&repo.ok(&["snap"]), &["zeppelin", "edited: src/cart/total.ts"]);
}

fn total(repo: &Repo) -> String {
    format!("{}/src/cart/total.ts", repo.folder(""))
}

#[test]
fn cursor_is_found_by_its_slug_and_only_the_query_is_a_prompt() {
    let repo = Repo::new(SHOP);
    let message = |role: &str, block: Value| json!({"role": role, "message": {"content": [block]}});
    let text = |text: &str| json!({"type": "text", "text": text});
    let records = [
        message(
            "user",
            text("<timestamp>Monday</timestamp>\n<user_query>\nMend the zeppelin\n</user_query>"),
        ),
        message("assistant", text("On it.\n\n[REDACTED]")),
        message(
            "assistant",
            json!({"type": "tool_use", "name": "StrReplace", "input": {"path": total(&repo)}}),
        ),
        json!({"type": "turn_ended"}),
    ];
    let slug =
        repo.folder("").replace(|c: char| !c.is_ascii_alphanumeric(), "-").replace("--", "-");
    for (slug, id) in [(slug.trim_matches('-'), ONE), ("another-project", TWO)] {
        repo.write(
            &format!("../home/.cursor/projects/{slug}/agent-transcripts/{id}/{id}.jsonl"),
            lines(&records),
        );
    }
    assert_eq!(repo.turns(ONE)[..2], ["prompt: Mend the zeppelin", "reply: On it."]);
    assert_edited_total(&repo, ONE);
}

#[test]
fn copilot_has_each_call_once_and_no_injected_prompt() {
    let repo = Repo::new(SHOP);
    let event = |kind: &str, data: Value| json!({"type": kind, "data": data, "timestamp": TIME});
    let edit = json!({"toolCallId": "c", "name": "edit", "toolName": "edit", "arguments": {"path": total(&repo)}});
    let records = [
        event("session.start", json!({"context": {"cwd": repo.folder("")}})),
        event(
            "user.message",
            json!({"content": "Mend the zeppelin", "transformedContent": "<now>1</now>"}),
        ),
        event("user.message", json!({"content": "A skill's text", "source": "skill"})),
        event("assistant.message", json!({"content": "On it.", "toolRequests": [edit]})),
        event("tool.execution_start", edit.clone()),
        event(
            "tool.execution_complete",
            json!({"toolCallId": "c", "success": true, "result": {"content": "ok"}}),
        ),
    ];
    repo.write(&format!("../home/.copilot/session-state/{ONE}/events.jsonl"), lines(&records));
    assert_eq!(
        column(&repo.json(&["sessions", "show", ONE])["turns"], "kind"),
        ["prompt", "reply", "tool"]
    );
    assert_edited_total(&repo, ONE);
}

#[test]
fn pi_leaves_out_an_abandoned_branch() {
    let repo = Repo::new(SHOP);
    let entry = |id: &str, parent: &str, role: &str, content: Value| {
        let message = json!({"role": role, "content": content, "toolCallId": "c"});
        json!({"type": "message", "id": id, "parentId": parent, "timestamp": TIME, "message": message})
    };
    let edit = json!([{"type": "toolCall", "id": "c", "name": "edit", "arguments": {"path": "src/cart/total.ts"}}]);
    let records = [
        json!({"type": "session", "version": 3, "id": ONE, "cwd": repo.folder(""), "timestamp": TIME}),
        entry("a", "", "user", json!("Mend the zeppelin")),
        entry("b", "a", "assistant", json!([{"type": "text", "text": "A wrong turn"}])),
        entry("c", "a", "assistant", edit),
        entry("d", "c", "toolResult", json!([{"type": "text", "text": "ok"}])),
    ];
    repo.write(&format!("../home/.pi/agent/sessions/--shop--/2026_{ONE}.jsonl"), lines(&records));
    assert_eq!(column(&repo.json(&["sessions", "show", ONE])["turns"], "kind"), ["prompt", "tool"]);
    assert_edited_total(&repo, ONE);
}

#[test]
fn cline_takes_its_folder_from_the_manifest() {
    let repo = Repo::new(SHOP);
    let message = |role: &str, block: Value| json!({"role": role, "ts": 1_767_261_600_000_u64, "content": [block]});
    let messages = [
        message(
            "user",
            json!({"type": "text", "text": "<user_input mode=\"act\">Mend the zeppelin</user_input>"}),
        ),
        message(
            "assistant",
            json!({"type": "tool_use", "id": "c", "name": "editor", "input": {"path": total(&repo)}}),
        ),
        message("user", json!({"type": "tool_result", "tool_use_id": "c", "content": "ok"})),
    ];
    let stem = format!("../home/.cline/data/sessions/{ONE}/{ONE}");
    repo.write(
        &format!("{stem}.json"),
        format!("{:#}", json!({"session_id": ONE, "cwd": repo.folder("")})),
    );
    repo.write(
        &format!("{stem}.messages.json"),
        format!("{:#}", json!({"version": 1, "agent": "lead", "messages": messages})),
    );
    assert_eq!(repo.turns(ONE)[0], "prompt: Mend the zeppelin");
    assert_edited_total(&repo, ONE);
}

#[test]
fn opencode_is_read_while_it_writes_and_nothing_is_left_beside_its_database() {
    let repo = Repo::new(SHOP);
    let folder = std::path::PathBuf::from(repo.folder("../home/.local/share/opencode"));
    let database = rusqlite::Connection::open(folder.join("opencode.db")).unwrap();
    database
        .execute_batch(
            r#"PRAGMA journal_mode = WAL;
            CREATE TABLE session (id, parent_id, directory, title, time_updated);
            CREATE TABLE message (id, session_id, time_created, data);
            CREATE TABLE part (id, message_id, session_id, time_updated, data);
            INSERT INTO message VALUES ('m1', 'ses_1', 1000, '{"role": "user"}'), ('m2', 'ses_1', 2000, '{"role": "assistant"}');"#,
        )
        .unwrap();
    database
        .execute(
            "INSERT INTO session VALUES ('ses_1', NULL, ?1, 'Repairs', 2000)",
            [repo.folder("")],
        )
        .unwrap();
    let add_part = |id: &str, message: &str, part: Value| {
        database
            .execute(
                "INSERT INTO part VALUES (?1, ?2, 'ses_1', 2000, ?3)",
                [id, message, &part.to_string()],
            )
            .unwrap();
    };
    add_part("p1", "m1", json!({"type": "text", "text": "Mend the zeppelin"}));
    add_part("p2", "m1", json!({"type": "text", "text": "From a plugin", "synthetic": true}));
    database.execute_batch("BEGIN IMMEDIATE").unwrap();
    let state = json!({"status": "completed", "input": {"filePath": total(&repo)}, "output": "ok"});
    add_part("p3", "m2", json!({"type": "tool", "tool": "edit", "callID": "c", "state": state}));
    assert_eq!(repo.turns("ses_1"), ["prompt: Mend the zeppelin"]);

    database.execute_batch("COMMIT").unwrap();
    database.close().unwrap();
    assert_edited_total(&repo, "ses_1");
    assert_eq!(files_below(&folder), [folder.join("opencode.db")]);
}
