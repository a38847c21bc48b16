//! Vectors, from a mock endpoint. `tests/clients` runs the real model.

use serde_json::{Value, json};

use crate::endpoint::*;
use crate::sessions::*;
use crate::support::*;

const SUBJECTS: [&[&str]; 3] =
    [&["sqlite", "database"], &["cookie", "biscuit"], &["zeppelin", "airship"]];

/// A dimension for each subject and one for anything else. The reply is in reverse, as its indexes allow.
fn vectors(request: &Request) -> Vec<u8> {
    let vector = |text: &str| {
        let about = SUBJECTS.map(|words| {
            f32::from(u8::from(words.iter().any(|word| text.to_lowercase().contains(word))))
        });
        [&about[..], &[0.01]].concat()
    };
    let data: Vec<Value> = strings(&request.body["input"])
        .iter()
        .enumerate()
        .rev()
        .map(|(index, text)| json!({"index": index, "embedding": vector(text)}))
        .collect();
    response(200, "", json!({"data": data})).into_bytes()
}

fn served_by(endpoint: &Endpoint) -> Repo {
    let repo = Repo::new(SHOP);
    repo.claude(
        ONE,
        "",
        1,
        &[user("hello"), reply("Hi."), user("we store everything in SQLite"), reply("Noted.")],
    );
    repo.claude(TWO, "", 2, &[user("pick a colour for the zeppelin")]);
    repo.ok(&["memory", "add", "SQLite needs WAL mode"]);
    for (key, value) in [
        ("embedding-url", &*endpoint.url),
        ("embedding-model", "small"),
        ("embedding-key", "sesame"),
    ] {
        repo.ok(&["config", "set", key, value]);
    }
    repo
}

fn served() -> (Repo, Endpoint) {
    let endpoint = Endpoint::answering(|_, request| vectors(request));
    (served_by(&endpoint), endpoint)
}

fn embedded(repo: &Repo, arguments: &[&str]) -> u64 {
    items(&repo.json(&[&["index"], arguments].concat()))
        .iter()
        .map(|body| body["embedded"].as_u64().unwrap())
        .sum()
}

fn packs(repo: &Repo) -> Vec<std::path::PathBuf> {
    files_below(&repo.outside("cache/vectors"))
        .into_iter()
        .filter(|file| file.to_string_lossy().contains("/pack-"))
        .collect()
}

/// The one line of warning, from a search that still finds by words.
fn warning(mut command: std::process::Command) -> String {
    let output = command.output().unwrap();
    let said = stderr(&output);
    assert_eq!(said.lines().count(), 1, "{said}");
    assert_has(&succeeded(output).to_lowercase(), &["sqlite"]);
    said
}

#[test]
fn meaning_is_used_once_it_has_been_indexed() {
    let (repo, endpoint) = served();
    assert!(repo.search(&["database"]).is_empty() && endpoint.requests().is_empty());
    embedded(&repo, &[]);
    assert_has(
        &endpoint.requests()[0].head,
        &["post /embeddings ", "authorization: bearer sesame"],
    );

    let hit = &repo.json(&["search", "which database did we pick", "--type", "session"])[0];
    assert_eq!((&hit["id"], &hit["turns"][0]), (&json!(ONE), &json!(2)));
    assert_has(hit["snippet"].as_str().unwrap(), &["SQLite"]);
    assert_eq!(
        column(&repo.json(&["memory", "find", "database"]), "claim"),
        ["SQLite needs WAL mode"]
    );
    assert_eq!(repo.search(&["airship", "--type", "doc"]), ["README.md"]);
    assert!(repo.search(&["\"database\""]).is_empty());
    assert_has(
        &repo.ok(&["locate", "biscuit", "--semantic"]),
        &["src/http/cookie.ts", "meaning of "],
    );

    let calls = endpoint.requests().len();
    assert!(
        repo.search(&["database", "--no-embeddings"]).is_empty()
            && repo.locate(&["biscuit"]).is_empty()
    );
    assert_eq!(repo.json(&["memory", "find", "database", "--no-embeddings"]), json!([]));
    assert_eq!(endpoint.requests().len(), calls);
}

#[test]
fn only_new_text_is_embedded_and_models_never_mix() {
    let (repo, _endpoint) = served();
    let whole = embedded(&repo, &[]);
    repo.git(&["checkout", "-qb", "side"]);
    repo.write(
        "src/http/cookie.ts",
        format!("\n\n{}", repo.read("src/http/cookie.ts").replace("will keep", "accept")),
    );
    repo.commit("Reword");
    assert_eq!(embedded(&repo, &[]), 1);
    repo.git(&["checkout", "-q", "main"]);
    assert_eq!(embedded(&repo, &["code"]), 0);
    repo.git(&["checkout", "-q", "side"]);

    repo.claude(TWO, "", 3, &[user("and sign each cookie")]);
    assert_eq!(repo.search(&["biscuit"]), [TWO]);
    repo.ok(&["config", "set", "embedding-model", "large"]);
    assert!(repo.search(&["biscuit"]).is_empty());
    assert_eq!(embedded(&repo, &[]), whole + 1);
}

