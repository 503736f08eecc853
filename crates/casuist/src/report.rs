//! Reports for other programs and other readers, and the files that they go to.

pub mod check;
pub mod html;
pub mod junit;
pub mod sarif;

use std::path::{Path, PathBuf};

use casuist_core::Diagnostic;

use crate::cli::Format;
use crate::console;
use crate::emit::Destination;
use crate::exit::Result;

const EXTENSIONS: [(&str, Format); 4] = [
    ("html", Format::Html),
    ("json", Format::Json),
    ("sarif", Format::Sarif),
    ("xml", Format::Junit),
];

/// Where a command's result goes: standard output, and the files of `--report`.
pub struct Outlets {
    pub printed: Format,
    files: Vec<(Format, PathBuf)>,
}

impl Outlets {
    /// Refuses a file that could not be written, before any time is spent.
    pub fn new(printed: Format, files: &[PathBuf], offered: &[Format]) -> Result<Outlets> {
        let known = || EXTENSIONS.iter().filter(|(_, format)| offered.contains(format));
        let file = |path: &PathBuf| {
            let extension = path.extension().unwrap_or_default();
            let Some(&(_, format)) = known().find(|(it, _)| extension.eq_ignore_ascii_case(it))
            else {
                let endings: Vec<_> = known().map(|(it, _)| format!(".{it}")).collect();
                let message = format!("cannot tell the format of `{}`", path.display());
                let help = format!("end its name in one of {}", endings.join(", "));
                return Err(Diagnostic::new(message).with_help(help).into());
            };
            Destination::open(Some(path)).map(|_| (format, path.clone()))
        };
        Ok(Outlets { printed, files: files.iter().map(file).collect::<Result<_>>()? })
    }

    pub fn wants(&self, format: Format) -> bool {
        self.printed == format || self.files.iter().any(|(known, _)| *known == format)
    }

    /// Sends every form but text, which a command prints as it goes.
    pub fn send(&self, render: impl Fn(Format) -> String) -> Result<()> {
        for (format, path) in &self.files {
            save(path, &render(*format))?;
        }
        if self.printed == Format::Text {
            Ok(())
        } else {
            console::print_raw(&render(self.printed))
        }
    }
}

/// The file appears whole or not at all.
pub fn save(path: &Path, text: &str) -> Result<()> {
    let destination = Destination::open(Some(path))?;
    destination.write_final(text.as_bytes())?;
    destination.commit()
}
