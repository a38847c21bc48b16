//! What only the web page asks of a project.

use super::facade::Project;
use crate::base::error::Result;
use crate::base::fs::RelPath;
use crate::query::impact::Impact;
use crate::query::map::{self, Diagram};
use crate::query::reading::{self, AnnotatedSource, Listing};

impl Project {
    pub(crate) fn diagram(&self, folder: Option<&str>) -> Result<Diagram> {
        map::diagram(&self.checkout, folder)
    }

    /// Lays out the changed files, and then those that use or import them directly.
    pub(crate) fn diagram_of_impact(&self, impact: &Impact) -> Diagram {
        let users = impact.uses.iter().map(|usage| &usage.file);
        let dependents = impact
            .dependents
            .iter()
            .filter(|dependent| dependent.depth == 1)
            .map(|dependent| &dependent.file);
        let mut seen = foldhash::HashSet::default();
        let paths = impact.changed.iter().chain(users).chain(dependents).map(String::as_str);
        map::diagram_of_files(
            &self.checkout,
            &Vec::from_iter(paths.filter(|&path| seen.insert(path))),
        )
    }

    pub(crate) fn listing(&self, path: &RelPath) -> Result<Listing> {
        reading::listing(&self.checkout, path)
    }

    pub(crate) fn file_text(&self, path: &RelPath) -> Result<String> {
        reading::text(&self.checkout, path)
    }

    pub(crate) fn annotated_source(&self, path: &RelPath) -> Result<AnnotatedSource> {
        reading::annotated_source(&self.checkout, path)
    }
}
