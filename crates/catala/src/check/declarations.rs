//! Enters a module's types, scopes and top-level names, before any body is read.

use std::sync::Arc;

use casuist_core::ir::DateRounding;
use casuist_core::{Case, Field, RecordShape, Shape, Span, VariantShape};

use super::names::require_distinct;
use super::{Checker, graph};
use crate::dialect::Builtin;
use crate::model::*;
use crate::problem::{Problem, Result};
use crate::syntax::{self, Declared, Item, Member, Name, Scalar, Supply, TypeForm};

/// Values are walked by recursion, which is as deep as their types.
const MAX_TYPE_DEPTH: usize = 200;
/// A type that holds another twice, over and over, is short to write and endless to walk.
const MAX_TYPE_PARTS: usize = 1_000_000;

/// The names of a function's `anything`s so far. Only a function may have any.
type Generics = Option<Vec<Option<Arc<str>>>>;

impl Checker<'_> {
    pub(super) fn declare(&mut self, items: &[(Item, bool)]) {
        let first = self.world.types.len();
        let named: Vec<_> = items.iter().map(|(item, public)| self.name(item, *public)).collect();
        require_distinct(self.world.types[first..].iter().map(|ty| &ty.name), self.problems);
        let mut bodiless = Vec::new();
        for ((item, is_public), id) in items.iter().zip(named) {
            match (item, id) {
                (Item::Structure { fields, .. }, Some(id)) => self.structure(id, fields),
                (Item::Enumeration { cases, .. }, Some(id)) => self.enumeration(id, cases),
                (Item::Scope { members, .. }, Some(id)) => self.scope(id, members),
                (Item::Global { declared, body }, _) => {
                    if body.is_none() {
                        bodiless.push(&declared.name);
                    }
                    self.global(declared, *is_public);
                }
                _ => {}
            }
        }
        require_distinct(bodiless.into_iter(), self.problems);
        let shaped = self.shape_types(first);
        self.report(shaped);
    }

    fn name(&mut self, item: &Item, mut is_public: bool) -> Option<TypeId> {
        let (id, module) = (TypeId(self.world.types.len()), self.module);
        let (name, parts, scope) = match item {
            Item::Structure { name, .. } => (name, Parts::Fields(Vec::new()), None),
            Item::Enumeration { name, .. } => (name, Parts::Cases(Vec::new()), None),
            Item::ExternalType(name) => (name, Parts::Hidden, None),
            Item::Scope { name, is_test, .. } => {
                if self.external.is_some() {
                    self.problems.push(Problem::at(name.span, "an external module has no scopes"));
                }
                is_public |= is_test;
                self.world.scopes.push(Scope {
                    name: name.clone(),
                    module,
                    is_test: *is_test,
                    blocks: Vec::new(),
                    output: id,
                    rounding: DateRounding::Ambiguous,
                    variables: Vec::new(),
                    states: Names::default(),
                    order: Vec::new(),
                    assertions: Vec::new(),
                });
                (name, Parts::Fields(Vec::new()), Some(ScopeId(self.world.scopes.len() - 1)))
            }
            Item::Global { .. } | Item::ScopeBody { .. } => return None,
        };
        self.world[module].types.entry(name.text.clone()).or_insert(id);
        let name = name.clone();
        self.world.types.push(NamedType {
            name,
            module,
            is_public,
            size: 1,
            scope,
            parts,
            shape: Shape::Any,
        });
        Some(id)
    }

    fn require_some<'n>(&mut self, id: TypeId, what: &str, names: impl Iterator<Item = &'n Name>) {
        let mut names = names.peekable();
        if names.peek().is_none() {
            let name = &self.world[id].name;
            self.problems
                .push(Problem::at(name.span, format!("`{name}` needs at least one {what}")));
        }
        require_distinct(names, self.problems);
    }

    fn structure(&mut self, id: TypeId, fields: &[Declared]) {
        self.require_some(id, "field", fields.iter().map(|field| &field.name));
        let fields = fields.iter().map(|field| (field.name.clone(), self.declared_type(field)));
        self.world[id].parts = Parts::Fields(fields.collect());
    }

    fn enumeration(&mut self, id: TypeId, cases: &[(Name, Option<syntax::Type>)]) {
        self.require_some(id, "case", cases.iter().map(|(name, _)| name));
        let cases = (0..).zip(cases).map(|(index, (name, payload))| {
            let meanings = self.world[self.module].constructors.entry(name.text.clone());
            meanings.or_default().push((id, index));
            (name.clone(), payload.as_ref().map(|payload| self.resolved(payload, &mut None)))
        });
        self.world[id].parts = Parts::Cases(cases.collect());
    }

    fn scope(&mut self, output: TypeId, members: &[Member]) {
        let (mut variables, mut states) = (Vec::new(), Names::default());
        for member in members {
            let first = variables.len();
            variables.extend(self.member(member));
            if let Some(variable) = variables.get(first) {
                states.insert(variable.name.text.clone(), first..variables.len());
            }
        }
        let names = members.iter().map(|member| match member {
            Member::Variable { declared, .. } => &declared.name,
            Member::SubScope { name, .. } => name,
        });
        require_distinct(names, self.problems);
        let outputs = variables.iter().filter(|variable| variable.is_output);
        let fields = outputs.map(|output| (output.name.clone(), output.ty.clone()));
        self.world[output].parts = Parts::Fields(fields.collect());
        let id = self.world[output].scope.expect("the outputs of a scope");
        (self.world[id].variables, self.world[id].states) = (variables, states);
    }

    /// The caller gives the first state, and gets the last.
    fn member(&mut self, member: &Member) -> Vec<Variable> {
        let plain = |name: &Name, ty, is_output| Variable {
            name: name.clone(),
            state: None,
            ty,
            parameters: Vec::new(),
            supply: Supply::Internal,
            is_output,
            is_condition: false,
            origin: Origin::Rules(Vec::new()),
            reads: Vec::new(),
        };
        match member {
            Member::SubScope { name, scope, is_output } => {
                let found = self.world.find_scope(self.module, scope);
                let Some(id) = self.report(found) else {
                    return vec![plain(name, Type::Error, *is_output)];
                };
                let ty = Type::Named(self.world[id].output);
                vec![Variable {
                    origin: Origin::SubScope(id, Vec::new()),
                    ..plain(name, ty, *is_output)
                }]
            }
            Member::Variable { declared, supply, is_output, states } => {
                require_distinct(states.iter(), self.problems);
                let (ty, last) = (self.declared_type(declared), states.len().saturating_sub(1));
                let state = |index| Variable {
                    state: states.get(index).cloned(),
                    parameters: declared.parameters.iter().map(|p| p.name.clone()).collect(),
                    supply: if index == 0 { *supply } else { Supply::Internal },
                    is_condition: declared.content.is_none(),
                    ..plain(&declared.name, ty.clone(), *is_output && index == last)
                };
                (0..=last).map(state).collect()
            }
        }
    }

    /// A signature may be given once on its own, and again with its body.
    fn global(&mut self, declared: &Declared, is_public: bool) {
        let (name, module) = (declared.name.clone(), self.module);
        let (ty, fresh) = (self.declared_type(declared), GlobalId(self.world.globals.len()));
        let id = *self.world[module].globals.entry(name.text.clone()).or_insert(fresh);
        if id == fresh {
            self.world.globals.push(Global { name, module, is_public, ty, body: Body::Missing });
            return;
        }
        let earlier = &mut self.world[id];
        earlier.is_public |= is_public;
        if !earlier.ty.parts().eq(ty.parts()) || earlier.ty.result() != ty.result() {
            let problem = Problem::at(name.span, format!("`{name}` is declared with two types"));
            self.problems.push(problem.also(earlier.name.span, "first here"));
        }
    }

    fn declared_type(&mut self, declared: &Declared) -> Type {
        let generics = &mut (!declared.parameters.is_empty()).then(Vec::new);
        let result =
            declared.content.as_ref().map_or(Type::BOOLEAN, |ty| self.resolved(ty, generics));
        if declared.parameters.is_empty() {
            return result;
        }
        let parameters: Vec<Type> =
            declared.parameters.iter().map(|p| self.resolved(&p.content, generics)).collect();
        let is_implicit =
            |&at: &usize| declared.parameters[at].is_implicit && parameters[at] == Type::Location;
        let implicit = (0..parameters.len()).filter(is_implicit).collect();
        Type::Function(Arc::new(FunctionType { parameters, implicit, result }))
    }

    fn resolved(&mut self, written: &syntax::Type, generics: &mut Generics) -> Type {
        let ty = resolve(self.world, self.module, written, generics);
        self.report(ty).unwrap_or(Type::Error)
    }

    fn shape_types(&mut self, first: usize) -> Result<()> {
        let types = &self.world.types[first..];
        let needs: Vec<Vec<(usize, Span)>> =
            types.iter().map(|ty| types_within(ty, first)).collect();
        let order = graph::sorted(&needs, |index| index, |index| types[index].name.to_string())?;
        let mut depths = vec![0; needs.len()];
        for index in order {
            let id = TypeId(first + index);
            depths[index] =
                needs[index].iter().map(|(part, _)| depths[*part] + 1).max().unwrap_or(0);
            if depths[index] > MAX_TYPE_DEPTH {
                let message = format!("this type nests over {MAX_TYPE_DEPTH} deep");
                return Err(Problem::at(self.world[id].name.span, message));
            }
            self.world[id].shape = shape_of(self.world, &self.world[id]);
            self.world[id].size = size_of(self.world, &self.world[id]);
            if self.world[id].size > MAX_TYPE_PARTS {
                let message = format!("this type has over {MAX_TYPE_PARTS} parts");
                return Err(Problem::at(self.world[id].name.span, message));
            }
        }
        Ok(())
    }
}

