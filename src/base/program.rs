//! Finding the file that a program's name stands for.

use std::path::PathBuf;

/// Returns what to start for the program called `name`. On Windows, `Command` looks only for an
/// `.exe`, while npm installs its programs as `.cmd` files.
pub(crate) fn locate(name: &str) -> PathBuf {
    #[cfg(windows)]
    if let Ok(path) = which::which_global(name) {
        return path;
    }
    PathBuf::from(name)
}
