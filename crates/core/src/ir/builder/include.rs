//! Making a whole typed program part of the one being built.

use super::*;
use crate::SourceId;

/// Both take the program's inputs.
#[derive(Clone, Copy)]
pub struct Included {
    pub main: FunctionId,
    /// Only tests the preconditions.
    pub preconditions: FunctionId,
}

/// Where each table of the included program starts, and what its constants and sources became.
struct Renumbering {
    functions: u32,
    blocks: u32,
    points: u32,
    globals: u32,
    rules: u32,
    variables: u32,
    assumptions: u32,
    externals: u32,
    constants: Vec<Atom>,
    sources: Vec<SourceId>,
}

impl Builder {
    /// Adds to `sources` those of the program that it lacks.
    pub fn include(&mut self, program: &Program, sources: &mut Sources) -> Included {
        let source = |source: &Arc<crate::Source>| {
            let known = sources.iter().position(|it| Arc::ptr_eq(it, source));
            known.map_or_else(|| sources.add(source.clone()), |index| SourceId(index as u32))
        };
        let constant = |it: &Constant| self.constant(it.value.clone(), it.shape.clone()).atom;
        let new = Renumbering {
            sources: program.sources.iter().map(source).collect(),
            constants: program.constants.iter().map(constant).collect(),
            functions: self.functions.len() as u32,
            blocks: self.blocks.len() as u32,
            points: self.points.len() as u32,
            globals: self.globals.len() as u32,
            rules: self.rules.len() as u32,
            variables: self.variables.len() as u32,
            assumptions: self.assumptions.len() as u32,
            externals: self.externals.len() as u32,
        };
        for function in &program.functions {
            self.functions
                .push(Some(Function { body: new.block(function.body), ..function.clone() }));
        }
        for &Block { first, end, result } in &program.blocks {
            let [first, end] = [first, end].map(|point| PointId(point.0 + new.points));
            self.blocks.push(Block { first, end, result: new.atom(result) });
        }
        for point in &program.points {
            self.points.push(Point { op: new.op(&point.op), span: new.span(point.span), ..*point });
        }
        for rule in &program.rules {
            let (span, consequence) = (new.span(rule.span), new.span(rule.consequence));
            self.rule(Rule { variable: new.variable(rule.variable), span, consequence, ..*rule });
        }
        for variable in &program.variables {
            self.variable(Variable { span: new.span(variable.span), ..variable.clone() });
        }
        for assumption in &program.assumptions {
            self.assumption(Assumption { span: new.span(assumption.span), ..assumption.clone() });
        }
        program.premises.iter().for_each(|it| self.premise(new.span(it.span), &it.text));
        for (&span, annotation) in &program.annotations {
            let comparisons =
                annotation.comparisons.iter().map(|(at, shape)| (new.span(*at), shape.clone()));
            let message = annotation.message.clone();
            self.annotate(
                new.span(span),
                Annotation { message, comparisons: comparisons.collect(), is_entrys: false },
            );
        }
        self.globals.extend(program.globals.iter().map(|&it| new.function(it)));
        self.externals.extend(program.externals.iter().cloned());

        // The entry tests them before it computes anything.
        let (main, body) = (&program[program.main], program[program.main].body);
        let last = program.points_of(body).rfind(|&it| matches!(program[it].op, Op::Assume { .. }));
        let first = PointId(program[body].first.0 + new.points);
        let end = last.map_or(first, |last| PointId(last.0 + 1 + new.points));
        let result = self.constant(Datum::Bool(true), Shape::Bool).atom;
        let body = BlockId(push(&mut self.blocks, Block { first, end, result }));
        let preconditions =
            FunctionId(push(&mut self.functions, Some(Function { body, ..main.clone() })));
        Included { main: new.function(program.main), preconditions }
    }

    /// Applies a primitive, as plumbing.
    pub fn apply(&mut self, primitive: Primitive, operands: &[Var], span: Span) -> Var {
        let operands = self.atoms(operands);
        self.emit_plumbing(Op::Primitive(primitive, operands), span)
    }

    /// Calls a function that captures nothing, as plumbing.
    pub fn call(&mut self, function: FunctionId, arguments: &[Var], span: Span) -> Var {
        let op = Op::Call { callee: Atom::Function(function), arguments: self.atoms(arguments) };
        self.emit_plumbing(op, span)
    }

