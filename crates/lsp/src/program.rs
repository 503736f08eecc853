//! The main files of an open file, with what is known of them as they are now.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use casuist_workspace::Stamp;
use lsp_types::Position;

use crate::documents::Documents;
use crate::outline::{Entry, Outline};
use crate::verdict::{Finding, Verdict};

/// It is dropped, with every result, as soon as its stamp is out of date.
pub struct Program {
    /// Never used again.
    pub id: u64,
    pub stamp: Stamp,
    pub outline: Arc<Outline>,
    /// One for each entry.
    pub verdicts: Vec<Option<Verdict>>,
}

/// One cause, in the entry that shows it best.
pub struct Failure<'a> {
    pub entry: usize,
    /// Its index among the entry's findings.
    pub index: usize,
    pub finding: &'a Finding,
    /// Every entry that it is known to break.
    pub breaks: Vec<usize>,
}

/// Why to check an entry, the most pressing first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Interest {
    /// The last edit ends in it.
    Edited,
    AtCursor,
    /// The last edit touches it, or it was broken before.
    Affected,
    InCurrentFile,
    InOpenFile,
    Elsewhere,
}

impl Program {
    pub fn new(id: u64, stamp: Stamp, outline: Outline) -> Program {
        let verdicts = outline.entries.iter().map(|_| None).collect();
        Program { id, stamp, outline: outline.into(), verdicts }
    }

    pub fn has_first_verdicts(&self) -> bool {
        self.verdicts.iter().all(Option::is_some)
    }

    pub fn is_settled(&self, entry: usize) -> bool {
        self.verdicts[entry].as_ref().is_some_and(|it| it.is_final)
    }

    pub fn findings(&self, entry: usize) -> &[Finding] {
        self.verdicts[entry].as_ref().map_or(&[], |it| &it.findings)
    }

    pub fn failures(&self) -> Vec<Failure<'_>> {
        let mut by_cause = BTreeMap::new();
        for entry in 0..self.verdicts.len() {
            for (index, finding) in self.findings(entry).iter().enumerate() {
                let first = || Failure { entry, index, finding, breaks: Vec::new() };
                let failure = by_cause.entry(&finding.cause).or_insert_with(first);
                if finding.rank < failure.finding.rank {
                    (failure.entry, failure.index, failure.finding) = (entry, index, finding);
                }
                failure.breaks.push(entry);
            }
        }
        by_cause.into_values().collect()
    }

    /// One for each entry. `were_broken` names those that failed before the last edits.
    pub fn interests(
        &self,
        documents: &Documents,
        were_broken: &BTreeSet<String>,
    ) -> Vec<Interest> {
        let current = documents.iter().next();
        let edit = current.and_then(|it| it.edited);
        let entries_at = |position: Option<Position>| -> Vec<usize> {
            let Some((document, position)) = current.zip(position) else { return Vec::new() };
            document.paths().flat_map(|path| self.outline.entries_at(path, position)).collect()
        };
        let [at_start, at_end, at_cursor] =
            [edit.map(|it| it.start), edit.map(|it| it.end), current.and_then(|it| it.cursor)]
                .map(entries_at);
        let interest = |(index, entry): (usize, &Entry)| {
            let mut here =
                entry.heads().filter(|head| current.is_some_and(|it| it.is_at(&head.path)));
            if at_end.contains(&index) {
                Interest::Edited
            } else if at_cursor.contains(&index) {
                Interest::AtCursor
            } else if at_start.contains(&index)
                || were_broken.contains(entry.job.name())
                || edit.is_some_and(|edit| here.clone().any(|it| it.shares_a_line_with(edit)))
            {
                Interest::Affected
            } else if here.next().is_some() {
                Interest::InCurrentFile
            } else if entry.heads().any(|head| documents.at(&head.path).is_some()) {
                Interest::InOpenFile
            } else {
                Interest::Elsewhere
            }
        };
        self.outline.entries.iter().enumerate().map(interest).collect()
    }
}
