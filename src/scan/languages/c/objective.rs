//! Reading what Objective-C adds to C, and blanking it so that the rest can be read as C.

use std::ops::Range;

use super::directives::blank_ranges;
use crate::base::text::pattern;
use crate::scan::code::{MaskedCode, leading_name};
use crate::scan::facts::SymbolKind;
use crate::scan::languages::braces::{self, Declaration};

/// Returns the classes, protocols, methods and properties in `masked`.
pub(super) fn take_declarations<'a>(source: &'a str, masked: &mut String) -> Vec<Declaration<'a>> {
    if !masked.contains('@') && !masked.contains("NS_") {
        return Vec::new();
    }
    let mut reader = Reader {
        source,
        code: MaskedCode::new(source, masked),
        found: Vec::new(),
        taken: Vec::new(),
    };
    reader.read();
    let Reader { found, mut taken, .. } = reader;
    taken.sort_by_key(|range| range.start);
    blank_ranges(masked, taken);
    found
}

struct Reader<'a, 'm> {
    source: &'a str,
    code: MaskedCode<'m>,
    found: Vec<Declaration<'a>>,
    taken: Vec<Range<usize>>,
}

impl Reader<'_, '_> {
    fn read(&mut self) {
        let masked = self.code.masked;
        let announcement = pattern!(
            r"@(?:class|import|protocol|synthesize|dynamic)\s[\w\s,.=]+;|\bNS_ASSUME_NONNULL_\w+"
        );
        self.taken.extend(announcement.find_iter(masked).map(|found| found.range()));
        for found in
            pattern!(r"\btypedef\s+NS_(?:\w+_)?(?:ENUM|OPTIONS)\s*\([^,()]*,\s*(NAME)\s*\)[^;]*;")
                .captures_iter(masked)
        {
            self.add(
                found.get(1).map_or(0, |name| name.start()),
                SymbolKind::Type,
                found.get_match().range(),
                false,
            );
            self.taken.push(found.get_match().range());
        }
        let container = pattern!(
            r"(?s)@(interface|implementation|protocol)\s+(NAME)[ \t]*([^\w\s;,]|\n).*?(?:@end\b|\z)"
        );
        for found in container.captures_iter(masked) {
            let (whole, name) =
                (found.get_match().range(), found.get(2).map_or(0, |name| name.start()));
            // The class is declared by its interface, to which categories and the implementation add.
            let is_addition = &found[1] == "implementation" || &found[3] == "(";
            self.add(
                name,
                if is_addition { SymbolKind::Extension } else { SymbolKind::Type },
                whole.clone(),
                false,
            );
            self.read_members(whole.clone());
            if &found[1] == "implementation" {
                // It may hold functions and variables of C.
                self.taken.push(whole.start..self.header_end(name..whole.end));
                self.taken.extend(
                    masked[..whole.end].strip_suffix("@end").map(|before| before.len()..whole.end),
                );
            } else {
                self.taken.push(whole);
            }
        }
    }

    /// Returns the end of an implementation's first line, or of the variables in braces after that.
    fn header_end(&self, range: Range<usize>) -> usize {
        let code = &self.code;
        let stop = code
            .slice(range.clone())
            .find(['\n', '{'])
            .map_or(range.end, |length| range.start + length);
        let next = code.skip_space(stop);
        if code.byte(next) == b'{' { range.end.min(code.closing_bracket(next) + 1) } else { stop }
    }

    fn read_members(&mut self, body: Range<usize>) {
        let mut read_to = body.start;
        for found in pattern!(r"(?m)^[ \t]*([-+][ \t]*\(|@property\b)")
            .find_iter(self.code.slice(body.clone()))
        {
            let (start, head_end) =
                (self.code.skip_space(body.start + found.start()), body.start + found.end());
            if start < read_to
                || self.code.enclosing_bracket(start) != self.code.enclosing_bracket(body.start)
            {
                continue;
            }
            read_to = braces::member_end(&self.code, start..body.end);
            self.taken.push(start..read_to);
            if self.code.byte(start) != b'@' {
                // A method goes by the first part of its selector.
                let name = self.code.skip_space(self.code.closing_bracket(head_end - 1) + 1);
                self.add(name, SymbolKind::Function, start..read_to, true);
            } else if let Some(name) = self.property_name(head_end..read_to) {
                self.add(name, SymbolKind::Value, start..read_to, true);
            }
        }
    }

    /// Finds the name of a block in `(^name)`, or else the last word before any macros.
    fn property_name(&self, range: Range<usize>) -> Option<usize> {
        let text = self.code.slice(range.clone());
        let block = pattern!(r"\(\s*\^\s*(?:_\w+\s+)?(NAME)\s*\)").captures(text);
        let found = block
            .or_else(|| pattern!(r"(NAME)\s*(?:;|\s(?:__\w+|[A-Z]+_[A-Z_]+)\b)").captures(text))?;
        Some(range.start + found.get(1)?.start())
    }

    fn add(&mut self, name_start: usize, kind: SymbolKind, span: Range<usize>, is_member: bool) {
        let name = leading_name(self.source.get(name_start..).unwrap_or(""));
        let mut declaration = Declaration::of_macro(name, kind, span);
        declaration.is_member = is_member;
        self.found.push(declaration);
    }
}