pub(super) fn resolve(
    world: &World,
    module: ModuleId,
    written: &syntax::Type,
    generics: &mut Generics,
) -> Result<Type> {
    let mut part = |part| resolve(world, module, part, generics);
    Ok(match &written.form {
        TypeForm::Builtin(Builtin::Boolean) => Type::BOOLEAN,
        TypeForm::Builtin(Builtin::Integer) => Type::INTEGER,
        TypeForm::Builtin(Builtin::Decimal) => Type::DECIMAL,
        TypeForm::Builtin(Builtin::Money) => Type::Scalar(Scalar::Money),
        TypeForm::Builtin(Builtin::Duration) => Type::Scalar(Scalar::Duration),
        TypeForm::Builtin(_) => Type::Location,
        TypeForm::Date => Type::Scalar(Scalar::Date),
        TypeForm::Named(name) => Type::Named(world.find_type(module, &name.path, &name.name)?),
        TypeForm::List(element) => part(element)?.list(),
        TypeForm::Optional(present) => part(present)?.optional(),
        TypeForm::Tuple(parts) => Type::Tuple(parts.iter().map(part).collect::<Result<_>>()?),
        TypeForm::Anything(name) => {
            let refusal = || Problem::at(written.span, "only a function can be of any type");
            let (known, name) = (generics.as_mut().ok_or_else(refusal)?, name.as_ref());
            let name = name.map(|name| name.text.clone());
            let earlier = known.iter().position(|known| name.is_some() && *known == name);
            if earlier.is_none() {
                known.push(name);
            }
            Type::Generic(earlier.unwrap_or(known.len() - 1))
        }
    })
}

