//! Random well-typed expressions, each of which can be spelt in several ways.

use fastrand::Rng;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Type {
    Boolean,
    Integer,
    Decimal,
    Money,
    Date,
    Duration,
    Kind,
    Person,
    Period,
    Month,
    Pair,
    List(&'static Type),
    Optional(&'static Type),
}

use Type::*;

const ELEMENTS: &[Type] =
    &[Boolean, Integer, Integer, Decimal, Money, Date, Duration, Kind, Person, Period, Month, Pair];

/// What every generated file starts with.
pub const DECLARATIONS: &str = "\
declaration enumeration Kind: -- Single -- Couple content integer -- Family content (integer, money) -- Other
declaration structure Person: data age content integer data income content money data born content date
declaration threshold content money equals $1,000.50
declaration share content money depends on parts content integer, whole content money equals whole / parts
declaration either content anything of type t
  depends on test content boolean, a content anything of type t, b content anything of type t
  equals if test then a else b
declaration checked content integer
  depends on #[implicit_position_argument] place content code_location, n content integer equals n
";

impl Type {
    pub fn random(rng: &mut Rng) -> Type {
        let element = &ELEMENTS[rng.usize(..ELEMENTS.len())];
        match rng.u8(..10) {
            0 | 1 => List(element),
            2 => Optional(element),
            _ => *element,
        }
    }

    pub fn name(self) -> String {
        match self {
            Kind | Person | Period => format!("{self:?}"),
            Month => "Date.Month".into(),
            Pair => "(integer, money)".into(),
            List(element) => format!("list of {}", element.name()),
            Optional(element) => format!("optional of {}", element.name()),
            _ => format!("{self:?}").to_lowercase(),
        }
    }

    /// In a template, `<i>` is an operand of type integer, and so on.
    fn templates(self) -> &'static [&'static str] {
        match self {
            Boolean => &[
                "<b> and <b>",
                "<b> or <b>",
                "<b> xor <b>",
                "not <b>",
                "<t> = <t>",
                "<t> < <t>",
                "<t> <= <t>",
                "<t> > <t>",
                "<t> >= <t>",
                "<i> « < ¦ <! » <i>",
                "<d> « >= ¦ >=@ » <d>",
                "«<t> != <t>¦not (<t> = <t>)»",
                "«<l> contains <t>¦exists @x among <l> such that <t> = @x»",
                "exists @x among <l> such that <b x:t>",
                "«for all @x among <l> we have <b x:t>¦not (exists @x among <l> such that not <b x:t>)»",
                "«<k> with pattern Couple¦match <k> with pattern -- Couple: true -- anything: false»",
                "«<o> with pattern Absent¦match <o> with pattern -- Present content @x: false -- Absent: true»",
                "«<k> with pattern Couple content @x and <b x:i>¦\
                 match <k> with pattern -- Couple content @x: <b x:i> -- anything: false»",
                "Date.is_old_enough_rounding_down of <d>, <u>, <d>",
                "Date.is_old_enough_rounding_up of <d>, <u>, <d>",
                "Date.is_young_enough_rounding_down of <d>, <u>, <d>",
                "Date.is_young_enough_rounding_up of <d>, <u>, <d>",
                "(Date.day_of_week of <d>) < Thursday",
                "Period.valid of <e>",
                "Period.overlaps of <e>, <e>",
                "Period.covers of <e>, <e>",
                "Period.are_adjacent of <e>, <e>",
                "Period.is_contained of <e>, <d>",
                "Period.is_before of <e>, <d>",
                "Period.is_after of <e>, <d>",
                "MonthYear.is_in_the_month of (MonthYear.from_date of <d>), <d>",
                "MonthYear.is_before_the_month of (MonthYear.from_date of <d>), <d>",
                "MonthYear.is_after_the_month of (MonthYear.from_date of <d>), <d>",
                "(MonthYear.from_date of <d>) < (MonthYear.from_date of <d>)",
            ],
            Integer => &[
                "<i> «+¦+!» <i>",
                "<i> - <i>",
                "«<i> * <i>¦<i> *! <i>»",
                "- <i>",
                "integer of <r>",
                "integer of <m>",
                "number of <l>",
                "«number of []¦number of [<i>]»",
                "«sum integer of <I>¦Integer.sum of <I>¦\
                 combine all @x among <I> in @y initially 0 with @y + @x»",
                "<p>.«¦Person.»age",
                "<a>.1",
                "checked of <i>",
                "«Integer.min of <i>, <i>¦Integer.min of (<i>, <i>)»",
                "Integer.max of <i>, <i>",
                "Integer.ceiling of <i>, <i>",
                "Integer.floor of <i>, <i>",
                "Integer.positive of <i>",
                "«Date.get_year of <d>¦(Date.to_year_month_day of <d>).1»",
                "Date.get_month of <d>",
                "Date.get_day of <d>",
                "Date.month_to_integer of <n>",
            ],
            Decimal => &[
                "<r> «+¦+.» <r>",
                "<r> - <r>",
                "<r> * <r>",
                "<r> / <r>",
                "<i> / <i>",
                "<m> / <m>",
                "<u> / <u>",
                "(<d> - <d>) / 7 day",
                "- <r>",
                "decimal of <i>",
                "«decimal of <m>¦<m> / $1»",
                "round of <r>",
                "Decimal.truncate of <r>",
                "Decimal.round_by_excess of <r>",
                "Decimal.round_by_default of <r>",
                "Decimal.round_to_decimal of <r>, <s>",
                "Decimal.positive of <r>",
                "Decimal.ceiling of <r>, <r>",
                "Decimal.floor of <r>, <r>",
                "Decimal.sum of [<r>; <r>]",
            ],
            Money => &[
                "<m> «+¦+$» <m>",
                "<m> - <m>",
                "«<m> * <r>¦<r> * <m>¦<m> *$ <r>»",
                "«<m> * <i>¦<i> * <m>¦<m> * (decimal of <i>)»",
                "<m> / <r>",
                "<m> / <i>",
                "- <m>",
                "money of <r>",
                "«money of <i>¦money of (decimal of <i>)»",
                "round of <m>",
                "threshold",
                "<p>.income",
                "«share of <a>¦share of <a>.1, <a=>.2¦let @x equals <a> in share of @x.1, @x.2¦\
                 let @x equals <a> in share of @x»",
                "«sum money of <M>¦Money.sum of <M>»",
                "Money.truncate of <m>",
                "Money.round_by_excess of <m>",
                "Money.round_by_default of <m>",
                "Money.round_to_decimal of <m>, <s>",
                "Money.in_excess of <m>, <m>",
                "Money.in_default of <m>, <m>",
                "Money.positive of <m>",
                "Money.min of <m>, <m>",
                "Money.floor of <m>, <m>",
            ],
            Date => &[
                "«<d> + <u>¦<u> + <d>¦<d> +@ <u>»",
                "«<d> - <u>¦<d> + (- <u>)»",
                "<p>.born",
                "<e>.begin",
                "<e>.end",
                "Date.add_round_down of <d>, <u>",
                "Date.add_round_up of <d>, <u>",
                "Date.sub_round_down of <d>, <u>",
                "Date.sub_round_up of <d>, <u>",
                "Date.of_year_month_day of (2020 + <s>), (5 + <s>), (26 + <s>)",
                "Date.first_day_of_month of <d>",
                "Date.last_day_of_month of <d>",
                "Date.first_day_of_year of <d>",
                "Date.last_day_of_year of <d>",
                "Date.max of <d>, <d>",
                "MonthYear.last_day_of_month of (MonthYear.from_date of <d>)",
            ],
            Duration => &[
                "<u> «+¦+^» <u>",
                "«<u> - <u>¦<u> + (- <u>)»",
                "«<u> * <s>¦<s> * <u>»",
                "- <u>",
                "<d> - <d>",
                "Duration.positive of <u>",
                "«Duration.sum of [<u>; <u>]¦sum duration of [<u>; <u>]»",
                "Period.duration of <e>",
            ],
            Kind => &["«¦Kind.»Couple content <i>", "Family content <a>"],
            Person => &[
                "«Person { -- age: <i> -- income: <m> -- born: <d> }¦\
                 Person { -- born: <d> -- age: <i> -- income: <m> }»",
                "«<p> but replace { -- age: <i> }¦\
                 let @x equals <p> in Person { -- age: <i> -- income: @x.income -- born: @x.born }»",
            ],
            Period => &[
                "Period { -- begin: <d> -- end: <d> }",
                "Period.join of <e>, <e>",
                "Period.of_year of (2020 + <s>)",
                "Period.of_month_and_year of <n>, (2020 + <s>)",
            ],
            Month => {
                &["Date.integer_to_month of (4 + <s>)", "(MonthYear.from_date of <d>).month_name"]
            }
            Pair => &["(<i>, <m>)"],
            List(_) => &[
                "[<t>; <t>]",
                "<l> ++ <l>",
                "«[] ++ <l>¦[] ++ [] ++ <l>¦(List.reverse of []) ++ <l>»",
                "combine all @x among <l> in @y initially [] with if <b x:t> then List.reverse of @y else @y ++ [@x]",
                "list of @x among <l> such that <b x:t>",
                "map each @x among <I> to <t x:i>",
                "«map each @x among <I> such that <b x:i> to <t x:i>¦\
                 map each @x among (list of @x among <I> such that <b x:i>) to <t x:i>»",
                "map each (@x, @y) among (<I>, <M>) to <t x:i y:m>",
                "«map each (@x, @y) among <A> to <t x:i y:m>¦\
                 map each @z among <A> to let (@x, @y) equals @z in <t x:i y:m>»",
                "«map each (@x, @y, @z) among ([<t>], [<i>], [<m>]) to @x¦\
                 map each @z among ([<t>], [<i>], [<m>]) to @z.1»",
                "«sort <l> in increasing order¦sort all @x among <l> in increasing order of @x»",
                "sort all @x among <l> in «de¦in»creasing order of <i x:t>",
                "«sort all @x among <l> in decreasing order of <b x:t> and then <m x:t>¦\
                 sort all @x among <l> in decreasing order of (<b x:t>, <m x:t>)»",
                "combine all @x among <l> in @y initially [] with if @y contains @x then @y else @y ++ [@x]",
                "List.reverse of <l>",
                "List.remove_nth_element of <l>, <s>",
                "List.remove_first_element of <l>",
                "List.remove_last_element of <l>",
            ],
            Optional(_) => &[
                "Present content <t>",
                "if <b> then Absent else Present content <t>",
                "content of @x among <l> such that <b x:t>",
                "combine all @x among <l> in @y initially Absent with \
                 if @y = Absent then Present content @x else @y",
                "combine all @x among <l> in @y initially Absent with match @y with pattern \
                 -- Present content @z: (if @z < @x then @y else Present content @x) \
                 -- Absent: Present content @x",
                "List.nth_element of <l>, <s>",
                "List.first_element of <l>",
                "List.last_element of <l>",
            ],
        }
    }

    fn library_templates(self) -> &'static [&'static str] {
        match self {
            List(Integer) => &["List.sequence of <s>, <s>"],
            List(Period) => &[
                "Period.split_by_month of Period { -- begin: <d> -- end: |2024-03-01| }",
                "Period.split_by_year of <n>, <e>",
                "map each @x among (Period.sort_by_date of [(<e>, 1); (<e>, 2); (<e>, 3)]) to @x.1",
            ],
            Optional(Period) => {
                &["Period.intersection of <e>, <e>", "Period.find_period of <l>, <d>"]
            }
            _ => &[],
        }
    }
}

