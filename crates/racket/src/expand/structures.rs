//! `struct` and `define-struct`. A mutable field holds a cell.

mod copy;
mod declaration;
mod properties;
mod twins;

use std::rc::Rc;

use casuist_core::Span;
use casuist_core::ir::Tag;

use declaration::Declaration;
pub use declaration::structure_names;

use super::bodies::Item;
use super::{Binding, Expander, ScopeId};
use crate::syntax::{Fault, Parsed, Syntax};
use crate::tree::{Home, VariableId};

/// The tags that every untyped program has come first.
const FIRST_TAG: u32 = Tag::VOID.0 + 1;

#[derive(Clone)]
pub struct Structure {
    pub name: Rc<str>,
    pub span: Span,
    pub home: Home,
    /// That of an earlier declaration, if the two are one type.
    pub tag: Tag,
    pub parent: Option<Tag>,
    /// With the inherited ones.
    pub fields: Vec<Field>,
    /// How many parts an instance has. An opaque one without fields has one, for its identity.
    pub parts: Option<u32>,
    pub is_transparent: bool,
    pub is_prefab: bool,
    pub is_sealed: bool,
    pub is_authentic: bool,
    /// Whether it or an ancestor has contracts on its fields, even within its module.
    pub has_contracts: bool,
    /// Whether it stands for the types that an unknown client may declare.
    pub is_clients: bool,
    /// Whether a form that is not read may have made or changed an instance.
    pub has_escaped: bool,
    pub is_rigid: bool,
    pub is_free: bool,
    pub is_callable: bool,
    pub maker: Option<VariableId>,
    /// A declaration within a function makes a new type each time. This variable tells them
    /// apart, and its value is the last part of each instance.
    pub generation: Option<Binding>,
    /// Holds the association list of its properties, with the inherited ones.
    pub properties: Option<VariableId>,
    /// Those of its ancestors too, innermost first, each with the number of fields that it takes.
    pub guards: Vec<(Binding, usize)>,
    /// The bindings that it defines itself, by name.
    pub own: Vec<(Syntax, Binding)>,
}

#[derive(Clone)]
pub struct Field {
    pub name: Rc<str>,
    pub is_mutable: bool,
}

/// A structure's operations as one module sees them, which may be through contracts.
#[derive(Clone)]
pub struct StructureView {
    pub tag: Tag,
    /// An index into [`Expander::structures`].
    pub declaration: usize,
    pub constructor: Option<Binding>,
    /// What the structure's name means as an expression.
    pub constructor_by_name: Option<Binding>,
    pub predicate: Binding,
    /// With the inherited ones.
    pub accessors: Vec<Binding>,
}

/// Where the definitions of one structure go.
struct Target<'t> {
    scope: ScopeId,
    home: Home,
    items: &'t mut Vec<Item>,
    own: Vec<(Syntax, Binding)>,
}

/// What Racket wants in place of this parent, if it refuses the declaration.
fn misfit(structure: &Structure, parent: &Structure) -> Option<&'static str> {
    let rules = [
        (parent.is_sealed, "a parent that is not sealed"),
        (structure.is_authentic != parent.is_authentic, "a parent that is as authentic"),
        (structure.is_prefab && !parent.is_prefab, "a parent that is prefab"),
    ];
    rules.iter().find(|it| it.0).map(|it| it.1)
}

impl Expander {
    pub fn structure_of(&self, tag: Tag) -> Option<&Structure> {
        self.structures.get(tag.0.checked_sub(FIRST_TAG)? as usize)
    }

    pub(super) fn next_tag(&self) -> Tag {
        Tag(FIRST_TAG + self.structures.len() as u32)
    }

    /// Whether a declaration is the first of its type.
    pub(super) fn is_original(&self, declaration: usize) -> bool {
        self.structures[declaration].tag.0 == FIRST_TAG + declaration as u32
    }

    /// The view of the module that has a declaration, which has no contracts.
    pub(super) fn own_view(&self, declaration: usize) -> usize {
        let view = self.views.iter().position(|view| view.declaration == declaration);
        view.expect("each structure has a view")
    }

