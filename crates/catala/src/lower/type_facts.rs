//! Assumptions about every value of one type within an entry's inputs.

use casuist_core::ir::*;
use casuist_core::{Source, SourceKind, Sources, Span, text};

use super::Lowerer;
use crate::check::Typer;
use crate::dialect::Dialect;
use crate::model::{self, Expr, Parts, Scope, ScopeId, Type, World};
use crate::problem::Problem;
use crate::syntax::{self, Name, Supply};

pub struct TypeFact {
    ty: Type,
    /// Its parameters are the value and then, for a structure, each field.
    condition: Expr,
    text: String,
}

pub fn takes_type(world: &World, entry: ScopeId, name: &str) -> bool {
    !types_named(world, entry, name).is_empty()
}

/// Those within the entry's inputs. Types of several modules may have one name.
fn types_named(world: &World, entry: ScopeId, name: &str) -> Vec<Type> {
    let dialects = [Dialect::English, world[world[entry].module].dialect];
    let is_named = |ty: &Type| match ty {
        Type::Named(id) => {
            let (own, module) = (&*world[*id].name.text, &world[world[*id].module].name);
            own == name || module.as_ref().is_some_and(|it| format!("{it}.{own}") == name)
        }
        Type::Scalar(_) => dialects
            .iter()
            .any(|&it| world.show_shape(&world.shape(ty), it, &|_| String::new()) == name),
        _ => false,
    };
    let mut seen: Vec<Type> = Vec::new();
    let mut pending: Vec<&Type> = world[entry].inputs().map(|it| &it.ty).collect();
    while let Some(ty) = pending.pop() {
        if !seen.contains(ty) {
            seen.push(ty.clone());
            pending.extend(parts(world, ty).into_iter().flatten());
        }
    }
    seen.retain(is_named);
    seen
}

/// The type of each field, of what each case carries, or of the elements.
fn parts<'a>(world: &'a World, ty: &'a Type) -> Vec<Option<&'a Type>> {
    match ty {
        Type::Named(id) => match &world[*id].parts {
            Parts::Fields(fields) => fields.iter().map(|it| Some(&it.1)).collect(),
            Parts::Cases(cases) => cases.iter().map(|it| it.1.as_ref()).collect(),
            Parts::Hidden => Vec::new(),
        },
        Type::Optional(present) => vec![None, Some(present)],
        Type::Function(_) => Vec::new(),
        _ => ty.parts().map(Some).collect(),
    }
}

fn holds(world: &World, outer: &Type, inner: &Type) -> bool {
    outer == inner || parts(world, outer).into_iter().flatten().any(|it| holds(world, it, inner))
}

fn fields<'a>(world: &'a World, ty: &Type) -> &'a [(Name, Type)] {
    if let Type::Named(id) = ty { world[*id].fields() } else { &[] }
}

impl TypeFact {
    /// One for each type of that name. Adds the text to `sources`.
    pub fn read(
        world: &World,
        entry: ScopeId,
        (name, condition): &(String, String),
        sources: &mut Sources,
        problems: &mut Vec<Problem>,
    ) -> Vec<TypeFact> {
        let read = |ty: Type| {
            let table = format!("[type.{name}]");
            let text = format!("for every {name}: {condition}");
            let id =
                sources.add(Source::new(table, text::composed(condition), SourceKind::Argument));
            // The constructors of a type's own module are in sight there.
            let module = match ty {
                Type::Named(id) if world[world[id].module].role != model::Role::Library => {
                    world[id].module
                }
                _ => world[entry].module,
            };
            let parsed = syntax::parse_expression(&sources.get(id).text, id, world[module].dialect);
            let written = parsed.map_err(|problem| problems.push(problem)).ok()?;
            let value = (Name { text: "value".into(), span: written.span }, ty.clone());
            let (names, types): (Vec<_>, Vec<_>) =
                [value].into_iter().chain(fields(world, &ty).iter().cloned()).unzip();
            let typer = Typer::new(world, module, problems).for_command_line(sources);
            let condition = typer.with_parameters(&names, &types).check(&written, &Type::BOOLEAN);
            Some(TypeFact { ty, condition, text })
        };
        types_named(world, entry, name).into_iter().filter_map(read).collect()
    }
}

