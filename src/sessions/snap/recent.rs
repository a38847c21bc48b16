//! Finding some projects' transcripts, the latest first, while opening as few files as possible.

use std::path::Path;
use std::sync::{Mutex, PoisonError};

use foldhash::HashMap;
use rayon::prelude::*;

use crate::base::environment::Environment;
use crate::base::error::Result;
use crate::sessions::model::SessionLocation;
use crate::sessions::peek::{self, Ends};
use crate::sessions::scope::ProjectScope;
use crate::sessions::settings::SessionSettings;
use crate::sessions::sources::{self, Source};
use crate::sessions::worktrees::Worktrees;

/// A transcript and the time of its last record, in seconds since 1970.
pub(super) struct DatedSource {
    pub(super) source: Source,
    pub(super) time: Option<i64>,
}

/// Returns a list of transcripts for each of `projects`, the latest first.
pub(super) fn by_project(
    environment: &Environment,
    projects: &[ProjectScope],
) -> Result<Vec<Vec<DatedSource>>> {
    let settings = SessionSettings::load(environment)?;
    let mut sources = sources::all(environment);
    sources.retain(|source| !source.is_named_as_subagent() && !settings.is_forgotten(&source.key));

    let worktrees = Mutex::new(settings.worktrees(&projects.iter().collect::<Vec<_>>()));

    let found: Vec<(usize, DatedSource)> = group_by_project_folder(&sources)
        .into_par_iter()
        .filter(|group| !is_other_projects_folder(group[0], projects, &worktrees))
        .flatten()
        .filter_map(|source| {
            let mut ends = Ends::of(source);
            let home = with_worktree(ends.home(), source, &worktrees);
            let project = projects.iter().position(|project| project.contains(&home))?;
            if settings.excludes(&home) {
                return None;
            }
            Some((project, DatedSource { time: ends.last_time(), source: source.clone() }))
        })
        .collect();

    let mut lists: Vec<Vec<DatedSource>> = projects.iter().map(|_| Vec::new()).collect();
    for (project, dated) in found {
        lists[project].push(dated);
    }
    for list in &mut lists {
        list.sort_unstable_by(|a, b| {
            b.time.cmp(&a.time).then_with(|| a.source.key.cmp(&b.source.key))
        });
    }
    Ok(lists)
}

fn with_worktree(
    home: SessionLocation,
    source: &Source,
    worktrees: &Mutex<Worktrees>,
) -> SessionLocation {
    let mut worktrees = worktrees.lock().unwrap_or_else(PoisonError::into_inner);
    let worktree = worktrees.of_transcript(&home, || source.modified(), || peek::git_clues(source));
    SessionLocation { worktree, ..home }
}

/// Groups transcripts by folder where the agent has a folder for each project. All the others form
/// one more group.
fn group_by_project_folder(sources: &[Source]) -> Vec<Vec<&Source>> {
    let mut groups: HashMap<Option<&Path>, Vec<&Source>> = HashMap::default();
    for source in sources {
        let has_project_folder = source.format().project_folder_namer().is_some();
        let folder = if has_project_folder { source.path.parent() } else { None };
        groups.entry(folder).or_default().push(source);
    }
    groups.into_values().collect()
}

/// Tells from one transcript that its whole folder belongs to none of `projects`. That is so if the
/// folder is named after where the sample started, and neither matches any of them.
fn is_other_projects_folder(
    sample: &Source,
    projects: &[ProjectScope],
    worktrees: &Mutex<Worktrees>,
) -> bool {
    let Some(folder_name_for) = sample.format().project_folder_namer() else { return false };
    let Some(folder) = sample.path.parent() else { return false };
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let is_named_after = |path: &Path| name.starts_with(&folder_name_for(path));
    let home = with_worktree(Ends::of(sample).home(), sample, worktrees);
    let may_match = |project: &ProjectScope| {
        project.roots.iter().any(|root| is_named_after(root)) || project.contains(&home)
    };
    // A worktree's folder may have been several projects' in turn.
    home.worktree.is_none()
        && home.cwd.as_ref().is_some_and(|cwd| is_named_after(Path::new(cwd)))
        && !projects.iter().any(may_match)
}