    pub(super) fn view_of(&mut self, name: &Syntax, scope: ScopeId) -> Parsed<StructureView> {
        match self.binding_of(name, scope)? {
            Some(Binding::Structure(view)) => Ok(self.views[view].clone()),
            Some(Binding::Unsupported | Binding::ProceduralMacro(_)) => {
                let what = format!("the structure `{}`", name.symbol().unwrap_or_default());
                Err(Fault::unsupported(name.span, &what))
            }
            _ => Err(name.fault("expected the name of a structure")),
        }
    }

    pub(super) fn tag_of(&mut self, name: &Syntax, scope: ScopeId) -> Parsed<Tag> {
        Ok(self.view_of(name, scope)?.tag)
    }

    pub(super) fn fields_of(&self, tag: Tag) -> &[Field] {
        self.structure_of(tag).map_or(&[], |structure| &structure.fields)
    }

    /// How many of a structure's fields are its ancestors'.
    pub(super) fn inherited(&self, tag: Tag) -> usize {
        let parent = self.structure_of(tag).and_then(|structure| structure.parent);
        parent.map_or(0, |parent| self.fields_of(parent).len())
    }

    pub(super) fn structure(
        &mut self,
        form: &Syntax,
        is_old_style: bool,
        scope: ScopeId,
        home: Home,
        items: &mut Vec<Item>,
    ) -> Parsed<()> {
        let (name, declaration) = Declaration::parse(form, is_old_style)?;
        if let Some(option) = declaration.unsupported {
            let what = format!("the option `#:{}`", option.keyword().unwrap_or_default());
            return Err(Fault::unsupported(option.span, &what));
        }
        let symbol = name.expect_name()?.symbol.clone();
        let inherited = declaration.parent.map(|name| self.view_of(name, scope)).transpose()?;
        let mut structure = self.layout(name, &declaration, inherited.as_ref(), home);
        if let Some(parent) = &inherited
            && let Some(wanted) = misfit(&structure, &self.structures[parent.declaration])
        {
            let value = form.form("refuse", [form.make_string(wanted)]);
            items.push(Item { variable: None, value });
        }
        let tag = self.twin_of(&structure, !declaration.properties.is_empty());
        let tag = tag.unwrap_or(structure.tag);
        structure.tag = tag;
        // The contracts of a parent's fields hold for its subtypes too.
        let checked_parent = inherited.as_ref().and_then(|parent| {
            let has_contracts = self.structures[parent.declaration].has_contracts;
            let constructor = parent
                .constructor
                .filter(|it| has_contracts || matches!(it, Binding::Contracted(_)));
            constructor.zip(Some(parent.accessors.len()))
        });
        let mut contracts =
            vec![form.library("any/c"); structure.fields.len() - declaration.fields.len()];
        contracts.extend_from_slice(
            declaration.value("contracts").and_then(Syntax::list).unwrap_or_default(),
        );
        let has_contracts = declaration.value("contracts").is_some();
        let arrow = |domains: &[Syntax]| {
            has_contracts
                .then(|| form.form("->", domains.iter().cloned().chain([form.library("any")])))
        };
        let (index, view) = (self.structures.len(), self.views.len());
        let mut target = Target { scope, home, items, own: Vec::new() };
        let this = self.name_for(form, &symbol, Binding::Structure(view));
        let (instance, value) = (self.fresh(form), self.fresh(form));

        // A subtype is told apart only as its first local ancestor is.
        let is_generative = home == Home::Local && !structure.is_prefab;
        if is_generative && structure.generation.is_none() {
            let (name, new) = (self.fresh(form), form.form("new-generation", []));
            let variable = self.define(&name, new, scope, home, target.items)?;
            structure.generation = Some(Binding::Variable(variable));
        }
        let mut test = form.form("%is-data", [this.clone(), instance.clone()]);
        let mut subject = instance.clone();
        if let Some(generation) = structure.generation {
            let operands = [self.name_for(form, "generation", generation), instance.clone()];
            structure.parts = Some(structure.fields.len() as u32 + 1);
            test = form.form("and", [test, form.form("is-of-generation?", operands)]);
            subject = form.form("checked-instance", [test.clone(), subject]);
        }
        let predicate = name.respelt(&format!("{symbol}?"));
        let predicate =
            self.operation(&mut target, predicate, form.make_list([instance.clone()]), test)?;
        let mut accessors = inherited.map_or_else(Vec::new, |parent| parent.accessors);
        for &(field, is_mutable) in &declaration.fields {
            let position = field.make_index(accessors.len());
            let part = field.form("%part", [this.clone(), position, subject.clone()]);
            let named = |text: String| Syntax { span: field.span, ..name.respelt(&text) };
            let stem = format!("{symbol}-{}", field.expect_name()?.symbol);
            let read = match declaration.value("first-field-through") {
                _ if is_mutable => field.form("cell-ref", [part.clone()]),
                Some(filter) if accessors.is_empty() => {
                    field.make_list([filter.clone(), part.clone()])
                }
                _ => part.clone(),
            };
            accessors.push(self.operation(
                &mut target,
                named(stem.clone()),
                form.make_list([instance.clone()]),
                read,
            )?);
            if is_mutable {
                let write = field.form("set-cell!", [part, value.clone()]);
                let parameters = form.make_list([instance.clone(), value.clone()]);
                self.operation(&mut target, named(format!("set-{stem}!")), parameters, write)?;
                let domains = [self.name_for(form, "predicate", predicate)].into_iter();
                let domains: Vec<Syntax> =
                    domains.chain(contracts.get(accessors.len() - 1).cloned()).collect();
                self.guard_last(&mut target, arrow(&domains));
            }
        }

        let guard = declaration.value("guard").map(|guard| (self.fresh(form), guard));
        if let Some((name, guard)) = guard {
            let count = form.make_index(structure.fields.len() + 1);
            let guard = match home {
                Home::Library => guard.clone(),
                _ => form.form("checked-guard", [guard.clone(), count]),
            };
            let variable = self.define(&name, guard, scope, home, target.items)?;
            structure.guards.insert(0, (Binding::Variable(variable), structure.fields.len()));
        }
        let static_name = declaration.value("name").unwrap_or(name);
        let is_static = !declaration.has("omit-define-syntaxes");
        // Where nothing else takes the name, it is the constructor's own.
        let is_name_free = !is_static || static_name.name() != name.name();
        let hidden = match is_name_free {
            true => name.clone(),
            false => self.name_for(name, &symbol, Binding::Unsupported),
        };
        let default = is_old_style.then(|| name.respelt(&format!("make-{symbol}")));
        let separate = declaration.value("constructor-name");
        let spelt = separate.or(declaration.value("extra-constructor-name")).cloned().or(default);
        let spelt = spelt.filter(|spelt| spelt.name() != name.name());
        let has_own_name = separate.is_none() && !declaration.has("older") || spelt.is_none();
        let mut constructor = None;
        if structure.parts.is_some() {
            let fields: Vec<Syntax> = structure.fields.iter().map(|_| self.fresh(form)).collect();
            let mut body = self.construction(form, &this, &structure, &fields);
            if let Some((parent, count)) = checked_parent {
                let parent = self.name_for(form, "constructor", parent);
                let check = form.make_list([parent].into_iter().chain(fields[..count].to_vec()));
                body = form.form("begin", [check, body]);
            }
            let is_hidden = spelt.is_none();
            let fields = form.make_list(fields);
            constructor =
                Some(self.operation(&mut target, spelt.unwrap_or(hidden), fields, body)?);
            self.guard_last(&mut target, arrow(&contracts));
            target.own.truncate(target.own.len() - usize::from(is_hidden));
        }
        let constructor_by_name = constructor.filter(|_| has_own_name);
        for name in
            is_static.then_some(static_name).into_iter().chain(declaration.value("extra-name"))
        {
            self.bind(name, Binding::Structure(view), scope)?;
        }
        self.views.push(StructureView {
            tag,
            declaration: index,
            constructor,
            constructor_by_name,
            predicate,
            accessors,
        });

        if !declaration.properties.is_empty() {
            let list = self.property_list(form, &declaration, &structure);
            structure.properties = Some(self.keep_properties(list, &mut target)?);
        }
        structure.own = target.own;
        self.structures.push(structure);
        if let Some(maker) = declaration.value("maker") {
            let Some(Binding::Variable(maker)) = self.binding_of(maker, scope)? else {
                return Err(maker.fault("expected the name of a function"));
            };
            self.structures[index].maker = Some(maker);
        }
        Ok(())
    }

