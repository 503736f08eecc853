//! What a project's modules export, as plain data.

use casuist_core::Span;
use casuist_core::ir::Tag;

use crate::expand::{Binding, Expander};
use crate::tree::Home;

#[derive(Clone, Debug)]
pub struct Outline {
    /// With submodules and required files. The first is the loaded file's.
    pub modules: Vec<ModuleInfo>,
    /// The user's own.
    pub structures: Vec<StructureInfo>,
}

#[derive(Clone, Debug)]
pub struct ModuleInfo {
    /// As `%module-name` gives it: a submodule's own, or a file's without its extension.
    pub name: String,
    /// The file's path, then `:name` for each step to a submodule.
    pub path: String,
    pub span: Span,
    /// An index into [`Outline::modules`], as are the others below.
    pub parent: Option<usize>,
    pub requires: Vec<usize>,
    /// The forms of its body.
    pub forms: Vec<Span>,
    pub exports: Vec<ExportInfo>,
    /// Whether it may have further exports, which come from code that is not supported.
    pub is_open: bool,
}

#[derive(Clone, Debug)]
pub struct ExportInfo {
    pub name: String,
    /// The clause that provides it.
    pub span: Span,
    /// True also where another module attached the contract.
    pub is_contracted: bool,
    /// The contract that this module gives it.
    pub contract: Option<Span>,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Any other value that a module defines.
    Value,
    /// One of Racket's own, passed on.
    BuiltIn,
    Constructor(Tag),
    Predicate(Tag),
    /// With the index of the field, counting inherited ones.
    Accessor(Tag, usize),
    Mutator(Tag, usize),
    /// A macro, or a structure's name that is no constructor.
    Syntax,
    Unsupported,
}

#[derive(Clone, Debug)]
pub struct StructureInfo {
    pub name: String,
    pub tag: Tag,
    /// `None` for one that is defined within a function.
    pub module: Option<usize>,
    /// Each with whether it is mutable, and so holds a cell. Inherited ones come first. An opaque
    /// structure with no fields has one part all the same, which gives its instances an identity.
    pub fields: Vec<(String, bool)>,
    /// Whether its constructor runs code of the user's.
    pub is_guarded: bool,
}

impl Outline {
    pub(super) fn of(expander: &Expander) -> Outline {
        let modules = expander.modules.iter().enumerate().map(|(index, module)| {
            let exports = module.exports.iter().map(|(name, export)| ExportInfo {
                name: name.to_string(),
                span: export.span,
                is_contracted: export.contract.is_some() || is_contracted(expander, export.binding),
                contract: export.contract,
                role: role(expander, export.inner),
            });
            ModuleInfo {
                name: module.name.clone(),
                path: expander.files.path_of(&expander.modules, index),
                span: module.span,
                parent: module.parent,
                requires: module.requires.clone(),
                forms: module.forms.clone(),
                exports: exports.collect(),
                is_open: module.is_open,
            }
        });
        let users = expander.structures.iter().filter(|structure| structure.home != Home::Library);
        let structures = users.map(|structure| StructureInfo {
            name: structure.name.to_string(),
            tag: structure.tag,
            module: if let Home::Module(module) = structure.home { Some(module) } else { None },
            fields: structure.fields.iter().map(|f| (f.name.to_string(), f.is_mutable)).collect(),
            is_guarded: !structure.guards.is_empty(),
        });
        Outline { modules: modules.collect(), structures: structures.collect() }
    }
}

fn is_contracted(expander: &Expander, binding: Binding) -> bool {
    match binding {
        Binding::Structure(view) => matches!(expander.views[view].constructor, Some(Binding::Contracted(_))),
        other => matches!(other, Binding::Contracted(_)),
    }
}

fn role(expander: &Expander, binding: Binding) -> Role {
    match binding {
        Binding::Variable(id) if expander.variables[id.0].home == Home::Library => Role::BuiltIn,
        Binding::Variable(_) => operation(expander, binding).unwrap_or(Role::Value),
        Binding::Contracted(_) => {
            let mut exports = expander.modules.iter().flat_map(|module| module.exports.values());
            let original = exports.find(|e| e.binding == binding && e.contract.is_some());
            original.map_or(Role::Value, |export| role(expander, export.inner))
        }
        Binding::Structure(view) => match &expander.views[view] {
            view if view.constructor_by_name.is_some() => Role::Constructor(view.tag),
            _ => Role::Syntax,
        },
        Binding::Library(_) => Role::BuiltIn,
        Binding::Macro(_) | Binding::MatchExpander(..) | Binding::Form(_) => Role::Syntax,
        Binding::Unsupported | Binding::ProceduralMacro => Role::Unsupported,
    }
}

fn operation(expander: &Expander, binding: Binding) -> Option<Role> {
    // A structure's own view comes before those of its descendants, and those with contracts.
    expander.views.iter().find_map(|view| {
        let field = |binding| view.accessors.iter().position(|&accessor| accessor == binding);
        if view.constructor == Some(binding) {
            return Some(Role::Constructor(view.tag));
        } else if view.predicate == binding {
            return Some(Role::Predicate(view.tag));
        } else if let Some(index) = field(binding) {
            return Some(Role::Accessor(view.tag, index));
        }
        // A field's mutator follows its accessor.
        let mut pairs = expander.structure_of(view.tag)?.own.windows(2);
        let accessor = pairs.find(|pair| pair[1].1 == binding)?[0].1;
        Some(Role::Mutator(view.tag, field(accessor)?))
    })
}
