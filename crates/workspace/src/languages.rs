//! The front ends.

use std::path::Path;

use casuist_core::frontend::Language;

const LANGUAGES: &[&dyn Language] =
    &[&casuist_catala::Catala, &casuist_racket::Racket, &casuist_jay::Jay];

pub const EXTENSIONS: &str = "a Catala file ends in .catala_en, .catala_fr or .catala_pl, with or \
                              without .md, a Racket file in .rkt, and a Jay file in .jay or .natodefa";

pub fn language_of(path: &Path) -> Option<&'static dyn Language> {
    LANGUAGES.iter().copied().find(|language| language.claims(path))
}
