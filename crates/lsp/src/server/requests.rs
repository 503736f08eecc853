//! Answering requests: at once, after a load, or from a worker.

use std::path::PathBuf;
use std::time::Duration;

use casuist_report::{Error, Result};
use casuist_workspace::{Cancel, Workspace};
use lsp_server::{ErrorCode, Request, RequestId};
use lsp_types::request::{self as it, Request as _};
use lsp_types::{CodeLens, Command, Hover, MessageType, Position, Range, Uri};
use serde_json::{Value as Json, json};

use super::actions::page_command;
use super::{Event, Server};
use crate::client::{Refusal, Reply};
use crate::documents::Document;
use crate::hover::Explanation;
use crate::place::{Place, Places};
use crate::program::Program;

/// Nobody holds a mouse still for longer.
const LONGEST_HOVER: Duration = Duration::from_secs(5);

pub enum Progress {
    Done(Json),
    /// To be tried again when something has happened.
    Waiting,
    Started(Asked),
}

/// A request that is with a worker.
pub struct Asked {
    pub cancel: Cancel,
    /// The program whose end makes it pointless.
    program: Option<u64>,
    is_hover: bool,
    /// Why it was cancelled.
    refusal: Option<Refusal>,
}

pub enum Answer {
    Hover(Option<Hover>),
    Page(PathBuf),
    /// With what to tell the user.
    Accepted(String),
}

impl Asked {
    pub fn command(cancel: Cancel, program: Option<u64>) -> Asked {
        Asked { cancel, program, is_hover: false, refusal: None }
    }

    pub fn outdate(&mut self, program: u64) {
        if self.program == Some(program) {
            self.refuse(Refusal::outdated());
        }
    }

    pub fn fail(&mut self, error: &Error) {
        self.refuse(Refusal(ErrorCode::RequestFailed, error.to_string()));
    }

    fn refuse(&mut self, refusal: Refusal) {
        self.cancel.cancel();
        self.refusal.get_or_insert(refusal);
    }
}

fn read<R: it::Request>(request: &Request) -> Result<R::Params, Refusal> {
    let params = serde_json::from_value(request.params.clone());
    params.map_err(|error| Refusal(ErrorCode::InvalidParams, error.to_string()))
}

impl Server {
    pub(super) fn answer_waiting(&mut self) {
        for request in std::mem::take(&mut self.waiting) {
            match self.answer(&request) {
                Ok(Progress::Done(result)) => self.client.reply(request.id, Ok(result)),
                Ok(Progress::Waiting) => self.waiting.push(request),
                Ok(Progress::Started(asked)) => drop(self.asked.insert(request.id, asked)),
                Err(refusal) => self.client.reply(request.id, Err(refusal)),
            }
        }
    }

    fn answer(&mut self, request: &Request) -> Result<Progress, Refusal> {
        Ok(match request.method.as_str() {
            it::HoverRequest::METHOD => {
                let params = read::<it::HoverRequest>(request)?.text_document_position_params;
                self.hover(&request.id, &params.text_document.uri, params.position)
            }
            it::CodeLensRequest::METHOD => {
                self.lenses(&read::<it::CodeLensRequest>(request)?.text_document.uri)
            }
            it::CodeActionRequest::METHOD => {
                // The rest is other servers' diagnostics, in whatever form they gave them.
                let (uri, range) =
                    (&request.params["textDocument"]["uri"], &request.params["range"]);
                let (uri, range) = serde_json::from_value::<(Uri, Range)>(json!([uri, range]))
                    .map_err(|error| Refusal(ErrorCode::InvalidParams, error.to_string()))?;
                self.documents.move_cursor(&uri, range.start);
                Progress::Done(json!(self.actions(&uri, range)))
            }
            it::ExecuteCommand::METHOD => {
                Progress::Started(self.execute(&request.id, read::<it::ExecuteCommand>(request)?)?)
            }
            other => Err(Refusal(ErrorCode::MethodNotFound, format!("no method `{other}`")))?,
        })
    }

    pub(super) fn take_answer(&mut self, id: RequestId, answer: Result<Answer>) {
        let Some(Asked { refusal, is_hover, .. }) = self.asked.remove(&id) else { return };
        let reply: Reply = match (answer, refusal) {
            // It has been written, however late it was cancelled.
            (Ok(Answer::Accepted(message)), _) => {
                self.look_at_disk();
                self.client.show(MessageType::INFO, message);
                Ok(Json::Null)
            }
            (_, Some(refusal)) => Err(refusal),
            (Ok(Answer::Hover(hover)), None) => Ok(json!(hover)),
            (Ok(Answer::Page(path)), None) => Ok(self.show_page(&path)),
            // The entry's diagnostics say what is wrong, and a client would show it at each move.
            (Err(_), None) if is_hover => Ok(Json::Null),
            (Err(error), None) => Err(Refusal(ErrorCode::RequestFailed, error.to_string())),
        };
        self.client.reply(id, reply);
    }

