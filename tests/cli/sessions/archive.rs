//! Tests of what the archive keeps, what it keeps out, and what it survives.

use super::*;

/// Returns `count` prompts, each with a long reply.
fn exchanges(count: usize) -> Vec<Value> {
    (0..count)
        .flat_map(|number| [user(format!("question{number}")), reply(&"filler words ".repeat(200))])
        .collect()
}

#[test]
fn a_growing_session_reads_as_one_read_at_once() {
    let repo = Repo::plain(&[]);
    let records = exchanges(400);
    let mut file = String::new();
    for (round, part) in records.chunks(67).enumerate() {
        file = repo.claude(
            ONE,
            ".",
            1,
            &[
                &[result(&format!("t{}", round.wrapping_sub(1)), "late", false)],
                part,
                &[call(&format!("t{round}"), "Read", json!({}))],
            ]
            .concat(),
        );
        assert_eq!(repo.search(&["question0"]), [ONE]);
    }
    assert_eq!(
        repo.json(&["sessions", "show", ONE])["turns"],
        repo.json(&["sessions", "show", &file])["turns"]
    );
    assert_has(&repo.ok(&["search", "question399"]), &["   question399"]);

    repo.write(&file, repo.read(&file).replace("question0", "rewritten"));
    assert_eq!((repo.search(&["question0"]).len(), repo.search(&["rewritten"]).len()), (0, 1));
}

#[test]
fn a_session_outlives_its_file_and_the_cache_until_it_is_forgotten() {
    let repo = Repo::plain(&[]);
    let files = [(ONE, "zeppelin"), (TWO, "gondola")]
        .map(|(id, word)| repo.claude(id, ".", 1, &[user(word), reply("Yes")]));
    assert_has(
        repo.json(&["sessions", "list"])[0]["resume"].as_str().unwrap(),
        &["cd ", &format!(" && claude --resume {ONE}")],
    );
    repo.write(&files[0], "");
    assert_eq!(repo.search(&["zeppelin"]), [ONE]);
    repo.remove(&files[0]);
    for cached in files_below(&repo.outside("cache/sessions"))
        .iter()
        .filter(|path| path.to_string_lossy().contains("words-"))
    {
        std::fs::write(cached, "damaged").unwrap();
    }
    assert_eq!(repo.search(&["zeppelin"]), [ONE]);
    repo.remove("../cache");
    assert_eq!((repo.search(&["zeppelin"]), repo.turns("1111").len()), (vec![ONE.to_owned()], 2));

    let archives = files_below(&repo.outside("home/.lodemap/sessions/archive"));
    assert_has(
        &String::from_utf8(zstd::decode_all(&std::fs::read(&archives[0]).unwrap()[..]).unwrap())
            .unwrap(),
        &["\"text\":\"Yes\""],
    );
    for id in [ONE, TWO] {
        repo.ok(&["sessions", "forget", id]);
    }
    assert!(repo.search(&["zeppelin gondola"]).is_empty());
    assert!(repo.listed(&["--all"]).is_empty());
    assert!(repo.ok(&["snap"]).is_empty());
    assert!(archives.iter().all(|archive| !archive.exists()) && repo.root.join(&files[1]).exists());
}

#[test]
fn search_works_where_the_cache_cannot_be_written() {
    let repo = Repo::plain(&[]);
    repo.claude(ONE, ".", 1, &[user("zeppelin")]);
    repo.write("../cache", "a file");
    assert_eq!(repo.search(&["zeppelin"]), [ONE]);
}

#[test]
fn an_archive_from_a_newer_lodemap_is_left_alone() {
    let repo = Repo::plain(&[]);
    repo.claude(ONE, ".", 1, &[user("zeppelin")]);
    repo.listed(&[]);
    let path = files_below(&repo.outside("home/.lodemap/sessions/archive")).remove(0);
    let mut bytes = std::fs::read(&path).unwrap();
    let at = memchr::memmem::rfind(&bytes, b"\"version\":1").unwrap();
    bytes[at + 10] = b'2';
    std::fs::write(&path, &bytes).unwrap();
    assert_has(&stderr(&repo.run(&["sessions", "list"])), &["newer than this lodemap"]);
    assert_eq!(std::fs::read(&path).unwrap(), bytes);
}

#[test]
fn an_excluded_project_stays_out() {
    let repo = Repo::plain(&[]);
    repo.claude(ONE, "../private/sub", 1, &[user("zeppelin")]);
    assert_eq!(repo.search(&["zeppelin", "--all"]), [ONE]);
    assert_has(&repo.ok(&["sessions", "exclude", "add", "../private"]), &["Took 1 session"]);
    repo.claude(TWO, "../private", 1, &[user("zeppelin")]);
    assert!(
        repo.search(&["zeppelin", "--all"]).is_empty()
            && repo.ok(&["snap", "--root", "../private"]).is_empty()
    );
    assert!(files_below(&repo.outside("home/.lodemap/sessions/archive")).is_empty());
    assert_eq!(repo.json(&["sessions", "exclude", "list"]), json!([repo.folder("../private")]));
    repo.ok(&["sessions", "exclude", "remove", "../private"]);
    assert_eq!(repo.search(&["zeppelin", "--all"]).len(), 2);
}

