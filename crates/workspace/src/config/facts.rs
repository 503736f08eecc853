//! What the project file assumes once, for every entry that it fits.

use casuist_core::frontend::Unit;
use casuist_core::{Diagnostic, Location};

use super::Settings;

/// One condition of `[defaults] assume` or of `[type.NAME] assume`.
pub struct Fact {
    pub(super) type_name: Option<String>,
    pub(super) condition: String,
    pub(super) at: Location,
}

impl Fact {
    pub fn fits(&self, unit: &dyn Unit, entry: usize) -> bool {
        match &self.type_name {
            Some(name) => unit.takes_type(entry, name),
            None => unit.fits(entry, &self.condition),
        }
    }

    pub fn add_to(&self, settings: &mut Settings) {
        match &self.type_name {
            Some(name) => settings.assume_of_types.push((name.clone(), self.condition.clone())),
            None => settings.assume.push(self.condition.clone()),
        }
    }

    /// The error for one that fits no entry.
    pub fn unused(&self) -> Diagnostic {
        let (message, help) = match &self.type_name {
            Some(name) => (
                format!("no entry has an input of type `{name}`"),
                "correct the name, or remove the table",
            ),
            None => (
                "this assumption fits no entry".to_owned(),
                "it must be a condition on inputs alone; --assume shows what is wrong with it for one entry",
            ),
        };
        Diagnostic::new(message).at(self.at.clone(), "").with_help(help)
    }
}
