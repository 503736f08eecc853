//! Files and arguments as people save and type them.

pub mod differences;
pub mod json;
pub mod suite;
pub mod values;

use std::fmt;
use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use casuist_core::text::{self, as_spelt_on_disk};
use casuist_core::{Diagnostic, Location, SourceKind};
use casuist_report::{Error, Result, error::describe};
use encoding_rs_io::DecodeReaderBytesBuilder;

type Text = Arc<casuist_core::Source>;

/// The path of a file that exists, or an error that suggests the nearest name.
pub fn existing_file(path: &Path) -> Result<PathBuf, Diagnostic> {
    let path = as_spelt_on_disk(path);
    match path.metadata() {
        Ok(metadata) if metadata.is_dir() => {
            Err(Diagnostic::new(format!("`{}` is a folder, not a file", path.display())))
        }
        Ok(_) => Ok(path),
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let neighbours = path.parent().map(text::names_in).unwrap_or_default();
            Err(Diagnostic::new(format!("there is no file `{}`", path.display()))
                .suggesting(&name, neighbours.iter().map(String::as_str)))
        }
        Err(error) => {
            Err(Diagnostic::new(format!("cannot read `{}`: {}", path.display(), describe(&error))))
        }
    }
}

/// One JSON value takes up to a hundred times its size in memory.
const MAX_VALUE_BYTES: usize = 16 << 20;
/// A place in a text is a 32-bit offset.
const MAX_FILE_BYTES: usize = 4000 << 20;

/// Where JSON or a suite is read from.
#[derive(Clone, Debug)]
pub enum TextInput {
    File(PathBuf),
    StandardInput,
}

impl fmt::Display for TextInput {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            TextInput::File(path) => path.display().fmt(f),
            TextInput::StandardInput => f.write_str("standard input"),
        }
    }
}

impl TextInput {
    /// As a command line means it, where `-` is standard input.
    pub fn named(path: impl Into<PathBuf>) -> TextInput {
        let path = path.into();
        if path == Path::new("-") { TextInput::StandardInput } else { TextInput::File(path) }
    }

    /// As UTF-8, with the size of a file.
    pub(crate) fn stream(&self) -> Result<(Box<dyn Read + Send>, Option<u64>)> {
        let (bytes, size) = self.bytes()?;
        Ok((
            Box::new(
                DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes),
            ),
            size,
        ))
    }

    fn bytes(&self) -> Result<(Box<dyn Read + Send>, Option<u64>)> {
        let TextInput::File(path) = self else { return Ok((Box::new(std::io::stdin()), None)) };
        let unreadable = |error| Error::io("read", path, &error);
        let file = std::fs::File::open(existing_file(path)?).map_err(unreadable)?;
        let metadata = file.metadata().map_err(unreadable)?;
        Ok((Box::new(file), metadata.is_file().then_some(metadata.len())))
    }

    /// A text of many values, or a report.
    pub(crate) fn read_long(&self) -> Result<Text> {
        read_up_to(self, MAX_FILE_BYTES)
    }
}

fn read_up_to(source: &TextInput, most: usize) -> Result<Text> {
    let name = source.to_string();
    let unreadable = |error| Error::io("read", name.as_ref(), &error);
    let (reader, size) = source.bytes()?;
    let too_large =
        || Error::new(format!("cannot read `{name}`: it is larger than {} MB", most >> 20));
    let size = usize::try_from(size.unwrap_or(0))
        .ok()
        .filter(|&size| size <= most)
        .ok_or_else(too_large)?;
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(size).map_err(|error| unreadable(error.into()))?;
    if reader.take(most as u64 + 1).read_to_end(&mut bytes).map_err(unreadable)? > most {
        return Err(too_large());
    }
    let text = text::decode(bytes, &name)?;
    Ok(Arc::new(casuist_core::Source::new(name, text, SourceKind::File)))
}

pub fn locate(source: &Text, span: Range<usize>) -> Location {
    Location { source: source.clone(), start: span.start as u32, end: span.end as u32 }
}