/// For a result `<w>` of any type.
const CONTROL: &[&str] = &[
    "«if <b> then <w> else <w>¦if not (not <b>) then <w> else <w>»",
    "if <b> or <b> then <w> else impossible",
    "assertion <b> or <b> in <w>",
    "either of <b>, <w>, <w>",
    "let @x equals <t> in <w x:t>",
    "«let (@x, @y) equals <a> in <w x:i y:m>¦\
     let @z equals <a> in let (@x, @y) equals @z in <w x:i y:m>¦\
     let @z equals <a> in let (@x, @y) equals (@z.1, @z.2) in <w x:i y:m>»",
    "«match <k> with pattern -- Couple content @x: <w x:i> -- Family content (@y, @z): <w y:i z:m> \
     -- anything: <w>¦\
     match <k> with pattern -- Other: <w> -- Family content (@y, @z): <w y:i z:m> \
     -- Couple content @x: <w x:i> -- anything: <w=>»",
    "«match <k> with pattern -- Single: <w> -- anything: <w>¦\
     match <k> with pattern -- Single: <w> -- Couple content @x: <w> -- Family: <w=> -- Other: <w=>»",
    "match <o> with pattern -- Present content @x: <w x:t> -- Absent: <w>",
    "«maximum of [<w>; <w>]¦content of @x among [<w>; <w>] such that @x is maximum»",
    "minimum of (list of @x among [<w>; <w>] such that <b>)« or if list empty then <w>¦»",
    "content of @x among [<w>; <w>; <w>] such that <b x:w> is «maximum¦minimum»",
    "content of @x among (list of @x among [<w>] such that <b>) such that <i x:w> is minimum \
     or if list empty then <w>",
    "combine all @x among <l> in @y initially <w> with <w x:t y:w>",
    "(combine all @x among <l> in (@y, @z) initially (<w>, 0) with (<w x:t y:w z:i>, @z + 1)).1",
];

