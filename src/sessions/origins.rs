//! Working out which session produced a commit, from what the sessions printed and wrote.
//!
//! Nothing is written to git. A squash or a rebase changes a commit's hash, but keeps its lines.

use std::cmp::Reverse;

use aho_corasick::AhoCorasick;
use foldhash::HashSet;
use rayon::prelude::*;

use super::edits::prompt_before;
use super::model::{Turn, TurnKind};
use super::search::SessionRow;
use super::tree::{EditedPath, FileEdit, SessionFilter, SessionTree};
use crate::base::text::pattern;
use crate::git::{CommitOrigin, CommitText, Git, PastCommit};

/// Of the sessions that edited a file, only this many of the latest are read.
const MAX_EDITORS: usize = 60;
/// A transcript's time may be this much later than that of a commit which followed it.
const CLOCK_SLACK_SECONDS: i64 = 120;
/// A session produced a commit if it wrote this many of its lines, or half of them.
const ENOUGH_LINES: usize = 3;

/// What one session did that a commit can be traced to.
struct Work<'c> {
    row: &'c SessionRow,
    /// The edits of the file, in order, each with only the text that it wrote.
    edits: Vec<FileEdit<'c>>,
    commits: Vec<PrintedCommit<'c>>,
}

/// A line such as `[main 1a2b3c4] Fix the total`, which `git commit` prints.
struct PrintedCommit<'c> {
    hash: String,
    subject: String,
    call: FileEdit<'c>,
}

/// The turn of a session that a commit goes back to.
struct Link<'w, 'c> {
    row: &'c SessionRow,
    step: &'w FileEdit<'c>,
    has_hash: bool,
    lines: usize,
}

/// Sets the session of each of `commits` that one of the project's sessions produced.
pub(super) fn link_commits<'c>(
    tree: &SessionTree<'c>,
    path: &EditedPath<'_>,
    editors: &[&'c SessionRow],
    commits: &mut [PastCommit],
) {
    let _stage = tracing::debug_span!("link commits").entered();
    let own_sessions =
        tree.matching(&SessionFilter { scope: Some(path.scope), ..SessionFilter::default() });
    if commits.is_empty() || (own_sessions.is_empty() && editors.is_empty()) {
        return;
    }
    let Some(git) = Git::open(path.scope.root()) else { return };
    let ids: Vec<&str> = commits.iter().map(|commit| commit.id.as_str()).collect();
    let texts = git.commit_texts(&ids, &path.names);

    // A session may have changed the file through the shell, and then committed it.
    let was_running = |row: &&SessionRow| {
        let spans = |text: &CommitText| {
            row.head.started <= Some(text.time + CLOCK_SLACK_SECONDS)
                && row.head.ended >= Some(text.time - CLOCK_SLACK_SECONDS)
        };
        texts.iter().any(spans)
    };
    let mut rows: Vec<&SessionRow> = editors.iter().take(MAX_EDITORS).copied().collect();
    let known: HashSet<&str> = rows.iter().map(|row| row.head.id.as_str()).collect();
    rows.extend(
        own_sessions
            .into_iter()
            .filter(was_running)
            .filter(|row| !known.contains(row.head.id.as_str())),
    );
    let work: Vec<Work<'_>> = rows.par_iter().map(|row| Work::read(tree, row, path)).collect();

    for text in &texts {
        let links = work.iter().filter_map(|work| work.link(text));
        // A session that rewrote a whole file has its older lines too, so the earliest wins a tie.
        let best =
            links.max_by_key(|link| (link.lines, link.has_hash, Reverse(link.row.head.started)));
        if let Some(link) = best
            && let Some(commit) = commits.iter_mut().find(|commit| commit.id == text.id)
        {
            let prompt = tree
                .readable_archive(link.row)
                .and_then(|mut archive| prompt_before(link.step, link.row, &mut archive));
            commit.session = Some(CommitOrigin {
                id: link.row.head.id.clone(),
                agent: link.row.head.agent.name().to_owned(),
                turn: prompt.as_ref().map(|prompt| prompt.turn),
                prompt: prompt.map(|prompt| prompt.text),
                evidence: if link.has_hash || link.lines == 0 {
                    "commit output"
                } else {
                    "edited text"
                }
                .to_owned(),
            });
        }
    }
}

impl<'c> Work<'c> {
    fn read(tree: &SessionTree<'c>, row: &'c SessionRow, path: &EditedPath<'_>) -> Self {
        let mut work = Self { row, edits: Vec::new(), commits: Vec::new() };
        for &editor in [row].iter().chain(tree.subagents(row)) {
            let Some(mut archive) = tree.readable_archive(editor) else { continue };
            for turn in archive.turns(editor.inherited_turns..u32::MAX).flatten() {
                work.commits.extend(printed_commits(editor, &turn));
                if turn.files.iter().any(|file| path.covers(editor, file)) {
                    work.edits.push(FileEdit {
                        editor,
                        turn: Turn { text: written_text(&turn.text), ..turn },
                    });
                }
            }
        }
        work.edits.sort_by_key(|edit| edit.turn.seconds());
        work
    }

