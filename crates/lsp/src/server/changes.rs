//! Changes to texts, settings and the disk, and dropping what they outdate.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use lsp_server::{Notification, Response};
use lsp_types::notification::{self as it, Notification as _};
use lsp_types::request::WorkspaceConfiguration;
use lsp_types::{ConfigurationItem, ConfigurationParams, MessageType};
use serde_json::Value as Json;

use super::Server;
use super::schedule::Survey;
use crate::client::Awaited;
use crate::place::as_in_editor;
use crate::program::Program;
use crate::settings::SECTION;

/// Not every client watches files, and a network mount sends no notifications.
const DISK_INTERVAL: Duration = Duration::from_millis(500);
/// In a large folder, looking for new files takes no more than one part in this many of the time.
const DISK_SHARE: u32 = 50;

fn read<N: it::Notification>(params: Json) -> serde_json::Result<N::Params> {
    serde_json::from_value(params)
}

impl Server {
    pub(super) fn notice(&mut self, notification: Notification) -> serde_json::Result<()> {
        let Notification { method, params } = notification;
        match method.as_str() {
            it::Initialized::METHOD => self.ask_for_settings(),
            it::DidOpenTextDocument::METHOD => {
                let item = read::<it::DidOpenTextDocument>(params)?.text_document;
                self.close(&item.uri);
                if let Some(document) = self.documents.describe(item) {
                    let paths = document.paths().cloned().collect();
                    self.documents.put_first(document);
                    self.lay_over_disk(paths, Survey::OfDisk);
                }
            }
            it::DidChangeTextDocument::METHOD => {
                let params = read::<it::DidChangeTextDocument>(params)?;
                if let Some(mut document) = self.documents.take(&params.text_document.uri) {
                    document.change(params.text_document.version, params.content_changes);
                    let paths = document.paths().cloned().collect();
                    self.refuse_waiting_hovers(&document.uri);
                    self.documents.put_first(document);
                    self.lay_over_disk(paths, Survey::OfEdits);
                }
            }
            it::DidCloseTextDocument::METHOD => {
                self.close(&read::<it::DidCloseTextDocument>(params)?.text_document.uri)
            }
            it::DidSaveTextDocument::METHOD | it::DidChangeWatchedFiles::METHOD => {
                self.look_at_disk()
            }
            it::DidChangeWorkspaceFolders::METHOD => {
                let event = read::<it::DidChangeWorkspaceFolders>(params)?.event;
                event.removed.iter().for_each(|folder| self.documents.remove_folder(&folder.uri));
                event.added.iter().for_each(|folder| self.documents.add_folder(&folder.uri));
                self.survey = Survey::OfDisk;
            }
            it::DidChangeConfiguration::METHOD => match &params["settings"] {
                Json::Null => self.ask_for_settings(),
                settings => self.configure(settings),
            },
            it::Cancel::METHOD => self.cancel(serde_json::from_value(params["id"].clone())?),
            _ => {}
        }
        Ok(())
    }

    pub(super) fn take_response(&mut self, Response { id, response_result }: Response) {
        match (self.client.awaited(&id), response_result) {
            (Some(Awaited::Settings), Ok(sections)) => self.configure(&sections[0]),
            (Some(Awaited::Page(_)), Ok(result)) if result["success"] == true => {}
            (Some(Awaited::Page(path)), _) => self.tell_of_page(&path),
            _ => {}
        }
    }

    fn ask_for_settings(&mut self) {
        if self.client.can.give_settings {
            let items = vec![ConfigurationItem { scope_uri: None, section: Some(SECTION.into()) }];
            let params = ConfigurationParams { items };
            self.client.request::<WorkspaceConfiguration>(params, Some(Awaited::Settings));
        }
    }

    pub(super) fn configure(&mut self, json: &Json) {
        match self.first_settings.overridden_by(json) {
            Ok(settings) if settings == self.settings => {}
            Ok(settings) => {
                self.settings = settings;
                self.drop_programs(|_, _| true);
            }
            Err(why) => self.client.show(MessageType::ERROR, why),
        }
    }

    fn close(&mut self, uri: &lsp_types::Uri) {
        if let Some(document) = self.documents.take(uri) {
            self.refuse_waiting_hovers(uri);
            self.publisher.close(uri);
            self.lay_over_disk(document.paths().cloned().collect(), Survey::OfDisk);
        }
    }

    /// Makes each file read as its open document does, or else as it is saved.
    fn lay_over_disk(&mut self, paths: Vec<PathBuf>, survey: Survey) {
        for path in paths {
            self.drop_programs_outdated_by(&path);
            let before = as_in_editor(&self.files, &path);
            match self.documents.at(&path) {
                Some(document) => self.files.set_overlay(&path, &document.text),
                None => self.files.remove_overlay(&path),
            }
            // Merely opening or closing a file outdates nothing.
            if as_in_editor(&self.files, &path) == before {
                self.programs.values_mut().for_each(|it| it.stamp.renew(&path, &self.files));
            }
            self.drop_programs_outdated_by(&path);
        }
        self.survey = self.survey.max(survey);
        self.publisher.hold();
    }

    fn drop_programs_outdated_by(&mut self, path: &std::path::Path) {
        let files = self.files.clone();
        self.drop_programs(|_, program| !program.stamp.is_current_for(path, &files));
    }

    pub(super) fn look_at_disk(&mut self) {
        let (started, files) = (Instant::now(), self.files.clone());
        let count = self.programs.len();
        self.drop_programs(|_, program| !program.stamp.is_current(&files));
        let mut is_changed = self.programs.len() < count;
        if started >= self.next_look_at_folders {
            is_changed |= !self.index.is_current(&files);
            self.next_look_at_folders = started + started.elapsed() * DISK_SHARE;
        }
        if is_changed {
            self.survey = Survey::OfDisk;
        }
        self.next_look_at_disk = Instant::now() + DISK_INTERVAL;
    }

    /// With their results, and the work on them.
    pub(super) fn drop_programs(
        &mut self,
        is_dropped: impl Fn(&casuist_workspace::Home, &Program) -> bool,
    ) {
        let homes = self.programs.iter().filter(|(home, program)| is_dropped(home, program));
        for home in Vec::from_iter(homes.map(|(home, _)| home.clone())) {
            let Some(Program { id, .. }) = self.programs.remove(&home) else { continue };
            self.running.iter().filter(|it| it.program == id).for_each(|it| it.cancel.cancel());
            self.asked.values_mut().for_each(|asked| asked.outdate(id));
            self.publisher.hold();
        }
    }
}
