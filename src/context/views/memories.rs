//! Listing the team's memories in the views that agents read. The caller renders each memory's line.

use crate::base::text::budget;

/// This is on top of the block's own budget, so that new memories do not change the rest of it.
const MAX_SECTION_TOKENS: usize = 400;
pub(crate) const MEMORY_HEADING: &str = "### Memory\n";

/// The memories that a view may list.
#[derive(Default)]
pub(crate) struct MemoryLines {
    /// A line for each of the strongest memories, strongest first.
    pub(crate) strongest: Vec<String>,
    /// The number of memories, including those that have no line.
    pub(crate) total: usize,
}

/// Renders the section that ends a marked block. It is empty if there are no memories.
pub(crate) fn memory_section(lines: &MemoryLines) -> String {
    render_within(lines, MAX_SECTION_TOKENS, |shown, omitted| {
        let mut text = format!("{MEMORY_HEADING}\n");
        for line in shown {
            text += &format!("- {}\n", super::markdown::escape_comments(line));
        }
        if omitted > 0 {
            text += &format!("- +{omitted} more: `lodemap memory find <words>`\n");
        }
        text
    })
}

/// Renders the memories' line in the compact view. It is empty if there are no memories.
pub(super) fn compact_line(lines: &MemoryLines, max_tokens: usize) -> String {
    render_within(lines, max_tokens, |shown, omitted| {
        let mut parts = shown.to_vec();
        if omitted > 0 {
            parts.push(format!("+{omitted} more"));
        }
        format!("[memory] {}\n", parts.join(" | "))
    })
}

/// Renders as many lines as fit. `render` gets those lines, and the number of memories left out.
fn render_within(
    lines: &MemoryLines,
    max_tokens: usize,
    render: impl Fn(&[String], usize) -> String,
) -> String {
    if lines.total == 0 {
        return String::new();
    }
    budget::fit(max_tokens, lines.strongest.len(), |shown| {
        render(&lines.strongest[..shown], lines.total - shown)
    })
}
