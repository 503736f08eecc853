//! Values for unknowns.

use casuist_core::Number;

use crate::Unknown;

/// Gives every unknown a value: its usual one, unless set otherwise.
///
/// A model names unknowns by index, so it means the same in every term store.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Model {
    /// Sorted by index.
    unusual: Vec<(u32, Number)>,
}

impl Model {
    pub fn get(&self, unknown: Unknown) -> Number {
        match self.position(unknown) {
            Ok(at) => self.unusual[at].1.clone(),
            Err(_) => unknown.domain.usual(),
        }
    }

    pub fn set(&mut self, unknown: Unknown, value: Number) {
        match (self.position(unknown), value == unknown.domain.usual()) {
            (Ok(at), true) => drop(self.unusual.remove(at)),
            (Ok(at), false) => self.unusual[at].1 = value,
            (Err(_), true) => {}
            (Err(at), false) => self.unusual.insert(at, (unknown.index, value)),
        }
    }

    /// The values that are not the usual ones, by the index of their unknowns.
    pub fn unusual(&self) -> &[(u32, Number)] {
        &self.unusual
    }

    /// The model that gave this as [`Model::unusual`].
    pub fn with_unusual(mut unusual: Vec<(u32, Number)>) -> Model {
        unusual.sort_by_key(|(index, _)| *index);
        Model { unusual }
    }

    fn position(&self, unknown: Unknown) -> Result<usize, usize> {
        self.unusual.binary_search_by_key(&unknown.index, |(index, _)| *index)
    }
}