#[test]
fn a_planted_secret_is_in_no_output_and_no_file() {
    let repo = Repo::new(SHOP);
    let body = "Zq8xW3nB7vK2mP9rT4yL6cD1fG5hJ0sA";
    let secret = format!("sk-ant-api03-{body}");
    let key = format!(
        "-----BEGIN PRIVATE KEY-----\n{}-----END PRIVATE KEY-----",
        format!("{body}{body}\n").repeat(60)
    );
    let mut records = vec![
        user(format!("marker {secret}")),
        json!({"type": "custom-title", "customTitle": secret}),
        json!({"type": "queue-operation", "operation": "enqueue", "content": secret}),
        reply(&format!("marker sk-ant-\u{1b}[1mapi03-{body}")),
        call(
            "e",
            "Write",
            json!({"file_path": repo.folder("src") + "/index.ts", "content": format!("KEY = \"{secret}\""), "env": {"TOKEN": secret}}),
        ),
        result("e", &key, false),
    ];
    // Wherever a long output is cut, no part of a secret is left at the cut.
    records.extend((0..50).map(|shift| {
        result("r", &format!("{}{}", "é".repeat(shift), format!(" {secret}").repeat(200)), false)
    }));
    let file = repo.claude(ONE, ".", 1, &records);
    repo.ok(&["highlight", "add", "--turn", "0", "--comment", &secret, "--tags", &secret]);
    let commands = [
        &["snap"][..],
        &["sessions", "list"],
        &["sessions", "show", &file, "--json"],
        &["sessions", "export", ONE, "--format", "html"],
        &["search", "marker"],
        &["why", "src/index.ts"],
        &["highlight", "export", "--format", "jsonl"],
    ];
    let outputs = commands
        .map(|command| repo.ok(command))
        .into_iter()
        .inspect(|output| assert_has(output, &["[REDACTED]"]))
        .map(String::into_bytes);
    let stored = ["home/.lodemap", "cache"]
        .into_iter()
        .flat_map(|folder| files_below(&repo.outside(folder)))
        .map(|path| std::fs::read(path).unwrap());
    for bytes in outputs
        .chain(stored.flat_map(|bytes| [zstd::decode_all(&bytes[..]).unwrap_or_default(), bytes]))
    {
        let text = String::from_utf8_lossy(&bytes).to_lowercase();
        assert!(
            [&body[..8], &body[24..]].iter().all(|part| !text.contains(&part.to_lowercase())),
            "{text}"
        );
    }
}

#[test]
fn killing_the_indexer_loses_nothing() {
    let repo = Repo::plain(&[]);
    repo.claude(ONE, ".", 1, &[user("zeppelin")]);
    repo.ok(&["highlight", "add", "zeppelin"]);
    // The archives grow with each round, and these delays stop the indexer at different stages.
    for delay_ms in [5, 90, 20, 160, 45, 280, 120, 400, 70, 550] {
        for number in 0..4 {
            repo.claude(&format!("s{number}"), ".", 2, &exchanges(30));
        }
        let mut indexer = repo
            .command(&["search", "filler"])
            .stdout(std::process::Stdio::null())
            .spawn()
            .unwrap();
        std::thread::sleep(std::time::Duration::from_millis(delay_ms));
        indexer.kill().and_then(|()| indexer.wait()).unwrap();
    }
    // A slow machine reports its progress, but there is no warning.
    let messages = stderr(&repo.run(&["search", "filler"]));
    assert!(messages.lines().all(|line| line.starts_with("reading ")), "{messages}");
    assert_eq!((repo.search(&["filler"]).len(), repo.turns("s3").len()), (4, 600));
    assert_eq!(column(&repo.json(&["highlight", "list"]), "text"), ["zeppelin"]);
    assert_eq!(files_below(&repo.outside("home/.lodemap/sessions/archive")).len(), 5);
}

#[cfg(unix)]
#[test]
fn searching_works_where_the_archive_cannot_be_written() {
    let repo = Repo::new(SHOP);
    repo.claude(ONE, ".", 1, &[user("The zeppelin leaks")]);
    // Permissions would not stop root, but nobody can create a folder within a file.
    repo.write("../home/.lodemap/sessions/archive", "");
    repo.write("../cache", "");
    std::fs::create_dir(repo.outside("tmp")).unwrap();
    let search = |temporary: &str| {
        repo.command(&["search", "zeppelin"])
            .env("TMPDIR", repo.outside(temporary))
            .output()
            .unwrap()
    };
    assert_has(&succeeded(search("tmp")), &["The zeppelin leaks"]);
    assert_eq!(repo.outside("tmp").read_dir().unwrap().count(), 0);

    let output = search("missing");
    assert_has(&stderr(&output), &["what is new in 1 transcript is left out"]);
    assert!(output.status.success());
}
