//! Warnings about what a module declares and never uses.

use rustc_hash::FxHashSet;

use crate::model::{self, Assertion, ModuleId, Origin, Scope, World};
use crate::problem::Problem;
use crate::syntax::{Expr, Form, Goal, Item, Name, Pattern, Statement, Supply};

pub fn unused(world: &World, module: ModuleId, items: &[(Item, bool)]) -> Vec<Problem> {
    let mut uses = Uses::default();
    items.iter().for_each(|(item, _)| uses.item(item));
    let mut warnings = uses.warnings;
    for (item, is_public) in items {
        // Other modules may use what this one exports.
        let is_exported = *is_public && world[module].name.is_some();
        if let (Item::Enumeration { name, cases }, false) = (item, is_exported) {
            warnings.extend(constructors(name, cases.iter().map(|it| &it.0), &uses.constructors));
        }
    }
    warnings.extend(world.scopes.iter().filter(|it| it.module == module).flat_map(variables));
    warnings
}

fn constructors<'a>(
    enumeration: &Name,
    cases: impl ExactSizeIterator<Item = &'a Name>,
    used: &FxHashSet<&str>,
) -> Vec<Problem> {
    let count = cases.len();
    let idle: Vec<&Name> = cases.filter(|case| !used.contains(&*case.text)).collect();
    if count > 1 && idle.len() == count {
        let message = format!("no constructor of `{enumeration}` is ever used");
        return vec![Problem::at(enumeration.span, message)];
    }
    let warning = |case: &Name| {
        Problem::at(case.span, format!("the constructor `{case}` of `{enumeration}` is never used"))
    };
    idle.into_iter().map(warning).collect()
}

/// Those that no output and no assertion depends on.
fn variables(scope: &Scope) -> Vec<Problem> {
    let asserted = scope.assertions.iter().flat_map(Assertion::expressions);
    let mut pending: Vec<usize> = asserted.flat_map(model::Expr::reads).map(|it| it.0).collect();
    pending.extend((0..scope.variables.len()).filter(|&index| scope.variables[index].is_output));
    let mut is_used = vec![false; scope.variables.len()];
    while let Some(index) = pending.pop() {
        if !std::mem::replace(&mut is_used[index], true) {
            pending.extend(&scope.variables[index].reads);
        }
    }
    let idle = scope.states.values().filter(|&states| !is_used[states.clone()].contains(&true));
    let warning = |variable: &model::Variable| {
        let noun = match (&variable.origin, variable.supply) {
            (Origin::SubScope(..), _) => "sub-scope",
            (_, Supply::Input) => "input",
            _ => "variable",
        };
        let (name, scope) = (&variable.name, &scope.name);
        let message = format!("the {noun} `{name}` is never used for an output of `{scope}`");
        Problem::at(name.span, message)
    };
    idle.map(|states| warning(&scope.variables[states.start])).collect()
}

#[derive(Default)]
struct Uses<'a> {
    constructors: FxHashSet<&'a str>,
    /// The local names in sight, each with whether it has been read.
    locals: Vec<(&'a Name, bool)>,
    warnings: Vec<Problem>,
}

impl<'a> Uses<'a> {
    fn item(&mut self, item: &'a Item) {
        match item {
            Item::Global { body, .. } => self.each(body),
            Item::ScopeBody { condition, statements, .. } => {
                self.each(condition);
                for statement in statements {
                    match statement {
                        Statement::Definition(it) => {
                            self.each(it.condition.iter().chain([&it.consequence]));
                        }
                        Statement::Assertion(condition, _) => self.expression(condition),
                        Statement::Rounding(..) => {}
                    }
                }
            }
            _ => {}
        }
    }

    fn each(&mut self, all: impl IntoIterator<Item = &'a Expr>) {
        all.into_iter().for_each(|expr| self.expression(expr));
    }

    /// Whether the bodies read any of the names.
    fn binding(
        &mut self,
        names: impl IntoIterator<Item = &'a Name>,
        bodies: impl IntoIterator<Item = &'a Expr>,
    ) -> bool {
        let outer = self.locals.len();
        self.locals.extend(names.into_iter().map(|name| (name, false)));
        self.each(bodies);
        self.locals.drain(outer..).any(|(_, is_read)| is_read)
    }

    fn pattern(&mut self, pattern: &'a Pattern) {
        self.constructors.insert(&pattern.constructor.name.text);
    }

    fn expression(&mut self, expr: &'a Expr) {
        match &expr.form {
            Form::Literal(..) | Form::Json(..) | Form::Builtin(_) => {}
            Form::Name { name, .. } => {
                let mut locals = self.locals.iter_mut().filter(|_| name.path.is_empty());
                if let Some((_, is_read)) = locals.rfind(|it| it.0.text == name.name.text) {
                    *is_read = true;
                }
            }
            Form::Parenthesised(part)
            | Form::Field(part, _)
            | Form::Component(part, _)
            | Form::Unary(_, part)
            | Form::Sum(_, part) => self.expression(part),
            Form::Tuple(parts) | Form::List(parts) => self.each(parts),
            Form::Structure(_, fields) | Form::CallScope(_, fields) => {
                self.each(fields.iter().map(|it| &it.1));
            }
            Form::Replace(whole, fields) => {
                self.each(fields.iter().map(|it| &it.1).chain([&**whole]))
            }
            Form::Constructor(name, payload) => {
                self.constructors.insert(&name.name.text);
                self.each(payload.as_deref());
            }
            Form::Call(callee, arguments) => self.each(arguments.iter().chain([&**callee])),
            Form::Binary(_, a, b) | Form::Assert(a, _, b) | Form::Contains(a, b) => {
                self.each([&**a, &**b]);
            }
            Form::If(a, b, c) => self.each([&**a, &**b, &**c]),
            Form::Let(names, value, body) => {
                self.expression(value);
                if !self.binding(names, [&**body]) {
                    let warning = |it: &Name| Problem::at(it.span, format!("`{it}` is never used"));
                    self.warnings.extend(names.iter().map(warning));
                }
            }
            Form::Match(scrutinee, arms) => {
                self.expression(scrutinee);
                for arm in arms {
                    arm.pattern.iter().for_each(|pattern| self.pattern(pattern));
                    self.binding(arm.pattern.iter().flat_map(|it| &it.binders), [&arm.body]);
                }
            }
            Form::Test(scrutinee, pattern) => {
                self.pattern(pattern);
                self.expression(scrutinee);
            }
            Form::Traverse(traversal) => {
                let (outside, names, within): (_, &[Name], Vec<&Expr>) = match &traversal.goal {
                    Goal::Map { filter, result } => {
                        (None, &[], filter.iter().chain([result]).collect())
                    }
                    Goal::Filter(body)
                    | Goal::Exists(body)
                    | Goal::ForAll(body)
                    | Goal::Find(body) => (None, &[], vec![body]),
                    Goal::Fold { accumulator, initial, step } => {
                        (Some(initial), accumulator, vec![step])
                    }
                    Goal::Extremum { key, fallback, .. } => {
                        (fallback.as_ref(), &[], key.iter().collect())
                    }
                    Goal::Sort { keys, .. } => (None, &[], keys.iter().collect()),
                };
                self.each(outside.into_iter().chain([&traversal.list]));
                self.binding(traversal.binders.iter().chain(names), within);
            }
        }
    }
}
