//! Random programs that mix symbolic values with unlifted operations.
//!
//! Each value is of the right sort, so that no run fails for an ordinary reason. Whether it is
//! concrete is left to chance, and to the checker. Annotations stand between `«` and `»`.

use fastrand::Rng;

#[derive(Clone, Copy, PartialEq)]
enum Sort {
    Int,
    Bool,
    Text,
    List,
    /// An integer or a string.
    Either,
    Point,
    Function,
    Unit,
}

use Sort::*;

const DATA: [Sort; 6] = [Int, Bool, Text, List, Either, Point];

pub const PRELUDE: &str = "(define-symbolic b1 b2 b3 boolean?) (define-symbolic i1 i2 integer?) \
    (struct point («[»x« : CInt]» «[»y« : Int]») #:transparent) \
    (define table« : (CHashTable CInt CInt)» (make-hash)) \
    (define plain« : (CMVectorof CInt)» (vector 1 2)) (define roomy« : (CMVectorof Int)» (vector 1 2)) \
    (define cell« : (CMBoxof CInt)» (box 0))";

/// In a template, `$` and a letter stand for an expression of a sort, and `$$` for one of the sort
/// that is being made. `@` and a letter bind a variable of a sort for the rest of its form,
/// and `^` names it.
fn templates(sort: Sort) -> &'static [&'static str] {
    match sort {
        Int => &[
            "(+ $i $i)",
            "(- $i)",
            "(string-length $t)",
            "(string-length (number->string $i))",
            "(hash-ref table $i 0)",
            "(length $l)",
            "(point-x $p)",
            "(point-y $p)",
            "($f $i)",
            "(unbox cell)",
            "(vector-ref plain (if $b 0 1))",
            "(vector-ref roomy 0)",
            "(apply + $l)",
            "(car (cons $i $l))",
            "(let ([@l $l]) (if (null? ^) 0 (car ^)))",
            "(let ([@e $e]) (if (integer? ^) (add1 ^) 0))",
            "(foldl (λ (n @i) (+ n $i)) 0 $l)",
            "(foldr (λ (n @i) (+ n $i)) 0 $l)",
            "(for/fold ([sum 0]) ([@i $l]) (+ (string-length (number->string sum)) $i))",
            "(let ([@i $i]) (if (conc? ^) (string-length (number->string ^)) 0))",
        ],
        Bool => &[
            "(< $i $i)",
            "(not $b)",
            "(and $b $b)",
            "(or $b $b)",
            "(equal? $l $l)",
            "(string=? $t $t)",
            "(null? $l)",
            "(integer? $e)",
            "(string? $e)",
            "(andmap (λ (@i) $b) $l)",
        ],
        Text => &[
            "(number->string $i)",
            "(string-append $t $t)",
            "(for/all ([@t $t]) (string-upcase ^))",
        ],
        List => &[
            "(cons $i $l)",
            "(list $i $i)",
            "(append $l $l)",
            "(reverse $l)",
            "(map (λ (n) ($f n)) $l)",
            "(filter (λ (@i) $b) $l)",
            "(sort $l <)",
            "(for/list ([@i $l] #:when $b) $i)",
        ],
        Either => &["$i", "$t"],
        Point => &["(point $i $i)"],
        Function => &["(λ («[»@i« : CInt]») $i)", "(λ («[»@i« : Int]») $i)"],
        Unit => &[
            "(hash-set! table $i $i)",
            "(vector-set! plain 0 $i)",
            "(vector-set! roomy (if $b 0 1) $i)",
            "(set-box! cell $i)",
            "(when $b $u)",
            "(for-each (λ (@i) $u) $l)",
            "(for ([@i $l]) $u)",
            "!",
            "!",
        ],
    }
}

const OF_ANY_SORT: &[&str] = &[
    "(if $b $$ $$)",
    "(if $b $$ $$)",
    "(if $b $$ $$)",
    "(begin $u $$)",
    "(let ([@i $i]) $$)",
    "(let ([@t $t]) $$)",
    "(let ([@f $f]) $$)",
    "(let ([@i $i]) $u $$)",
    "(for/all ([@l $l]) $$)",
    "(for/all ([@p $p]) $$)",
    "(for/all ([@t $t]) $$)",
    "(let ([@l $l]) (if (conc? ^) $$ $$))",
    "(let ([@p $p]) (if (conc? ^) $$ $$))",
];

fn leaves(sort: Sort) -> &'static [&'static str] {
    match sort {
        Int => &["0", "1", "-2", "7", "i1", "i2"],
        Bool => &["#t", "#f", "b1", "b2", "b3"],
        Text => &["\"a\"", "\"bc\""],
        List => &["'()", "'(1)", "'(2 3)", "(range 2)", "(range 1 3)"],
        Either => &["1", "\"a\""],
        Point => &["(point 1 2)", "(point 3 i1)"],
        Function => &["add1", "abs"],
        Unit => &["(void)"],
    }
}

