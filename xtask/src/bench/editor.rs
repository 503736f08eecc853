//! The language server on the housing benefits, driven over standard input and output.

use std::fs;
use std::io::BufReader;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use lsp_server::{Message, Notification, Request, Response};
use serde_json::{Value as Json, json};

use crate::binary::{Binary, items, text};
use crate::corpus::{Corpus, EXAMPLES, RENTAL_SCOPE};
use crate::section::{Section, median};
use crate::usage;

pub const FILE: &str = "aides_logement/code_construction_reglementaire.catala_fr";
/// A rule of the rental scope, after which another is typed.
pub const RULE: &str = "  définition fraction_l832_3 égal à 98%\n";
const EDITS: usize = 1000;
/// After so many edits the typist pauses, and the other scopes are checked.
const EDITS_BETWEEN_PAUSES: usize = 100;
const PAUSE: Duration = Duration::from_secs(3);
const PATIENCE: Duration = Duration::from_secs(120);

pub fn bench(binary: &Binary, corpus: &Corpus) -> Result<Section> {
    let mut section = Section::of_targets("Editing the rental housing scope");
    let mut editor = Editor::start(binary, corpus)?;
    let (mut shown, mut gone, mut megabytes) = (Vec::new(), Vec::new(), Vec::new());
    section.measure("from opening the file to the proof", format!("{:.2} s", editor.open()?));
    for edit in 1..=EDITS {
        // No two texts are the same.
        let condition = format!("colocation et nombre_personnes_à_charge = {edit}");
        let rule =
            format!("définition fraction_l832_3 sous condition {condition} conséquence égal à 97%");
        match edit % 2 {
            1 => shown.push(editor.type_conflict(&rule)?),
            _ => gone.push(editor.mend(&format!("exception {rule}"))?),
        }
        let mut used = editor.megabytes();
        let paused = Instant::now();
        while edit % EDITS_BETWEEN_PAUSES == 1 && paused.elapsed() < PAUSE {
            thread::sleep(Duration::from_millis(100));
            used = used.max(editor.megabytes());
        }
        megabytes.push(used);
    }
    for (what, mut times) in
        [("a conflict is shown", shown), ("it is gone, and the scope proved", gone)]
    {
        times.sort_by(f64::total_cmp);
        let (middle, high, most) =
            (median(times.clone()), times[times.len() * 99 / 100], times[times.len() - 1]);
        let result = format!("{middle:.2} s, {high:.2} s, {most:.2} s");
        section.target(
            &format!("{what}: median, 99th percentile, longest"),
            result,
            "0.5 s at the 99th percentile",
            high <= 0.5,
        );
    }
    let peak = |samples: &[f64]| samples.iter().copied().fold(0.0, f64::max);
    let (highest, early) = (peak(&megabytes), peak(&megabytes[..EDITS / 2]));
    let growth = 100.0 * (highest / early.max(1.0) - 1.0);
    let name = format!("peak memory over {EDITS} edits, solvers included");
    section.target(&name, format!("{highest:.0} MB"), "under 500 MB", highest < 500.0);
    section.target(
        "growth of that peak in the second half",
        format!("{growth:.0}%"),
        "under 10%",
        growth < 10.0,
    );
    Ok(section)
}

struct Editor {
    server: Child,
    input: ChildStdin,
    output: Receiver<Message>,
    uri: String,
    saved: String,
    version: i32,
    requests: i32,
    /// For the present version, whether a conflict is shown.
    has_conflict: Option<bool>,
    are_lenses_outdated: bool,
}

impl Editor {
    fn start(binary: &Binary, corpus: &Corpus) -> Result<Editor> {
        let root = corpus.folder(EXAMPLES);
        let saved = fs::read_to_string(root.join(FILE))?;
        ensure!(saved.contains(RULE), "{FILE} lacks the rule to edit");
        let mut command = Command::new(binary.path());
        let mut server = command.arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (input, stdout) = server.stdin.take().zip(server.stdout.take()).context("no pipes")?;
        let ((sender, output), mut stdout) = (mpsc::channel(), BufReader::new(stdout));
        thread::spawn(move || {
            std::iter::from_fn(|| Message::read(&mut stdout).ok()?)
                .try_for_each(|it| sender.send(it).ok())
        });
        let root = format!("file://{}", root.display());
        let uri = format!("{root}/{FILE}");
        let (version, requests, has_conflict, are_lenses_outdated) = Default::default();
        let mut editor = Editor {
            server,
            input,
            output,
            uri,
            saved,
            version,
            requests,
            has_conflict,
            are_lenses_outdated,
        };
        let capabilities = json!({ "workspace": { "codeLens": { "refreshSupport": true } } });
        editor.ask("initialize", json!({ "rootUri": root, "capabilities": capabilities }))?;
        editor.notify("initialized", json!({}))?;
        Ok(editor)
    }

