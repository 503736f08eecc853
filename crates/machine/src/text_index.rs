//! Where the characters of long strings start, so that a loop over one takes linear time.

use std::rc::Rc;

/// A shorter string is read from its start.
const LONG_TEXT: usize = 64;
const MOST_INDEXED: usize = 8;
/// An index has the offset of every so many characters.
const STRIDE: usize = 32;

/// Of the strings that were last asked about.
#[derive(Default)]
pub(crate) struct TextIndexes(Vec<TextIndex>);

struct TextIndex {
    text: Rc<str>,
    length: usize,
    /// Empty if each character is one byte.
    offsets: Vec<usize>,
}

impl TextIndexes {
    pub(crate) fn length(&mut self, text: &Rc<str>) -> usize {
        if text.len() < LONG_TEXT { text.chars().count() } else { self.of(text).length }
    }

    /// In bytes, of the character at this position, or else of the end.
    pub(crate) fn offset(&mut self, text: &Rc<str>, position: usize) -> usize {
        let (start, left) = match (text.len() >= LONG_TEXT).then(|| &self.of(text).offsets) {
            None => (0, position),
            Some(offsets) if offsets.is_empty() => return position,
            Some(offsets) => {
                (offsets.get(position / STRIDE).copied().unwrap_or(text.len()), position % STRIDE)
            }
        };
        text[start..].char_indices().nth(left).map_or(text.len(), |(offset, _)| start + offset)
    }

    fn of(&mut self, text: &Rc<str>) -> &TextIndex {
        let known = self.0.iter().position(|it| Rc::ptr_eq(&it.text, text)).unwrap_or_else(|| {
            let (length, offsets) =
                (text.chars().count(), text.char_indices().map(|(offset, _)| offset));
            let offsets =
                if length == text.len() { Vec::new() } else { offsets.step_by(STRIDE).collect() };
            self.0.truncate(MOST_INDEXED - 1);
            self.0.push(TextIndex { text: text.clone(), length, offsets });
            self.0.len() - 1
        });
        self.0[..=known].rotate_right(1);
        &self.0[0]
    }
}
