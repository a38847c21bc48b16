//! The backlog of candidates, and an agent's verdicts on it.

use super::*;
use crate::mcp::Client;

const CORRECTION: &str = "its bun not npm";

fn with_backlog() -> Repo {
    let repo = Repo::new(SHOP);
    let turns = [
        user("add a basket page"),
        reply("I will run npm install."),
        user(CORRECTION),
        reply("Done."),
        user("the button should always be blue instead"),
        reply("Done."),
        user("thanks"),
    ];
    repo.claude(ONE, "", 1, &turns);
    repo
}

fn source(turn: u32) -> String {
    format!("session:{ONE}#{turn}")
}

fn backlog(repo: &Repo) -> Vec<String> {
    let mut sources = column(&repo.json(&["evolve", "--candidates"]), "source");
    sources.sort();
    sources
}

/// Returns the exit code, and what was printed.
fn judge(repo: &Repo, verdicts: Value) -> (Option<i32>, String) {
    let output = repo.run_with_stdin(&["evolve", "--judge"], verdicts.to_string().as_bytes());
    (output.status.code(), String::from_utf8(output.stdout).unwrap())
}

fn bun_verdict() -> Value {
    json!({"source": source(2), "claim": "Use bun, never npm", "quote": CORRECTION})
}

#[test]
fn listing_candidates_gives_their_context_and_stores_nothing() {
    let repo = with_backlog();
    assert_eq!(backlog(&repo), [source(2), source(4)]);
    assert_has(
        &repo.ok(&["evolve", "--candidates"]),
        &["after the agent said: I will run npm install.", "> its bun not npm"],
    );
    assert!(repo.claims(&[]).is_empty());
}

#[test]
fn a_judged_turn_is_stored_as_personal_and_not_offered_again() {
    let repo = with_backlog();
    repo.evolve(&[]);
    assert_eq!(judge(&repo, json!([bun_verdict(), {"source": source(4)}])).0, Some(0));
    assert!(backlog(&repo).is_empty());
    let stored = repo.json(&["memory", "list"]);
    assert_eq!(column(&stored, "claim"), ["Use bun, never npm"]);
    assert_eq!((&stored[0]["status"], &stored[0]["place"]), (&json!("active"), &json!("personal")));
    assert!(repo.evolve(&["--force"]).is_empty());
}

#[test]
fn a_verdict_that_cannot_be_checked_is_refused_and_its_turn_stays() {
    let repo = with_backlog();
    for (verdict, reason) in [
        (with(bun_verdict(), json!({"quote": "always use bun here"})), "not in the turn"),
        (with(bun_verdict(), json!({"quote": ""})), "needs a quote"),
        (with(bun_verdict(), json!({"source": source(1)})), "no turn of the user's"),
        (with(bun_verdict(), json!({"source": "session:other#2"})), "no session"),
    ] {
        let (code, said) = judge(&repo, json!([verdict]));
        assert_eq!(code, Some(1));
        assert_has(&said, &[reason]);
    }
    assert_eq!(backlog(&repo).len(), 2);
    assert_eq!(judge(&repo, json!({"source": 1})).0, Some(2));
}

#[test]
fn claims_reinforce_and_supersede_and_stay_forgotten() {
    let repo = with_backlog();
    judge(&repo, json!([bun_verdict()]));
    repo.claude(
        TWO,
        "",
        2,
        &[user("again, bun not npm"), reply("Yes."), user("we moved to pnpm, not bun")],
    );
    let later = |turn: u32, claim: &str, quote: &str| {
        let verdict =
            json!({"source": format!("session:{TWO}#{turn}"), "claim": claim, "quote": quote});
        judge(&repo, json!([verdict])).1
    };
    assert_has(&later(0, "Use bun, never npm", "again, bun not npm"), &["repeated"]);
    later(2, "Use pnpm, never bun", "we moved to pnpm");
    let active = repo.json(&["memory", "list", "--status", "active"]);
    assert_eq!(column(&active, "claim"), ["Use pnpm, never bun"]);

    repo.ok(&["memory", "forget", active[0]["id"].as_str().unwrap()]);
    assert_has(&later(2, "The package manager is pnpm", "pnpm, not bun"), &["0 changes"]);
}

#[test]
fn the_prompt_and_the_tools_of_the_lean_server_do_the_same() {
    let repo = with_backlog();
    let mut client = Client::start(repo.command(&["serve", "--lean"]));
    let prompt = client.ask("prompts/get", json!({"name": "learn"}));
    assert_has(&prompt["result"]["messages"].to_string(), &["You are the judge"]);
    assert_has(&client.call("recall", json!({"backlog": true})).0, &[&source(2), CORRECTION]);
    let (said, _) = client.call("remember", json!({"verdicts": [bun_verdict()]}));
    assert_has(&said, &["Judged 1 turn"]);
    assert_eq!(backlog(&repo), [source(4)]);
}

#[test]
fn a_rule_that_is_taken_back_goes_out_of_force() {
    let repo = Repo::new(SHOP);
    repo.claude(ONE, "", 1, &[user("Always update the changelog before you commit.")]);
    repo.evolve(&[]);
    assert_eq!(repo.claims(&["--status", "active"]).len(), 1);
    repo.claude(TWO, "", 2, &[user("ok, ditch the changelog rule, a bot does it")]);
    assert_eq!(repo.evolve(&[]), ["withdrawn"]);
    repo.evolve(&["--force"]);
    assert!(repo.claims(&["--status", "active"]).is_empty());
}

#[test]
fn a_contrast_does_not_replace_a_claim_that_only_shares_a_word_with_it() {
    let repo = Repo::new(SHOP);
    let claims = [
        "Always commit the milestone file when its steps are finished",
        "Keep the backlog in the issue tracker, not in a file",
        "The git config must have the relay address",
        "The address is me@example.net, not the relay address",
    ];
    repo.claude(ONE, "", 1, &[user(claims[0]), user(claims[1]), user(claims[2..].join(". "))]);
    let verdicts = claims.iter().zip([0, 1, 2, 2]);
    judge(
        &repo,
        verdicts
            .map(|(claim, turn)| json!({"source": source(turn), "claim": claim, "quote": claim}))
            .collect(),
    );
    assert_eq!(repo.claims(&["--status", "active"]).len(), claims.len());
}