    fn layout(
        &self,
        name: &Syntax,
        declaration: &Declaration,
        parent: Option<&StructureView>,
        home: Home,
    ) -> Structure {
        let parent = parent.map(|view| &self.structures[view.declaration]);
        let symbol = |name: &Syntax| Rc::from(name.symbol().unwrap_or_default());
        let mut fields = parent.map_or_else(Vec::new, |parent| parent.fields.clone());
        let own = declaration.fields.iter();
        fields.extend(own.map(|&(name, is_mutable)| Field { name: symbol(name), is_mutable }));
        let is_transparent = (declaration.has("transparent") || declaration.has("prefab"))
            && parent.is_none_or(|parent| parent.is_transparent);
        let needs_identity = fields.is_empty() && !is_transparent && home != Home::Library;
        let parts = if needs_identity { 1 } else { fields.len() as u32 };
        let label = declaration.value("label").and_then(Syntax::string).map(Rc::from);
        let reflected = declaration.value("reflection-name").and_then(|name| name.list()?.get(1));
        Structure {
            name: label.unwrap_or_else(|| symbol(reflected.unwrap_or(name))),
            span: name.span,
            home,
            tag: self.next_tag(),
            parent: parent.map(|parent| parent.tag),
            fields,
            parts: (!declaration.has("variadic")).then_some(parts),
            is_transparent,
            is_prefab: declaration.has("prefab"),
            is_sealed: declaration.has("sealed"),
            is_authentic: declaration.has("authentic"),
            has_contracts: declaration.value("contracts").is_some()
                || parent.is_some_and(|it| it.has_contracts),
            is_clients: false,
            has_escaped: false,
            is_rigid: declaration.has("rigid"),
            is_free: declaration.has("free"),
            is_callable: declaration.has("callable")
                || parent.is_some_and(|parent| parent.is_callable),
            maker: None,
            generation: parent.and_then(|parent| parent.generation),
            properties: parent.and_then(|parent| parent.properties),
            guards: parent.map_or_else(Vec::new, |parent| parent.guards.clone()),
            own: Vec::new(),
        }
    }

