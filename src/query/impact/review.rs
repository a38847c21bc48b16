//! Rendering the answer of `impact` as a comment for a pull request.
//!
//! All that comes from the repository is set as code. There it cannot mention a person, link to an
//! issue or add markup.

use super::answer::{AffectedUse, ChangedDefinition, DefinitionChange, Impact};
use super::records::is_stale_in;
use crate::base::text::prose::{self, code_span};
use crate::base::text::redact::redact;
use crate::memory::{Memory, Place};
use crate::query::symbols::uses::Certainty;

const MAX_TEXT_CHARS: usize = 300;

impl Impact {
    /// Renders the answer as Markdown, with at most `limit` entries in each list. Personal memories
    /// are left out, since others will read it.
    pub(crate) fn to_markdown(&self, limit: usize) -> String {
        let mut text = "## What this change touches\n\n".to_owned();
        if self.changed.is_empty() {
            return text + "No files have changed.\n";
        }
        text += &format!(
            "It changes {}, and {} outside tests can be affected through imports.\n",
            prose::count(self.changed.len(), "file"),
            prose::count(self.dependents.len(), "other file"),
        );
        let shared = self.memories.iter().filter(|memory| memory.place == Place::Team);
        let (stale, others): (Vec<&Memory>, Vec<&Memory>) =
            shared.partition(|memory| is_stale_in(memory, &self.definitions));
        let sections: [(&str, Vec<String>); 6] = [
            ("Uses that were left untouched", self.uses.iter().map(use_line).collect()),
            ("Memories that this makes stale", stale.into_iter().map(memory_line).collect()),
            ("Rules and decisions on this code", self.rule_lines(&others)),
            ("Changed definitions", self.definitions.iter().map(definition_line).collect()),
            ("Not known", self.caveats.iter().map(|caveat| code(caveat)).collect()),
            ("Tests to run", self.tests.iter().map(|test| code(&test.file)).collect()),
        ];
        for (heading, lines) in sections.iter().filter(|(_, lines)| !lines.is_empty()) {
            text += &format!("\n### {heading}\n\n");
            text.extend(lines.iter().take(limit).map(|line| format!("- {line}\n")));
            if lines.len() > limit {
                text += &format!("- +{} more\n", lines.len() - limit);
            }
        }
        match &self.test_command {
            Some(tests) => text + "\n" + &prose::code_block(&tests.command, "sh"),
            None if self.tests.is_empty() => text + "\nNo test was found for this change.\n",
            None => text,
        }
    }

    fn rule_lines(&self, memories: &[&Memory]) -> Vec<String> {
        let constraints = self.constraints.iter().map(|rule| format!("Constraint: {}", code(rule)));
        let decisions = self.decisions.iter().map(|own| format!("Decision: {}", code(&own.title)));
        let notes = (self.notes.iter())
            .map(|own| format!("Notes on {}: {}", code(&own.module), code(&own.notes)));
        let memories = memories.iter().map(|memory| memory_line(memory));
        constraints.chain(decisions).chain(notes).chain(memories).collect()
    }
}

fn code(text: &str) -> String {
    code_span(&prose::shorten(&redact(text), MAX_TEXT_CHARS))
}

fn use_line(found: &AffectedUse) -> String {
    let verb = if found.certainty == Certainty::Resolved { "uses" } else { "may use" };
    let place = code(&format!("{}:{}", found.file, found.line));
    format!("{place} {verb} {}: {}", code(&found.of), code(&found.text))
}

fn memory_line(memory: &Memory) -> String {
    let anchors: Vec<String> = memory.anchors.iter().map(ToString::to_string).collect();
    format!(
        "{} ({} {} on {})",
        code(&memory.claim),
        memory.kind.as_str(),
        code(&memory.id),
        code(&anchors.join(", "))
    )
}

fn definition_line(definition: &ChangedDefinition) -> String {
    let change = match definition.change {
        DefinitionChange::Named => "is named",
        DefinitionChange::Signature => "has a new signature",
        DefinitionChange::Removed => "is removed",
        DefinitionChange::Body => "is changed",
        DefinitionChange::Added => "is new",
    };
    let place = code(&format!("{}:{}", definition.file, definition.line));
    format!("{} {change}, at {place}", code(&definition.name))
}
