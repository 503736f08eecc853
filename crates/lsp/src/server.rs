//! The loop, and the state that its parts share.

mod actions;
mod changes;
mod publish;
mod requests;
mod schedule;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;
use std::time::{Duration, Instant};

use casuist_report::{Error, Result};
use casuist_workspace::{self as workspace, Files, Home, Index, Observer, Options, Stamp};
use crossbeam_channel::{Receiver, select, unbounded};
use lsp_server::{Connection, ErrorCode, Message, Request, RequestId};
use lsp_types::MessageType;
use lsp_types::notification::{Exit, Notification as _};
use lsp_types::request::{Request as _, Shutdown};
use serde_json::{Value as Json, json};
use tempfile::TempDir;

use self::publish::Publisher;
use self::requests::{Answer, Asked};
use self::schedule::{Running, Survey};
use crate::client::{Client, Refusal};
use crate::documents::{Document, Documents};
use crate::outline::Outline;
use crate::program::Program;
use crate::settings::Settings;
use crate::uri;
use crate::verdict::Verdict;
use crate::worker::Worker;

/// How often memory is looked at, during a search.
const MEMORY_INTERVAL: Duration = Duration::from_millis(50);

/// What the user gave on the command line.
pub struct Setup {
    pub options: Options,
    /// For what the client does not set.
    pub settings: Settings,
    /// While this holds, searches are stopped.
    pub is_short_of_memory: Box<dyn FnMut() -> bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    AfterShutdown,
    /// The client left, or sent `exit`, without asking to shut down.
    Abrupt,
}

struct Server {
    client: Client,
    documents: Documents,
    files: Arc<Files>,
    /// From the flags and `initialize`. Each later change is laid over these.
    first_settings: Settings,
    settings: Settings,

    /// Which file includes which.
    index: Arc<Index>,
    survey: Survey,
    programs: BTreeMap<Home, Program>,
    programs_loaded: u64,
    were_broken: BTreeSet<String>,
    next_look_at_disk: Instant,
    next_look_at_folders: Instant,

    loader: Worker<Event>,
    is_loading: bool,
    checker: Worker<Event>,
    running: Option<Running>,
    /// Hovers and commands have their own, so that neither waits for a long check or discards it.
    explainer: Worker<Event>,
    actor: Worker<Event>,
    /// Requests that wait for a load or a verdict.
    waiting: Vec<Request>,
    asked: HashMap<RequestId, Asked>,

    publisher: Publisher,
    pages: Option<TempDir>,
}

/// What a worker sends back.
enum Event {
    Surveyed(Result<Index>),
    Loaded { home: Home, settings: Settings, stamp: Stamp, outline: Outline },
    Checked(Result<Verdict>),
    Answered(RequestId, Result<Answer>),
    Installing(String),
    Note(String),
}

/// Serves one client until it leaves.
pub fn serve(connection: &Connection, setup: Setup) -> Result<Ending> {
    let Setup { options, settings, mut is_short_of_memory } = setup;
    let unspoken = |error| Error::new(format!("the client does not speak the protocol: {error}"));
    let (id, params) = connection.initialize_start().map_err(unspoken)?;
    let client = Client::new(connection.sender.clone(), &params["capabilities"]);
    let (mut server, events) = Server::new(client, &options, settings)?;
    server.initialize(id, &params);
    let ending = loop {
        select! {
            recv(connection.receiver) -> message => match message {
                Ok(Message::Request(request)) if request.method == Shutdown::METHOD => {
                    server.stop();
                    server.client.reply(request.id, Ok(Json::Null));
                    server.refuse_until_exit(connection);
                    break Ending::AfterShutdown;
                }
                Ok(Message::Notification(it)) if it.method == Exit::METHOD => break Ending::Abrupt,
                Ok(message) => server.receive(message),
                Err(_) => break Ending::Abrupt,
            },
            recv(events) -> event => event.into_iter().for_each(|event| server.take(event)),
            default(server.patience()) => {}
        }
        if server.is_searching() && is_short_of_memory() {
            server.stop_for_memory();
        }
        server.advance();
    };
    server.stop();
    Ok(ending)
}

impl Server {
    fn new(
        client: Client,
        options: &Options,
        settings: Settings,
    ) -> Result<(Server, Receiver<Event>)> {
        let (files, (sender, events)) = (Arc::new(Files::without_pipes()), unbounded());
        let notes = sender.clone();
        let observer: Observer = Arc::new(move |event| match event {
            workspace::Event::Installing(why) => drop(notes.send(Event::Installing(why.into()))),
            workspace::Event::Note(text) => drop(notes.send(Event::Note(text.into()))),
            _ => {}
        });
        let worker = || Worker::start(options, &files, &observer, &sender);
        let server = Server {
            client,
            documents: Documents::new(),
            first_settings: settings.clone(),
            settings,
            index: Arc::default(),
            survey: Survey::Done,
            programs: BTreeMap::new(),
            programs_loaded: 0,
            were_broken: BTreeSet::new(),
            next_look_at_disk: Instant::now(),
            next_look_at_folders: Instant::now(),
            loader: worker()?,
            is_loading: false,
            checker: worker()?,
            running: None,
            explainer: worker()?,
            actor: worker()?,
            waiting: Vec::new(),
            asked: HashMap::new(),
            publisher: Publisher::default(),
            pages: None,
            files,
        };
        Ok((server, events))
    }

