//! The limits of particular providers.

use super::*;

fn memories() -> String {
    json!({"memories": [found("decision", "Orders are stored in SQLite", "orders live in SQLite")]})
        .to_string()
}

/// Makes a project with more talk than fits in a small context.
fn with_long_talk() -> Repo {
    let repo = Repo::with_talk();
    let filler = (0..8).map(|number| user(format!("{number} {}", "about the basket ".repeat(150))));
    repo.claude(ONE, "", 1, &filler.collect::<Vec<_>>());
    repo
}

#[test]
fn ollama_is_given_a_context_that_fits_the_call() {
    let repo = with_long_talk();
    let reply = json!({"message": {"content": memories()}, "done": true, "done_reason": "stop"});
    let endpoint = Endpoint::scripted(&[response(200, "", reply)]);
    repo.use_model("ollama", &endpoint);
    assert_eq!(repo.evolve(&[]), ["added"]);
    let request = &endpoint.requests()[0];
    assert_has(&request.head, &["post /api/chat "]);
    let tokens = |key: &str| request.body["options"][key].as_u64().unwrap() as usize;
    assert!(
        tokens("num_ctx") >= request.body["messages"].to_string().len() / 4 + tokens("num_predict")
    );
}

#[test]
fn a_call_that_the_server_has_cut_is_not_marked_as_read() {
    let repo = with_long_talk();
    let choices = json!([{"message": {"content": memories()}, "finish_reason": "stop"}]);
    let cut = json!({"choices": choices, "usage": {"prompt_tokens": 1024}});
    let endpoint = Endpoint::scripted(&[response(200, "", cut)]);
    repo.use_model("compatible", &endpoint);
    let output = repo.run(&["evolve", "--json"]);
    assert_has(&stderr(&output), &["read only 1024 tokens"]);
    assert_eq!(parse(&String::from_utf8_lossy(&output.stdout))["sessionsLeft"], 1);
}

#[test]
fn each_call_fits_in_groqs_free_plan() {
    let repo = with_long_talk();
    let endpoint = Endpoint::scripted(&[openai(memories())]);
    repo.use_model("groq", &endpoint);
    repo.evolve(&[]);
    assert!(endpoint.requests().len() > 1);
    for Request { body, .. } in endpoint.requests() {
        let reply_tokens = body["max_completion_tokens"].as_u64().unwrap() as usize;
        assert!(body["messages"].to_string().len() / 4 + reply_tokens <= 6000);
    }
}

#[test]
fn a_model_whose_thinking_used_up_its_reply_gets_more_room() {
    let repo = Repo::with_talk();
    let thought = json!({"choices": [{"message": {"content": "", "reasoning": "Hm"}, "finish_reason": "length"}]});
    let endpoint = Endpoint::scripted(&[response(200, "", thought), openai(memories())]);
    repo.use_model("compatible", &endpoint);
    assert_eq!(repo.evolve(&[]), ["added"]);
    let limit = |call: usize| endpoint.requests()[call].body["max_tokens"].as_u64();
    assert!(limit(1) > limit(0));
}

#[test]
fn ask_draws_on_the_projects_facts() {
    let repo = Repo::new(&[SHOP, &[("pnpm-lock.yaml", "lockfileVersion: '9.0'\n")]].concat());
    let endpoint = Endpoint::scripted(&[openai("It is pnpm [source 1], in [1, 2, 4] seconds.")]);
    repo.use_model("compatible", &endpoint);
    let asked = repo.json(&["ask", "which package manager do we use"]);
    assert_has(&endpoint.requests()[0].body.to_string(), &["pnpm"]);
    assert_eq!(asked["sources"][0]["type"], "context");
    assert_eq!(asked["answer"], "It is pnpm [source 1], in [1, 2, 4] seconds.");
}
