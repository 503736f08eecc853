//! Two declarations that are one type.

use casuist_core::ir::Tag;

use super::{Field, Structure};
use crate::expand::Expander;
use crate::tree::Home;

impl Expander {
    /// The earlier type that a new declaration is: a prefab like it, or in a comparison of two
    /// versions, the other version's structure with the same name and fields.
    pub(super) fn twin_of(&mut self, new: &Structure, has_properties: bool) -> Option<Tag> {
        let layout = |it: &Structure| (it.name.clone(), it.parent, it.is_transparent, it.is_prefab);
        let is_alike = |old: &Structure, by_name: bool| {
            let field = |it: &Field| (by_name.then(|| it.name.clone()), it.is_mutable);
            layout(old) == layout(new)
                && old.fields.iter().map(field).eq(new.fields.iter().map(field))
        };
        if let Some(old) = self.structures.iter().find(|it| new.is_prefab && is_alike(it, false)) {
            return Some(old.tag);
        }
        let rivalry = self.rivalry.as_mut().filter(|_| new.home != Home::Library)?;
        let olds = self.structures[..rivalry.first_structure].iter();
        match olds.filter(|it| it.home != Home::Library && it.name == new.name).collect::<Vec<_>>()
            [..]
        {
            [] => None,
            [old] if is_alike(old, true) && old.properties.is_none() && !has_properties => {
                rivalry.shares_structures = true;
                Some(old.tag)
            }
            _ => {
                rivalry.unmatched.get_or_insert_with(|| new.name.clone());
                None
            }
        }
    }
}
