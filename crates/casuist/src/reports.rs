//! `--format` and `--report`: which renderings of a result are wanted, and where each goes.

use std::path::PathBuf;

use casuist_core::files::canonical;
use casuist_report::{Error, Exit, Render, Result, View, check, html, junit, sarif};
use casuist_workspace::Workspace;
use clap::ValueEnum;

use crate::cli::{Command, Format};
use crate::console::Console;

const EXTENSIONS: [(&str, Format); 5] = [
    ("csv", Format::Csv),
    ("html", Format::Html),
    ("json", Format::Json),
    ("sarif", Format::Sarif),
    ("xml", Format::Junit),
];

pub struct Reports {
    pub printed: Format,
    files: Vec<(Format, PathBuf)>,
    /// The file or folder that they are about.
    subject: PathBuf,
}

impl Reports {
    /// Refuses a format that the command lacks.
    pub fn new(command: &Command, printed: Format) -> Result<Reports> {
        let with_page = &[Format::Text, Format::Json, Format::Html];
        let of_check = &[Format::Text, Format::Json, Format::Html, Format::Sarif, Format::Junit];
        let (offered, paths, subject): (&[Format], &[PathBuf], _) = match command {
            Command::Check(it) => (of_check, &it.reports.files, it.path.clone()),
            Command::Diff(it) if !it.ensure.is_empty() => {
                (of_check, &it.reports.files, Some(it.new.clone()))
            }
            Command::Schedule(it) => (
                &[Format::Text, Format::Json, Format::Csv, Format::Html],
                &it.reports.files,
                Some(it.file.clone()),
            ),
            Command::Tests(it) => (with_page, &it.reports.files, Some(it.file.clone())),
            Command::Diff(it) => (with_page, &it.reports.files, Some(it.new.clone())),
            _ => (&[Format::Text, Format::Json], &[], None),
        };
        if !offered.contains(&printed) {
            let name = printed.to_possible_value().expect("no format is hidden");
            let help = match printed {
                Format::Html => "it is for `check`, `tests`, `diff` and `schedule`",
                Format::Csv => "it is for `schedule`",
                _ => "it is for `check`",
            };
            return Err(Error::with_help(
                format!("this command has no --format {}", name.get_name()),
                help,
            ));
        }
        let suite = if let Command::Tests(flags) = command { flags.output.as_ref() } else { None };
        let known = || EXTENSIONS.iter().filter(|(_, format)| offered.contains(format));
        let file = |path: &PathBuf| {
            let extension = path.extension().unwrap_or_default();
            let Some(&(_, format)) = known().find(|(it, _)| extension.eq_ignore_ascii_case(it))
            else {
                let endings: Vec<_> = known().map(|(it, _)| format!(".{it}")).collect();
                let message = format!("cannot tell the format of `{}`", path.display());
                return Err(Error::with_help(
                    message,
                    format!("end its name in one of {}", endings.join(", ")),
                ));
            };
            if suite.is_some_and(|suite| canonical(suite) == canonical(path)) {
                return Err(Error::new(format!(
                    "`{}` is both the suite and a report",
                    path.display()
                )));
            }
            Ok((format, path.clone()))
        };
        let files = paths.iter().map(file).collect::<Result<_>>()?;
        Ok(Reports { printed, files, subject: subject.unwrap_or_else(|| ".".into()) })
    }

    pub fn wants_page(&self) -> bool {
        self.printed == Format::Html || self.files.iter().any(|(format, _)| *format == Format::Html)
    }

    pub fn refuse_unwritable(&self, workspace: &Workspace) -> Result<()> {
        self.files.iter().try_for_each(|(_, path)| workspace.refuse_unwritable(path))
    }

    /// Sends every rendering but text, which each command prints in its own way.
    pub fn send(
        &self,
        workspace: &Workspace,
        console: &Console,
        render: impl Fn(Format) -> String,
    ) -> Result<()> {
        for (format, path) in &self.files {
            workspace.save(path, &render(*format))?;
        }
        if self.printed != Format::Text {
            console.print_raw(&render(self.printed));
        }
        Ok(())
    }

    /// Puts the error in each report, so that one from an earlier run does not pass for this one's.
    pub fn send_error(&self, workspace: &Workspace, error: &Error) {
        let report = check::Report::of_error(self.subject.display().to_string(), error.clone());
        for (format, path) in self.files.iter().filter(|_| error.exit() != Exit::Good) {
            // The error may be that this file cannot be written.
            let _ = workspace.save(path, &of_check(&report, *format, View::default()));
        }
    }
}

pub fn of_check(report: &check::Report, format: Format, view: View) -> String {
    match format {
        Format::Html => html::check(report),
        Format::Sarif => sarif::render(report),
        Format::Junit => junit::render(report),
        Format::Csv => String::new(),
        Format::Json | Format::Text => report.json(view),
    }
}
