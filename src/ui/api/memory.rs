//! The page's calls about memories.

use axum::Router;
use foldhash::HashSet;
use serde::Deserialize;
use serde_json::{Value, json};

use super::call::{Id, call, non_empty};
use crate::base::error::{Error, Result};
use crate::memory::{
    Memory, MemoryKind, MemoryQuery, MemoryStatus, NewMemory, Place, Reinforcement,
};
use crate::project::Project;

const MAX_MEMORIES: usize = 300;
/// The source that a memory's evidence names when it comes from the page.
const SOURCE: &str = "ui";

pub(super) fn routes() -> Router<Project> {
    let routes = Router::new()
        .route("/memories", call(list))
        .route("/memory", call(get))
        .route("/memory/add", call(add))
        .route("/memory/reinforce", call(reinforce))
        .route("/memory/edit", call(reword))
        .route("/memory/supersede", call(supersede))
        .route("/memory/promote", call(|project, Id { id }| Ok(project.promote(&id)?.to_json())))
        .route("/memory/forget", call(|project, Id { id }| Ok(project.forget(&id)?.to_json())));
    #[cfg(feature = "evolve")]
    let routes = routes.route("/memory/review", call(review));
    routes
}

/// The fields of the form above the list. An empty one does not filter.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Filters {
    text: String,
    /// A memory's status, `stale` or `review`.
    status: String,
    kind: String,
}

/// The fields of the forms that add or change a memory.
#[derive(Default, Deserialize)]
#[serde(default)]
struct MemoryForm {
    id: String,
    /// The claim.
    text: String,
    /// The claim as the form first showed it.
    seen: Option<String>,
    /// The reason for a decision.
    reason: String,
    kind: String,
    place: String,
    files: Vec<String>,
}

impl MemoryForm {
    fn to_memory(&self) -> NewMemory {
        NewMemory {
            source: Some(SOURCE.to_owned()),
            text: non_empty(&self.reason),
            kind: MemoryKind::named(&self.kind),
            place: Place::named(&self.place),
            files: self.files.clone(),
            ..NewMemory::new(&self.text)
        }
    }

    fn check_unchanged(&self, project: &Project) -> Result<()> {
        match &self.seen {
            Some(seen) if *seen != project.memory(&self.id)?.claim => {
                Err(Error::precondition("someone has changed this in the meantime"))
            }
            _ => Ok(()),
        }
    }
}

fn list(project: &Project, filters: Filters) -> Result<Value> {
    let queue = match filters.status.as_str() {
        "stale" => Some(project.stale_memories(None)?.memories),
        "review" => Some(to_review(project)),
        _ => None,
    };
    let mut found = project.recall(&MemoryQuery {
        text: non_empty(&filters.text),
        status: MemoryStatus::named(&filters.status),
        kind: MemoryKind::named(&filters.kind),
        all: true,
        limit: queue.is_none().then_some(MAX_MEMORIES),
        ..MemoryQuery::default()
    })?;
    if let Some(queue) = queue {
        let queued: HashSet<&str> = queue.iter().map(|memory| memory.id.as_str()).collect();
        found
            .memories
            .retain(|memory| memory.project.is_none() && queued.contains(memory.id.as_str()));
        found.matched = found.memories.len();
        found.memories.truncate(MAX_MEMORIES);
    }
    Ok(json!({
        "memories": found.to_json(),
        "matched": found.matched,
        "searched": found.searched,
        "toReview": to_review(project).len(),
    }))
}

fn get(project: &Project, Id { id }: Id) -> Result<Value> {
    let memory = project.memory(&id)?;
    let mut record = memory.to_json();
    if to_review(project).iter().any(|pending| pending.id == memory.id) {
        record["awaitsReview"] = json!(true);
    }
    Ok(record)
}

#[cfg(feature = "evolve")]
fn to_review(project: &Project) -> Vec<Memory> {
    project.review().pending(None)
}

#[cfg(not(feature = "evolve"))]
fn to_review(_: &Project) -> Vec<Memory> {
    Vec::new()
}

#[cfg(feature = "evolve")]
#[derive(Deserialize)]
struct ReviewForm {
    verdict: String,
    #[serde(flatten)]
    form: MemoryForm,
}

/// Does what `memory review` does.
#[cfg(feature = "evolve")]
fn review(project: &Project, ReviewForm { verdict, form }: ReviewForm) -> Result<Value> {
    use crate::evolve::review::Verdict;
    form.check_unchanged(project)?;
    let verdict = match verdict.as_str() {
        "accept" => Verdict::Accept,
        "edit" => Verdict::Edit(form.text),
        "promote" => Verdict::Promote,
        "reject" => Verdict::Reject,
        other => return Err(Error::invalid_input(format!("`{other}` is not a verdict"))),
    };
    Ok(project.review().apply(&form.id, &verdict)?.to_json())
}

fn add(project: &Project, form: MemoryForm) -> Result<Value> {
    Ok(project.remember(&form.to_memory())?.to_json())
}

/// Confirms a memory. Any `files` become its anchors.
fn reinforce(project: &Project, MemoryForm { id, files, .. }: MemoryForm) -> Result<Value> {
    let given =
        Reinforcement { source: Some(SOURCE.to_owned()), files, ..Reinforcement::default() };
    Ok(project.reinforce(&id, &given)?.to_json())
}

fn reword(project: &Project, form: MemoryForm) -> Result<Value> {
    form.check_unchanged(project)?;
    Ok(project.memories().reword(&form.id, &form.to_memory())?.to_json())
}

fn supersede(project: &Project, form: MemoryForm) -> Result<Value> {
    form.check_unchanged(project)?;
    Ok(project.supersede(&form.id, &form.to_memory())?.to_json())
}
