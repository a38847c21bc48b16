//! The sessions that `evolve` may read, which are those of one project.

use crate::base::error::{Error, Result};
use crate::index::Checkout;
use crate::sessions::operations::Sessions;
use crate::sessions::{Catalog, CatalogScope, ProjectScope, SessionRow};

pub(super) struct ProjectSessions {
    pub(super) catalog: Catalog,
    scope: ProjectScope,
}

impl ProjectSessions {
    pub(super) fn open(checkout: &Checkout) -> Result<Self> {
        let sessions = Sessions::of(checkout);
        Ok(Self { catalog: sessions.catalog(CatalogScope::List)?, scope: sessions.scope() })
    }

    /// Returns the id of the session that the user named by a prefix, or as `current`.
    pub(super) fn full_id(&self, typed: Option<&str>) -> Result<Option<String>> {
        typed.map(|typed| Ok(self.catalog.open_session(typed, &self.scope)?.summary.id)).transpose()
    }

    /// Lists the sessions without their subagents', or just the one with `id`.
    pub(super) fn oldest_first(&self, id: Option<&str>) -> Result<Vec<&SessionRow>> {
        let mut rows: Vec<&SessionRow> = (self.catalog.rows())
            .filter(|row| row.head.parent.is_none() && self.scope.contains(&row.head.home))
            .filter(|row| id.is_none_or(|id| row.head.id == id))
            .collect();
        if let Some(id) = id
            && rows.is_empty()
        {
            return Err(Error::not_found(format!("session {id} is not one of this project's"))
                .with_hint("run this in its project"));
        }
        rows.sort_by_key(|row| (row.head.ended, &row.head.id));
        Ok(rows)
    }
}
