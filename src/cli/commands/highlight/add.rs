//! `lodemap highlight add` marks a passage of a session.

use clap::builder::PossibleValuesParser;

use super::report;
use crate::cli::format::FormatArgs;
use crate::cli::output::Output;
use crate::sessions::highlights::operations::NewHighlight;
use crate::sessions::highlights::{KINDS, PassageSelector};
use crate::{Project, Result};

/// Mark a passage of a session
///
/// Give the passage's text, and lodemap finds it in the session. Alternatively, name a turn (one
/// prompt, reply or tool call) to mark all of it, or a range of characters within that turn.
#[derive(clap::Args)]
#[command(verbatim_doc_comment)]
pub(super) struct Args {
    /// The text of the passage [default: the whole turn that --turn names]
    #[arg(required_unless_present_any = ["turn", "text"])]
    passage: Option<String>,
    /// Give the text of the passage as a flag, which allows it to start with a hyphen
    #[arg(long, hide = true, conflicts_with = "passage", allow_hyphen_values = true)]
    text: Option<String>,
    /// Look in the session with this id or prefix
    /// [default: the calling agent's session, or else the latest]
    #[arg(long, value_name = "ID", default_value = "current", hide_default_value = true)]
    session: String,
    /// Look in the turn with this index [default: the latest turn that contains the passage]
    #[arg(long, value_name = "N")]
    turn: Option<u32>,
    /// Start the passage at this character of the turn, counted from 0, instead of giving its text
    #[arg(long, value_name = "N", requires_all = ["turn", "end"])]
    #[arg(conflicts_with_all = ["passage", "text"])]
    start: Option<usize>,
    /// End the passage just before this character of the turn
    #[arg(long, value_name = "N", requires = "start")]
    end: Option<usize>,
    /// Add your own comment on the passage
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    #[arg(default_value = "", hide_default_value = true)]
    comment: String,
    /// Set the kind of highlight
    #[arg(long, default_value = "insight", ignore_case = true)]
    #[arg(value_parser = PossibleValuesParser::new(KINDS))]
    kind: String,
    /// Add tags that help to find the highlight
    #[arg(long, visible_alias = "tag", value_name = "A,B")]
    tags: Vec<String>,
    #[command(flatten)]
    format: FormatArgs,
}

pub(super) fn run(project: &Project, args: Args) -> Result<Output> {
    let passage = PassageSelector {
        text: args.passage.or(args.text),
        turn: args.turn,
        characters: args.start.zip(args.end).map(|(start, end)| start..end),
    };
    let highlight = project.highlights().add(&NewHighlight {
        shown: "",
        session: &args.session,
        passage,
        kind: &args.kind,
        comment: &args.comment,
        tags: &args.tags,
    })?;
    Ok(report::changed_highlight("Added", &highlight, &args.format))
}