    fn link(&self, commit: &CommitText) -> Option<Link<'_, 'c>> {
        let is_in_time =
            |step: &FileEdit<'_>| step.turn.seconds() <= Some(commit.time + CLOCK_SLACK_SECONDS);
        let by_hash = self.commits.iter().find(|printed| commit.id.starts_with(&printed.hash));
        let edits: Vec<&FileEdit<'c>> =
            self.edits.iter().filter(|edit| by_hash.is_some() || is_in_time(edit)).collect();
        let (lines, main_edit) = match_lines(&commit.added, &edits);
        let has_enough_lines =
            lines >= ENOUGH_LINES || (lines > 0 && 2 * lines >= commit.added.len());
        // Many commits have a subject such as "Fix tests", so a subject counts only after an edit.
        let by_subject = || {
            let has_subject = |printed: &&PrintedCommit<'_>| {
                commit.message.contains(&printed.subject) && is_in_time(&printed.call)
            };
            self.commits.iter().find(has_subject).filter(|_| !edits.is_empty())
        };
        let step = match main_edit {
            Some(edit) if has_enough_lines || by_hash.is_some() => edit,
            _ => self.last_edit_before(&by_hash.or_else(by_subject)?.call),
        };
        Some(Link {
            row: self.row,
            step,
            has_hash: by_hash.is_some(),
            lines: if has_enough_lines { lines } else { 0 },
        })
    }

    /// The prompt before a commit is often only "commit it", so the edit says more.
    fn last_edit_before<'w>(&'w self, call: &'w FileEdit<'c>) -> &'w FileEdit<'c> {
        let order = |step: &FileEdit<'_>| (step.turn.seconds(), step.turn.index);
        self.edits.iter().rfind(|edit| order(edit) <= order(call)).unwrap_or(call)
    }
}

/// Counts the `lines` that `edits` wrote, and returns the edit that was the first to write most.
fn match_lines<'w, 'c>(
    lines: &[String],
    edits: &[&'w FileEdit<'c>],
) -> (usize, Option<&'w FileEdit<'c>>) {
    let Ok(searcher) = AhoCorasick::new(lines) else { return (0, None) };
    let mut written = HashSet::default();
    let mut main_edit = (0, None);
    for &edit in edits {
        let found = searcher.find_overlapping_iter(&edit.turn.text);
        let new_lines = found.filter(|line| written.insert(line.pattern())).count();
        if new_lines > main_edit.0 {
            main_edit = (new_lines, Some(edit));
        }
    }
    (written.len(), main_edit.1)
}

/// Returns the input of an editing call without the text that it replaced or left alone.
fn written_text(input: &str) -> String {
    // Inside a script or a list of edits, line breaks and quotes are still escaped.
    let unescaped = input.replace("\\n", "\n").replace("\\\"", "\"");
    if input.contains("*** Begin Patch") {
        return unescaped
            .lines()
            .filter(|line| line.starts_with('+'))
            .collect::<Vec<_>>()
            .join("\n");
    }
    // From `old_string:` or `"oldText":` up to the argument that has the new text.
    let replaced =
        pattern!(r#"(?is)\bold_?(?:string|str|text)"?:(.*?)(?:\bnew_?(?:string|str|text)"?:|\z)"#);
    let old: String = replaced.captures_iter(&unescaped).map(|found| found[1].to_owned()).collect();
    let old_lines: HashSet<&str> = old.lines().map(str::trim).collect();
    let new = replaced.replace_all(&unescaped, "\n");
    new.lines().filter(|line| !old_lines.contains(line.trim())).collect::<Vec<_>>().join("\n")
}

fn printed_commits<'c>(editor: &'c SessionRow, turn: &Turn) -> Vec<PrintedCommit<'c>> {
    let is_call = matches!(turn.kind, TurnKind::Tool | TurnKind::Command);
    if !is_call || !turn.text.contains("commit") {
        return Vec::new();
    }
    let summary = pattern!(r"\[[^\]\n]+ ([0-9a-f]{7,64})\] ([^\n\\]+)");
    let as_commit = |line: regex::Captures<'_>| PrintedCommit {
        hash: line[1].to_owned(),
        subject: line[2].trim().to_owned(),
        call: FileEdit { editor, turn: turn.clone() },
    };
    summary.captures_iter(&turn.output).map(as_commit).collect()
}
