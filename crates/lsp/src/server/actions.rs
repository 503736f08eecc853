//! What can be done about a finding: add its test, accept it, or open its page.

use std::path::{Path, PathBuf};

use casuist_report::{Error, Result, html, text};
use casuist_workspace::{Check, Workspace};
use lsp_server::{ErrorCode, RequestId};
use lsp_types::request::ShowDocument;
use lsp_types::{
    CodeAction, CodeActionKind, Command, DocumentChanges, ExecuteCommandParams, MessageType, OneOf,
    OptionalVersionedTextDocumentIdentifier, Range, ShowDocumentParams, TextDocumentEdit, TextEdit,
    Uri, WorkspaceEdit,
};
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::publish::{MOST_NAMES, remarks_of};
use super::requests::{Answer, Asked};
use super::schedule::FIRST_LOOK;
use super::{Event, Server};
use crate::client::{Awaited, Refusal};
use crate::place::Place;
use crate::program::{Failure, Program};
use crate::uri;

const ACCEPT: &str = "casuist.accept";
const OPEN_PAGE: &str = "casuist.openPage";
pub const COMMANDS: [&str; 2] = [ACCEPT, OPEN_PAGE];

/// The argument of a command. It means nothing once its program has changed.
#[derive(Deserialize)]
struct Subject {
    program: u64,
    entry: usize,
    /// Of the finding's cause, since a second search may find others before it.
    cause: Option<String>,
}

pub fn page_command(title: &str, program: &Program, entry: usize) -> Command {
    let subject = json!({ "program": program.id, "entry": entry });
    Command::new(title.into(), OPEN_PAGE.into(), Some(vec![subject]))
}

fn digest(failure: &Failure) -> String {
    casuist_report::digest([format!("{:?}", failure.finding.cause)])
}

impl Server {
    pub(super) fn actions(&self, uri: &Uri, range: Range) -> Vec<CodeAction> {
        let Some(document) = self.documents.get(uri) else { return Vec::new() };
        let mut found = Vec::new();
        for program in self.homes().iter().filter_map(|home| self.programs.get(home)) {
            for failure in program.failures() {
                let remark = remarks_of(program, &failure).find(|(_, whole)| {
                    document.is_at(&whole.path) && whole.shares_a_line_with(range)
                });
                let is_new = !found
                    .iter()
                    .any(|(_, it, _): &(_, Failure, _)| it.finding.cause == failure.finding.cause);
                found.extend(
                    remark.filter(|_| is_new).map(|(remark, _)| (program, failure, remark)),
                );
            }
        }
        let mut actions = Vec::new();
        for (program, failure, remark) in &found {
            // Several findings here are told apart by where else they are.
            let places = remark.related.iter().map(|(place, _)| place).chain([&remark.place]);
            let which = places.take(usize::from(found.len() > 1)).map(|place| {
                let (file, line) =
                    (place.path.file_name().unwrap_or_default(), place.range.start.line);
                format!(" ({}, {}:{})", remark.code, file.display(), line + 1)
            });
            let which: String = which.collect();
            let action = |title: &str| CodeAction {
                title: format!("{title}{which}"),
                kind: Some(CodeActionKind::QUICKFIX),
                diagnostics: Some(vec![remark.for_client(&self.documents)]),
                ..CodeAction::default()
            };
            if let Some((place, text)) = &failure.finding.test {
                let edit = Some(self.insertion(place, text));
                actions.push(CodeAction { edit, ..action("Add this household as a #[test]") });
            }
            if program.outline.baseline.is_some() {
                let accept = action("Accept this finding in the baseline");
                let subject = json!({ "program": program.id, "entry": failure.entry, "cause": digest(failure) });
                let command =
                    Command::new(accept.title.clone(), ACCEPT.into(), Some(vec![subject]));
                actions.push(CodeAction { command: Some(command), ..accept });
            }
            let open = action("Open the page");
            let command = Some(page_command(&open.title, program, failure.entry));
            actions.push(CodeAction { command, ..open });
        }
        actions
    }