/// An expression with choices still open: `«a¦b»` is spelt `a` or `b`. Catala takes some of these
/// pairs for the same consequence, and others not.
#[derive(Clone)]
pub struct Expression(String);

impl Expression {
    pub fn spelt(&self, rng: &mut Rng) -> String {
        let mut text = self.0.clone();
        while let Some(end) = text.find('»') {
            let start = text[..end].rfind('«').expect("choices are balanced");
            let choices: Vec<&str> = text[start + '«'.len_utf8()..end].split('¦').collect();
            // Mostly the first, so that two spellings differ in few places.
            let chosen =
                choices[if rng.bool() { 0 } else { rng.usize(..choices.len()) }].to_owned();
            text.replace_range(start..end + '»'.len_utf8(), &chosen);
        }
        text.replace("§", ["v", "w"][rng.usize(..2)])
    }
}

pub struct Generator {
    pub rng: Rng,
    /// What can be named, or called with the operand `<i>`.
    pub names: Vec<(String, Type)>,
    locals: usize,
}

impl Generator {
    pub fn new(seed: u64) -> Generator {
        Generator { rng: Rng::with_seed(seed), names: Vec::new(), locals: 0 }
    }

    pub fn text(&mut self, ty: Type, depth: u32) -> String {
        self.expression(ty, depth).spelt(&mut self.rng)
    }

