//! Calls an external module's command: one line of JSON out, one line back.

use std::fmt;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, TryLockError};
use std::time::{Duration, Instant};

use casuist_core::ir::{Answerer, CallError};
use casuist_core::{Datum, FailureKind, FunctionShape};
use rustc_hash::FxHashMap;
use serde_json::{Value as Json, json};

use crate::dialect::Dialect;
use crate::notation::{JsonReader, JsonWriter};

const PATIENCE: Duration = Duration::from_secs(10);
/// How often a call that waits looks whether it must stop.
const INTERVAL: Duration = Duration::from_millis(20);
const TURN_INTERVAL: Duration = Duration::from_micros(100);
const STOPPED: &str = "the time limit was reached, or the search was interrupted";
const MAX_ANSWER_BYTES: u64 = 16 << 20;
const MAX_REMEMBERED: usize = 10_000;

#[derive(Clone, Debug)]
pub struct Function {
    pub command: Arc<Command>,
    pub name: String,
    pub shape: Arc<FunctionShape>,
}

/// A function as one program calls it. Programs share the command, and each has its own time limit.
struct Caller {
    function: Function,
    must_stop: Mutex<Arc<dyn Fn() -> bool + Send + Sync>>,
}

impl fmt::Debug for Caller {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.function.fmt(f)
    }
}

impl Answerer for Caller {
    fn call(&self, arguments: &[Datum]) -> Result<Datum, CallError> {
        let must_stop = self.must_stop.lock().unwrap_or_else(PoisonError::into_inner).clone();
        self.function.call(arguments, &*must_stop)
    }

    fn stop_when(&self, must_stop: Arc<dyn Fn() -> bool + Send + Sync>) {
        *self.must_stop.lock().unwrap_or_else(PoisonError::into_inner) = must_stop;
    }
}

impl Function {
    pub fn answerer(&self) -> Arc<dyn Answerer> {
        Arc::new(Caller { function: self.clone(), must_stop: Mutex::new(Arc::new(|| false)) })
    }

    fn call(&self, arguments: &[Datum], must_stop: &dyn Fn() -> bool) -> Result<Datum, CallError> {
        let write = |(shape, value)| JsonWriter::Output(Dialect::English).value(shape, value);
        let arguments: Vec<Json> = self.shape.parameters.iter().zip(arguments).map(write).collect();
        let module = &self.command.module;
        let request = json!({"module": module, "function": self.name, "arguments": arguments});
        let line =
            self.command.ask(format!("{request}\n"), must_stop).map_err(CallError::Broken)?;
        let answer: Json = line.parse().unwrap_or_default();
        match (answer.get("result"), answer.get("error")) {
            (Some(result), None) => JsonReader::OUTPUT
                .value(&self.shape.result, result)
                .map_err(|error| CallError::Broken(format!("in its result, {}", error.message))),
            (None, Some(error)) => {
                let kind = error["kind"].as_str().and_then(FailureKind::from_name);
                let message = error["message"].as_str().or(error.as_str()).unwrap_or("it failed");
                Err(CallError::Failed(kind.unwrap_or(FailureKind::Error), message.into()))
            }
            _ => Err(CallError::Broken("expected an object with `result` or `error`".into())),
        }
    }
}

#[derive(Debug)]
pub struct Command {
    module: String,
    words: Vec<String>,
    directory: PathBuf,
    conversation: Mutex<Conversation>,
}

#[derive(Debug, Default)]
struct Conversation {
    process: Option<Process>,
    answers: FxHashMap<String, String>,
    /// A command that hung once is not waited for again.
    has_hung: bool,
}

impl Command {
    pub fn new(module: String, words: Vec<String>, directory: PathBuf) -> Command {
        Command { module, words, directory, conversation: Mutex::default() }
    }

    /// Another thread may be waiting for an answer, under a later time limit.
    fn take_turn(&self, must_stop: &dyn Fn() -> bool) -> Option<MutexGuard<'_, Conversation>> {
        let started = Instant::now();
        loop {
            match self.conversation.try_lock() {
                Ok(talk) => return Some(talk),
                Err(TryLockError::Poisoned(talk)) => return Some(talk.into_inner()),
                Err(_) if started.elapsed() > INTERVAL && must_stop() => return None,
                Err(_) => std::thread::sleep(TURN_INTERVAL),
            }
        }
    }

    fn ask(&self, request: String, must_stop: &dyn Fn() -> bool) -> Result<String, String> {
        let mut talk = self.take_turn(must_stop).ok_or(STOPPED)?;
        if let Some(known) = talk.answers.get(&request) {
            return Ok(known.clone());
        }
        while !talk.has_hung {
            if must_stop() {
                return Err(STOPPED.into());
            }
            let is_new = talk.process.is_none();
            let process = talk.process.take().map_or_else(|| self.start(), Ok)?;
            // A process that has ended shows below, as a closed channel.
            let _ = process.requests.send(request.clone());
            match process.answer(must_stop) {
                Ok(answer) => {
                    if talk.answers.len() >= MAX_REMEMBERED {
                        talk.answers.clear();
                    }
                    talk.answers.insert(request, answer.clone());
                    talk.process = Some(process);
                    return Ok(answer);
                }
                Err(RecvTimeoutError::Timeout) => talk.has_hung = !must_stop(),
                Err(_) if is_new => return Err("it ended without an answer".into()),
                Err(_) => {}
            }
        }
        Err(format!("it was silent for {PATIENCE:?}; it must flush each line that it writes"))
    }

    fn start(&self) -> Result<Process, String> {
        let program = &self.words[0];
        // A bare name is looked for on PATH.
        let executable = match std::path::absolute(self.directory.join(program)) {
            Ok(local) if program.contains(std::path::is_separator) => local,
            _ => program.into(),
        };
        let mut child = std::process::Command::new(executable)
            .args(&self.words[1..])
            .current_dir(&self.directory)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .map_err(|error| format!("cannot start `{program}`: {error}"))?;
        let mut input = child.stdin.take().expect("a pipe");
        let mut output = BufReader::new(child.stdout.take().expect("a pipe"));
        let ((requests, pending), (replies, answers)) =
            (mpsc::channel::<String>(), mpsc::channel());
        std::thread::spawn(move || {
            for request in pending {
                let mut line = String::new();
                // A command may answer without reading.
                let _ = input.write_all(request.as_bytes());
                let read = output.by_ref().take(MAX_ANSWER_BYTES).read_line(&mut line);
                if !matches!(read, Ok(1..)) || replies.send(line).is_err() {
                    break;
                }
            }
        });
        Ok(Process { child, requests, answers })
    }
}

#[derive(Debug)]
struct Process {
    child: Child,
    requests: Sender<String>,
    answers: Receiver<String>,
}

impl Process {
    fn answer(&self, must_stop: &dyn Fn() -> bool) -> Result<String, RecvTimeoutError> {
        let started = Instant::now();
        loop {
            match self.answers.recv_timeout(INTERVAL) {
                Err(RecvTimeoutError::Timeout) if started.elapsed() < PATIENCE && !must_stop() => {}
                outcome => return outcome,
            }
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
