//! The entry points of the optional features, which all build on `sessions`.

use super::facade::Project;
#[cfg(any(feature = "evolve", feature = "embeddings"))]
use crate::base::error::Result;
#[cfg(feature = "embeddings")]
use crate::embeddings::indexing::{self, Embedded, TextKind};
#[cfg(feature = "embeddings")]
use crate::embeddings::vectors::IndexOptions;
#[cfg(feature = "evolve")]
use crate::evolve::{
    self, EvolveOptions, EvolveReport,
    backlog::{self, Backlog, BacklogOptions},
    commands,
    commands::ProseAnswer,
    llm::Listener,
    review::Review,
    verdicts::{self, Judged, Verdict},
};
use crate::sessions::highlights::operations::ProjectHighlights;
use crate::sessions::operations::Sessions;

impl Project {
    pub(crate) fn sessions(&self) -> Sessions<'_> {
        Sessions::of(&self.checkout)
    }

    pub(crate) fn highlights(&self) -> ProjectHighlights<'_> {
        ProjectHighlights::of(&self.checkout)
    }

    #[cfg(feature = "ui")]
    pub(crate) fn session_page(
        &self,
        id: &str,
        from: u32,
        limit: usize,
        quote: Option<&crate::sessions::highlights::PassageSelector>,
    ) -> crate::Result<crate::sessions::html_page::HtmlPage> {
        crate::sessions::html_page::html_page(&self.checkout, id, from, limit, quote)
    }
}

#[cfg(feature = "evolve")]
impl Project {
    pub(crate) fn evolve(&self, options: &EvolveOptions) -> Result<EvolveReport> {
        self.with_extensions(|extensions| {
            evolve::evolve(&self.checkout, options, extensions.semantic)
        })
    }

    pub(crate) fn backlog(&self, options: &BacklogOptions) -> Result<Backlog> {
        backlog::backlog(&self.checkout, options)
    }

    pub(crate) fn judge(&self, verdicts: &[Verdict]) -> Result<Judged> {
        self.with_extensions(|extensions| {
            verdicts::judge(&self.checkout, verdicts, extensions.semantic)
        })
    }

    pub(crate) fn review(&self) -> Review<'_> {
        Review::of(&self.checkout)
    }

    pub(crate) fn ask(
        &self,
        question: &str,
        all_projects: bool,
        listener: Listener<'_>,
    ) -> Result<ProseAnswer> {
        self.with_extensions(|extensions| {
            commands::ask(&self.checkout, extensions, question, all_projects, listener)
        })
    }

    pub(crate) fn gossip(&self, listener: Listener<'_>) -> Result<ProseAnswer> {
        commands::gossip(&self.checkout, listener)
    }

    pub(crate) fn standup(
        &self,
        since: i64,
        all_projects: bool,
        listener: Listener<'_>,
    ) -> Result<ProseAnswer> {
        commands::standup(&self.checkout, since, all_projects, listener)
    }

    pub(crate) fn tag_highlights(
        &self,
        highlights: &[crate::sessions::highlights::Highlight],
    ) -> Result<Vec<crate::sessions::highlights::Highlight>> {
        commands::tag_highlights(&self.checkout, highlights)
    }
}

#[cfg(feature = "embeddings")]
impl Project {
    pub(crate) fn embed(
        &self,
        bodies: &[TextKind],
        order: IndexOptions,
        all_projects: bool,
    ) -> Result<Vec<Embedded>> {
        indexing::embed(&self.checkout, bodies, order, all_projects)
    }
}
