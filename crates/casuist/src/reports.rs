//! `--format` and `--report`: which renderings of a result are wanted, and where each goes.

use std::path::PathBuf;

use casuist_report::{Error, Result};
use clap::ValueEnum;

use crate::cli::{Command, Format};
use crate::console::Console;

const EXTENSIONS: [(&str, Format); 4] = [
    ("html", Format::Html),
    ("json", Format::Json),
    ("sarif", Format::Sarif),
    ("xml", Format::Junit),
];

pub struct Reports {
    pub printed: Format,
    files: Vec<(Format, PathBuf)>,
}

impl Reports {
    /// Refuses a format that the command lacks, or a file that could not be written.
    pub fn new(command: &Command, printed: Format) -> Result<Reports> {
        let (offered, paths): (&[Format], &[PathBuf]) = match command {
            Command::Check(flags) => (Format::value_variants(), &flags.reports.files),
            Command::Tests(flags) => {
                (&[Format::Text, Format::Json, Format::Html], &flags.reports.files)
            }
            Command::Diff(flags) => {
                (&[Format::Text, Format::Json, Format::Html], &flags.reports.files)
            }
            _ => (&[Format::Text, Format::Json], &[]),
        };
        if !offered.contains(&printed) {
            let name = printed.to_possible_value().expect("no format is hidden");
            let help = match printed {
                Format::Html => "it is for `check`, `tests` and `diff`",
                _ => "it is for `check`",
            };
            return Err(Error::with_help(
                format!("this command has no --format {}", name.get_name()),
                help,
            ));
        }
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
            casuist_workspace::refuse_unwritable(path).map(|()| (format, path.clone()))
        };
        Ok(Reports { printed, files: paths.iter().map(file).collect::<Result<_>>()? })
    }

    pub fn wants_page(&self) -> bool {
        self.printed == Format::Html || self.files.iter().any(|(format, _)| *format == Format::Html)
    }

    /// Sends every rendering but text, which each command prints in its own way.
    pub fn send(&self, console: &Console, render: impl Fn(Format) -> String) -> Result<()> {
        for (format, path) in &self.files {
            casuist_workspace::save(path, &render(*format))?;
        }
        if self.printed != Format::Text {
            console.print_raw(&render(self.printed));
        }
        Ok(())
    }
}