/// Concrete first.
fn types(sort: Sort) -> &'static [&'static str] {
    match sort {
        Int => &["CInt", "Int"],
        Bool => &["CBool", "Bool"],
        Text => &["CString", "String"],
        List => &["(CListof CInt)", "(CListof Int)", "(Listof CInt)", "(Listof Int)"],
        Either => &["(CU CInt CString)", "(U Int String)"],
        Point => &["CPoint", "Point"],
        Function | Unit => &["CUnit"],
    }
}

pub struct Generator {
    random: Rng,
    variables: Vec<(String, Sort)>,
    names: usize,
}

impl Generator {
    pub fn new(seed: u64) -> Generator {
        Generator { random: Rng::with_seed(seed), variables: Vec::new(), names: 0 }
    }

    /// One to a line, after [`PRELUDE`].
    pub fn forms(&mut self, count: usize) -> Vec<String> {
        [PRELUDE.to_owned()].into_iter().chain((0..count).map(|_| self.form())).collect()
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("v{}", self.names)
    }

    fn form(&mut self) -> String {
        let (name, depth) = (self.name(), self.random.usize(1..4));
        let (sort, form) = match self.random.usize(..8) {
            0 | 1 => {
                let sort = self.pick(&DATA);
                let annotation = if self.random.bool() {
                    format!("« : {}»", self.pick(types(sort)))
                } else {
                    String::new()
                };
                (sort, format!("(define {name}{annotation} {})", self.expression(sort, depth - 1)))
            }
            2 => {
                let (marker, takes, gives) =
                    (self.pick(&["", "«/conc»"]), self.pick(types(Int)), self.pick(types(Int)));
                let template =
                    format!("(define{marker} ({name} «[»@i« : {takes}]»)« -> {gives}» $i)");
                (Function, self.fill(&template, Int, depth))
            }
            3 | 4 => return self.expression(Unit, depth),
            _ => {
                let sort = self.pick(&[Int, Int, Text, Bool]);
                return format!("(void {})", self.expression(sort, depth + 1));
            }
        };
        self.variables.push((name, sort));
        form
    }

    fn variable(&mut self, is_wanted: impl Fn(Sort) -> bool) -> Option<(String, Sort)> {
        let recent: Vec<_> =
            self.variables.iter().rev().filter(|it| is_wanted(it.1)).take(4).collect();
        self.random.choice(recent).cloned()
    }

    fn expression(&mut self, sort: Sort, depth: usize) -> String {
        if depth == 0 || (sort != Unit && self.random.usize(..5) == 0) {
            let variable = self.variable(|it| it == sort).filter(|_| self.random.bool());
            return variable.map_or_else(|| self.pick(leaves(sort)).to_owned(), |it| it.0);
        }
        let choices = if self.random.usize(..3) == 0 { OF_ANY_SORT } else { templates(sort) };
        match self.pick(choices) {
            // Assigning a function could make it recursive.
            "!" => match self.variable(|it| it != Function) {
                Some((name, sort)) => format!("(set! {name} {})", self.expression(sort, depth - 1)),
                None => "(void)".into(),
            },
            template => self.fill(template, sort, depth - 1),
        }
    }

    fn fill(&mut self, template: &str, sort: Sort, depth: usize) -> String {
        let sort_of = |letter: Option<char>| {
            let index = letter.and_then(|letter| "ibtlepfu".find(letter));
            index
                .map_or(sort, |index| [Int, Bool, Text, List, Either, Point, Function, Unit][index])
        };
        let (outer, mut letters) = (self.variables.len(), template.chars());
        let (mut text, mut bound, mut pending, mut nesting) =
            (String::new(), String::new(), None, 0);
        let mut is_bound = false;
        while let Some(letter) = letters.next() {
            match letter {
                '$' => text += &self.expression(sort_of(letters.next()), depth),
                '^' => text += &bound,
                '@' => {
                    bound = self.name();
                    pending = Some((sort_of(letters.next()), nesting));
                    text += &bound;
                }
                _ => text.push(letter),
            }
            nesting += i32::from(letter == '(') - i32::from(letter == ')');
            // A variable is in scope after the parentheses around its binder, to the end of its form.
            self.variables.truncate(outer);
            pending.take_if(|(_, level)| nesting < *level - 1);
            if let Some((sort, _)) = pending.filter(|(_, level)| is_bound || nesting < *level) {
                is_bound = true;
                self.variables.push((bound.clone(), sort));
            }
        }
        self.variables.truncate(outer);
        text
    }
}
