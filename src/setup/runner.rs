//! Package runners, such as `uvx`, which run lodemap from a folder that does not last.

use std::path::Path;

use crate::base::text::pattern;

pub(super) struct Runner {
    /// What a client runs in order to start lodemap.
    pub(super) words: &'static [&'static str],
    /// The command that installs lodemap for good, with the same tool.
    pub(super) install_command: &'static str,
}

const UVX: Runner =
    Runner { words: &["uvx", "lodemap"], install_command: "uv tool install lodemap" };
const PIPX: Runner =
    Runner { words: &["pipx", "run", "lodemap"], install_command: "pipx install lodemap" };
const NPX: Runner =
    Runner { words: &["npx", "-y", "lodemap"], install_command: "npm install --global lodemap" };
/// On Windows, `npx` is a batch file, which most clients cannot start by themselves.
const NPX_ON_WINDOWS: Runner = Runner { words: &["cmd", "/c", "npx", "-y", "lodemap"], ..NPX };

impl Runner {
    /// Returns the runner in whose folders `program` lies, if any.
    pub(super) fn of(program: &Path) -> Option<&'static Self> {
        let has_folder = |is_wanted: fn(&str) -> bool| {
            program.iter().any(|name| name.to_str().is_some_and(is_wanted))
        };
        if has_folder(|name| name == "node_modules") {
            Some(if cfg!(windows) { &NPX_ON_WINDOWS } else { &NPX })
        } else if has_folder(|name| pattern!(r"^(archive|environments)-v\d+$").is_match(name)) {
            Some(&UVX)
        } else if has_folder(|name| name == "pipx") && !has_folder(|name| name == "venvs") {
            Some(&PIPX)
        } else {
            None
        }
    }

    /// Tells whether `words` start lodemap through a runner.
    pub(super) fn is_started_by(words: &[&str]) -> bool {
        [UVX, PIPX, NPX, NPX_ON_WINDOWS].iter().any(|runner| runner.words == words)
    }
}
