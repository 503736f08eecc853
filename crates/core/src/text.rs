//! Text and file names as people save them.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

use crate::Diagnostic;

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
    // It has one spelling, and each load of a large project asks for a missing `_build`.
    if name.is_ascii() {
        return folder.join(name);
    }
    let wanted = composed(&name.to_string_lossy());
    let on_disk = names_in(&folder).into_iter().find(|name| composed(name) == wanted);
    on_disk.map_or_else(|| folder.join(name), |name| folder.join(name))
}

pub fn names_in(folder: &Path) -> Vec<String> {
    let entries = Path::new(".").join(folder).read_dir().into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().into_string().ok()).collect()
}

/// Reads UTF-8, or the marked UTF-16 that Windows PowerShell writes.
pub fn decode(bytes: Vec<u8>, file_name: &str) -> Result<String, Diagnostic> {
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, true) => {
            let line = text.split('\u{FFFD}').next().unwrap_or_default().split('\n').count();
            Err(Diagnostic::new(format!("{file_name}:{line}: the text is not valid UTF-8"))
                .with_help("save the file with the encoding UTF-8"))
        }
        // A suite may take gigabytes, so it is not copied.
        (Cow::Borrowed(text), ..) if text.len() == bytes.len() => {
            Ok(String::from_utf8(bytes).expect("it has just been validated"))
        }
        (text, ..) => Ok(text.into_owned()),
    }
}
