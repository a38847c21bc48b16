//! Rendering a turn's Markdown as safe HTML.

use std::ops::Range;

use pulldown_cmark::{Alignment, Event, Options, Parser, Tag, TagEnd, html};

use super::annotations::Annotations;
use super::escape::escape;

/// Renders Markdown. Raw HTML is shown as text, an image becomes a link to it, and a link that does
/// not lead to the web becomes its text.
pub(crate) fn markdown(source: &str, annotations: Option<&Annotations<'_>>) -> String {
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    let mut sanitizer =
        Sanitizer { source, annotations, open_links: Vec::new(), byte_offset: 0, char_offset: 0 };
    let events = Parser::new_ext(source, options)
        .into_offset_iter()
        .map(|(event, bytes)| sanitizer.rewrite(event, bytes));
    let mut page = String::new();
    html::push_html(&mut page, events);
    page
}

/// Rewrites the parser's events, in order, into ones that are safe to print.
struct Sanitizer<'a> {
    source: &'a str,
    annotations: Option<&'a Annotations<'a>>,
    /// For each link that has not ended yet, whether it was kept as an `<a>`.
    open_links: Vec<bool>,
    /// Where the latest text began in `source`, so that characters need to be counted only once.
    byte_offset: usize,
    char_offset: usize,
}

impl Sanitizer<'_> {
    /// Rewrites an event that was parsed from `bytes` of the source.
    fn rewrite<'e>(&mut self, event: Event<'e>, bytes: Range<usize>) -> Event<'e> {
        match event {
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                Event::InlineHtml(self.text_html(&text, bytes).into())
            }
            Event::Code(code) => {
                Event::InlineHtml(format!("<code>{}</code>", self.text_html(&code, bytes)).into())
            }
            Event::Start(Tag::HtmlBlock) => Event::Html("<pre>".into()),
            Event::End(TagEnd::HtmlBlock) => Event::Html("</pre>".into()),
            // Alignment would take a style attribute, which the page's security policy forbids.
            Event::Start(Tag::Table(columns)) => {
                Event::Start(Tag::Table(vec![Alignment::None; columns.len()]))
            }
            // People who type a line break in a prompt mean it to be seen.
            Event::SoftBreak => Event::HardBreak,
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                Event::Html(self.start_link(&dest_url).into())
            }
            Event::End(TagEnd::Link | TagEnd::Image) => {
                let was_kept = self.open_links.pop() == Some(true);
                Event::Html(if was_kept { "</a>" } else { "" }.into())
            }
            other => other,
        }
    }

    fn start_link(&mut self, url: &str) -> String {
        let is_web = url.starts_with("https://") || url.starts_with("http://");
        self.open_links.push(is_web);
        if is_web {
            format!("<a href=\"{}\" rel=\"noreferrer\">", escape(url))
        } else {
            String::new()
        }
    }

    fn text_html(&mut self, text: &str, bytes: Range<usize>) -> String {
        let Some(annotations) = self.annotations else { return escape(text) };
        let written = &self.source[bytes.clone()];
        // The bytes of inline code include its backticks, and those of `&amp;` have more than `&`.
        let is_entity = written.starts_with('&') && written != text;
        let offset = written.find(text).filter(|_| !is_entity);
        let start = bytes.start + offset.unwrap_or(0);
        if start > self.byte_offset {
            self.char_offset += self.source[self.byte_offset..start].chars().count();
            self.byte_offset = start;
        }
        if offset.is_none() {
            let end = self.char_offset + written.chars().count();
            return annotations.render_indivisible(text, self.char_offset..end);
        }
        // Links cannot be nested.
        if self.open_links.contains(&true) {
            annotations.render_without_links(text, self.char_offset)
        } else {
            annotations.render(text, self.char_offset)
        }
    }
}
