//! Two runs as one program, with conditions over `old.NAME` and `new.NAME`.

use casuist_core::frontend::Framing;
use casuist_core::ir::*;
use casuist_core::pairing::{RUNS, words};
use casuist_core::{Diagnostic, Field, Shape, Source, SourceKind, Sources, Span, text};

use super::Lowerer;
use super::framing::{self, EntryConditions};
use crate::check::Typer;
use crate::model::{Expr, ModuleId, ScopeId, Type, TypeId, World};
use crate::problem::{self, Problem};
use crate::syntax::{self, Name, Scalar};

/// What the conditions can name so far, and what is wrong with them.
struct Names<'a> {
    world: &'a World,
    module: ModuleId,
    span: Span,
    names: Vec<Name>,
    types: Vec<Type>,
    values: Vec<Var>,
    /// The names of the context variables.
    context: Vec<String>,
    problems: Vec<Problem>,
}

pub fn pair(
    world: &World,
    id: ScopeId,
    inputs: &Program,
    runs: [&Program; 2],
    framing: &Framing,
) -> Result<Program, Vec<Diagnostic>> {
    let (mut sources, span) = (world.sources.clone(), world[id].name.span);
    let frame = EntryConditions::new(world, id, &Framing::default(), &mut sources)?;
    let mut lowerer = Lowerer::new(world, &frame);
    let ir = &mut lowerer.ir;
    let (split, new) = (ir.include(inputs, &mut sources).main, ir.include(runs[1], &mut sources));
    let old = if std::ptr::eq(runs[0], runs[1]) { new } else { ir.include(runs[0], &mut sources) };

    let (names, types, values, context, problems) = Default::default();
    let mut names =
        Names { world, module: world[id].module, span, names, types, values, context, problems };
    let main = ir.declare_function();
    let given = ir.begin_function(main, inputs.signature.inputs.len());
    for (input, &value) in inputs.signature.inputs.iter().zip(&given) {
        names.bind_input(&input.name, input, value);
    }
    let both = ir.call(split, &given, span);
    let mut arguments = Vec::new();
    for (side, record) in ir.fields(both, 2, span).into_iter().enumerate() {
        let declared = &runs[side].signature.inputs;
        arguments.push(ir.fields(record, declared.len(), span));
        for (input, &value) in declared.iter().zip(&arguments[side]) {
            names.bind_input(&format!("{}.{}", RUNS[side], input.name), input, value);
        }
        ir.call([old, new][side].preconditions, &arguments[side], span);
    }
    // One that names an output can only be tested after the runs.
    let is_output = |word: &str| {
        let (run, name) = word.split_once('.').unwrap_or_default();
        let name = name.split('.').next();
        let own = RUNS.iter().position(|it| *it == run).map(|side| &runs[side].signature.outputs);
        own.is_some_and(|own| own.iter().any(|it| Some(&*it.name) == name))
            && names.names.iter().all(|it| it.text.split('.').take(2).ne(word.split('.').take(2)))
    };
    let (later, first): (Vec<String>, Vec<String>) =
        framing.assume.iter().cloned().partition(|it| words(it).any(is_output));
    names.assume(&mut lowerer, &first, &mut sources);

    let (mut outputs, mut results) = (Vec::new(), Vec::new());
    for (side, Signature { inputs, outputs: own, .. }) in
        runs.iter().map(|it| &it.signature).enumerate()
    {
        let record = lowerer.ir.call([old, new][side].main, &arguments[side], span);
        for (output, value) in own.iter().zip(lowerer.ir.fields(record, own.len(), span)) {
            let name = format!("{}.{}", RUNS[side], output.name);
            // As in a condition on one run, an input with states means its first.
            if !inputs.iter().any(|it| !it.omissible && stateless(&it.name) == output.name) {
                names.bind(&name, &output.shape, value);
            }
            outputs.push(Field { name, shape: output.shape.clone() });
            results.push(value);
        }
    }
    names.assume(&mut lowerer, &later, &mut sources);
    for property in names.conditions(framing.ensure_source, &framing.ensure, &mut sources) {
        lowerer.check(property.span(), |lowerer| lowerer.expression(&property));
    }
    if let Some(text) = &framing.objective {
        match framing::objective(world, names.module, text, &mut sources, |it| {
            it.with_parameters(&names.names, &names.types)
        }) {
            Ok((objective, ty)) => {
                results.push(lowerer.expression(&objective));
                outputs.push(Field { name: String::new(), shape: world.shape(&ty) });
            }
            Err(problems) => names.problems.extend(problems),
        }
    }
    if !names.problems.is_empty() {
        return Err(problem::diagnose(names.problems, &sources));
    }
    let result = lowerer.primitive(Primitive::Record, &results, span);
    lowerer.ir.end_function(result, span);
    lowerer.define_callees();
    let signature = Signature { span, outputs, ..inputs.signature.clone() };
    Ok(lowerer.ir.finish(ProgramKind::Typed, sources, signature, main))
}

