//! Text and file names as people save them.

use std::fmt::Display;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

use crate::Diagnostic;

const MAX_BYTES: u64 = 64 << 20;

/// With each accent joined to its letter, as names are compared.
pub fn composed(text: &str) -> String {
    match is_nfc_quick(text.chars()) {
        IsNormalized::Yes => text.to_owned(),
        _ => text.nfc().collect(),
    }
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

pub fn names_in(folder: &Path) -> Vec<String> {
    let entries = Path::new(".").join(folder).read_dir().into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().into_string().ok()).collect()
}

/// The text of a program or project file, with its accents composed.
pub fn read(path: &Path) -> Result<String, Diagnostic> {
    let name = path.display().to_string();
    let refuse = |why: &dyn Display| Diagnostic::new(format!("cannot read `{name}`: {why}"));
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes));
    if read.map_err(|error| refuse(&error))? as u64 > MAX_BYTES {
        return Err(refuse(&format_args!("it is larger than {} MB", MAX_BYTES >> 20)));
    }
    let text = composed(&decode(bytes, &name)?);
    Ok(if text.contains('\n') { text } else { text.replace('\r', "\n") })
}

/// Reads UTF-8, or the marked UTF-16 that Windows PowerShell writes.
pub fn decode(bytes: Vec<u8>, file_name: &str) -> Result<String, Diagnostic> {
    text_or_bad_line(bytes).map_err(|line| {
        Diagnostic::new(format!("{file_name}:{line}: the text is not valid UTF-8"))
            .with_help("save the file with the encoding UTF-8")
    })
}

fn text_or_bad_line(bytes: Vec<u8>) -> Result<String, usize> {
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
