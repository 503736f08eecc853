//! Between URIs and paths.

use std::path::{Path, PathBuf};

use casuist_core::files::canonical;
use casuist_core::text::as_spelt_on_disk;
use lsp_types::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b':').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// Also one with spaces, brackets or accents left unescaped, as some clients send them.
pub fn parse(text: &str) -> Option<Uri> {
    let escaped = || {
        let decoded = percent_decode_str(text).decode_utf8_lossy();
        utf8_percent_encode(&decoded, ESCAPED).to_string().parse().ok()
    };
    text.parse().ok().or_else(escaped)
}

/// As the client spells it. `None` unless it names a local file.
pub fn to_path(uri: &Uri) -> Option<PathBuf> {
    let (_, rest) = uri.as_str().split_once(':').filter(|it| it.0.eq_ignore_ascii_case("file"))?;
    let rest = percent_decode_str(rest).decode_utf8_lossy();
    let path = match rest.strip_prefix("//").map(|it| it.strip_prefix("localhost").unwrap_or(it)) {
        Some(path) if path.starts_with('/') => path,
        Some(_) if !cfg!(windows) => return None,
        _ => &rest,
    };
    let has_drive = cfg!(windows) && path.as_bytes().get(2) == Some(&b':');
    Some(PathBuf::from(path.get(usize::from(has_drive)..)?)).filter(|it| it.is_absolute())
}

/// The same for two spellings that a client takes for one.
pub fn key(uri: &Uri) -> String {
    let text = to_path(uri).map_or_else(|| uri.to_string(), |path| path.display().to_string());
    if cfg!(windows) { text.to_lowercase() } else { text }
}

pub fn of_path(path: &Path) -> Uri {
    let mut text = path.to_string_lossy().into_owned();
    if cfg!(windows) {
        text = text.replace(r"\\?\UNC\", r"\\").replace(r"\\?\", "").replace('\\', "/");
    }
    let start = match text.bytes().take_while(|&byte| byte == b'/').count() {
        0 => "file:///",
        2 if cfg!(windows) => "file:",
        _ => "file://",
    };
    format!("{start}{}", utf8_percent_encode(&text, ESCAPED)).parse().expect("it is escaped")
}

/// Without links, and the same before and after the file is first saved.
pub fn real(path: &Path) -> PathBuf {
    let path = as_spelt_on_disk(path);
    match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) if !path.exists() => real(folder).join(name),
        _ => canonical(&path),
    }
}