fn stateless(name: &str) -> &str {
    name.split('#').next().unwrap_or(name)
}

impl Names<'_> {
    /// The name of a context variable means its value in the run, which only an output shows.
    fn bind_input(&mut self, name: &str, input: &Input, value: Var) {
        match input.omissible {
            true => self.context.push(stateless(name).to_owned()),
            false => self.bind(name, &input.shape, value),
        }
    }

    fn assume(&mut self, lowerer: &mut Lowerer, texts: &[String], sources: &mut Sources) {
        lowerer.env.parameters = self.values.clone();
        for condition in self.conditions("--assume", texts, sources) {
            let assumption = Assumption { span: condition.span(), must_not_fail: true, text: None };
            lowerer.assume(assumption, |lowerer| lowerer.expression(&condition));
        }
    }

    /// What has a type that only the old version declares cannot be named.
    fn bind(&mut self, name: &str, shape: &Shape, value: Var) {
        if let Some(ty) = self.type_of(shape) {
            self.names.push(Name { text: stateless(name).into(), span: self.span });
            self.types.push(ty);
            self.values.push(value);
        }
    }

    fn type_of(&self, shape: &Shape) -> Option<Type> {
        let each =
            |shapes: &[Shape]| shapes.iter().map(|it| self.type_of(it)).collect::<Option<Vec<_>>>();
        Some(match shape {
            Shape::Bool => Type::BOOLEAN,
            Shape::Integer => Type::INTEGER,
            Shape::Decimal => Type::DECIMAL,
            Shape::Money => Type::Scalar(Scalar::Money),
            Shape::Date => Type::Scalar(Scalar::Date),
            Shape::Duration => Type::Scalar(Scalar::Duration),
            Shape::List(element) => self.type_of(element)?.list(),
            Shape::Optional(present) => self.type_of(present)?.optional(),
            Shape::Tuple(parts) => Type::Tuple(each(parts)?.into()),
            Shape::Function(function) => {
                let (parameters, result) =
                    (each(&function.parameters)?, self.type_of(&function.result)?);
                Type::Function(
                    crate::model::FunctionType { parameters, implicit: Vec::new(), result }.into(),
                )
            }
            _ => Type::Named(TypeId(self.world.types.iter().position(|it| it.shape == *shape)?)),
        })
    }

    /// Gives those that are well typed.
    fn conditions(&mut self, flag: &str, texts: &[String], sources: &mut Sources) -> Vec<Expr> {
        let read = |text: &String| {
            let id =
                sources.add(Source::new(flag.into(), text::composed(text), SourceKind::Argument));
            let parsed = syntax::parse_expression(
                &sources.get(id).text,
                id,
                self.world[self.module].dialect,
            );
            let is_hidden = |word: &&str| {
                self.context.iter().any(|it| it == word)
                    && self.names.iter().all(|it| *it.text != **word)
            };
            if let (Some(name), Ok(written)) = (words(text).find(is_hidden), &parsed) {
                let message = format!(
                    "`{name}` is a context variable, whose value two runs show only as `old.` or `new.` and the name of a `context output`"
                );
                self.problems.push(Problem::at(written.span, message));
                return None;
            }
            let written = parsed.map_err(|problem| self.problems.push(problem)).ok()?;
            let typer =
                Typer::new(self.world, self.module, &mut self.problems).for_command_line(sources);
            let checked =
                typer.with_parameters(&self.names, &self.types).check(&written, &Type::BOOLEAN);
            self.problems.is_empty().then_some(checked)
        };
        texts.iter().filter_map(read).collect()
    }
}
