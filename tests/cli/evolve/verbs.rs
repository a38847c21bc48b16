//! The commands `ask`, `gossip`, `standup` and `highlight tag --auto`.

use super::*;

#[test]
fn without_a_model_the_evidence_is_the_answer() {
    let repo = Repo::with_talk();
    for verb in
        [&["ask", "where do orders live"][..], &["gossip"], &["standup", "--since", "2020-01-01"]]
    {
        let output = repo.run(verb);
        assert_has(&stderr(&output), &["lodemap config set provider"]);
        assert_has(&succeeded(output), &[SAID]);
        assert_eq!(repo.json(verb)["answer"], Value::Null);
    }
    let recent = repo.ok(&["standup"]);
    assert!(recent.contains("Start") && !recent.contains(SAID), "{recent}");
}

#[test]
fn each_providers_stream_is_read_and_every_citation_resolves() {
    let pieces = ["In SQLite [sou", "rce 1], as rows[7] = [1, 20]", "[source 9]."];
    let stream = |piece: fn(&str) -> Value, end: Value| {
        events(&[pieces.map(piece).to_vec(), vec![end]].concat())
    };
    for (provider, reply) in [
        (
            "anthropic",
            stream(
                |text| json!({"type": "content_block_delta", "delta": {"type": "text_delta", "text": text}}),
                json!({"delta": {"stop_reason": "end_turn"}}),
            ),
        ),
        (
            "gemini",
            stream(
                |text| json!({"candidates": [{"content": {"parts": [{"text": text}]}}]}),
                json!({"candidates": [{"finishReason": "STOP"}]}),
            ),
        ),
        (
            "ollama",
            stream(
                |text| json!({"choices": [{"delta": {"content": text}, "finish_reason": null}]}),
                json!({"choices": [{"finish_reason": "stop"}]}),
            ),
        ),
    ] {
        let repo = Repo::with_talk();
        let endpoint = Endpoint::scripted(&[reply]);
        repo.use_model(provider, &endpoint);
        let answer = repo.ok(&["ask", "where do orders live"]);
        let (text, command) = answer.split_once("\n\n[source 1] lodemap ").unwrap();
        assert_eq!(text, "In SQLite [source 1], as rows[7] = [1, 20].");
        assert_has(
            &repo.ok(&command.lines().next().unwrap().split(' ').collect::<Vec<_>>()),
            &[SAID],
        );
        assert_eq!(repo.json(&["ask", "orders"])["sources"][0]["cited"], true);
        repo.ok(&["ask", "zeppelins"]);
        assert_eq!(endpoint.requests().len(), 2);
    }
}

#[test]
fn a_stream_that_breaks_off_is_an_error() {
    let start = json!({"choices": [{"delta": {"content": "In"}}]});
    for (reply, said) in [
        (events(std::slice::from_ref(&start)), "without finishing"),
        (events(&[start, json!({"error": {"message": "overloaded"}})]), "overloaded"),
    ] {
        let repo = Repo::with_talk();
        let endpoint = Endpoint::scripted(&[reply]);
        repo.use_model("openrouter", &endpoint);
        assert_has(&repo.error(&["gossip", "--json"]), &[said]);
    }
}

#[test]
fn a_model_tags_the_highlights_that_have_no_tag() {
    let repo = Repo::with_talk();
    let endpoint = Endpoint::scripted(&[openai(json!({"tags": ["storage"]}))]);
    repo.ok(&["highlight", "add", "orders live in SQLite"]);
    assert_has(&repo.error(&["highlight", "tag", "--auto"]), &["needs a model"]);
    repo.use_model("openai", &endpoint);
    for _ in 0..2 {
        repo.json(&["highlight", "tag", "--auto"]);
    }
    assert_eq!(repo.json(&["highlight", "list"])[0]["tags"], json!(["storage"]));
    assert_eq!(endpoint.requests().len(), 1);
}