#[test]
fn only_what_was_asked_for_is_sent_and_no_secret() {
    let (repo, endpoint) = served();
    let secret = format!("ghp_{}", "aB3x".repeat(9));
    repo.append("src/index.ts", &format!("const deployWithThis = '{secret}'\n"));
    repo.claude("33333333", "../elsewhere", 2, &[user("another project"), reply("Yes.")]);
    embedded(&repo, &["sessions", "--min-turns", "2"]);
    embedded(&repo, &["code"]);
    repo.search(&["--all", "database", &secret]);
    let sent: String =
        endpoint.requests().iter().map(|request| request.body.to_string().to_lowercase()).collect();
    assert_has(&sent, &["everything in sqlite", "deploy with"]);
    assert!(
        ["colour", "another project", "wal mode", "ab3x", "b3x", "ginger"]
            .iter()
            .all(|text| !sent.contains(text)),
        "{sent}"
    );
}

#[test]
fn an_interrupted_index_answers_with_the_newest_and_is_resumed() {
    let endpoint = Endpoint::answering(|number, request| {
        if number == 5 { response(401, "", "").into_bytes() } else { vectors(request) }
    });
    let repo = served_by(&endpoint);
    repo.claude(
        "00000000",
        "",
        1,
        &(0..300).map(|number| user(format!("note {number}"))).collect::<Vec<_>>(),
    );
    repo.claude("99999999", "", 9, &[user("sign each cookie, and keep SQLite")]);
    assert_has(&repo.error(&["index", "sessions"]), &["answered 401"]);
    assert_has(
        &warning(repo.command(&["search", "biscuit"])),
        &["vectors cover 42% of the sessions"],
    );
    assert_eq!(embedded(&repo, &["sessions"]), 304 - 128);
}

#[test]
fn a_damaged_file_or_a_failing_endpoint_costs_one_line() {
    let (repo, _endpoint) = served();
    let whole = embedded(&repo, &["sessions"]);
    packs(&repo)
        .iter()
        .for_each(|pack| std::fs::write(pack, &std::fs::read(pack).unwrap()[..40]).unwrap());
    assert_has(&warning(repo.command(&["search", "sqlite"])), &["by words alone", "damaged"]);
    assert_eq!(embedded(&repo, &["sessions"]), whole);

    for bad in [
        response(500, "retry-after: 0\r\n", ""),
        response(200, "", "{"),
        response(200, "", json!({"data": []})),
        response(200, "", json!({"data": [{"embedding": [1]}]})),
    ] {
        let endpoint = Endpoint::answering(move |number, request| {
            if number < 2 { vectors(request) } else { bad.clone().into_bytes() }
        });
        let repo = served_by(&endpoint);
        embedded(&repo, &["sessions", "memory"]);
        assert_has(&warning(repo.command(&["search", "sqlite"])), &["by words alone"]);
    }
}

#[test]
fn small_files_are_merged_and_a_forgotten_sessions_vectors_go() {
    let (repo, _endpoint) = served();
    embedded(&repo, &["sessions"]);
    for number in 0..26 {
        repo.claude(TWO, "", 3, &[user(format!("cookie {number}"))]);
        assert_eq!(repo.search(&["biscuit"]), [TWO]);
    }
    assert!(packs(&repo).len() < 5);
    let size = || packs(&repo).iter().map(|pack| pack.metadata().unwrap().len()).sum::<u64>();
    let before = size();
    repo.ok(&["sessions", "forget", TWO]);
    assert_eq!(embedded(&repo, &["sessions"]), 0);
    assert!(size() < before / 4);
}

#[test]
fn a_model_that_cannot_be_had_costs_one_line() {
    let repo = Repo::new(&[("db.py", "import sqlite\n\ndef connect_to_the_sqlite_file(): pass\n")]);
    let cut = "HTTP/1.1 200 OK\r\ncontent-length: 711661\r\n\r\n{".to_owned();
    for (reply, said) in [
        (cut, "cannot download"),
        (response(200, "", "x".repeat(711_661)), "checksum"),
        (response(404, "", ""), "404"),
    ] {
        let hub = Endpoint::scripted(&[reply]);
        let command = |offline: &str| {
            let mut command = repo.command(&["locate", "sqlite", "--semantic"]);
            command
                .env("HF_ENDPOINT", &hub.url)
                .env("HF_HUB_OFFLINE", offline)
                .env("HF_TOKEN", "hf_mine");
            command
        };
        assert_has(&warning(command("1")), &["HF_HUB_OFFLINE"]);
        assert!(hub.requests().is_empty());
        assert_has(&warning(command("0")), &[said]);
        assert_has(&hub.requests()[0].head, &["authorization: bearer hf_mine"]);
        let kept = files_below(&repo.outside("cache/models"));
        assert!(kept.iter().all(|file| !file.ends_with("tokenizer.json")), "{kept:?}");
    }
    repo.write("../model/tokenizer.json", "{}");
    repo.write("../model/model.onnx", "junk");
    repo.ok(&["config", "set", "embedding-model", "../model"]);
    assert_has(&warning(repo.command(&["locate", "sqlite", "--semantic"])), &["does not run"]);
}
