//! Running `casuist` as a user would.

use std::fs::File;
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::Value as Json;
use wait_timeout::ChildExt;

use crate::usage;

/// Past every `--timeout` that is given here, so only a run that ignores its own is killed.
const LONGEST_RUN: Duration = Duration::from_secs(700);

pub struct Binary(PathBuf);

impl Binary {
    pub fn find(given: Option<PathBuf>) -> Result<Binary> {
        let path = given.map_or_else(build, Ok)?;
        Ok(Binary(path.canonicalize().with_context(|| format!("no binary at {}", path.display()))?))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// So that no measured run pays for a download.
    pub fn install_solver(&self) -> Result<()> {
        if std::env::var_os("CASUIST_SOLVER").is_none() {
            let setup = self.run(Path::new("."), &["setup"])?;
            ensure!(setup.code == Some(0), "casuist setup: {}", setup.ending());
        }
        Ok(())
    }

    pub fn run(&self, folder: &Path, arguments: &[&str]) -> Result<Outcome> {
        self.start(folder, arguments)?.wait(LONGEST_RUN, |_| {})
    }

    pub fn measure(&self, folder: &Path, arguments: &[&str]) -> Result<Cost> {
        let (before, mut megabytes) = (usage::cpu_seconds_of_children()?, 0.0_f64);
        let sample = |id| megabytes = megabytes.max(usage::megabytes_with_children(id));
        let outcome = self.start(folder, arguments)?.wait(Duration::from_millis(100), sample)?;
        ensure!(outcome.answered(), "{}: {}", arguments[0], outcome.ending());
        Ok(Cost { outcome, cpu_seconds: usage::cpu_seconds_of_children()? - before, megabytes })
    }

    /// Always with `--format json --quiet`.
    pub fn start(&self, folder: &Path, arguments: &[&str]) -> Result<Running> {
        let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
        let started = Instant::now();
        let child = Command::new(&self.0)
            .current_dir(folder)
            .args(arguments)
            .args(["--format", "json", "--quiet"])
            .stdin(Stdio::null())
            .stdout(stdout.try_clone()?)
            .stderr(stderr.try_clone()?)
            .spawn()
            .with_context(|| format!("cannot run casuist in {}", folder.display()))?;
        Ok(Running { child, stdout, stderr, started })
    }
}

/// Asks cargo where it put the executable, which respects every way to move the target folder.
fn build() -> Result<PathBuf> {
    let output = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()))
        .args(["build", "--release", "--package", "casuist"])
        .arg("--message-format=json-render-diagnostics")
        .current_dir(env!("CARGO_MANIFEST_DIR").trim_end_matches("xtask"))
        .stderr(Stdio::inherit())
        .output()?;
    ensure!(output.status.success(), "the build failed");
    let messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Json>();
    let mut executables =
        messages.flatten().filter_map(|m| m["executable"].as_str().map(PathBuf::from));
    executables.next().context("cargo built no executable")
}

pub struct Running {
    child: Child,
    stdout: File,
    stderr: File,
    started: Instant,
}

impl Running {
    pub fn kill_after(mut self, delay: Duration) -> Result<()> {
        if self.child.wait_timeout(delay)?.is_none() {
            self.child.kill()?;
            self.child.wait()?;
        }
        Ok(())
    }

    /// Calls `sample` with the process id at each `interval` until the process ends.
    pub fn wait(mut self, interval: Duration, mut sample: impl FnMut(u32)) -> Result<Outcome> {
        let status = loop {
            if let Some(status) = self.child.wait_timeout(interval)? {
                break status;
            }
            if self.started.elapsed() >= LONGEST_RUN {
                self.child.kill()?;
            }
            sample(self.child.id());
        };
        let seconds = self.started.elapsed().as_secs_f64();
        let stdout = contents(self.stdout)?;
        let printed: Vec<Json> = stdout.lines().filter_map(|line| line.parse().ok()).collect();
        Ok(Outcome { code: status.code(), printed, stderr: contents(self.stderr)?, seconds })
    }
}

fn contents(mut file: File) -> Result<String> {
    let mut text = String::new();
    file.rewind()?;
    file.read_to_string(&mut text)?;
    Ok(text)
}

/// With the solver's share.
pub struct Cost {
    pub outcome: Outcome,
    pub cpu_seconds: f64,
    /// The most that was seen, at ten samples a second.
    pub megabytes: f64,
}

pub struct Outcome {
    /// `None` after a signal.
    pub code: Option<i32>,
    /// The JSON on each line of standard output.
    pub printed: Vec<Json>,
    pub stderr: String,
    pub seconds: f64,
}

impl Outcome {
    /// The one report or case; null if there is none.
    pub fn json(&self) -> &Json {
        self.printed.first().unwrap_or(&Json::Null)
    }

    /// The result of `check` on one entry.
    pub fn result(&self) -> &Json {
        &self.json()["results"][0]
    }

    /// Whether it gave a report, of whatever verdict.
    pub fn answered(&self) -> bool {
        matches!(self.code, Some(0 | 1 | 3)) && !self.printed.is_empty()
    }

    /// How it ended, in a line.
    pub fn ending(&self) -> String {
        let code = self.code.map_or("a signal".to_owned(), |code| format!("exit {code}"));
        let failure = self.printed.iter().find_map(|case| case.get("error"));
        let detail = match failure {
            Some(error) => format!("{} at {}: {}", error["kind"], error["at"], error["message"]),
            None => self.stderr.trim().lines().take(2).map(str::trim).collect::<Vec<_>>().join(" "),
        };
        if detail.is_empty() { code } else { format!("{code} ({detail})") }
    }
}

/// The items of what should be an array.
pub fn items(json: &Json) -> &[Json] {
    json.as_array().map_or(&[], Vec::as_slice)
}

/// The text of what should be a string.
pub fn text(json: &Json) -> &str {
    json.as_str().unwrap_or_default()
}

/// What should be a count.
pub fn count(json: &Json) -> u64 {
    json.as_u64().unwrap_or_default()
}
