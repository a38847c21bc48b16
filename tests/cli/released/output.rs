//! What the main commands print. Each scenario runs twice, for JSON and for text, in a repository of its own.

use super::fixture::{self, shop, shop_in_use};
use super::{assert_contract, assert_wording};
use crate::support::{Repo, stderr};

/// What differs from run to run. Dates in 2020 are the fixture's own, and stay.
const FILTERS: &[(&str, &str)] = &[
    (r"\b([mh])[0-9a-hjkmnp-tv-z]{12}\b", "[$1-id]"),
    (r"\b\d{13}-[0-9a-z]+\b", "[decision-id]"),
    (r"\d{4}-\d\d-\d\d(T\d\d-\d\d-\d\d| \d\d:\d\d:\d\d)(\.\d{4})?", "[backup]"),
    (r"20(2[6-9]|[3-9]\d)-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z", "[time]"),
    (r"20(2[6-9]|[3-9]\d)-\d\d-\d\d", "[date]"),
    (r"\b\d+([dhm]| minutes?) ago|just now", "[age]"),
    (r#""indexAgeSeconds":\d+"#, r#""indexAgeSeconds":[age]"#),
];

/// Commands and their output, as a terminal would show them.
struct Transcript {
    repo: Repo,
    json: bool,
    text: String,
}

impl Transcript {
    fn run(&mut self, line: &str) {
        let line = if self.json { format!("{line} --json") } else { line.to_owned() };
        let output = fixture::run(&self.repo, &line);
        assert_ne!(output.status.code(), Some(2), "{line}: {}", stderr(&output));
        self.text += &format!("$ lodemap {line}\n{}", String::from_utf8_lossy(&output.stdout));
        // Stderr is prose, also beside JSON. Whether progress is shown there depends on the machine's speed.
        if !self.json {
            for note in stderr(&output)
                .lines()
                .filter(|line| line.starts_with("warning") || line.starts_with("note"))
            {
                self.text += &format!("[stderr] {note}\n");
            }
        }
        self.text += &format!("[{}]\n\n", output.status);
    }

    fn memory_id(&self, words: &str) -> String {
        self.repo.json(&["memory", "find", words])[0]["id"].as_str().unwrap().to_owned()
    }
}

fn check(name: &str, repo: Repo, json: bool, scenario: fn(&mut Transcript)) {
    let mut transcript = Transcript { repo, json, text: String::new() };
    scenario(&mut transcript);

    let mut settings = insta::Settings::clone_current();
    let scratch = transcript.repo.root.parent().unwrap();
    for folder in [&dunce::canonicalize(scratch).unwrap(), scratch] {
        let folder = folder.display().to_string();
        settings.add_filter(&regex::escape(&folder), "[tmp]");
        // Claude Code names a project's folder after its path.
        settings.add_filter(&folder.replace(|c: char| !c.is_ascii_alphanumeric(), "-"), "[tmp]");
    }
    for (pattern, replacement) in FILTERS {
        settings.add_filter(pattern, *replacement);
    }
    settings.bind(|| match json {
        true => assert_contract(&format!("json_{name}"), &transcript.text),
        false => assert_wording(name, &transcript.text),
    });
}

/// Makes two tests of each scenario, so that new wording cannot hide a change to the JSON.
macro_rules! scenarios {
    ($($scenario:ident in $fixture:ident,)+) => {$(
        mod $scenario {
            #[test]
            fn json() {
                super::check(stringify!($scenario), super::$fixture(), true, super::$scenario);
            }

            #[test]
            fn wording() {
                super::check(stringify!($scenario), super::$fixture(), false, super::$scenario);
            }
        }
    )+};
}

scenarios! {
    locate in shop_in_use,
    impact in shop_in_use,
    map in shop_in_use,
    why_and_search in shop_in_use,
    views in shop_in_use,
    context in shop,
    memory in shop_in_use,
    sessions in shop_in_use,
    workspace in shop_in_use,
}

fn locate(transcript: &mut Transcript) {
    transcript.run("locate the cart total is wrong --limit 3");
    transcript.run("locate parseCookie --tests --explain --limit 2");
    transcript.run("locate tax --scope billing");
    transcript.run("locate zeppelin --docs");
    transcript.run("locate xylophone");
}

fn impact(transcript: &mut Transcript) {
    transcript.run("impact src/cart/total.ts");
    transcript.run("impact billing/billing/tax.py --explain");
    transcript.run("impact --since HEAD~1");
}

fn map(transcript: &mut Transcript) {
    transcript.run("map");
    transcript.run("map src/cart");
    transcript.run("map src/cart/total.ts");
}

fn why_and_search(transcript: &mut Transcript) {
    transcript.run("why src/cart/total.ts");
    transcript.run("why src/cart/total.ts:total --limit 1");
    transcript.run("search total cents");
    transcript.run("search barcode --source");
}

fn views(transcript: &mut Transcript) {
    transcript.run("compact");
    transcript.run("compact cart --max-tokens 200");
    transcript.run("query cart");
    transcript.run("query --type stack");
    transcript.run("export --print --no-copy");
}

fn context(transcript: &mut Transcript) {
    transcript.run("init");
    transcript.run("status");
    transcript.run("validate");
    transcript.run("annotate src/cart --notes 'Mind the tax'");
    transcript.run(
        "decision 'Use SQLite' --rationale 'One file to back up' --files stock --tags storage",
    );
    transcript.repo.depend_on("react", "^19.0.0");
    transcript.repo.write("src/mail/send.ts", "export function sendReceipt() {}\n");
    transcript.run("diff --check");
    transcript.run("update --dry-run");
    transcript.run("update");
    transcript.run("diff --check");
    transcript.run("history");
}

fn memory(transcript: &mut Transcript) {
    transcript
        .run("memory add 'Tax is rounded down' --kind fact --file billing/billing/tax.py:add_tax --confidence 0.5");
    transcript.run("memory list");
    transcript.run("memory find cents");
    let id = transcript.memory_id("tax");
    transcript.run(&format!("memory get {id}"));
    transcript
        .repo
        .write("billing/billing/tax.py", "def add_tax(cents):\n    return round(cents * 1.2)\n");
    transcript.run("memory check");
    transcript.run(&format!("memory reinforce {id} --evidence 'still so'"));
    transcript.run(&format!("memory supersede {id} --claim 'Tax is rounded to the nearest cent'"));
    transcript.run(&format!("memory forget {}", transcript.memory_id("comma")));
    transcript.run("memory sweep --dry-run");
}

fn sessions(transcript: &mut Transcript) {
    transcript.run("snap");
    transcript.run("sessions list");
    transcript.run("sessions show 11111111");
    transcript.run("highlight add 'rounded once' --session 11111111 --tags money");
    transcript.run("highlight list");
    transcript.run("evolve --dry-run");
}

fn workspace(transcript: &mut Transcript) {
    transcript.repo.write("../mailer/package.json", r#"{"name": "mailer"}"#);
    transcript.repo.write("../mailer/receipt.js", "export function sendReceipt() {}\n");
    transcript.repo.ok(&["init", "../mailer"]);
    transcript.run("workspace add .");
    transcript.run("workspace add ../mailer --alias mail");
    transcript.run("workspace list");
    transcript.run("workspace status");
    // Only one project matches, because the order across projects is no promise.
    transcript.run("locate sendReceipt --workspace");
    transcript.run("workspace remove mail");
}
