//! `replay --against`: another implementation answers each case, as a line of JSON.

use std::io::{BufRead, BufReader, BufWriter, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use casuist_analysis::Fault;
use casuist_core::{Datum, Diagnostic, FailureKind, Shape};
use casuist_report::case::{self, fault_in_a_line};
use casuist_report::replay::{Report, Undecided};
use casuist_report::text::shortened;
use casuist_report::{Entry, Error, Result};
use serde_json::{Value as Json, json};

use super::{Replay, Replayed};
use crate::input::TextInput;
use crate::input::differences::unequal;
use crate::input::json::{compose_names, misfit};
use crate::input::suite::Suite;
use crate::workspace::Workspace;

const PATIENCE: Duration = Duration::from_secs(60);
const MAX_ANSWER_BYTES: u64 = 16 << 20;
/// Of an answer that is quoted.
const MOST_QUOTED: usize = 200;

struct Answers {
    child: Child,
    lines: Receiver<String>,
}

impl Workspace {
    pub(super) fn against(
        &self,
        source: &TextInput,
        command: &str,
        options: &Replay,
        report: &mut Report,
    ) -> Result<()> {
        let mut cases = Vec::new();
        self.each_case(&mut Suite::open(source)?, options, report, |it, _| {
            cases.push(it);
            Ok(())
        })?;
        let answers = Answers::to(cases.iter().map(request).collect(), command)?;
        let (mut silence, mut has_unanswered_calls) = (None, false);
        for mut replayed in cases {
            let line = match &silence {
                Some(why) => Err(String::clone(why)),
                None => answers.next(),
            };
            match line {
                Ok(line) => {
                    let answer = line.parse().map_or_else(|_| line.trim().into(), compose_names);
                    has_unanswered_calls |=
                        !replayed.case.calls.is_empty() && answer.get("calls").is_none();
                    let reasons = disagreements(&replayed, &answer);
                    replayed.recorded.json = answer;
                    self.judge(replayed, reasons, options, report);
                }
                Err(reason) => {
                    if silence.replace(reason.clone()).is_none() {
                        self.cx.warn(
                            &Diagnostic::new(&reason)
                                .at(replayed.recorded.at.clone(), "at this case"),
                        );
                    }
                    report.undecided.push(Undecided { line: replayed.recorded.at.line(), reason });
                }
            }
        }
        if has_unanswered_calls {
            self.cx.note("the command does not answer `calls`, so outputs that are functions were not compared");
        }
        Ok(())
    }
}

fn request(Replayed { entry, case, .. }: &Replayed) -> String {
    let input = entry.unit().write_inputs(entry.signature(), &case.inputs);
    let mut request = json!({"entry": entry.name(), "input": input});
    if !case.calls.is_empty() {
        request["calls"] = case
            .calls
            .iter()
            .map(|it| json!(case::data::Call::without_result(entry, it)))
            .collect();
    }
    format!("{request}\n")
}

impl Answers {
    /// Its input is closed after the last request, so it need not flush each answer.
    fn to(requests: Vec<String>, command: &str) -> Result<Answers> {
        let words = shlex::split(command).filter(|words| !words.is_empty());
        let words = words.ok_or_else(|| {
            Error::new(format!("cannot split the command `{command}` into words"))
        })?;
        let child = Command::new(&words[0])
            .args(&words[1..])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn();
        let mut child = child.map_err(|error| Error::io("start", words[0].as_ref(), &error))?;
        let mut input = BufWriter::new(child.stdin.take().expect("a pipe"));
        let mut output = BufReader::new(child.stdout.take().expect("a pipe"));
        // A command that stops reading shows by the answers that it does not give.
        std::thread::spawn(move || {
            requests.iter().try_for_each(|it| input.write_all(it.as_bytes()))
        });
        let (sender, lines) = mpsc::sync_channel(64);
        std::thread::spawn(move || {
            let mut line = Vec::new();
            while matches!(
                output.by_ref().take(MAX_ANSWER_BYTES).read_until(b'\n', &mut line),
                Ok(1..)
            ) {
                let text =
                    String::from_utf8_lossy(&std::mem::take(&mut line)).replace('\u{FEFF}', "");
                if sender.send(text).is_err() {
                    break;
                }
            }
        });
        Ok(Answers { child, lines })
    }

    fn next(&self) -> Result<String, String> {
        self.lines.recv_timeout(PATIENCE).map_err(|error| match error {
            RecvTimeoutError::Timeout => format!("the command was silent for {PATIENCE:?}"),
            RecvTimeoutError::Disconnected => "the command ended without an answer".into(),
        })
    }
}

impl Drop for Answers {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn disagreements(Replayed { entry, case, .. }: &Replayed, answer: &Json) -> Vec<String> {
    let outputs = match (answer["output"].as_object(), &case.outcome) {
        (None, _) if answer["error"].is_null() => {
            let answer = shortened(&answer.to_string(), MOST_QUOTED);
            return vec![format!("expected an object with `output` or `error`, found {answer}")];
        }
        (Some(outputs), Ok(values)) if answer["error"].is_null() || case.fault().is_some() => entry
            .signature()
            .outputs
            .iter()
            .zip(values)
            .map(|(it, value)| (it, value, outputs.get(&it.name))),
        (_, outcome) => {
            return Vec::from_iter(failure_disagreement(
                outcome.as_ref().err().or(case.fault()),
                answer,
            ));
        }
    };
    let mut reasons = Vec::new();
    for (output, value, given) in outputs.filter(|(it, ..)| !matches!(it.shape, Shape::Function(_)))
    {
        let reason = value_disagreement(entry, &output.shape, value, given);
        reasons.extend(reason.map(|it| format!("{}: {it}", output.name)));
    }
    for (index, call) in case.calls.iter().enumerate().filter(|_| answer.get("calls").is_some()) {
        let given = &answer["calls"][index];
        let reason = match &call.result {
            Ok(value) if given["error"].is_null() => {
                value_disagreement(entry, &call.shape.result, value, given.get("result"))
            }
            result => failure_disagreement(result.as_ref().err(), given),
        };
        reasons.extend(reason.map(|it| format!("{}: {it}", case::application(entry, call))));
    }
    reasons
}

fn value_disagreement(
    entry: &Entry,
    shape: &Shape,
    value: &Datum,
    given: Option<&Json>,
) -> Option<String> {
    let given = match given.map(|json| unequal(entry, shape, json, value)) {
        Some(Ok(unequal)) => unequal?[0].clone(),
        Some(Err(error)) => format!("something else: {}", misfit(error).message),
        // Catala's input form leaves out a field that is absent.
        None if matches!(shape, Shape::Optional(_)) && *value == Datum::ABSENT => return None,
        None => "nothing".into(),
    };
    Some(format!("the law gives {}, the command {given}", entry.unit().show_value(shape, value)))
}

/// Two failures agree, unless the answer names another of the kinds that Casuist knows.
fn failure_disagreement(fault: Option<&Fault>, answer: &Json) -> Option<String> {
    let (error, kind) =
        (&answer["error"], answer["error"]["kind"].as_str().and_then(FailureKind::from_name));
    let given = match fault {
        _ if error.is_null() => "gives a result".into(),
        Some(fault) if kind.is_none_or(|it| it == fault.kind) => return None,
        _ => format!("fails with {}", shortened(&error.to_string(), MOST_QUOTED)),
    };
    let own =
        fault.map_or("gives a result".into(), |it| format!("fails ({})", fault_in_a_line(it)));
    Some(format!("the law {own}, the command {given}"))
}
