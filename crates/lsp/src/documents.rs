//! The files that are open in the editor.

use std::path::{Path, PathBuf};

use casuist_report::wording;
use lsp_types::{Position, Range, TextDocumentContentChangeEvent, TextDocumentItem, Uri};

use crate::place::{offset_of, position_after};
use crate::uri;

/// Each language id with its extension.
const LANGUAGES: [(&str, &str); 4] = [
    ("catala_en", "catala_en"),
    ("catala_fr", "catala_fr"),
    ("catala_pl", "catala_pl"),
    ("racket", "rkt"),
];

pub struct Document {
    pub uri: Uri,
    pub version: i32,
    pub text: String,
    /// Without links.
    pub path: PathBuf,
    /// A name with the extension of its language id, if its own has another.
    pub alias: Option<PathBuf>,
    /// What the last change wrote.
    pub edited: Option<Range>,
    /// Where actions were last asked for, which many clients do at each move of the cursor.
    pub cursor: Option<Position>,
}

impl Document {
    /// Those under which its text may be read.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        std::iter::once(&self.path).chain(&self.alias)
    }

    pub fn is_at(&self, path: &Path) -> bool {
        self.paths().any(|own| own == path)
    }

    pub fn change(&mut self, version: i32, changes: Vec<TextDocumentContentChangeEvent>) {
        let mut text = self.text.clone();
        for change in changes {
            match change.range {
                Some(Range { start, end }) => {
                    let [start, end] = [start, end].map(|it| offset_of(&text, it));
                    text.replace_range(start.min(end)..end, &change.text);
                }
                None => text = change.text,
            }
        }
        self.edited = Some(difference(&self.text, &text));
        (self.version, self.text) = (version, text);
    }
}

/// The part of `new` between what it shares with `old` at each end.
fn difference(old: &str, new: &str) -> Range {
    let same = |(a, b): (char, char)| (a == b).then(|| a.len_utf8());
    let start: usize = old.chars().zip(new.chars()).map_while(same).sum();
    let ends = old[start..].chars().rev().zip(new[start..].chars().rev());
    let end = new.len() - ends.map_while(same).sum::<usize>();
    Range::new(position_after(&new[..start]), position_after(&new[..end]))
}

pub struct Documents {
    /// The one that was last opened or changed comes first.
    open: Vec<Document>,
    /// The editor's folders, as it spells them and without links.
    folders: Vec<(PathBuf, PathBuf)>,
}

impl Documents {
    pub fn new() -> Documents {
        Documents { open: Vec::new(), folders: Vec::new() }
    }

    pub fn add_folder(&mut self, folder: &Uri) {
        self.folders.extend(uri::to_path(folder).map(|it| (it.clone(), uri::real(&it))));
    }

    pub fn remove_folder(&mut self, folder: &Uri) {
        let folder = uri::to_path(folder);
        self.folders.retain(|(spelt, _)| Some(spelt) != folder.as_ref());
    }

    pub fn folders(&self) -> Vec<PathBuf> {
        self.folders.iter().map(|(_, real)| real.clone()).collect()
    }

    /// `None` for a text that is neither a file nor a new one, such as a past version from Git.
    pub fn describe(&self, item: TextDocumentItem) -> Option<Document> {
        let TextDocumentItem { uri, language_id, version, text } = item;
        let path = match uri.as_str().strip_prefix("untitled:") {
            // It may use the modules of the editor's folder, under a name that no file there has.
            Some(name) => {
                let folder = self.folders().into_iter().next().unwrap_or_else(std::env::temp_dir);
                uri::real(&folder).join(format!("<unsaved>{}", name.replace(['/', '\\'], "_")))
            }
            None => uri::real(&uri::to_path(&uri)?),
        };
        let name = path.to_string_lossy();
        let extension = LANGUAGES.iter().find(|(id, _)| *id == language_id).map(|it| it.1);
        let is_named_so = |extension: &&str| {
            casuist_workspace::is_source(&path) && wording::extension(&name) == *extension
        };
        let alias = extension.filter(|it| !is_named_so(it)).map(|it| format!("{name}.{it}").into());
        Some(Document { uri, version, text, path, alias, edited: None, cursor: None })
    }

    pub fn put_first(&mut self, document: Document) {
        self.open.insert(0, document);
    }

    pub fn move_cursor(&mut self, uri: &Uri, position: Position) {
        self.open.iter_mut().filter(|it| it.uri == *uri).for_each(|it| it.cursor = Some(position));
    }

    pub fn take(&mut self, uri: &Uri) -> Option<Document> {
        Some(self.open.remove(self.open.iter().position(|it| it.uri == *uri)?))
    }

    /// One for each file. Of two that a link joins, only the last that was touched is checked.
    pub fn iter(&self) -> impl Iterator<Item = &Document> {
        self.open.iter().filter(|it| self.at(&it.path).is_some_and(|first| first.uri == it.uri))
    }

    pub fn get(&self, uri: &Uri) -> Option<&Document> {
        self.iter().find(|it| it.uri == *uri)
    }

    pub fn at(&self, path: &Path) -> Option<&Document> {
        self.open.iter().find(|it| it.is_at(path))
    }

    /// As the editor spells it, so that it does not take the file for another.
    pub fn uri_of(&self, path: &Path) -> Uri {
        if let Some(document) = self.at(path) {
            return document.uri.clone();
        }
        let mut folders = self.folders.iter();
        let spelt =
            folders.find_map(|(spelt, real)| Some(spelt.join(path.strip_prefix(real).ok()?)));
        uri::of_path(spelt.as_deref().unwrap_or(path))
    }
}