    fn operation(
        &mut self,
        target: &mut Target,
        name: Syntax,
        parameters: Syntax,
        body: Syntax,
    ) -> Parsed<Binding> {
        let is_inline = parameters.list().is_some();
        let function = name.form("lambda", [parameters, body]);
        let variable = self.define(&name, function, target.scope, target.home, target.items)?;
        self.variables[variable.0].is_inline = is_inline;
        target.own.push((name, Binding::Variable(variable)));
        Ok(Binding::Variable(variable))
    }

    /// Puts a contract around the operation that was defined last.
    fn guard_last(&mut self, target: &mut Target, contract: Option<Syntax>) {
        if let (Some(contract), Some((name, _)), Some(Item { variable: Some(id), value })) =
            (contract, target.own.last(), target.items.last_mut())
        {
            *value = super::contracts::guarded(&contract, value.clone(), name);
            self.variables[id.0].is_inline = false;
        }
    }

    /// The body of the constructor, whose parameters are `fields`.
    fn construction(
        &mut self,
        site: &Syntax,
        this: &Syntax,
        structure: &Structure,
        fields: &[Syntax],
    ) -> Syntax {
        let stored = structure.fields.iter().zip(fields).map(|(field, value)| {
            if field.is_mutable { site.form("make-cell", [value.clone()]) } else { value.clone() }
        });
        let identity = match structure.generation {
            Some(generation) => Some(self.name_for(site, "generation", generation)),
            None => (structure.parts != Some(fields.len() as u32)).then(|| site.make_bool(false)),
        };
        let instance =
            site.form("%construct", [this.clone()].into_iter().chain(stored).chain(identity));
        let name = site.form("name-for-guard", [site.respelt(&structure.name).quoted()]);
        let mut clauses = Vec::new();
        for &(guard, count) in &structure.guards {
            let (guard, taken) = (self.name_for(site, "guard", guard), &fields[..count]);
            let call = [guard].into_iter().chain(taken.to_vec()).chain([name.clone()]);
            clauses.push(site.make_list([site.make_list(taken.to_vec()), site.make_list(call)]));
        }
        if clauses.is_empty() {
            instance
        } else {
            site.form("let*-values", [site.make_list(clauses), instance])
        }
    }
}
