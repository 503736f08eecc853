//! Files and arguments as people save and type them.

pub mod json;
pub mod suite;

use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use casuist_core::{Diagnostic, Location, Source, SourceKind};
use unicode_normalization::UnicodeNormalization;

use crate::exit::{Error, Result};

/// With each accent joined to its letter, as names are compared.
pub fn composed(text: &str) -> String {
    text.nfc().collect()
}

/// The existing path that differs from `path` only in how accents are stored, or else `path`.
pub fn as_spelt_on_disk(path: &Path) -> PathBuf {
    if path.exists() {
        return path.to_owned();
    }
    let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else {
        return path.to_owned();
    };
    let folder = as_spelt_on_disk(folder);
    let wanted = composed(&name.to_string_lossy());
    let on_disk = names_in(&folder).into_iter().find(|name| composed(name) == wanted);
    on_disk.map_or_else(|| folder.join(name), |name| folder.join(name))
}

fn names_in(folder: &Path) -> Vec<String> {
    let entries = Path::new(".").join(folder).read_dir().into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().into_string().ok()).collect()
}

/// The path of a file that exists, or an error that suggests the nearest name.
pub fn existing_file(path: &Path) -> Result<PathBuf> {
    let path = as_spelt_on_disk(path);
    match path.metadata() {
        Ok(metadata) if metadata.is_dir() => {
            Err(Error::new(format!("`{}` is a folder, not a file", path.display())))
        }
        Ok(_) => Ok(path),
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let neighbours = path.parent().map(names_in).unwrap_or_default();
            Err(Diagnostic::new(format!("there is no file `{}`", path.display()))
                .suggesting(&name, neighbours.iter().map(String::as_str))
                .into())
        }
        Err(error) => Err(Error::io("read", &path, &error)),
    }
}

/// A text file; `-` is standard input.
pub fn read_file(path: &Path) -> Result<Arc<Source>> {
    let mut bytes = Vec::new();
    let name = if path == Path::new("-") {
        std::io::stdin().read_to_end(&mut bytes).map_err(|e| Error::io("read", path, &e))?;
        "standard input".to_owned()
    } else {
        bytes = std::fs::read(existing_file(path)?).map_err(|e| Error::io("read", path, &e))?;
        path.display().to_string()
    };
    let text = decode(bytes).map_err(|line| {
        Diagnostic::new(format!("{name}:{line}: the text is not valid UTF-8"))
            .with_help("save the file with the encoding UTF-8")
    })?;
    Ok(Arc::new(Source::new(name, text, SourceKind::File)))
}

/// UTF-8, or the marked UTF-16 that Windows PowerShell writes. An error is the first bad line.
fn decode(bytes: Vec<u8>) -> std::result::Result<String, usize> {
    let utf16 = |units: &[u8], unit: fn([u8; 2]) -> u16| {
        let mut text = String::new();
        for letter in char::decode_utf16(units.as_chunks().0.iter().copied().map(unit)) {
            text.push(letter.map_err(|_| text.matches('\n').count() + 1)?);
        }
        Ok(text)
    };
    let utf8 = |bytes: Vec<u8>| {
        String::from_utf8(bytes).map_err(|error| {
            let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            valid.split(|&byte| byte == b'\n').count()
        })
    };
    match bytes.as_slice() {
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xEF, 0xBB, 0xBF, rest @ ..] => utf8(rest.to_vec()),
        _ => utf8(bytes),
    }
}

pub fn locate(source: &Arc<Source>, span: Range<usize>) -> Location {
    Location { source: source.clone(), start: span.start as u32, end: span.end as u32 }
}
