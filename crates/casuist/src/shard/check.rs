//! One shard of a project's entries.

use std::path::Path;

use casuist_core::frontend::Framing;
use serde::{Deserialize, Serialize};

use super::{Detail, Shard};
use crate::cli::Check;
use crate::exit::Exit;
use crate::identity::{Identity, digest, sources_digest};
use crate::project::{Job, Project};
use crate::render;
use crate::search::Searcher;
use crate::survey::baseline::Key;
use crate::survey::{Failure, Survey, causes};

/// A failure, as other shards would know it too.
#[derive(Serialize, Deserialize)]
pub struct Cause {
    /// The same for failures that a baseline cannot tell apart.
    pub likeness: String,
    /// With `likeness`, tells it from every other.
    pub lines: Vec<u32>,
    /// How many such failures the baseline accepts.
    pub accepted: usize,
    /// Indices into the report's `results`, and into the `findings` there.
    pub found: Vec<(usize, usize)>,
    pub text: String,
}

/// Drops the other shards' entries. The identity is that of the whole project.
pub fn keep_own(
    shard: Shard,
    project: &mut Project,
    flags: &Check,
    searcher: &Searcher,
    survey: &Survey,
) -> Identity {
    let sources = project.files.values().filter(|loaded| !loaded.unit.entries().is_empty());
    let sources = sources.filter_map(|loaded| loaded.lower(0, &Framing::default()).ok());
    let settings = project.jobs.iter().filter_map(|Job { file, entry }| {
        let loaded = &project.files[file];
        let entry = loaded.choose(Some(entry)).ok()?;
        let (framing, own) = (searcher.framing(loaded, entry), loaded.settings(entry));
        Some(format!("{framing:?} {:?} {:?}", own.ensure, own.max_list))
    });
    let baseline = survey.baseline.as_ref();
    let identity = Identity::new("check")
        .with("entries", digest(project.jobs.iter().flat_map(|job| [&job.file, &job.entry])))
        .with("sources", digest(sources.map(|subject| sources_digest(&subject))))
        .with("--assume", flags.search.assume.clone())
        .with("--ensure", flags.ensure.clone())
        .with("--input", searcher.fixed_json().cloned())
        .with("--max-list", flags.search.max_list)
        .with("--baseline", baseline.map(|it| digest(it.items.iter().map(|i| i.key.fingerprint()))))
        .with("settings", digest(settings));
    let jobs = std::mem::take(&mut project.jobs).into_iter().enumerate();
    project.jobs = jobs.filter(|(at, _)| shard.share().holds(*at)).map(|(_, job)| job).collect();
    identity
}

pub fn detail(survey: &Survey) -> Detail {
    Detail {
        failures: survey.failures.iter().map(|failure| cause(survey, failure)).collect(),
        has_bad_input: survey.problems.iter().any(|it| it.error.exit() == Exit::BadInput),
        ..Detail::default()
    }
}

fn cause(survey: &Survey, failure: &Failure) -> Cause {
    let (fault, baseline) = (survey.fault(failure), survey.baseline.as_ref());
    let folder = baseline.and_then(|baseline| baseline.path.parent()).unwrap_or(Path::new(""));
    let likeness = Key::of(survey.broken_by(failure)[0], fault, folder).fingerprint();
    let items = baseline.iter().flat_map(|baseline| &baseline.items);
    let mut lines: Vec<u32> = causes(fault).iter().map(|at| at.line()).collect();
    lines.sort_unstable();
    let (subject, finding) = survey.example(failure);
    Cause {
        accepted: items.filter(|item| item.key.fingerprint() == likeness).count(),
        likeness: digest([likeness]),
        lines,
        found: failure.found.clone(),
        text: render::without_styles(&render::case::finding(subject, finding, None)),
    }
}
