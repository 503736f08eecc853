//! Terms that keep the shape in which a program wrote them, over sorts that the others lack.
//!
//! Only an [`crate::ExactSolver`] decides these. They share the booleans and the constant numbers
//! with all other terms, and nothing else.

use std::rc::Rc;

use casuist_core::Number;

use super::{Node, Term, Terms};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Sort {
    Bool,
    Integer,
    Real,
    Bits(u32),
    /// The sorts of the parameters, then of the result.
    Function(Rc<[Sort]>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Application {
    /// One of those that [`Terms::operate`] takes, [`SYMBOL`] or [`BITS`].
    pub operator: &'static str,
    pub sort: Sort,
    pub operands: Box<[Term]>,
    /// Of a symbol.
    pub name: Option<Rc<str>>,
}

pub const SYMBOL: &str = "symbol";
/// A constant bit vector, whose operand is its unsigned value.
pub const BITS: &str = "bv";

const ON_NUMBERS: [&str; 11] =
    ["+", "*", "-", "/", "quotient", "remainder", "modulo", "<", "<=", "is_int", "to_int"];
const ON_ANY: [&str; 6] = ["=", "ite", "distinct", "app", "forall", "exists"];
/// A comparison is made in each leaf of a choice among so many constants.
const MAX_LEAVES: u32 = 32;

pub type Misfit = &'static str;

impl Terms {
    pub fn application(&self, term: Term) -> Option<&Application> {
        if let Node::Theory(application) = self.node(term) { Some(application) } else { None }
    }

    pub fn sort(&self, term: Term) -> Sort {
        match self.node(term) {
            Node::Theory(application) => application.sort.clone(),
            Node::Number(number) if number.is_integer() => Sort::Integer,
            node if node.is_boolean() => Sort::Bool,
            _ => Sort::Real,
        }
    }

    /// The same term for the same name and sort.
    pub fn symbol(&mut self, name: Rc<str>, sort: Sort) -> Term {
        let operands = Box::default();
        self.intern(Node::Theory(Box::new(Application {
            operator: SYMBOL,
            sort,
            operands,
            name: Some(name),
        })))
    }

    pub fn is_literal(&self, term: Term) -> bool {
        matches!(self.node(term), Node::True | Node::Number(_)) || self.as_bits(term).is_some()
    }

    pub(super) fn plain(&mut self, operator: &'static str, sort: Sort, operands: &[Term]) -> Term {
        let operands = operands.into();
        self.intern(Node::Theory(Box::new(Application { operator, sort, operands, name: None })))
    }

    pub(crate) fn operands_if(&self, operator: &str, term: Term) -> Option<&[Term]> {
        self.application(term).filter(|it| it.operator == operator).map(|it| &it.operands[..])
    }

    /// Applies an operator, by its name, and folds what is constant. A zero divisor gives zero.
    pub fn operate(&mut self, name: &str, operands: &[Term]) -> Result<Term, Misfit> {
        let known = |all: &[&'static str]| all.iter().copied().find(|it| *it == name);
        match (known(&ON_NUMBERS), known(&ON_ANY)) {
            (Some(operator), _) => self.on_numbers(operator, operands),
            (_, Some(operator)) => self.on_any(operator, operands),
            _ => self.on_bits(name, operands),
        }
    }

    fn common_sort(&self, operands: &[Term]) -> Option<Sort> {
        operands.iter().map(|&it| Some(self.sort(it))).reduce(|a, b| match (a?, b?) {
            (Sort::Integer, Sort::Real) | (Sort::Real, Sort::Integer) => Some(Sort::Real),
            (a, b) => (a == b).then_some(a),
        })?
    }

    fn on_any(&mut self, operator: &'static str, operands: &[Term]) -> Result<Term, Misfit> {
        const UNLIKE: Misfit = "the operands must be of one type";
        Ok(match (operator, operands) {
            ("=", &[a, b]) if a == b => Term::TRUE,
            ("=", &[a, b]) => match self.common_sort(operands) {
                None => Term::FALSE,
                Some(Sort::Function(_)) => Term::FALSE,
                Some(Sort::Bool) if self.is_literal(a) || self.is_literal(b) || a == !b => {
                    self.equal(a, b)
                }
                _ if self.is_literal(a) && self.is_literal(b) => Term::FALSE,
                _ => self.comparison("=", self.in_order(operands))?,
            },
            ("ite", &[condition, a, b]) => match self.common_sort(&[a, b]).ok_or(UNLIKE)? {
                Sort::Bool => self.choose(condition, a, b),
                _ if condition.is_negated() => return self.on_any("ite", &[!condition, b, a]),
                _ if condition == Term::TRUE || a == b => a,
                sort => {
                    let side = |term, at: usize| {
                        self.operands_if("ite", term)
                            .filter(|it| it[0] == condition)
                            .map_or(term, |it| it[at])
                    };
                    self.plain("ite", sort, &[condition, side(a, 1), side(b, 2)])
                }
            },
            ("distinct", _) => {
                let sorted = self.in_order(operands);
                match self.common_sort(operands).ok_or(UNLIKE)? {
                    _ if sorted.windows(2).any(|pair| pair[0] == pair[1]) => Term::FALSE,
                    _ if sorted.iter().all(|&it| self.is_literal(it)) => Term::TRUE,
                    _ if sorted.len() == 2 => !self.on_any("=", operands)?,
                    Sort::Bool => Term::FALSE,
                    _ => self.plain(operator, Sort::Bool, &sorted),
                }
            }
            ("app", [function, arguments @ ..]) => {
                let Sort::Function(sorts) = self.sort(*function) else {
                    return Err("a function is needed here");
                };
                let fits = |(&argument, sort): (&Term, &Sort)| {
                    self.sort(argument) == *sort
                        || (self.sort(argument), sort) == (Sort::Integer, &Sort::Real)
                };
                if arguments.len() + 1 != sorts.len()
                    || !arguments.iter().zip(sorts.iter()).all(fits)
                {
                    return Err("the arguments do not fit the function's type");
                }
                self.plain(operator, sorts[arguments.len()].clone(), operands)
            }
            (_, [.., body]) if self.is_literal(*body) || operands.len() == 1 => *body,
            _ => self.plain(operator, Sort::Bool, operands),
        })
    }

    /// Constants first, and then as they were made.
    pub(super) fn in_order(&self, operands: &[Term]) -> Vec<Term> {
        let mut sorted = operands.to_vec();
        sorted.sort_by_key(|&it| (!self.is_literal(it), it));
        sorted
    }

    /// Whether a term chooses among at most `room` constants, which it uses up.
    fn is_small_choice(&self, term: Term, room: &mut u32) -> bool {
        match self.operands_if("ite", term) {
            Some(parts) => room.checked_sub(1).is_some_and(|left| {
                *room = left;
                self.is_small_choice(parts[1], room) && self.is_small_choice(parts[2], room)
            }),
            None => self.is_literal(term),
        }
    }

    /// Between a constant and a choice of constants, it becomes a condition on the choice alone.
    pub(super) fn comparison(
        &mut self,
        operator: &'static str,
        operands: Vec<Term>,
    ) -> Result<Term, Misfit> {
        for (at, other) in [(0, 1), (1, 0)] {
            if let Some(&[condition, a, b]) = self.operands_if("ite", operands[at])
                && self.is_literal(operands[other])
                && self.is_small_choice(operands[at], &mut { MAX_LEAVES })
            {
                let [a, b] = [a, b].map(|side| {
                    let mut operands = operands.clone();
                    operands[at] = side;
                    self.operate(operator, &operands)
                });
                return Ok(self.choose(condition, a?, b?));
            }
        }
        Ok(self.plain(operator, Sort::Bool, &operands))
    }

    fn on_numbers(&mut self, operator: &'static str, operands: &[Term]) -> Result<Term, Misfit> {
        let sort = self.common_sort(operands).filter(|it| matches!(it, Sort::Integer | Sort::Real));
        let sort = sort.ok_or("a number is needed here")?;
        let known: Vec<Option<Number>> =
            operands.iter().map(|&it| self.as_number(it).cloned()).collect();
        let value = match (operator, operands, &known[..]) {
            ("+" | "*", ..) => return Ok(self.gathered(operator, sort, operands)),
            ("<", _, [Some(a), Some(b)]) => return Ok((a < b).into()),
            ("<=", _, [Some(a), Some(b)]) => return Ok((a <= b).into()),
            ("<" | "<=", [a, b], _) if a == b => return Ok((operator == "<=").into()),
            ("<" | "<=", [_, _], _) => return self.comparison(operator, operands.to_vec()),
            ("is_int", _, [known]) if known.is_some() || sort == Sort::Integer => {
                return Ok((sort == Sort::Integer).into());
            }
            ("is_int", [_], _) => return Ok(self.plain(operator, Sort::Bool, operands)),
            ("to_int", &[a], _) if sort == Sort::Integer => return Ok(a),
            ("to_int", _, [Some(a)]) => a.floor(),
            ("-", _, [Some(a)]) => -a,
            ("-", &[a], _) => {
                return Ok(self
                    .operands_if("-", a)
                    .map(|it| it[0])
                    .unwrap_or_else(|| self.plain("-", sort, operands)));
            }
            ("/", _, [Some(a), Some(b)]) => a.div_or_zero(b),
            ("quotient", _, [Some(a), Some(b)]) => a.div_or_zero(b).truncate(),
            ("remainder", _, [Some(a), Some(b)]) => a - &(b * &a.div_or_zero(b).truncate()),
            ("modulo", _, [Some(a), Some(b)]) => a - &(b * &a.div_or_zero(b).floor()),
            ("/" | "quotient", &[a, _], [_, Some(one)]) if *one == Number::ONE => return Ok(a),
            ("/", [_, _], _) => return Ok(self.plain(operator, Sort::Real, operands)),
            ("to_int", [_], _) => return Ok(self.plain(operator, Sort::Integer, operands)),
            ("quotient" | "remainder" | "modulo", &[a, b], _) => {
                let whole = [self.on_numbers("to_int", &[a])?, self.on_numbers("to_int", &[b])?];
                return Ok(self.plain(operator, Sort::Integer, &whole));
            }
            _ => return Err("the number of operands is wrong"),
        };
        Ok(self.number(value))
    }

    /// A sum or a product, with its constants as one.
    fn gathered(&mut self, operator: &'static str, sort: Sort, operands: &[Term]) -> Term {
        let is_sum = operator == "+";
        let unit = if is_sum { Number::ZERO } else { Number::ONE };
        let join = |a: &Number, b: &Number| if is_sum { a + b } else { a * b };
        let (mut constant, mut parts) = (unit.clone(), Vec::<Term>::new());
        // A sum within a sum is opened only where that cancels one of its parts.
        let opened = operands.iter().flat_map(|operand| {
            let negated = |other: &Term| self.operands_if("-", *other).map(|it| it[0]);
            let cancels =
                |inner: &&[Term]| operands.iter().filter_map(negated).any(|it| inner.contains(&it));
            let inner = self.operands_if("+", *operand).filter(|_| is_sum).filter(cancels);
            inner.unwrap_or(std::slice::from_ref(operand))
        });
        for &operand in opened {
            let opposite = |&part: &Term| {
                self.operands_if("-", part) == Some(&[operand])
                    || self.operands_if("-", operand) == Some(&[part])
            };
            match (self.as_number(operand), parts.iter().position(opposite).filter(|_| is_sum)) {
                (Some(number), _) => constant = join(&constant, number),
                (_, Some(at)) => _ = parts.remove(at),
                _ => parts.push(operand),
            }
        }
        if let [only] = parts[..]
            && let Some([first, rest @ ..]) = self.operands_if(operator, only)
            && let Some(inner) = self.as_number(*first)
        {
            (constant, parts) = (join(&constant, inner), rest.to_vec());
        }
        if let [only] = parts[..]
            && let Some(&[condition, a, b]) = self.operands_if("ite", only)
            && self.is_literal(a)
            && self.is_literal(b)
        {
            let constant = self.number(constant);
            let [a, b] =
                [a, b].map(|side| self.gathered(operator, sort.clone(), &[constant, side]));
            return self.on_any("ite", &[condition, a, b]).unwrap_or(a);
        }
        parts.sort_unstable();
        match parts[..] {
            _ if parts.is_empty() || !is_sum && constant.is_zero() => return self.number(constant),
            [only] if constant == unit => return only,
            _ if constant == unit => {}
            _ => parts.insert(0, self.number(constant)),
        }
        self.plain(operator, sort, &parts)
    }
}