/// The fields, or the cases that carry something.
fn members(ty: &NamedType) -> impl Iterator<Item = (&Name, &Type)> {
    let payloads = ty.cases().iter().filter_map(|(name, ty)| Some((name, ty.as_ref()?)));
    ty.fields().iter().map(|(name, ty)| (name, ty)).chain(payloads)
}

fn size_of(world: &World, ty: &NamedType) -> usize {
    let mut size = 1_usize;
    for (_, member) in members(ty) {
        member.walk(&mut |part| {
            let own = if let Type::Named(id) = part { world[*id].size } else { 1 };
            size = size.saturating_add(own);
        });
    }
    size
}

/// Those from `first` on, counted from there.
fn types_within(ty: &NamedType, first: usize) -> Vec<(usize, Span)> {
    let mut found = Vec::new();
    for (name, part) in members(ty) {
        part.walk(&mut |within| {
            if let Type::Named(id) = within {
                found.extend(id.0.checked_sub(first).map(|index| (index, name.span)));
            }
        });
    }
    found
}

fn shape_of(world: &World, ty: &NamedType) -> Shape {
    let (name, home) = (ty.name.to_string(), &world[ty.module]);
    let module = home.name.as_deref().filter(|_| home.role != Role::Root).map(str::to_owned);
    match &ty.parts {
        Parts::Hidden => Shape::Opaque(name.into()),
        Parts::Fields(fields) => {
            let field =
                |(name, ty): &(Name, _)| Field { name: name.to_string(), shape: world.shape(ty) };
            let fields = fields.iter().map(field).collect();
            Shape::Record(Arc::new(RecordShape { name, module, fields }))
        }
        Parts::Cases(cases) => {
            let cases = cases.iter().map(|(name, payload)| Case {
                name: name.to_string(),
                payload: payload.as_ref().map(|payload| world.shape(payload)),
            });
            Shape::Variant(Arc::new(VariantShape { name, module, cases: cases.collect() }))
        }
    }
}