    /// The first value if the condition holds, and otherwise the second, as plumbing.
    pub fn select(&mut self, condition: Var, sides: [Var; 2], span: Span) -> Var {
        let [then, otherwise] = sides.map(|side| {
            self.begin_block();
            self.end_block(side)
        });
        let op = Op::If { condition: self.atom(condition), then, otherwise };
        self.emit_plumbing(op, span)
    }

    /// The first so many fields of a record.
    pub fn fields(&mut self, record: Var, count: usize, span: Span) -> Vec<Var> {
        (0..count as u32)
            .map(|index| self.apply(Primitive::Field(index), &[record], span))
            .collect()
    }
}

impl Renumbering {
    fn span(&self, span: Span) -> Span {
        Span { source: self.sources[span.source.0 as usize], ..span }
    }

    fn function(&self, id: FunctionId) -> FunctionId {
        FunctionId(id.0 + self.functions)
    }

    fn block(&self, id: BlockId) -> BlockId {
        BlockId(id.0 + self.blocks)
    }

    fn variable(&self, id: VariableId) -> VariableId {
        VariableId(id.0 + self.variables)
    }

    fn atom(&self, atom: Atom) -> Atom {
        match atom {
            Atom::Local(_) | Atom::Captured(_) => atom,
            Atom::Global(index) => Atom::Global(index + self.globals),
            Atom::Constant(id) => self.constants[id.0 as usize],
            Atom::Function(id) => Atom::Function(self.function(id)),
            Atom::Sibling(id) => Atom::Sibling(self.function(id)),
        }
    }

    fn op(&self, op: &Op) -> Op {
        let atom = |it: &mut Atom| *it = self.atom(*it);
        let block = |it: &mut BlockId| *it = self.block(*it);
        let rule = |it: &mut RuleId| it.0 += self.rules;
        let mut op = op.clone();
        match &mut op {
            Op::Unsupported(_) | Op::Empty | Op::Fail(_) => {}
            Op::Block(only) => block(only),
            Op::Given(only) | Op::Assert(only) => atom(only),
            Op::Primitive(_, operands) => operands.iter_mut().for_each(atom),
            Op::Closure { function, captures } => {
                *function = self.function(*function);
                captures.iter_mut().for_each(atom);
            }
            Op::Sibling { of, function } => {
                (*of, *function) = (self.atom(*of), self.function(*function))
            }
            Op::Call { callee, arguments } => arguments.iter_mut().chain([callee]).for_each(atom),
            Op::Apply { callee, list } => [callee, list].into_iter().for_each(atom),
            Op::Catch { body, handler, .. } => [body, handler].into_iter().for_each(block),
            Op::CallExternal { external, arguments } => {
                external.0 += self.externals;
                arguments.iter_mut().for_each(atom);
            }
            Op::If { condition, then, otherwise } => {
                atom(condition);
                [then, otherwise].into_iter().for_each(block);
            }
            Op::Match { scrutinee, arms } => {
                atom(scrutinee);
                arms.iter_mut()
                    .for_each(|it| (it.body, it.span) = (self.block(it.body), self.span(it.span)));
            }
            Op::Loop { kind, list, body, .. } => {
                if let LoopKind::Fold { initial, .. } = kind {
                    atom(initial);
                }
                atom(list);
                block(body);
            }
            Op::Rule { rule: own, condition, consequence } => {
                rule(own);
                atom(condition);
                block(consequence);
            }
            Op::Compete(blocks) => blocks.iter_mut().for_each(block),
            Op::Otherwise { first, fallback } => {
                (*first, *fallback) = (self.atom(*first), self.block(*fallback))
            }
            Op::Repeat { rule: own, twins, earlier, condition } => {
                twins.iter_mut().chain([own]).for_each(rule);
                atom(earlier);
                block(condition);
            }
            Op::Require { ruling, variable } => {
                (*ruling, *variable) = (self.atom(*ruling), self.variable(*variable))
            }
            Op::Assume { assumption, condition } => {
                assumption.0 += self.assumptions;
                block(condition);
            }
        }
        op
    }
}