    fn open(&mut self) -> Result<f64> {
        let started = Instant::now();
        let item =
            json!({ "uri": self.uri, "languageId": "catala_fr", "version": 0, "text": self.saved });
        self.notify("textDocument/didOpen", json!({ "textDocument": item }))?;
        self.wait_for_proof()?;
        Ok(started.elapsed().as_secs_f64())
    }

    fn type_conflict(&mut self, rule: &str) -> Result<f64> {
        let started = self.add(rule)?;
        while self.has_conflict != Some(true) {
            self.listen()?;
        }
        Ok(started.elapsed().as_secs_f64())
    }

    /// The server soon withdraws any old finding, so that alone would show nothing.
    fn mend(&mut self, rule: &str) -> Result<f64> {
        let started = self.add(rule)?;
        self.wait_for_proof()?;
        while self.has_conflict != Some(false) {
            self.listen()?;
        }
        Ok(started.elapsed().as_secs_f64())
    }

    fn add(&mut self, rule: &str) -> Result<Instant> {
        let text = self.saved.replacen(RULE, &format!("{RULE}  {rule}\n"), 1);
        (self.version, self.has_conflict) = (self.version + 1, None);
        let (document, started) =
            (json!({ "uri": self.uri, "version": self.version }), Instant::now());
        let params = json!({ "textDocument": document, "contentChanges": [{ "text": text }] });
        self.notify("textDocument/didChange", params).map(|()| started)
    }

    fn wait_for_proof(&mut self) -> Result<()> {
        loop {
            self.are_lenses_outdated = false;
            let lenses =
                self.ask("textDocument/codeLens", json!({ "textDocument": { "uri": self.uri } }))?;
            let mut titles = items(&lenses).iter().map(|lens| text(&lens["command"]["title"]));
            if let Some(title) = titles.find(|it| it.contains(&format!(" {RENTAL_SCOPE} "))) {
                ensure!(title.starts_with("proved"), "the lens says: {title}");
                return Ok(());
            }
            while !self.are_lenses_outdated {
                self.listen()?;
            }
        }
    }

    fn notify(&mut self, method: &str, params: Json) -> Result<()> {
        Ok(Message::from(Notification::new(method.into(), params)).write(&mut self.input)?)
    }

    fn ask(&mut self, method: &str, params: Json) -> Result<Json> {
        self.requests += 1;
        Message::from(Request::new(self.requests.into(), method.into(), params))
            .write(&mut self.input)?;
        loop {
            if let Some(Response { response_result, .. }) = self.listen()? {
                return response_result
                    .map_err(|error| anyhow::anyhow!("{method}: {}", error.message));
            }
        }
    }

    /// Takes one message.
    fn listen(&mut self) -> Result<Option<Response>> {
        match self.output.recv_timeout(PATIENCE).context("the server fell silent")? {
            Message::Response(response) => return Ok(Some(response)),
            Message::Request(request) => {
                self.are_lenses_outdated = true;
                Message::from(Response::new_ok(request.id, ())).write(&mut self.input)?;
            }
            Message::Notification(Notification { params, .. }) => {
                if text(&params["uri"]).ends_with(FILE) && params["version"] == self.version {
                    let is_typed = |it: &Json| {
                        it["code"] == "conflict" && text(&it["message"]).contains("fraction_l832_3")
                    };
                    self.has_conflict = Some(items(&params["diagnostics"]).iter().any(is_typed));
                }
            }
        }
        Ok(None)
    }

    fn megabytes(&self) -> f64 {
        usage::megabytes_with_children(self.server.id())
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}
