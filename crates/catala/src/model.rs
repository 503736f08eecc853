//! A checked program: every name resolved, every operator chosen.

mod expr;
mod types;

use std::ops::{Index, IndexMut, Range};
use std::sync::Arc;

use casuist_core::ir::{DateRounding, Primitive};
use casuist_core::{Shape, Sources, Span};
use indexmap::IndexMap;

use crate::dialect::Dialect;
use crate::syntax::{Name, Supply};
pub use expr::{Arm, Expr, Form, Visit};
pub use types::{FunctionType, Type, overridden};

pub type Names<T> = IndexMap<Arc<str>, T, rustc_hash::FxBuildHasher>;

macro_rules! tables {
    ($($id:ident indexes $table:ident of $item:ty;)*) => {
        /// A file with all that it imports. Each module comes after those that it uses.
        #[derive(Default)]
        pub struct World {
            pub sources: Sources,
            /// The file that the user named.
            pub root_path: std::path::PathBuf,
            /// The top-level values that are not functions, each after those that it needs.
            pub constants: Vec<GlobalId>,
            /// Each with the name of the external module that it replaces.
            pub stand_ins: Vec<(ModuleId, Name)>,
            /// Each `#[error.message]`, by the source and the offset of what it stands before.
            pub messages: rustc_hash::FxHashMap<(casuist_core::SourceId, u32), String>,
            $(pub $table: Vec<$item>,)*
        }
        $(
            #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
            pub struct $id(pub usize);

            impl Index<$id> for World {
                type Output = $item;
                fn index(&self, id: $id) -> &$item {
                    &self.$table[id.0]
                }
            }

            impl IndexMut<$id> for World {
                fn index_mut(&mut self, id: $id) -> &mut $item {
                    &mut self.$table[id.0]
                }
            }
        )*
    };
}

tables! {
    ModuleId indexes modules of Module;
    TypeId indexes types of NamedType;
    ScopeId indexes scopes of Scope;
    GlobalId indexes globals of Global;
}

pub struct Module {
    pub name: Option<Arc<str>>,
    pub dialect: Dialect,
    pub role: Role,
    /// By the name that this module knows them by.
    pub imports: Names<ModuleId>,
    pub types: Names<TypeId>,
    pub globals: Names<GlobalId>,
    /// Each with the enumerations of this module that have it, and its index in them.
    pub constructors: Names<Vec<(TypeId, u32)>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The file that the user named.
    Root,
    Imported,
    Library,
}

pub struct NamedType {
    pub name: Name,
    pub module: ModuleId,
    pub is_public: bool,
    /// The scope whose outputs these are.
    pub scope: Option<ScopeId>,
    pub parts: Parts,
    pub shape: Shape,
    /// How many types it is made of, with every named one written out.
    pub size: usize,
}

pub enum Parts {
    Fields(Vec<(Name, Type)>),
    Cases(Vec<(Name, Option<Type>)>),
    Hidden,
}

pub struct Global {
    pub name: Name,
    pub module: ModuleId,
    pub is_public: bool,
    pub ty: Type,
    pub body: Body,
}

pub enum Body {
    /// Until it is checked.
    Missing,
    Written(Expr),
    /// One of the operations that the standard library is written over.
    Primitive(Primitive),
    External {
        total: bool,
        answerer: Option<crate::command::Function>,
    },
}

pub struct Scope {
    pub name: Name,
    pub module: ModuleId,
    pub is_test: bool,
    /// Its name at the head of each block that defines a part of it.
    pub blocks: Vec<Span>,
    pub output: TypeId,
    pub rounding: DateRounding,
    /// One for each state of each variable, and for each sub-scope, as they are declared.
    pub variables: Vec<Variable>,
    pub states: Names<Range<usize>>,
    /// The order in which the variables are computed.
    pub order: Vec<usize>,
    pub assertions: Vec<Assertion>,
}

pub struct Variable {
    pub name: Name,
    pub state: Option<Name>,
    pub ty: Type,
    pub parameters: Vec<Name>,
    pub supply: Supply,
    pub is_output: bool,
    pub is_condition: bool,
    pub origin: Origin,
    /// The other variables that its definitions name.
    pub reads: Vec<usize>,
}

pub enum Origin {
    /// The groups that are exceptions to nothing.
    Rules(Vec<Group>),
    /// With the rules for each of the scope's inputs.
    SubScope(ScopeId, Vec<Vec<Group>>),
}

/// The definitions that share a label. Everything is in the order of evaluation.
pub struct Group {
    pub exceptions: Vec<Group>,
    /// These compete. The rules within one have the same consequence, and do not.
    pub alternatives: Vec<Vec<Rule>>,
}

pub struct Rule {
    pub block_condition: Option<Arc<Expr>>,
    pub condition: Option<Expr>,
    pub consequence: Expr,
    pub is_exception: bool,
    pub span: Span,
}

pub struct Assertion {
    pub block_condition: Option<Arc<Expr>>,
    /// All the text of that condition.
    pub guard_span: Option<Span>,
    pub condition: Expr,
    pub span: Span,
}

impl Module {
    /// With nothing declared yet.
    pub fn new(
        name: Option<Arc<str>>,
        dialect: Dialect,
        role: Role,
        imports: Names<ModuleId>,
    ) -> Module {
        let (types, globals, constructors) = Default::default();
        Module { name, dialect, role, imports, types, globals, constructors }
    }
}

impl Scope {
    pub fn inputs(&self) -> impl Iterator<Item = &Variable> {
        self.variables.iter().filter(|variable| variable.supply != Supply::Internal)
    }
}

impl Variable {
    /// All that defines it.
    pub fn expressions(&self) -> Vec<&Expr> {
        let groups = match &self.origin {
            Origin::Rules(groups) => std::slice::from_ref(groups),
            Origin::SubScope(_, inputs) => inputs,
        };
        let mut all = Vec::new();
        for group in groups.iter().flatten() {
            group.for_each_rule(&mut |rule| all.extend(rule.expressions()));
        }
        all
    }

    /// With its state, as JSON names an input.
    pub fn key(&self) -> String {
        match &self.state {
            Some(state) => format!("{}#{state}", self.name),
            None => self.name.to_string(),
        }
    }
}

impl NamedType {
    pub fn fields(&self) -> &[(Name, Type)] {
        if let Parts::Fields(fields) = &self.parts { fields } else { &[] }
    }

    pub fn cases(&self) -> &[(Name, Option<Type>)] {
        if let Parts::Cases(cases) = &self.parts { cases } else { &[] }
    }
}

impl Group {
    /// Its own, and those of its exceptions.
    pub fn for_each_rule<'a>(&'a self, visit: &mut impl FnMut(&'a Rule)) {
        self.exceptions.iter().for_each(|group| group.for_each_rule(visit));
        self.alternatives.iter().flatten().for_each(visit);
    }
}

impl Rule {
    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        let block = self.block_condition.as_deref();
        block.into_iter().chain(&self.condition).chain([&self.consequence])
    }
}

impl Assertion {
    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        self.block_condition.as_deref().into_iter().chain([&self.condition])
    }
}
