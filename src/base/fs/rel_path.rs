//! Paths relative to a project's root.

use std::borrow::Borrow;
use std::fmt;
use std::ops::Deref;
use std::path::{Component, Path};

use ref_cast::{RefCastCustom, ref_cast_custom};
use serde::{Deserialize, Serialize};

/// A path relative to the project's root, in normal form: `/` between segments, no `.` or `..`,
/// and the empty string for the root itself.
///
/// It dereferences to `str`, and compares, sorts and hashes as that text does.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, RefCastCustom)]
#[repr(transparent)]
pub(crate) struct RelPath(str);

/// An owned [`RelPath`].
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct RelPathBuf(String);

impl RelPath {
    pub(crate) const ROOT: &'static Self = Self::new("");

    /// Wraps text that is known to be in normal form, such as a literal or a path from git.
    /// Text from a user or a manifest goes through [`RelPathBuf::parse`] or [`Self::join`].
    #[ref_cast_custom]
    pub(crate) const fn new(normal: &str) -> &Self;

    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }

    pub(crate) fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    /// Returns the folder that holds this path. The root is its own parent.
    pub(crate) fn parent(&self) -> &Self {
        split_at_last(&self.0, b'/').map_or(Self::ROOT, |(folder, _)| Self::new(folder))
    }

    pub(crate) fn file_name(&self) -> &str {
        split_at_last(&self.0, b'/').map_or(&self.0, |(_, name)| name)
    }

    /// Returns what follows the last dot of the file name, or `""`. `.gitignore` has no extension.
    pub(crate) fn extension(&self) -> &str {
        match split_at_last(self.file_name(), b'.') {
            Some((stem, extension)) if !stem.is_empty() => extension,
            _ => "",
        }
    }

    pub(crate) fn without_extension(&self) -> &Self {
        match self.extension() {
            "" => self,
            extension => Self::new(&self.0[..self.0.len() - extension.len() - 1]),
        }
    }

    /// Returns the file name without its last extension.
    pub(crate) fn stem(&self) -> &str {
        self.without_extension().file_name()
    }

    /// Appends `name`, which is one or more segments that are already in normal form.
    pub(crate) fn child(&self, name: &str) -> RelPathBuf {
        RelPathBuf(match (&self.0, name) {
            ("", only) | (only, "") => only.to_owned(),
            (folder, _) => [folder, "/", name].concat(),
        })
    }

    /// Follows any relative path from this folder. Returns `None` if it is absolute or leaves the
    /// root.
    pub(crate) fn join(&self, relative: &str) -> Option<RelPathBuf> {
        // On Windows a colon names a drive or a stream.
        if relative.starts_with(['/', '\\']) || (cfg!(windows) && relative.contains(':')) {
            return None;
        }
        let mut joined = self.0.to_owned();
        for segment in relative.split(['/', '\\']) {
            match segment {
                "" | "." => {}
                ".." if joined.is_empty() => return None,
                ".." => joined.truncate(Self::new(&joined).parent().len()),
                name => {
                    if !joined.is_empty() {
                        joined.push('/');
                    }
                    joined.push_str(name);
                }
            }
        }
        Some(RelPathBuf(joined))
    }

    /// Returns the folders above this path, nearest first, ending with the root.
    pub(crate) fn ancestors(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self.parent()), |folder| {
            (!folder.is_root()).then(|| folder.parent())
        })
    }

    /// Returns the part of this path below `folder`, which is the root if the two are equal.
    pub(crate) fn strip_folder(&self, folder: &str) -> Option<&Self> {
        if folder.is_empty() {
            return Some(self);
        }
        match self.0.strip_prefix(folder)? {
            "" => Some(Self::ROOT),
            rest => rest.strip_prefix('/').map(Self::new),
        }
    }

    /// Tells whether this path is `folder` or lies below it.
    pub(crate) fn is_within(&self, folder: &str) -> bool {
        self.strip_folder(folder).is_some()
    }
}

/// Works like `rsplit_once`, which takes several times as long on text as short as a path.
fn split_at_last(text: &str, ascii: u8) -> Option<(&str, &str)> {
    let at = text.bytes().rposition(|byte| byte == ascii)?;
    Some((&text[..at], &text[at + 1..]))
}

impl RelPathBuf {
    /// Takes text that is known to be in normal form. See [`RelPath::new`].
    pub(crate) fn new(normal: String) -> Self {
        Self(normal)
    }

    /// Normalizes a relative path. Returns `None` if it is absolute or leaves the root.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        RelPath::ROOT.join(text)
    }

    /// Converts an operating system's path that lies below `root`.
    pub(crate) fn from_path(path: &Path, root: &Path) -> Option<Self> {
        let mut segments = Vec::new();
        for component in path.strip_prefix(root).ok()?.components() {
            match component {
                Component::Normal(name) => segments.push(name.to_str()?),
                Component::ParentDir => segments.push(".."),
                _ => {}
            }
        }
        Self::parse(&segments.join("/"))
    }

    pub(crate) fn into_string(self) -> String {
        self.0
    }
}

impl Deref for RelPath {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl Deref for RelPathBuf {
    type Target = RelPath;

    fn deref(&self) -> &RelPath {
        RelPath::new(&self.0)
    }
}

impl ToOwned for RelPath {
    type Owned = RelPathBuf;

    fn to_owned(&self) -> RelPathBuf {
        RelPathBuf(self.0.to_owned())
    }
}

impl Borrow<RelPath> for RelPathBuf {
    fn borrow(&self) -> &RelPath {
        self
    }
}

/// Implements, for both types, the traits that let a path stand in for its text.
macro_rules! impl_as_text {
    ($($path:ty),*) => {$(
        impl fmt::Display for $path {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(&self.0)
            }
        }

        impl AsRef<str> for $path {
            fn as_ref(&self) -> &str {
                &self.0
            }
        }

        impl AsRef<Path> for $path {
            fn as_ref(&self) -> &Path {
                Path::new(&self.0)
            }
        }

        impl PartialEq<str> for $path {
            fn eq(&self, other: &str) -> bool {
                self.as_str() == other
            }
        }
    )*};
}
impl_as_text!(RelPath, RelPathBuf);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn joining_never_leaves_the_root() {
        let join =
            |folder, relative| RelPath::new(folder).join(relative).map(RelPathBuf::into_string);
        assert_eq!(join("a/b", "../c/./d.ts").as_deref(), Some("a/c/d.ts"));
        assert_eq!(join("a", "..").as_deref(), Some(""));
        assert_eq!(join("a", "../../a/x"), None);
        assert_eq!(join("a", "/etc/passwd"), None);
    }

    #[test]
    fn only_whole_segments_match() {
        assert!(RelPath::new("src/a.rs").is_within("src"));
        assert!(!RelPath::new("src2/a.rs").is_within("src"));
    }

    #[test]
    fn only_the_last_extension_counts() {
        assert_eq!(RelPath::new(".gitignore").extension(), "");
        assert_eq!(RelPath::new("a/b.test.ts").stem(), "b.test");
    }
}
