//! Reading the preprocessor's lines, and blanking them so that they do not disturb declarations.

use std::ops::Range;

use super::conditionals::{Condition, Conditionals};
use crate::scan::code::leading_name;
use crate::scan::facts::{Import, SymbolKind};
use crate::scan::languages::braces::Declaration;

pub(super) struct Preprocessed<'a> {
    /// The masked text, with directives and skipped branches blanked as well.
    pub(super) masked: String,
    /// The path of each `#include`, which keeps its opening `"` or `<`.
    pub(super) includes: Vec<Import>,
    pub(super) macros: Vec<Declaration<'a>>,
}

pub(super) fn preprocess<'a>(source: &'a str, masked: &str) -> Preprocessed<'a> {
    let mut preprocessor = Preprocessor::default();
    let mut output = String::with_capacity(masked.len());
    let mut start = 0;
    while let Some(line) = masked[start..].split_inclusive('\n').next() {
        let mut end = start + line.len();
        if continues_comment(source, masked, start) {
            end = end_of_continued_line(masked, start);
            push_blanked(&mut output, &masked[start..end]);
        } else if let Some(after_hash) = line.trim_start().strip_prefix('#') {
            end = end_of_continued_line(masked, start);
            preprocessor.apply(&Directive::parse(source, line, after_hash, start..end));
            push_blanked(&mut output, &masked[start..end]);
        } else if preprocessor.conditionals.is_in_false_branch() {
            push_blanked(&mut output, line);
        } else {
            preprocessor.conditionals.count_brackets(line);
            output += line;
        }
        start = end;
    }
    let Preprocessor { includes, macros, conditionals, .. } = preprocessor;
    blank_ranges(&mut output, conditionals.into_repeats());
    Preprocessed { masked: output, includes, macros }
}

/// Blanks ranges, which come in source order and may be nested.
pub(super) fn blank_ranges(text: &mut String, ranges: Vec<Range<usize>>) {
    let mut blanked_to = 0;
    for range in ranges {
        if range.start >= blanked_to {
            blanked_to = range.end;
            let mut blanks = String::with_capacity(range.len());
            push_blanked(&mut blanks, &text[range.clone()]);
            text.replace_range(range, &blanks);
        }
    }
}

/// Tells whether the line before `start` ends in a backslash that is part of a comment.
fn continues_comment(source: &str, masked: &str, start: usize) -> bool {
    source.get(..start).is_some_and(|before| before.ends_with("\\\n"))
        && !masked[..start].ends_with("\\\n")
}

/// Returns the end of the line at `start`, together with the lines that backslashes join to it.
fn end_of_continued_line(masked: &str, start: usize) -> usize {
    let mut end = start;
    for line in masked[start..].split_inclusive('\n') {
        end += line.len();
        if !line.trim_end().ends_with('\\') {
            break;
        }
    }
    end
}

fn push_blanked(output: &mut String, text: &str) {
    output.extend(text.bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }));
}

/// One directive, such as `#define LIMIT 5`. `'a` is the source, and `'m` its masked copy.
struct Directive<'a, 'm> {
    keyword: &'m str,
    /// The masked text after the keyword, to the end of the first line.
    argument: &'m str,
    /// The source's text after the keyword, to the end of the directive.
    written_argument: &'a str,
    span: Range<usize>,
}

impl<'a, 'm> Directive<'a, 'm> {
    fn parse(source: &'a str, first_line: &str, after_hash: &'m str, span: Range<usize>) -> Self {
        let text = after_hash.trim_start();
        let keyword = leading_name(text);
        let argument = text[keyword.len()..].trim_start();
        let argument_start = span.start + first_line.len() - argument.len();
        let written_argument = source.get(argument_start..span.end).unwrap_or("");
        Self { keyword, argument, written_argument, span }
    }
}

#[derive(Default)]
struct Preprocessor<'a, 'm> {
    includes: Vec<Import>,
    macros: Vec<Declaration<'a>>,
    conditionals: Conditionals,
    /// The name that the latest conditional tested, if that was an `#ifndef`.
    guard_name: &'m str,
}

impl<'a, 'm> Preprocessor<'a, 'm> {
    fn apply(&mut self, directive: &Directive<'a, 'm>) {
        let Directive { keyword, argument, .. } = *directive;
        let offset = directive.span.start;
        match keyword {
            "if" | "ifdef" | "ifndef" => {
                self.guard_name = if keyword == "ifndef" { leading_name(argument) } else { "" };
                self.conditionals.open(Condition::parse(keyword, argument), offset);
            }
            "elif" | "elifdef" | "elifndef" => {
                self.conditionals.switch(Some(Condition::parse(keyword, argument)), offset);
            }
            "else" => self.conditionals.switch(None, offset),
            "endif" => self.conditionals.close(offset),
            _ if self.conditionals.is_in_false_branch() => {}
            "include" => self.include(directive.written_argument),
            "import" => self.import(directive.written_argument),
            "define" => self.define(directive),
            _ => {}
        }
    }

    fn include(&mut self, written: &str) {
        let Some(path) = written.strip_prefix(['"', '<']) else { return };
        if let Some(path_length) = path.find(['"', '>', '\n']) {
            self.includes.push(Import::new(&written[..1 + path_length]));
        }
    }

    /// Objective-C's `#import` is marked by a name, since Xcode finds its file anywhere in the project.
    fn import(&mut self, written: &str) {
        let count = self.includes.len();
        self.include(written);
        if let Some(import) = self.includes.get_mut(count) {
            import.alias = import.path.rsplit(['/', '"', '<']).next().map(str::to_owned);
        }
    }

    fn define(&mut self, directive: &Directive<'a, 'm>) {
        let argument = directive.argument;
        let name = leading_name(argument);
        // A macro with no value is an include guard or a switch. So is the one in `#ifndef X`
        // followed by `#define X 1`.
        let has_no_value = argument.trim_end() == name;
        if has_no_value || argument.split_whitespace().eq([self.guard_name, "1"]) {
            return;
        }
        let has_parameters = argument[name.len()..].starts_with('(');
        let kind = if has_parameters { SymbolKind::Function } else { SymbolKind::Value };
        let written_name = leading_name(directive.written_argument);
        self.macros.push(Declaration::of_macro(written_name, kind, directive.span.clone()));
    }
}
