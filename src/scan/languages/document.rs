//! Extracting the sections and the summary of a Markdown, reStructuredText or AsciiDoc file.

use crate::base::text::fences::{FenceState, FenceTracker};
use crate::base::text::{pattern, prose};
use crate::scan::facts::{FileFacts, Outline, Symbol, SymbolKind};

const MAX_TITLE_CHARS: usize = 80;
const MAX_SUMMARY_CHARS: usize = 200;
/// How many lines the summary's sentence may span.
const MAX_SUMMARY_LINES: usize = 8;
const MIN_PROSE_WORDS: usize = 3;
const MIN_RULE_CHARS: usize = 3;
/// A second section whose title starts with one of these still introduces the document.
const INTRODUCTION_TITLES: [&str; 4] = ["intro", "about", "overview", "what"];

/// Extracts a symbol for each heading. Its section runs to the next heading of any level.
pub(crate) fn read(text: &str) -> FileFacts {
    let lines: Vec<&str> = text.lines().collect();
    let mut sections: Vec<Symbol> = Vec::new();
    let mut summary = None;
    let mut fences = FenceTracker::default();
    let mut index = front_matter_lines(&lines);
    while let Some(&line) = lines.get(index) {
        // A long row of tildes is the line above a reStructuredText title, and not a code fence.
        let is_overline = !fences.is_open() && line.starts_with("~~~~~") && is_rule(line);
        if is_overline || fences.next_line(line) != FenceState::Outside {
            index += 1;
            continue;
        }
        let is_underlined =
            lines.get(index + 1).is_some_and(|next| is_rule(next)) && !is_rule(line);
        if let Some(title) = heading_title(line, is_underlined) {
            start_section(&mut sections, title, index as u32 + 1, lines.len() as u32);
            index += if is_underlined { 2 } else { 1 };
            continue;
        }
        if summary.is_none() && is_in_introduction(&sections) {
            let end = lines.len().min(index + MAX_SUMMARY_LINES);
            if is_prose(line) {
                summary = Some(plain_first_sentence(&lines[index..end].join("\n")));
            } else {
                summary =
                    html_paragraph(&lines[index..end]).map(|text| plain_first_sentence(&text));
            }
        }
        index += 1;
    }
    let outline = Outline { symbols: sections, summary, ..Outline::default() };
    FileFacts { outline, ..FileFacts::default() }
}

/// Returns how many lines the YAML block between `---` marks at the top takes, marks included.
fn front_matter_lines(lines: &[&str]) -> usize {
    let ["---", rest @ ..] = lines else { return 0 };
    rest.iter().position(|line| *line == "---").map_or(0, |length| length + 2)
}

/// Returns the title if `line` is a heading: `## Title`, `== Title` or an underlined line.
fn heading_title(line: &str, is_underlined: bool) -> Option<&str> {
    match pattern!(r"^ {0,3}(#{1,6}|={1,6})[ \t]+").find(line) {
        Some(marks) => Some(line[marks.end()..].trim_end_matches([' ', '#'])),
        None if is_underlined && !line.trim().is_empty() => Some(line),
        None => None,
    }
}

/// Ends the previous section, and starts one at `line` that for now runs to `last_line`.
fn start_section(sections: &mut Vec<Symbol>, title: &str, line: u32, last_line: u32) {
    if title.trim().is_empty() {
        return;
    }
    if let Some(previous) = sections.last_mut() {
        previous.end_line = line - 1;
    }
    sections.push(Symbol {
        name: prose::shorten(title, MAX_TITLE_CHARS),
        owner: None,
        kind: SymbolKind::Section,
        line,
        end_line: last_line,
    });
}

/// Tells whether `line` is a row of one repeated mark, such as `=====`.
fn is_rule(line: &str) -> bool {
    let line = line.trim_end();
    line.len() >= MIN_RULE_CHARS
        && line.starts_with(['=', '-', '~', '^', '"', '*', '+'])
        && line.bytes().all(|byte| byte == line.as_bytes()[0])
}

/// Tells whether the text that follows these headings still introduces the document.
fn is_in_introduction(sections: &[Symbol]) -> bool {
    match sections {
        [] | [_] => true,
        [_, second] => {
            let title = second.name.to_lowercase();
            INTRODUCTION_TITLES.iter().any(|start| title.starts_with(start))
        }
        _ => false,
    }
}

/// Tells whether `line` starts a sentence, and is not a badge, markup, a list item or a lead-in
/// to commands.
fn is_prose(line: &str) -> bool {
    // Matches a link that a word follows, as in `[Jar](https://…) is a container`.
    let opening_link = pattern!(r"^\[\w[^\]]*\]\([^)]*\) \w");
    let opens_with_words =
        line.trim_start_matches(['*', '_', '`']).starts_with(char::is_alphabetic)
            || opening_link.is_match(line);
    // Some scripts put no spaces between words.
    opens_with_words
        // AsciiDoc writes its badges and links as `image:…[…]`.
        && !pattern!(r"^\w+::?\S*\[").is_match(line)
        && !line.trim_end().ends_with(':')
        && (line.split_whitespace().count() >= MIN_PROSE_WORDS || !line.is_ascii())
}

/// Returns the text of the `<p>` that opens `lines`, if that is a sentence and not a row of links.
fn html_paragraph(lines: &[&str]) -> Option<String> {
    lines.first().filter(|line| line.trim_start().starts_with("<p"))?;
    let text = lines.join("\n");
    let paragraph = pattern!(r"(?s)^\s*<p\b[^>]*>\s*((?:</?(?:b|i|em|strong|code)>|[^<])+)</p>");
    let inner = paragraph.captures(&text)?.get(1)?.as_str();
    let plain = prose::one_line(&pattern!("<[^>]*>").replace_all(inner, ""));
    is_prose(&plain).then_some(plain)
}

/// Leaves only the text of `[text](url)`, `[text][label]` and `[text]`.
pub(super) fn without_links(markdown: &str) -> String {
    let link = pattern!(r"\[([^\[\]]*)\](\([^()]*\)|\[[^\[\]]*\])?");
    link.replace_all(markdown, "$1").into_owned()
}

/// Returns the first sentence of `markdown`, without links, bold marks or backticks.
fn plain_first_sentence(markdown: &str) -> String {
    let plain = without_links(markdown).replace("**", "").replace('`', "");
    prose::shorten(&prose::first_sentence(&plain), MAX_SUMMARY_CHARS)
}