    pub(super) fn cancel(&mut self, id: RequestId) {
        self.asked.get_mut(&id).into_iter().for_each(|asked| asked.refuse(Refusal::cancelled()));
        for request in self.waiting.extract_if(.., |it| it.id == id) {
            self.client.reply(request.id, Err(Refusal::cancelled()));
        }
    }

    /// Their positions are in a text that is gone.
    pub(super) fn refuse_waiting_hovers(&mut self, uri: &Uri) {
        let is_outdated = |request: &mut Request| {
            request.method == it::HoverRequest::METHOD
                && request.params["textDocument"]["uri"] == uri.as_str()
        };
        for request in self.waiting.extract_if(.., is_outdated) {
            self.client.reply(request.id, Err(Refusal::outdated()));
        }
    }

    fn lenses(&self, uri: &Uri) -> Progress {
        let Some(document) = self.documents.get(uri) else { return Progress::Done(json!([])) };
        if self.awaits_load(document) {
            return Progress::Waiting;
        }
        let Some(program) = self.program_of(document) else { return Progress::Done(json!([])) };
        let mut lenses = Vec::new();
        let lens = |place: &Place, command| CodeLens {
            range: place.range,
            command: Some(command),
            data: None,
        };
        for (index, verdict) in program.verdicts.iter().enumerate() {
            for place in lens_places(program, index, document) {
                // Such a client would go on showing that the entry is being checked.
                if verdict.is_none() && !self.client.can.refresh_lenses {
                    return Progress::Waiting;
                }
                let title = verdict.as_ref().map_or("checking…", |it| &it.title);
                lenses.push(lens(place, page_command(title, program, index)));
            }
        }
        for place in program.outline.unloaded.iter().filter(|it| document.is_at(&it.path)) {
            let title = "not checked: the program does not load".into();
            lenses.push(lens(place, Command::new(title, String::new(), None)));
        }
        lenses.sort_by_key(|lens| lens.range.start);
        Progress::Done(json!(lenses))
    }

    fn hover(&mut self, id: &RequestId, uri: &Uri, position: Position) -> Progress {
        let Some(document) = self.documents.get(uri) else { return Progress::Done(Json::Null) };
        if self.awaits_load(document) {
            return Progress::Waiting;
        }
        let found = self.program_of(document).and_then(|program| {
            let at = |path: &PathBuf| {
                Some((path.clone(), *program.outline.entries_at(path, position).first()?))
            };
            Some((program, document.paths().find_map(at)?))
        });
        let Some((program, (path, index))) = found else { return Progress::Done(Json::Null) };
        let (outline, is_markdown) = (program.outline.clone(), self.client.can.show_markdown);
        let mut explanation = Explanation::default();
        if let Some(head) = outline.entries[index].heads().find(|it| it.holds(&path, position)) {
            let Some(verdict) = &program.verdicts[index] else { return Progress::Waiting };
            explanation.add("", &verdict.detail);
            return Progress::Done(json!(explanation.hover(head.range, is_markdown)));
        }

        let (search, files, program) =
            (self.options(&outline).search, self.files.clone(), program.id);
        let explain = move |workspace: &Workspace| {
            let (mut places, mut range) = (Places::new(&files), Range::default());
            let is_wanted = |rule: &_| {
                let place = places.of(rule).filter(|it| it.holds(&path, position));
                place.map(|it| range = it.range).is_some()
            };
            let job = &outline.entries[index].job;
            let reached = workspace.reach_rule(job, is_wanted, &search, LONGEST_HOVER)?;
            Ok(Answer::Hover(reached.map(|rule| {
                explanation.add_rule(&rule.report, rule.is_alone, &outline);
                explanation.hover(range, is_markdown)
            })))
        };
        // The mouse has left the places of the earlier ones.
        let earlier = self.asked.values_mut().filter(|asked| asked.is_hover);
        earlier.for_each(|asked| asked.refuse(Refusal::outdated()));
        let id = id.clone();
        let cancel = self.explainer.run(explain, |answer| Event::Answered(id, answer));
        Progress::Started(Asked { is_hover: true, ..Asked::command(cancel, Some(program)) })
    }
}

/// Its declaration or, in a file that does not declare it, each of its blocks.
fn lens_places<'a>(program: &'a Program, index: usize, document: &Document) -> Vec<&'a Place> {
    let entry = &program.outline.entries[index];
    match document.is_at(&entry.declared.path) {
        true => vec![&entry.declared],
        false => entry.blocks.iter().filter(|it| document.is_at(&it.path)).collect(),
    }
}
