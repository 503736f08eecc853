//! The words that depend on the language of a file.

use std::path::Path;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Locale {
    English,
    French,
}

/// The extension, not counting a final `.md`.
pub fn extension(file: &str) -> String {
    let name = Path::new(file).file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.trim_end_matches(".md").rsplit('.').next().unwrap_or_default().to_owned()
}

/// Whether the file is the text of a law, with its code in fenced blocks.
pub fn is_literate(file: &str) -> bool {
    extension(file).starts_with("catala_")
}

/// What the file's language calls an entry. It is also the name of the flag that chooses one.
pub fn entry_noun(file: &str) -> &'static str {
    if is_literate(file) { "scope" } else { "entry" }
}

/// The locale in which to address those who read the file.
pub fn locale(file: &str) -> Locale {
    if extension(file) == "catala_fr" { Locale::French } else { Locale::English }
}

/// A variable's name without the modules through which an entry happens to reach it.
pub fn without_modules(variable: &str) -> &str {
    let mut name = variable;
    while let Some((_, rest)) = name.split_once('.')
        && rest.starts_with(char::is_uppercase)
    {
        name = rest;
    }
    name
}