    fn insertion(&self, place: &Place, text: &str) -> WorkspaceEdit {
        let (uri, edit) =
            (self.documents.uri_of(&place.path), TextEdit::new(place.range, text.into()));
        if !self.client.can.check_versions {
            return WorkspaceEdit::new([(uri, vec![edit])].into());
        }
        let version = self.documents.at(&place.path).map(|it| it.version);
        let text_document = OptionalVersionedTextDocumentIdentifier { uri, version };
        let edits = vec![TextDocumentEdit { text_document, edits: vec![OneOf::Left(edit)] }];
        WorkspaceEdit {
            document_changes: Some(DocumentChanges::Edits(edits)),
            ..Default::default()
        }
    }

    pub(super) fn execute(
        &mut self,
        id: &RequestId,
        params: ExecuteCommandParams,
    ) -> Result<Asked, Refusal> {
        let invalid = |why: String| Refusal(ErrorCode::InvalidParams, why);
        let outdated = || Refusal(ErrorCode::RequestFailed, Refusal::outdated().1);
        let subject = params.arguments.into_iter().next().unwrap_or_default();
        let Subject { program, entry, cause } =
            serde_json::from_value(subject).map_err(|error| invalid(error.to_string()))?;
        let folder = (params.command == OPEN_PAGE).then(|| self.folder_of_pages()).transpose();
        let folder =
            folder.map_err(|error| Refusal(ErrorCode::RequestFailed, error.to_string()))?;
        let program =
            self.program(program).filter(|it| entry < it.verdicts.len()).ok_or_else(outdated)?;
        let (outline, options, id) =
            (program.outline.clone(), self.options(&program.outline), id.clone());
        let answered = |answer| Event::Answered(id, answer);
        if let Some(folder) = folder {
            if !program.is_settled(entry) {
                let name = outline.entries[entry].job.name();
                self.client.show(
                    MessageType::INFO,
                    format!("The page of {name} opens once it is checked"),
                );
            }
            let write = move |workspace: &Workspace| {
                let (job, options) =
                    (&outline.entries[entry].job, Check { with_samples: true, ..options });
                let name = job.name().replace(|c: char| !c.is_alphanumeric(), "_");
                let path =
                    folder.join(format!("{}.html", name.chars().take(60).collect::<String>()));
                workspace
                    .save(&path, &html::check(&workspace.check_entry(job, &options, None)?))?;
                Ok(Answer::Page(path))
            };
            return Ok(Asked::command(self.actor.run(write, answered), Some(program.id)));
        } else if params.command != ACCEPT {
            return Err(invalid(format!("no command `{}`", params.command)));
        }
        let failure = program.failures().into_iter().find(|it| Some(digest(it)) == cause);
        let (failure, baseline) = failure.zip(outline.baseline.clone()).ok_or_else(outdated)?;
        let jobs: Vec<_> =
            failure.breaks.iter().map(|&it| outline.entries[it].job.clone()).collect();
        let names =
            text::first_of(jobs.iter().map(|job| job.name().to_owned()).collect(), MOST_NAMES);
        let (cause, file) = (failure.finding.cause.clone(), baseline.display().to_string());
        let accept = move |workspace: &Workspace| {
            workspace.accept(&jobs, &cause, &options, FIRST_LOOK)?;
            Ok(Answer::Accepted(format!(
                "{} accepts this finding in {names}",
                outline.shortening_paths(&file)
            )))
        };
        // It accepts the text that was shown, so a later edit need not stop it.
        Ok(Asked::command(self.actor.run(accept, answered), None))
    }

    /// Only this user can read it, and it goes when the server ends.
    fn folder_of_pages(&mut self) -> Result<PathBuf> {
        if let Some(folder) = self.pages.as_ref().filter(|it| it.path().is_dir()) {
            return Ok(folder.path().to_owned());
        }
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix("casuist-pages-").tempdir();
        let folder =
            folder.map_err(|error| Error::io("write to", &std::env::temp_dir(), &error))?;
        Ok(self.pages.insert(folder).path().to_owned())
    }

    /// Gives the command's result.
    pub(super) fn show_page(&mut self, path: &Path) -> Json {
        let (uri, shown) = (uri::of_path(path), path.display().to_string());
        let result = json!({ "uri": uri });
        if self.client.can.show_document {
            let params =
                ShowDocumentParams { uri, external: Some(true), take_focus: None, selection: None };
            self.client.request::<ShowDocument>(params, Some(Awaited::Page(shown)));
        } else {
            self.tell_of_page(&shown);
        }
        result
    }

    pub(super) fn tell_of_page(&self, path: &str) {
        self.client.show(MessageType::INFO, format!("The page is in {path}"));
    }
}
