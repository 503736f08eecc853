//! A scratch folder in which to run the binary.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::Once;

use serde_json::Value as Json;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_casuist");

pub struct Project(TempDir);

impl Project {
    pub fn new() -> Project {
        Project(tempfile::tempdir().unwrap())
    }

    /// With the law as `law.catala_en`.
    pub fn of(law: &str) -> Project {
        Project::new().with("law.catala_en", law)
    }

    /// With a copy of the repository's `examples` folder.
    pub fn with_examples() -> Project {
        Project::new().with_copy(&repository().join("examples"), "examples")
    }

    /// With the files of a folder, under `name`.
    pub fn with_copy(self, folder: &Path, name: &str) -> Project {
        for entry in walkdir::WalkDir::new(folder) {
            let path = entry.unwrap().into_path();
            if path.is_file() {
                let copy = Path::new(name).join(path.strip_prefix(folder).unwrap());
                self.write(copy.to_str().unwrap(), fs::read(&path).unwrap());
            }
        }
        self
    }

    pub fn with(self, name: &str, contents: impl AsRef<[u8]>) -> Project {
        self.write(name, contents);
        self
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn files(&self) -> Vec<String> {
        let entries = fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> =
            entries.map(|e| e.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// `line` is split into words as a shell would.
    pub fn command(&self, line: &str) -> Command {
        command_in(self.0.path(), line)
    }

    pub fn run(&self, line: &str) -> Ran {
        Ran::of(&mut self.command(line))
    }

    pub fn run_with_stdin(&self, line: &str, stdin: &str) -> Ran {
        let mut child = self.command(line).stdin(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(stdin.as_bytes()).unwrap();
        child.wait_with_output().unwrap().into()
    }

    /// Runs a command that a report offered.
    pub fn reproduce(&self, command: &Json) -> Ran {
        let line = command.as_str().unwrap().strip_prefix("casuist ").unwrap();
        self.run(&format!("{line} --format json"))
    }
}

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap().to_owned()
}

/// Left to itself, every test that starts first would download its own copy.
pub fn install_solver() {
    static SOLVER: Once = Once::new();
    if std::env::var_os("CASUIST_SOLVER").is_none() {
        SOLVER.call_once(|| drop(Command::new(BINARY).arg("setup").output()));
    }
}

pub fn command_in(folder: &Path, line: &str) -> Command {
    let words = shlex::split(line).unwrap();
    let searches = words.first().is_some_and(|word| {
        ["check", "tests", "reach", "solve", "diff", "mutate"].contains(&word.as_str())
    });
    if searches {
        install_solver();
    }
    let mut command = Command::new(BINARY);
    command.current_dir(folder).args(words).env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR");
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Ran {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

impl Ran {
    pub fn of(command: &mut Command) -> Ran {
        command.output().unwrap().into()
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Ran {
        assert_eq!(self.code, Some(code), "stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn prints(self, parts: &[&str]) -> Ran {
        assert_holds(&self.stdout, parts);
        self
    }

    #[track_caller]
    pub fn tells(self, parts: &[&str]) -> Ran {
        assert_holds(&self.stderr, parts);
        self
    }

    /// Exit 2, with a message and no result.
    #[track_caller]
    pub fn refused_with(self, parts: &[&str]) {
        assert_eq!(self.exits(2).tells(parts).stdout, "");
    }

    #[track_caller]
    pub fn json(&self) -> Json {
        self.stdout.parse().unwrap_or_else(|error| panic!("{error} in:\n{}", self.stdout))
    }

    /// The result of `check` for the only entry.
    #[track_caller]
    pub fn result(&self) -> Json {
        let report = self.json();
        assert_eq!((&report["version"], items(&report["results"]).len()), (&1.into(), 1));
        report["results"][0].clone()
    }
}

#[track_caller]
fn assert_holds(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no `{part}` in:\n{text}");
    }
}

pub fn cases(jsonl: &str) -> Vec<Json> {
    jsonl.lines().map(|line| line.parse().unwrap()).collect()
}

#[track_caller]
pub fn items(json: &Json) -> &[Json] {
    json.as_array().unwrap_or_else(|| panic!("not an array: {json}"))
}

/// `law.catala_en:LINE` for the first line of the law that holds `needle`.
pub fn place_of(law: &str, needle: &str) -> String {
    format!("law.catala_en:{}", law.lines().position(|line| line.contains(needle)).unwrap() + 1)
}
