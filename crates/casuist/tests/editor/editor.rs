//! A client that drives the server's loop through a connection in memory.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use casuist_lsp::{Connection, Ending, Settings, Setup};
use casuist_workspace::Options;
use lsp_server::{Message, Notification, Request, Response, ResponseError};
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::{Value as Json, json};

use crate::project::{Project, install_solver, items};

/// Then the test fails.
const PATIENCE: Duration = Duration::from_secs(90);

pub struct Editor {
    connection: Connection,
    server: Option<JoinHandle<Ending>>,
    root: PathBuf,
    requests: i32,
    /// Of each open file, by name: its version and text.
    pub open: BTreeMap<String, (i64, String)>,
    /// Every notification and request of the server's, in order.
    pub heard: Vec<(String, Json)>,
    responses: Vec<Response>,
    /// What it answers when asked for its settings.
    pub settings: Json,
}

pub fn setup() -> Setup {
    install_solver();
    let options = Options { solver: std::env::var("CASUIST_SOLVER").ok(), ..Options::default() };
    Setup { options, settings: Settings::default(), is_short_of_memory: Box::new(|| false) }
}

pub fn uri_of(path: &Path) -> String {
    let text = utf8_percent_encode(path.to_str().unwrap(), NON_ALPHANUMERIC).to_string();
    format!("file://{}", text.replace("%2F", "/"))
}

impl Editor {
    pub fn on(project: &Project) -> Editor {
        Editor::with(&project.path(""), |_| {})
    }

    pub fn with(root: &Path, adjust: impl FnOnce(&mut Setup) + Send + 'static) -> Editor {
        let capabilities = json!({
            "textDocument": { "hover": { "contentFormat": ["markdown"] } },
            "window": { "showDocument": { "support": true } },
            "workspace": {
                "codeLens": { "refreshSupport": true },
                "configuration": true,
                "workspaceEdit": { "documentChanges": true },
            },
        });
        Editor::start(
            root,
            json!({ "rootUri": uri_of(root), "capabilities": capabilities }),
            adjust,
        )
    }

    pub fn start(
        root: &Path,
        params: Json,
        adjust: impl FnOnce(&mut Setup) + Send + 'static,
    ) -> Editor {
        let (connection, theirs) = Connection::memory();
        let server = Some(thread::spawn(move || {
            let mut setup = setup();
            adjust(&mut setup);
            casuist_lsp::serve(&theirs, setup).unwrap()
        }));
        let (requests, open, heard, responses, settings) = Default::default();
        let root = root.to_owned();
        let mut editor =
            Editor { connection, server, root, requests, open, heard, responses, settings };
        editor.ask("initialize", params).unwrap();
        editor.notify("initialized", json!({}));
        editor
    }

    /// A name with a colon is a URI already.
    pub fn uri(&self, name: &str) -> String {
        if name.contains(':') { name.into() } else { uri_of(&self.root.join(name)) }
    }

    pub fn is_uri_of(&self, name: &str, uri: &Json) -> bool {
        percent_decode_str(uri.as_str().unwrap()).eq(percent_decode_str(&self.uri(name)))
    }

    pub fn notify(&self, method: &str, params: Json) {
        self.connection.sender.send(Notification::new(method.into(), params).into()).unwrap();
    }

    pub fn send(&mut self, method: &str, params: Json) -> i32 {
        self.requests += 1;
        let request = Request::new(self.requests.into(), method.into(), params);
        self.connection.sender.send(request.into()).unwrap();
        self.requests
    }

    pub fn response(&mut self, id: i32) -> Result<Json, ResponseError> {
        let find = |it: &mut Editor| it.responses.iter().position(|it| it.id == id.into());
        let index = self.until("a response", find);
        self.responses.remove(index).response_result
    }

    pub fn ask(&mut self, method: &str, params: Json) -> Result<Json, ResponseError> {
        let id = self.send(method, params);
        self.response(id)
    }

    #[track_caller]
    pub fn until<T>(&mut self, what: &str, mut find: impl FnMut(&mut Editor) -> Option<T>) -> T {
        let deadline = Instant::now() + PATIENCE;
        loop {
            if let Some(found) = find(self) {
                return found;
            }
            let last = &self.heard[self.heard.len().saturating_sub(5)..];
            assert!(Instant::now() < deadline, "{what} never came; the last messages: {last:#?}");
            match self.connection.receiver.recv_timeout(Duration::from_millis(20)) {
                Ok(Message::Response(response)) => self.responses.push(response),
                Ok(Message::Notification(it)) => self.heard.push((it.method, it.params)),
                Ok(Message::Request(Request { id, method, params })) => {
                    let result = match method.as_str() {
                        "workspace/configuration" => json!([self.settings]),
                        "window/showDocument" => json!({ "success": true }),
                        _ => Json::Null,
                    };
                    let _ = self.connection.sender.send(Response::new_ok(id, result).into());
                    self.heard.push((method, params));
                }
                Err(error) => assert!(error.is_timeout(), "the server ended before {what}"),
            }
        }
    }

    /// With its saved text.
    pub fn open(&mut self, name: &str) {
        self.open_as(name, "", &std::fs::read_to_string(self.root.join(name)).unwrap());
    }

