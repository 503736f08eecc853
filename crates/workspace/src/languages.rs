//! The front ends.

use std::path::Path;

use casuist_core::frontend::Language;

const LANGUAGES: &[&dyn Language] =
    &[&casuist_catala::Catala, &casuist_racket::Racket, &casuist_jay::Jay];

pub const EXTENSIONS: &str = "a Catala file ends in .catala_en, .catala_fr or .catala_pl, with or \
                              without .md, a Racket file in .rkt, and a Jay file in .jay or .natodefa, \
                              all in lower case";

pub fn language_of(path: &Path) -> Option<&'static dyn Language> {
    LANGUAGES.iter().copied().find(|language| language.claims(path))
}

pub fn is_source(path: &Path) -> bool {
    language_of(path).is_some()
}

/// Also with an extension in capitals, or one of Catala's that names no dialect.
pub fn is_like_a_source(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let extension = name.trim_end_matches(".md").rsplit_once('.').map_or("", |(_, it)| it);
    language_of(name.as_ref()).is_some()
        || extension.strip_prefix("catala").is_some_and(|rest| rest.len() <= "_en".len())
}