impl Lowerer<'_> {
    pub(super) fn assume_of_type(&mut self, scope: &Scope, inputs: &[Var], fact: &TypeFact) {
        let (span, text) = (fact.condition.span(), Some(fact.text.clone()));
        self.assume(Assumption { span, must_not_fail: true, text }, |lowerer| {
            let mut all = Vec::new();
            for (input, &value) in scope.inputs().zip(inputs) {
                let is_optional = input.supply == Supply::Context;
                let ty = if is_optional { input.ty.optional() } else { input.ty.clone() };
                all.push(lowerer.meets(fact, value, &ty));
            }
            lowerer.conjunction(all, span)
        });
    }

    /// Whether the fact holds wherever its type occurs within the value.
    fn meets(&mut self, fact: &TypeFact, value: Var, ty: &Type) -> Var {
        let (world, span) = (self.world, fact.condition.span());
        if !holds(world, ty, &fact.ty) {
            return self.truth(true);
        }
        let parts = parts(world, ty);
        let field =
            |lowerer: &mut Self, index| lowerer.primitive(Primitive::Field(index), &[value], span);
        let is_variant = |id: &model::TypeId| matches!(world[*id].parts, Parts::Cases(_));
        match ty {
            _ if *ty == fact.ty => {
                let mut parameters = vec![value];
                parameters.extend((0..fields(world, ty).len() as u32).map(|it| field(self, it)));
                let outer = std::mem::replace(&mut self.env.parameters, parameters);
                let result = self.expression(&fact.condition);
                self.env.parameters = outer;
                result
            }
            Type::List(part) => {
                let list = self.ir.atom(value);
                self.ir.begin_block();
                let (element, member) = self.ir.binder();
                let meets = self.meets(fact, member, part);
                let breaks = self.primitive(Primitive::Not, &[meets], span);
                let op = Op::Loop {
                    kind: LoopKind::Any,
                    list,
                    element,
                    body: self.ir.end_block(breaks),
                };
                let any_breaks = self.ir.emit_plumbing(op, span);
                self.primitive(Primitive::Not, &[any_breaks], span)
            }
            Type::Optional(_) => self.meets_in_each_case(fact, value, &parts),
            Type::Named(id) if is_variant(id) => self.meets_in_each_case(fact, value, &parts),
            _ => {
                let mut all = Vec::new();
                for (index, part) in (0..).zip(parts.into_iter().flatten()) {
                    let part_value = field(self, index);
                    all.push(self.meets(fact, part_value, part));
                }
                self.conjunction(all, span)
            }
        }
    }

    fn meets_in_each_case(
        &mut self,
        fact: &TypeFact,
        value: Var,
        payloads: &[Option<&Type>],
    ) -> Var {
        let (span, mut arms) = (fact.condition.span(), Vec::new());
        for (case, payload) in (0..).zip(payloads) {
            self.ir.begin_block();
            let (binder, result) = match payload {
                Some(ty) => {
                    let (slot, payload) = self.ir.binder();
                    (Some(slot), self.meets(fact, payload, ty))
                }
                None => (None, self.truth(true)),
            };
            arms.push(Arm { cases: [case].into(), binder, body: self.ir.end_block(result), span });
        }
        let op = Op::Match { scrutinee: self.ir.atom(value), arms: arms.into() };
        self.ir.emit_plumbing(op, span)
    }

    fn conjunction(&mut self, parts: Vec<Var>, span: Span) -> Var {
        let always = self.truth(true);
        let parts = parts.into_iter().filter(|part| *part != always);
        parts
            .reduce(|all, part| self.primitive(Primitive::And, &[all, part], span))
            .unwrap_or(always)
    }
}
