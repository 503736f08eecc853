//! Telling the client the diagnostics that hold now.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use casuist_report::text;
use lsp_types::notification::PublishDiagnostics;
use lsp_types::request::CodeLensRefresh;
use lsp_types::{Diagnostic, DiagnosticSeverity, PublishDiagnosticsParams, Uri};

use super::Server;
use crate::documents::Document;
use crate::place::Place;
use crate::program::{Failure, Program};
use crate::remark::{NOT_CHECKED, Remark};
use crate::uri;

/// After an edit, results that come within this time replace the old ones without a flicker.
/// Then the old ones are withdrawn, whatever has come.
const HOLD: Duration = Duration::from_millis(200);
/// The entries that a shared failure names.
pub const MOST_NAMES: usize = 4;

#[derive(Default)]
pub struct Publisher {
    has_news: bool,
    pub held_until: Option<Instant>,
    /// By [`uri::key`], since an empty list under one spelling clears the others.
    sent: BTreeMap<String, Sent>,
}

struct Sent {
    params: PublishDiagnosticsParams,
    /// A client may drop a file's diagnostics when it closes it, and counts its versions afresh.
    was_closed: bool,
}

impl Publisher {
    pub fn touch(&mut self) {
        self.has_news = true;
    }

    /// Further edits do not put off the end of the wait.
    pub fn hold(&mut self) {
        self.touch();
        self.held_until.get_or_insert_with(|| Instant::now() + HOLD);
    }

    pub fn close(&mut self, uri: &Uri) {
        self.sent.entry(uri::key(uri)).and_modify(|sent| sent.was_closed = true);
    }
}

impl Server {
    pub(super) fn publish(&mut self) {
        let is_held = self.publisher.held_until.is_some_and(|end| Instant::now() < end);
        if !self.publisher.has_news
            || is_held && !self.documents.iter().all(|it| self.is_checked(it))
        {
            return;
        }
        (self.publisher.has_news, self.publisher.held_until) = (false, None);
        let known = self.publisher.sent.values().map(|sent| &sent.params.uri);
        let all = known.chain(self.documents.iter().map(|it| &it.uri));
        let mut current: BTreeMap<String, (Uri, Vec<Diagnostic>)> =
            all.map(|uri| (uri::key(uri), (uri.clone(), Vec::new()))).collect();
        for remark in self.remarks() {
            let (uri, diagnostic) =
                (self.documents.uri_of(&remark.place.path), remark.for_client(&self.documents));
            let (_, list) = current.entry(uri::key(&uri)).or_insert((uri, Vec::new()));
            if !list.contains(&diagnostic) {
                list.push(diagnostic);
            }
        }
        for (uri, mut diagnostics) in current.into_values() {
            diagnostics.sort_by_key(|it| it.range.start);
            self.publish_file(uri, diagnostics);
        }
        if self.client.can.refresh_lenses {
            self.client.request::<CodeLensRefresh>((), None);
        }
    }

    /// An empty list for a new version says that it has been checked, unless it withdraws another.
    fn publish_file(&mut self, uri: Uri, diagnostics: Vec<Diagnostic>) {
        let (document, key) = (self.documents.get(&uri), uri::key(&uri));
        let params = PublishDiagnosticsParams::new(uri, diagnostics, document.map(|it| it.version));
        let (last, is_empty) = (self.publisher.sent.get(&key), params.diagnostics.is_empty());
        let is_due = match is_empty && !document.is_some_and(|it| self.is_checked(it)) {
            true => last.is_some_and(|it| !it.params.diagnostics.is_empty()),
            false => last.is_none_or(|it| it.was_closed || it.params != params),
        };
        if is_due {
            self.client.notify::<PublishDiagnostics>(params.clone());
            self.publisher.sent.insert(key.clone(), Sent { params, was_closed: false });
        }
        if is_empty && document.is_none() {
            self.publisher.sent.remove(&key);
        }
    }

    fn is_checked(&self, document: &Document) -> bool {
        !self.awaits_load(document)
            && self.program_of(document).is_none_or(Program::has_first_verdicts)
    }

    fn remarks(&self) -> Vec<Remark> {
        let (mut remarks, mut causes) = (Vec::new(), BTreeSet::new());
        for program in self.homes().iter().filter_map(|home| self.programs.get(home)) {
            let of_entries = program.verdicts.iter().flatten().flat_map(|it| &it.remarks);
            let outline = &program.outline;
            remarks
                .extend(outline.errors.iter().chain(&outline.warnings).chain(of_entries).cloned());
            for failure in program.failures() {
                if causes.insert(&failure.finding.cause) {
                    remarks.extend(remarks_of(program, &failure).map(|(remark, _)| remark));
                }
            }
        }
        remarks.extend(self.documents.iter().filter_map(|it| self.error_elsewhere(it)));
        remarks
    }

    /// So that a file which was not checked does not look sound.
    fn error_elsewhere(&self, document: &Document) -> Option<Remark> {
        let errors = &self.program_of(document)?.outline.errors;
        let first =
            errors.first().filter(|_| !errors.iter().any(|it| document.is_at(&it.place.path)))?;
        let name = first.place.path.file_name().unwrap_or_default().display();
        let message = format!("an error in `{name}` keeps this file from being checked in full");
        let place = Place::start_of(&document.path);
        let mut remark = Remark::new(place, DiagnosticSeverity::WARNING, NOT_CHECKED, message);
        remark.related.push((first.place.clone(), first.message.clone()));
        Some(remark)
    }
}

/// Each with the whole of its rule.
pub fn remarks_of<'a>(
    program: &Program,
    failure: &Failure<'a>,
) -> impl Iterator<Item = (Remark, &'a Place)> + use<'a> {
    // The inputs that are shown are those of the first.
    let others = failure.breaks.iter().filter(|&&entry| entry != failure.entry);
    let names = std::iter::once(&failure.entry).chain(others);
    let names = names.map(|&entry| program.outline.entries[entry].job.name().to_owned());
    let breaks = format!("\nbreaks: {}", text::first_of(names.collect(), MOST_NAMES));
    failure.finding.remarks.iter().map(move |(remark, whole)| {
        (Remark { message: remark.message.clone() + &breaks, ..remark.clone() }, whole)
    })
}