    pub fn expression(&mut self, ty: Type, depth: u32) -> Expression {
        Expression(self.operand(ty, depth))
    }

    fn pick<T: Copy>(&mut self, all: &[T]) -> T {
        all[self.rng.usize(..all.len())]
    }

    /// Safe beside any operator.
    fn operand(&mut self, ty: Type, depth: u32) -> String {
        if depth == 0 || self.rng.u8(..5) == 0 {
            return self.leaf(ty);
        }
        let templates = match (self.rng.u8(..4), ty.library_templates()) {
            (0, _) => CONTROL,
            (1, special @ [_, ..]) => special,
            _ => ty.templates(),
        };
        let template = self.pick(templates);
        format!("({})", self.fill(template, ty, depth - 1))
    }

    fn leaf(&mut self, ty: Type) -> String {
        let known = self.names.iter().filter(|(_, its)| *its == ty).map(|(name, _)| name.clone());
        let known: Vec<String> = known.collect();
        if let Some(name) = self.rng.choice(known).filter(|_| self.rng.u8(..4) > 0) {
            return name.replace("<i>", self.pick(&["0", "1", "2"]));
        }
        let literals: &[&str] = match ty {
            Boolean => &["true", "true", "false"],
            Integer => &["0", "1", "2", "3", "7", "12", "100", "«(-1)¦(- 1)»", "(-5)"],
            Decimal => &[
                "0.0",
                "«0.5¦50%»",
                "1.0",
                "«2.5¦2.50»",
                "(-0.5)",
                "(-1.5)",
                "0.005",
                "12.345",
                "33%",
            ],
            Money => &[
                "$0",
                "$0.01",
                "«$0.50¦$0.5»",
                "$1",
                "$2.49",
                "$149.95",
                "$1,250",
                "(-$0.50)",
                "(-$7.25)",
            ],
            Date => &[
                "|2020-02-29|",
                "|2021-01-31|",
                "|2023-02-28|",
                "|2023-12-31|",
                "|2024-01-01|",
                "|2024-01-30|",
                "|2024-03-01|",
                "|2024-03-31|",
            ],
            Duration => &[
                "«(0 day)¦(0 month)»",
                "(1 day)",
                "(30 day)",
                "(-3 day)",
                "(365 day)",
                "(1 month)",
                "(-1 month)",
                "«(1 year)¦(12 month)»",
            ],
            Kind => &["«¦Kind.»Single", "Other", "(Couple content 2)", "(Family content (3, $5))"],
            Month => &["January", "February", "Date.Month.April", "December"],
            Person | Period | Pair => return format!("({})", self.fill(ty.templates()[0], ty, 0)),
            List(element) if self.rng.u8(..8) == 0 => {
                return format!("(List.remove_first_element of [{}])", self.leaf(*element));
            }
            List(element) => {
                let count = self.pick(&[1, 2, 3, 3, 3]);
                let elements: Vec<String> = (0..count).map(|_| self.leaf(*element)).collect();
                return format!("[{}]", elements.join("; "));
            }
            Optional(element) => {
                let present = format!("Present content {}", self.leaf(*element));
                return format!("(if {} then {present} else Absent)", self.rng.bool());
            }
        };
        self.pick(literals).to_owned()
    }

