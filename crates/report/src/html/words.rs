//! The page's own words, in English and in French.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Deserialize;

use crate::wording::{self, Locale};

#[derive(Deserialize)]
struct Phrasebook {
    /// English, then French. A phrase with a `|` is the singular and the plural for `{0}`.
    page: BTreeMap<String, [String; 2]>,
    /// Pieces of the engine's English, each with its French, in the order in which to replace them.
    engine: Vec<[String; 2]>,
}

#[derive(Clone)]
pub struct Words {
    locale: Locale,
    book: Arc<Phrasebook>,
}

impl Words {
    /// In the locale of most of the files.
    pub fn for_files(files: &[&str]) -> Words {
        let french = files.iter().filter(|file| wording::locale(file) == Locale::French).count();
        let locale = if 2 * french > files.len() { Locale::French } else { Locale::English };
        let book = toml::from_str(include_str!("words.toml")).expect("the phrases are well formed");
        Words { locale, book: Arc::new(book) }
    }

    pub fn code(&self) -> &'static str {
        ["en", "fr"][self.locale as usize]
    }

    pub fn word(&self, key: &str) -> String {
        self.say(key, &[])
    }

    pub fn say(&self, key: &str, arguments: &[String]) -> String {
        let phrase = self.book.page.get(key).unwrap_or_else(|| panic!("no phrase for `{key}`"));
        let phrase = phrase[self.locale as usize].as_str();
        let is_singular = match arguments.first().map(String::as_str) {
            Some("0") => self.locale == Locale::French,
            number => number == Some("1"),
        };
        let phrase = match phrase.split_once('|') {
            Some((one, _)) if is_singular => one,
            Some((_, many)) => many,
            None => phrase,
        };
        let mut pieces = phrase.split(['{', '}']);
        let mut text = pieces.next().unwrap_or_default().to_owned();
        while let (Some(index), Some(after)) = (pieces.next(), pieces.next()) {
            text.extend(index.parse().ok().and_then(|at: usize| arguments.get(at)).cloned());
            text += after;
        }
        text
    }

    /// Digits with a point, as the reader writes them.
    pub fn decimal(&self, digits: &str) -> String {
        digits.replace('.', [".", ","][self.locale as usize]).replace('-', "−")
    }

    /// A reason, a bound or a purpose. One that the book does not know stays in English.
    pub fn of_engine(&self, text: &str) -> String {
        let pieces = self.book.engine.iter().filter(|_| self.locale == Locale::French);
        pieces.fold(text.replace('`', ""), |text, [english, french]| text.replace(english, french))
    }
}

/// `date_of_birth` as `date of birth`, and `rent#capped` as `rent (capped)`.
pub fn plain(name: &str) -> String {
    let part = |part: &str| match part.split_once('#') {
        Some((name, state)) => format!("{name} ({state})"),
        None => part.to_owned(),
    };
    name.split('.').map(part).collect::<Vec<_>>().join(" › ").replace('_', " ")
}

/// An input has only one state, which is left out.
pub fn plain_input(name: &str) -> String {
    let parts = name.split('.').map(|part| part.split('#').next().unwrap_or(part));
    plain(&parts.collect::<Vec<_>>().join("."))
}

/// A variable without its scope.
pub fn plain_variable(name: &str) -> String {
    let name = wording::without_modules(name);
    plain(name.split_once('.').map_or(name, |(_, own)| own))
}
