//! Finding the parts of a program.

use super::{Atom, BlockId, FunctionId, LoopKind, Op, PointId, Program};

impl Op {
    /// The operands, not counting those of nested blocks.
    pub fn atoms(&self) -> Vec<Atom> {
        match self {
            Op::Primitive(_, atoms)
            | Op::Closure { captures: atoms, .. }
            | Op::CallExternal { arguments: atoms, .. } => atoms.to_vec(),
            Op::Call { callee, arguments } => [&[*callee], &arguments[..]].concat(),
            Op::Loop { list, kind: LoopKind::Fold { initial, .. }, .. } => vec![*list, *initial],
            Op::Apply { callee, list } => vec![*callee, *list],
            Op::If { condition: atom, .. }
            | Op::Sibling { of: atom, .. }
            | Op::Match { scrutinee: atom, .. }
            | Op::Loop { list: atom, .. }
            | Op::Given(atom)
            | Op::Rule { condition: atom, .. }
            | Op::Otherwise { first: atom, .. }
            | Op::Repeat { earlier: atom, .. }
            | Op::Require { ruling: atom, .. }
            | Op::Assert(atom) => vec![*atom],
            Op::Block(_)
            | Op::Catch { .. }
            | Op::Unsupported(_)
            | Op::Empty
            | Op::Compete(_)
            | Op::Fail(_)
            | Op::Assume { .. } => Vec::new(),
        }
    }

    pub fn blocks(&self) -> Vec<BlockId> {
        match self {
            Op::If { then, otherwise, .. } => vec![*then, *otherwise],
            Op::Match { arms, .. } => arms.iter().map(|arm| arm.body).collect(),
            Op::Catch { body, handler, .. } => vec![*body, *handler],
            Op::Compete(blocks) => blocks.to_vec(),
            Op::Block(block)
            | Op::Loop { body: block, .. }
            | Op::Rule { consequence: block, .. }
            | Op::Otherwise { fallback: block, .. }
            | Op::Repeat { condition: block, .. }
            | Op::Assume { condition: block, .. } => vec![*block],
            _ => Vec::new(),
        }
    }
}

impl Program {
    /// Whether the two are the same code over the same inputs and outputs, wherever it is written.
    pub fn is_same_code(&self, other: &Program) -> bool {
        let code = |program: &'_ Program| {
            program.points.iter().map(|p| (p.slot, p.op.clone())).collect::<Vec<_>>()
        };
        let externals = |program: &Program| {
            program.externals.iter().map(|e| e.name.clone()).collect::<Vec<_>>()
        };
        (&self.signature.inputs, &self.signature.outputs) == (&other.signature.inputs, &other.signature.outputs)
            && (self.main, &self.globals, &self.functions) == (other.main, &other.globals, &other.functions)
            && (&self.blocks, &self.constants) == (&other.blocks, &other.constants)
            && self.constructors == other.constructors
            && code(self) == code(other)
            && externals(self) == externals(other)
            // Two commands may answer differently.
            && self.externals.iter().chain(&other.externals).all(|external| external.answerer.is_none())
    }

    pub fn points_of(&self, block: BlockId) -> impl DoubleEndedIterator<Item = PointId> + use<> {
        (self[block].first.0..self[block].end.0).map(PointId)
    }

    /// A block with all that are nested in it, but for the copies of code that only test a condition.
    pub fn blocks_within(&self, block: BlockId) -> Vec<BlockId> {
        let (mut pending, mut found) = (vec![block], Vec::new());
        while let Some(block) = pending.pop() {
            found.push(block);
            let ops = self.points_of(block).map(|point| &self[point].op);
            pending.extend(
                ops.filter(|op| !matches!(op, Op::Assume { .. } | Op::Repeat { .. }))
                    .flat_map(Op::blocks),
            );
        }
        found
    }

    pub fn points_within(&self, block: BlockId) -> Vec<PointId> {
        self.blocks_within(block).into_iter().flat_map(|block| self.points_of(block)).collect()
    }

    /// The blocks of the entry and of every function that it names, directly or not.
    pub fn reachable_blocks(&self) -> Vec<BlockId> {
        let mut is_seen = vec![false; self.functions.len()];
        let (mut pending, mut found): (Vec<FunctionId>, _) = (vec![self.main], Vec::new());
        if self.kind.is_dynamic() {
            pending.extend(&self.globals);
        }
        while let Some(function) = pending.pop() {
            if std::mem::replace(&mut is_seen[function.0 as usize], true) {
                continue;
            }
            for block in self.blocks_within(self[function].body) {
                found.push(block);
                let mut atoms = vec![self[block].result];
                for op in self.points_of(block).map(|point| &self[point].op) {
                    atoms.extend(op.atoms());
                    if let Op::Closure { function, .. } | Op::Sibling { function, .. } = op {
                        pending.push(*function);
                    }
                }
                pending.extend(atoms.into_iter().filter_map(|atom| match atom {
                    Atom::Function(function) | Atom::Sibling(function) => Some(function),
                    _ => None,
                }));
            }
        }
        found
    }
}
