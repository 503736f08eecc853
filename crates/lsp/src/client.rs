//! What the client can do, and sending to it.

use std::collections::HashMap;

use crossbeam_channel::Sender;
use lsp_server::{ErrorCode, Message, Notification, Request, RequestId, Response};
use lsp_types::{MessageType, ShowMessageParams, notification, request};
use serde_json::Value as Json;

pub struct Client {
    sender: Sender<Message>,
    pub can: Abilities,
    requests_sent: i32,
    awaited: HashMap<RequestId, Awaited>,
}

pub struct Abilities {
    pub refresh_lenses: bool,
    pub show_markdown: bool,
    pub show_document: bool,
    pub give_settings: bool,
    pub check_versions: bool,
}

/// What a request to the client was for, if its response matters.
pub enum Awaited {
    Settings,
    /// With the page's path.
    Page(String),
}

/// Why a request has no result.
pub struct Refusal(pub ErrorCode, pub String);

pub type Reply = Result<Json, Refusal>;

impl Refusal {
    pub fn outdated() -> Refusal {
        Refusal(ErrorCode::ContentModified, "the text has changed; try again".into())
    }

    pub fn cancelled() -> Refusal {
        Refusal(ErrorCode::RequestCanceled, "the request was cancelled".into())
    }
}

impl Client {
    pub fn new(sender: Sender<Message>, capabilities: &Json) -> Client {
        let has = |pointer| capabilities.pointer(pointer).is_some_and(|it| it == true);
        let formats = capabilities["textDocument"]["hover"]["contentFormat"].as_array();
        let can = Abilities {
            refresh_lenses: has("/workspace/codeLens/refreshSupport"),
            show_markdown: formats.is_some_and(|all| all.iter().any(|it| it == "markdown")),
            show_document: has("/window/showDocument/support"),
            give_settings: has("/workspace/configuration"),
            check_versions: has("/workspace/workspaceEdit/documentChanges"),
        };
        Client { sender, can, requests_sent: 0, awaited: HashMap::new() }
    }

    pub fn notify<N: notification::Notification>(&self, params: N::Params) {
        self.send(Notification::new(N::METHOD.into(), params));
    }

    pub fn request<R: request::Request>(&mut self, params: R::Params, awaited: Option<Awaited>) {
        self.requests_sent += 1;
        let id = RequestId::from(self.requests_sent);
        self.awaited.extend(awaited.map(|it| (id.clone(), it)));
        self.send(Request::new(id, R::METHOD.into(), params));
    }

    pub fn awaited(&mut self, id: &RequestId) -> Option<Awaited> {
        self.awaited.remove(id)
    }

    pub fn reply(&self, id: RequestId, reply: Reply) {
        self.send(match reply {
            Ok(result) => Response::new_ok(id, result),
            Err(Refusal(code, message)) => Response::new_err(id, code as i32, message),
        });
    }

    pub fn show(&self, typ: MessageType, message: String) {
        self.notify::<notification::ShowMessage>(ShowMessageParams { typ, message });
    }

    pub fn log(&self, message: String) {
        let params = lsp_types::LogMessageParams { typ: MessageType::INFO, message };
        self.notify::<notification::LogMessage>(params);
    }

    fn send(&self, message: impl Into<Message>) {
        // The loop ends by itself once the client has left.
        let _ = self.sender.send(message.into());
    }
}
