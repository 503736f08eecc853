//! Finds what a program uses, and expands that much of the library.

use casuist_core::ir::{Dynamic, Kinds, Tag};
use casuist_core::{Datum, DynamicDatum};
use rustc_hash::FxHashSet;

use crate::expand::Expander;
use crate::syntax::Parsed;
use crate::tree::{Expr, Home, Node, VariableId};

#[derive(Default)]
pub struct Reach {
    /// Those that are not local.
    pub variables: FxHashSet<VariableId>,
    /// The structures of which the program can come by an instance.
    pub made: FxHashSet<Tag>,
    /// Those whose instances it looks for.
    pub sought: FxHashSet<Tag>,
    is_searching: bool,
    waiting: Vec<VariableId>,
    /// Definitions to visit again, should the structure turn out to be made.
    conditional: Vec<(Tag, VariableId)>,
}

/// The features that the library asks about with `%if-used`, and that no function of its own marks.
struct Markers {
    state: Tag,
    reads_strings: Tag,
    asks_procedure: Tag,
    asks_identity: Tag,
}

/// Parts of the names of the functions that compare by identity.
const BY_IDENTITY: [&str; 10] =
    ["eq?", "eqv?", "memq", "memv", "assq", "assv", "remq", "remv", "hasheq", "seteq"];

/// Those of the properties that change what the library does with an instance.
const PROPERTY_MARKERS: [&str; 5] = [
    "procedure-property",
    "writing-interface",
    "equality-interface",
    "own-equality",
    "sequence-property",
];

impl Markers {
    fn of(&self, expr: &Expr, expander: &Expander) -> Option<Tag> {
        match &expr.node {
            Node::Assign(..) => Some(self.state),
            Node::Constant(value) if expr.written && has_string(value) => Some(self.reads_strings),
            Node::Variable(reference) if expr.written => {
                let variable = &expander.variables[reference.variable.0];
                match &*variable.name {
                    _ if variable.home != Home::Library => None,
                    "procedure?" => Some(self.asks_procedure),
                    name => {
                        BY_IDENTITY.iter().any(|it| name.contains(it)).then_some(self.asks_identity)
                    }
                }
            }
            _ => None,
        }
    }
}

fn has_string(value: &Datum) -> bool {
    match value {
        Datum::Dynamic(DynamicDatum::Text(kind, _)) => *kind == Kinds::STRING,
        Datum::Dynamic(DynamicDatum::Data(_, parts)) => parts.iter().any(has_string),
        _ => false,
    }
}

impl Reach {
    /// In a search, an unknown value may be an instance that no code makes.
    pub fn from(
        roots: impl IntoIterator<Item = VariableId>,
        is_searching: bool,
        expander: &mut Expander,
    ) -> Parsed<Reach> {
        let mut reach = Reach { is_searching, ..Reach::default() };
        let markers = Markers {
            state: expander.library_tag("state")?,
            reads_strings: expander.library_tag("reads-strings")?,
            asks_procedure: expander.library_tag("asks-procedure")?,
            asks_identity: expander.library_tag("asks-identity")?,
        };
        roots.into_iter().for_each(|root| reach.add(root));
        while let Some(variable) = reach.waiting.pop() {
            if expander.variables[variable.0].shelved.is_none() {
                let definition = expander.definition(variable)?;
                reach.visit(&definition, variable, &markers, expander);
            } else if expander.structures.iter().any(|it| it.properties == Some(variable)) {
                // Properties that are not read may be any of them.
                for marker in PROPERTY_MARKERS {
                    reach.made.insert(expander.library_tag(marker)?);
                }
            }
            if reach.waiting.is_empty() {
                let due = reach.conditional.extract_if(.., |(tag, _)| reach.made.contains(tag));
                reach.waiting.extend(due.map(|(_, variable)| variable));
                reach.waiting.dedup();
            }
        }
        Ok(reach)
    }

    fn add(&mut self, variable: VariableId) {
        if self.variables.insert(variable) {
            self.waiting.push(variable);
        }
    }

    fn visit(&mut self, expr: &Expr, within: VariableId, markers: &Markers, expander: &Expander) {
        self.made.extend(markers.of(expr, expander));
        match &expr.node {
            Node::Variable(reference) | Node::Assign(reference, _)
                if expander.variables[reference.variable.0].home != Home::Local =>
            {
                self.add(reference.variable);
            }
            Node::Primitive(
                Dynamic::Construct(tag) | Dynamic::ConstructFrom(tag) | Dynamic::NewCells(tag),
                _,
            ) => {
                self.make(*tag, expander);
            }
            Node::Primitive(Dynamic::IsData(tag) | Dynamic::Part(tag, _), _) => {
                self.seek(*tag, expander)
            }
            Node::IfUsed(tag, parts) => {
                let is_made = self.made.contains(tag);
                self.conditional.extend((!is_made).then_some((*tag, within)));
                return self.visit(&parts[usize::from(!is_made)], within, markers, expander);
            }
            _ => {}
        }
        expr.for_each_part(|part| self.visit(part, within, markers, expander));
    }

    fn make(&mut self, tag: Tag, expander: &Expander) {
        if let Some(structure) = expander.structure_of(tag).filter(|_| self.made.insert(tag)) {
            // An unknown value may be equal to the instance.
            self.seek(tag, expander);
            if let Some(list) = structure.properties {
                self.add(list);
            }
            if let Some(parent) = structure.parent {
                self.make(parent, expander);
            }
        }
    }

    fn seek(&mut self, tag: Tag, expander: &Expander) {
        if let Some(structure) = expander.structure_of(tag)
            && self.is_searching
            && self.sought.insert(tag)
        {
            if let Some(maker) = structure.maker {
                self.add(maker);
            }
            if structure.is_free || structure.maker.is_some() {
                self.make(tag, expander);
            }
            let children = expander
                .structures
                .iter()
                .filter(|it| it.parent == Some(tag) && it.home != Home::Library && !it.is_clients);
            children.for_each(|child| self.seek(child.tag, expander));
        }
    }
}
