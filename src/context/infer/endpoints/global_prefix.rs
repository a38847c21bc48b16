//! Reading Nest's `app.setGlobalPrefix('api')`, which stands before every route of its package.

use super::routes::join_url;
use crate::base::text::pattern;
use crate::scan::code::MaskedCode;

pub(super) const CALL: &str = ".setGlobalPrefix(";

pub(super) struct GlobalPrefix {
    prefix: String,
    /// The paths that its option `exclude` lists.
    excluded: Vec<String>,
}

impl GlobalPrefix {
    pub(super) fn declared_in(code: &MaskedCode<'_>) -> Option<Self> {
        let open = code.masked.find(CALL)? + CALL.len() - 1;
        let arguments = code.source.get(open + 1..code.closing_bracket(open))?;
        let string = pattern!(r#"['"`]([^'"`$\n]*)['"`]"#);
        let mut strings = string.captures_iter(arguments).map(|found| found[1].to_owned());
        let prefix = match pattern!(r"^\s*(\w+)").captures(arguments) {
            Some(name) => value_of_constant(code.source, &name[1])?,
            None => strings.next()?,
        };
        Some(Self { prefix, excluded: strings.map(|path| join_url("", &path)).collect() })
    }

    pub(super) fn apply(&self, path: String) -> String {
        if self.excluded.contains(&path) { path } else { join_url(&self.prefix, &path) }
    }
}

fn value_of_constant(text: &str, name: &str) -> Option<String> {
    let mut constants =
        pattern!(r#"\bconst (\w+)\s*=\s*['"`]([^'"`$\n]*)['"`]"#).captures_iter(text);
    constants.find(|found| &found[1] == name).map(|found| found[2].to_owned())
}
