//! When two failures are the same one.

use std::path::PathBuf;

use casuist_analysis::{Fault, Finding};
use casuist_core::{FailureKind, Location, SourceKind, files};

use crate::entry::Entry;
use crate::wording;

/// A range of a file, however its path is spelt.
pub type FileRange = (PathBuf, u32, u32);

pub fn site(at: &Location) -> FileRange {
    let file = match at.source.kind {
        SourceKind::File => files::canonical(at.source.path.as_ref()),
        _ => at.source.text.as_str().into(),
    };
    (file, at.start, at.end)
}

/// Equal for two faults that are one failure, in whatever entries.
pub type Cause = (FailureKind, Option<String>, Vec<FileRange>);

pub fn of(entry: &Entry, fault: &Fault) -> Cause {
    let mut sites: Vec<FileRange> = causes(fault).into_iter().map(site).collect();
    sites.sort();
    (fault.kind, owner(entry, fault), sites)
}

/// What identifies a failure: both rules, the variable, or the operation.
pub fn causes(fault: &Fault) -> Vec<&Location> {
    match (fault.kind, &fault.variable) {
        (FailureKind::Conflict, _) if !fault.rules.is_empty() => fault.rules.iter().collect(),
        (FailureKind::Gap, Some((_, declared))) => vec![declared],
        _ => fault.at.iter().collect(),
    }
}

/// The variable that a failure concerns or, for a property that no file holds, the entry.
pub fn owner(entry: &Entry, fault: &Fault) -> Option<String> {
    match &fault.variable {
        Some((name, _)) => Some(wording::without_modules(name).to_owned()),
        None if fault.at.iter().all(|at| at.source.kind == SourceKind::File) => None,
        None => Some(entry.name().to_owned()),
    }
}

pub fn fault_of(finding: &Finding) -> &Fault {
    finding.witnesses.iter().find_map(|it| it.case.fault()).expect("a finding has a failing case")
}
