//! What backward search leaves to forward search.

use casuist_core::Datum;
use casuist_core::ir::{Atom, BlockId, Dynamic, Op, PointId, Primitive, Program, Slot};
use casuist_machine::Limit;

const CELLS: &str = "mutable cells";

/// The most telling thing in the program that lookup has no rule for.
pub fn unhandled(program: &Program) -> Option<Limit> {
    let leave = |span, what: &str| {
        Some(Limit { span, reason: format!("backward search leaves {what} to forward search") })
    };
    if !program.kind.is_dynamic() {
        return leave(program.signature.span, "typed programs");
    }
    let blocks = program.reachable_blocks();
    let points = blocks.iter().flat_map(|&block| program.points_of(block));
    let found = points.filter_map(|point| Some((program[point].span, in_point(program, point)?)));
    let found = found.map(|(span, what)| {
        let is_users = program.is_users(span);
        (!is_users, what != CELLS, if is_users { span } else { program.signature.span }, what)
    });
    match (found.min(), in_whole(program, &blocks)) {
        (Some((false, false, span, cells)), _) => leave(span, &cells),
        (_, Some(what)) => leave(program.signature.span, what),
        (found, None) => found.and_then(|(.., span, what)| leave(span, &what)),
    }
}

fn in_whole(program: &Program, blocks: &[BlockId]) -> Option<&'static str> {
    let entry = &program[program.main];
    let is_input = |atom| matches!(atom, Atom::Local(Slot(slot)) if slot < entry.arity);
    let names_an_input = |block: BlockId| {
        let operands = program.points_of(block).flat_map(|point| program[point].op.atoms());
        operands.chain([program[block].result]).any(is_input)
    };
    match () {
        _ if program.stage.is_some()
            || program.blocks_within(entry.body).into_iter().any(names_an_input) =>
        {
            Some("inputs other than a stream of integers")
        }
        _ if !program.globals.is_empty() => Some("global variables"),
        _ if program.call_other.is_some() => Some("calls of values that are not functions"),
        _ if program.functions.iter().any(|function| function.variadic.is_some()) => {
            Some("functions with optional arguments")
        }
        _ => blocks.iter().find_map(|&block| in_atom(program, program[block].result)),
    }
}

fn in_point(program: &Program, point: PointId) -> Option<String> {
    use Dynamic as D;
    let op = &program[point].op;
    let what = match op {
        Op::Primitive(Primitive::Dynamic(dynamic), _) => match dynamic {
            D::Throw(_) => return None,
            D::NewCell | D::NewCells(_) | D::ReadCell | D::WriteCell => Some(CELLS),
            D::Any(_) | D::Choose | D::Delay => Some("unknown values of any kind"),
            D::Global(_) => Some("global variables"),
            D::Add | D::Subtract | D::Multiply | D::Quotient | D::Remainder | D::Modulo => None,
            D::Less | D::AtMost | D::NumberEqual | D::Input | D::Abandon => None,
            D::Is(_) | D::IsData(_) | D::Construct(_) | D::Part(..) => None,
            other => return Some(format!("the operation `{other:?}`")),
        },
        Op::Primitive(Primitive::Not | Primitive::And | Primitive::Or | Primitive::Xor, _) => None,
        Op::Primitive(Primitive::Record, _)
            if point.0 + 1 == program[program[program.main].body].end.0 =>
        {
            None
        }
        Op::Primitive(other, _) => return Some(format!("the operation `{other:?}`")),
        Op::Block(_) | Op::Closure { .. } | Op::Sibling { .. } | Op::Call { .. } => None,
        Op::If { .. } | Op::Assert(_) | Op::Fail(_) => None,
        Op::Catch { .. } => Some("exception handlers"),
        Op::Apply { .. } => Some("calls with a list of arguments"),
        Op::Unsupported(_) => Some("unsupported forms"),
        _ => Some("the forms of typed programs"),
    };
    what.or_else(|| op.atoms().into_iter().find_map(|atom| in_atom(program, atom))).map(Into::into)
}

fn in_atom(program: &Program, atom: Atom) -> Option<&'static str> {
    match atom {
        Atom::Global(_) => Some("global variables"),
        Atom::Constant(id) => match &program[id].value {
            Datum::Bool(_) => None,
            Datum::Number(number) if number.is_integer() => None,
            _ => Some("constants other than integers and booleans"),
        },
        _ => None,
    }
}