    /// The alternatives of a choice share their operands: the first `<i>` of each is the same one.
    /// `<i=>` repeats the last `<i>`, and `<b x:i>` may name the integer `@x`.
    fn fill(&mut self, template: &str, whole: Type, depth: u32) -> String {
        let element = match whole {
            List(element) | Optional(element) => element,
            _ => &ELEMENTS[self.rng.usize(..ELEMENTS.len())],
        };
        let type_of = |letter: &str| match letter {
            "b" => Boolean,
            "i" => Integer,
            "r" => Decimal,
            "m" => Money,
            "d" => Date,
            "u" => Duration,
            "k" => Kind,
            "p" => Person,
            "e" => Period,
            "n" => Month,
            "a" => Pair,
            "I" => List(&Integer),
            "M" => List(&Money),
            "A" => List(&Pair),
            "t" => *element,
            "l" => List(element),
            "o" => Optional(element),
            _ => whole,
        };
        self.locals += 1;
        let local = self.locals;
        let mut made: Vec<(&str, String)> = Vec::new();
        let (mut used, mut used_before_choice) = (Vec::<&str>::new(), 0);
        let (mut text, mut rest) = (String::new(), template);
        while let Some(next) = rest.chars().next() {
            rest = &rest[next.len_utf8()..];
            match next {
                '<' if rest.starts_with(char::is_alphabetic) => {
                    let (written, after) = rest.split_once('>').expect("an operand ends");
                    let hole = written.trim_end_matches('=');
                    if hole == written {
                        used.push(hole);
                    }
                    let nth = used.iter().filter(|known| **known == hole).count() - 1;
                    if made.iter().filter(|(known, _)| *known == hole).count() <= nth {
                        let outer = self.names.len();
                        for (name, letter) in hole.split(' ').filter_map(|it| it.split_once(':')) {
                            self.names.push((format!("§{name}{local}"), type_of(letter)));
                        }
                        let operand = match &hole[..1] {
                            "s" => format!("({})", self.rng.i8(-3..=6)),
                            letter => self.operand(type_of(letter), depth),
                        };
                        self.names.truncate(outer);
                        made.push((hole, operand));
                    }
                    let mut same = made.iter().filter(|(known, _)| *known == hole);
                    text += &same.nth(nth).expect("it was just made").1;
                    rest = after;
                }
                '@' if rest.starts_with(['x', 'y', 'z']) => {
                    text += &format!("§{}{local}", &rest[..1]);
                    rest = &rest[1..];
                }
                _ => {
                    match next {
                        '«' => used_before_choice = used.len(),
                        '¦' => used.truncate(used_before_choice),
                        _ => {}
                    }
                    text.push(next);
                }
            }
        }
        text
    }
}