    pub fn open_as(&mut self, name: &str, language: &str, text: &str) {
        // Versions never repeat, so that a result is known by its version alone.
        self.requests += 1;
        let (uri, version) = (self.uri(name), self.requests.into());
        self.open.insert(name.into(), (version, text.into()));
        let item = json!({ "uri": uri, "languageId": language, "version": version, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": item }));
    }

    pub fn edit(&mut self, name: &str, text: &str) {
        self.change(name, text, json!([{ "text": text }]));
    }

    pub fn change(&mut self, name: &str, result: &str, changes: Json) {
        self.requests += 1;
        self.open.insert(name.into(), (self.requests.into(), result.into()));
        let document = json!({ "uri": self.uri(name), "version": self.requests });
        self.notify(
            "textDocument/didChange",
            json!({ "textDocument": document, "contentChanges": changes }),
        );
    }

    pub fn close(&mut self, name: &str) {
        self.open.remove(name);
        self.notify("textDocument/didClose", json!({ "textDocument": { "uri": self.uri(name) } }));
    }

    /// Each `publishDiagnostics` for the file, in order.
    pub fn published(&self, name: &str) -> Vec<&Json> {
        let all = self.heard.iter().filter(|(method, _)| method.ends_with("publishDiagnostics"));
        all.map(|(_, params)| params)
            .filter(|params| self.is_uri_of(name, &params["uri"]))
            .collect()
    }

    /// Waits until the file's present version has diagnostics with just these codes.
    #[track_caller]
    pub fn shows(&mut self, name: &str, codes: &[&str]) -> Vec<Json> {
        self.until(&format!("{codes:?} in {name}"), |editor| {
            let last = *editor.published(name).last()?;
            let (all, version) =
                (items(&last["diagnostics"]), editor.open.get(name).map(|it| it.0));
            let is_it =
                last["version"].as_i64() == version && all.iter().map(|it| &it["code"]).eq(codes);
            is_it.then(|| all.to_vec())
        })
    }

    pub fn lenses(&mut self, name: &str) -> Vec<Json> {
        let params = json!({ "textDocument": { "uri": self.uri(name) } });
        items(&self.ask("textDocument/codeLens", params).unwrap()).to_vec()
    }

    /// Waits until the titles of the file's lenses start with these.
    #[track_caller]
    pub fn has_lenses(&mut self, name: &str, starts: &[&str]) -> Vec<Json> {
        self.until(&format!("the lenses {starts:?}"), |editor| {
            let lenses = editor.lenses(name);
            let mut pairs = lenses.iter().zip(starts);
            let fits =
                pairs.all(|(lens, start)| text(&lens["command"]["title"]).starts_with(start));
            (fits && lenses.len() == starts.len()).then_some(lenses)
        })
    }

    /// The parameters of a request about where `needle` first starts.
    pub fn at(&self, name: &str, needle: &str) -> Json {
        let position = position_of(&self.open[name].1, needle);
        let range = json!({ "start": position, "end": position });
        let (document, context) = (json!({ "uri": self.uri(name) }), json!({ "diagnostics": [] }));
        json!({ "textDocument": document, "position": position, "range": range, "context": context })
    }

    pub fn hover(&mut self, name: &str, needle: &str) -> String {
        let hover = self.ask("textDocument/hover", self.at(name, needle)).unwrap();
        text(&hover["contents"]["value"]).to_owned()
    }

    pub fn actions(&mut self, name: &str, needle: &str) -> Vec<Json> {
        items(&self.ask("textDocument/codeAction", self.at(name, needle)).unwrap()).to_vec()
    }

    pub fn action(&mut self, name: &str, needle: &str, title: &str) -> Json {
        let actions = self.actions(name, needle);
        let found = actions.iter().find(|it| text(&it["title"]).starts_with(title));
        found.unwrap_or_else(|| panic!("no `{title}` in {actions:#?}")).clone()
    }

    pub fn execute(&mut self, action: &Json) -> Result<Json, ResponseError> {
        self.ask("workspace/executeCommand", action["command"].clone())
    }

    #[track_caller]
    pub fn hears(&mut self, method: &str) -> Json {
        self.until(method, |it| Some(it.heard.iter().rfind(|it| it.0 == method)?.1.clone()))
    }

    pub fn exit(mut self) -> Ending {
        self.notify("exit", Json::Null);
        self.server.take().unwrap().join().unwrap()
    }
}

pub fn text(json: &Json) -> &str {
    json.as_str().unwrap_or_default()
}

/// In UTF-16 code units.
pub fn position_of(text: &str, needle: &str) -> Json {
    let before = text[..text.find(needle).unwrap()].replace("\r\n", "\n").replace('\r', "\n");
    let last = before.rsplit('\n').next().unwrap();
    json!({ "line": before.matches('\n').count(), "character": last.encode_utf16().count() })
}

/// Of a needle that lies on one line.
pub fn range_of(text: &str, needle: &str) -> Json {
    let start = position_of(text, needle);
    let end = start["character"].as_u64().unwrap() + needle.encode_utf16().count() as u64;
    json!({ "start": start, "end": { "line": start["line"], "character": end } })
}

#[track_caller]
pub fn holds(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no `{part}` in:\n{text}");
    }
}

pub const LAW: &str = "law.catala_en";
pub const CONFLICT: &[&str] = &["conflict", "conflict"];

/// A scope whose assertion no solver settles, since it is Fermat's for cubes.
pub fn cubes(name: &str) -> String {
    format!(
        "```catala
declaration scope {name}:
  input x content integer
  input y content integer
  input z content integer
  output gap content integer
scope {name}:
  assertion x > 0 and y > 0 and z > 0
  definition gap equals x * x * x + y * y * y - z * z * z
  assertion gap != 0
```
"
    )
}