    fn initialize(&mut self, id: RequestId, params: &Json) {
        let capabilities = json!({
            "textDocumentSync": { "openClose": true, "change": 1, "save": true },
            "hoverProvider": true,
            "codeLensProvider": {},
            "codeActionProvider": { "codeActionKinds": ["quickfix"] },
            "executeCommandProvider": { "commands": actions::COMMANDS },
            "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
        });
        let info = json!({ "name": "casuist", "version": env!("CARGO_PKG_VERSION") });
        self.client.reply(id, Ok(json!({ "capabilities": capabilities, "serverInfo": info })));

        let folders = params["workspaceFolders"].as_array().into_iter().flatten();
        let folders = folders.map(|folder| &folder["uri"]).chain([&params["rootUri"]]);
        for folder in folders.filter_map(|it| uri::parse(it.as_str()?)) {
            self.documents.add_folder(&folder);
        }
        self.configure(&params["initializationOptions"]);
        self.first_settings = self.settings.clone();
    }

    fn receive(&mut self, message: Message) {
        match message {
            Message::Request(mut request) => {
                mend_uri(&mut request.params);
                self.waiting.push(request);
                self.answer_waiting();
            }
            Message::Notification(mut notification) => {
                mend_uri(&mut notification.params);
                let method = notification.method.clone();
                if let Err(error) = self.notice(notification) {
                    self.client.log(format!("cannot read `{method}`: {error}"));
                }
            }
            Message::Response(response) => self.take_response(response),
        }
    }

    fn take(&mut self, event: Event) {
        match event {
            Event::Surveyed(index) => self.take_index(index),
            Event::Loaded { home, settings, stamp, outline } => {
                self.take_outline(home, &settings, stamp, outline)
            }
            Event::Checked(verdict) => self.take_verdict(verdict),
            Event::Answered(id, answer) => self.take_answer(id, answer),
            Event::Installing(why) => {
                self.client.show(MessageType::INFO, format!("Casuist: {why}, so it installs Z3"))
            }
            Event::Note(text) => self.client.log(text),
        }
    }

    /// Does whatever the last message, event or lapse of time has made possible.
    fn advance(&mut self) {
        if Instant::now() >= self.next_look_at_disk {
            self.look_at_disk();
        }
        self.schedule();
        self.publish();
        self.answer_waiting();
    }

    /// How long nothing needs doing, unless a message or an event comes.
    fn patience(&self) -> Duration {
        let memory = self.is_searching().then(|| Instant::now() + MEMORY_INTERVAL);
        let moments = memory.into_iter().chain(self.publisher.held_until);
        moments.fold(self.next_look_at_disk, Instant::min).saturating_duration_since(Instant::now())
    }

    fn is_searching(&self) -> bool {
        self.running.is_some() || !self.asked.is_empty()
    }

    /// Ends all work, and answers every request.
    fn stop(&mut self) {
        self.running.iter().for_each(|running| running.cancel.cancel());
        self.asked.values().for_each(|asked| asked.cancel.cancel());
        let waiting = self.waiting.drain(..).map(|request| request.id);
        for id in waiting.chain(self.asked.drain().map(|(id, _)| id)) {
            self.client.reply(id, Err(Refusal::cancelled()));
        }
    }

    fn refuse_until_exit(&self, connection: &Connection) {
        for message in &connection.receiver {
            match message {
                Message::Notification(it) if it.method == Exit::METHOD => return,
                Message::Request(request) => {
                    let refusal =
                        Refusal(ErrorCode::InvalidRequest, "the server has shut down".into());
                    self.client.reply(request.id, Err(refusal));
                }
                _ => {}
            }
        }
    }

    /// `None` for settings, and for a file that has not been surveyed yet.
    fn home_of(&self, document: &Document) -> Option<Home> {
        let mut home = self.index.home(&document.path)?.clone();
        if home.mains.is_empty() {
            let own = document.alias.as_ref().unwrap_or(&document.path);
            home.mains.push(workspace::is_source(own).then(|| own.clone())?);
        }
        Some(home)
    }

    fn program_of(&self, document: &Document) -> Option<&Program> {
        self.programs.get(&self.home_of(document)?)
    }

    /// Whether its program is still to come.
    fn awaits_load(&self, document: &Document) -> bool {
        self.survey != Survey::Done
            || self.home_of(document).is_some_and(|home| !self.programs.contains_key(&home))
    }
}

fn mend_uri(params: &mut Json) {
    if let Some(given) = params.pointer_mut("/textDocument/uri")
        && let Some(uri) = given.as_str().and_then(uri::parse)
    {
        *given = uri.as_str().into();
    }
}
