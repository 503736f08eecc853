//! Well-typed Catala expressions, from a table of forms.

use fastrand::Rng;

/// What fills `'a` in a form whose result does not, and `'b`. [`PRELUDE`] declares the last two.
pub const ELEMENTS: [&str; 10] = [
    "boolean",
    "integer",
    "decimal",
    "money",
    "date",
    "duration",
    "(integer, boolean)",
    "optional of money",
    "Kind",
    "Item",
];

pub const PRELUDE: &str = "\
declaration enumeration Kind:
  -- Plain
  -- Rare
  -- Counted content integer
declaration structure Item:
  data price content money
  data kind content Kind
declaration share content decimal depends on part content integer, whole content integer
  equals part / whole
declaration second content anything of type t
  depends on a content anything of type t, b content anything of type t
  equals b
";

/// A result's type, and text in which `` `type` `` is any expression of that type, and
/// `` `type; x: other` `` is one that may also name `x`.
pub type Form = (&'static str, &'static str);

/// The forms that can fail whatever their operands' types.
pub const RISKY: &[Form] = &[
    ("decimal", "`integer` / `integer`"),
    ("decimal", "`decimal` / `decimal`"),
    ("decimal", "`money` / `money`"),
    ("decimal", "`duration` / `duration`"),
    ("decimal", "(`date` - `date`) / (`integer` * 1 day)"),
    ("decimal", "share of `integer`, `integer`"),
    ("money", "`money` / `decimal`"),
    ("money", "`money` / `integer`"),
    ("date", "Date.of_year_month_day of 2023, `integer`, `integer`"),
    ("date", "Date.of_year_month_day of `integer`, 2, 29"),
    ("'a", "if `boolean` then `'a` else impossible"),
    ("'a", "assertion `boolean` in `'a`"),
    ("'a", "maximum of `list of 'a`"),
    ("'a", "minimum of `list of 'a`"),
    ("'a", "content of x among `list of 'a` such that `'b; x: 'a` is maximum"),
    ("list of 'a", "map each (x, y) among (`list of 'a`, `list of 'b`) to `'a; x: 'a; y: 'b`"),
];

pub const USUAL: &[Form] = &[
    ("boolean", "not `boolean`"),
    ("boolean", "`boolean` and `boolean`"),
    ("boolean", "`boolean` or `boolean`"),
    ("boolean", "`boolean` xor `boolean`"),
    ("boolean", "`'a` = `'a`"),
    ("boolean", "`'a` != `'a`"),
    ("boolean", "`'a` < `'a`"),
    ("boolean", "`'a` <= `'a`"),
    ("boolean", "`'a` > `'a`"),
    ("boolean", "`'a` >= `'a`"),
    ("boolean", "`integer` < `integer`"),
    ("boolean", "`integer` = `integer`"),
    ("boolean", "`money` >= `money`"),
    ("boolean", "`date` <= `date`"),
    ("boolean", "`list of 'a` = `list of 'a`"),
    ("boolean", "`list of 'a` < `list of 'a`"),
    ("boolean", "`Kind` with pattern Rare"),
    ("boolean", "`Kind` with pattern Counted content x and `boolean; x: integer`"),
    ("boolean", "`(integer, boolean)`.2"),
    ("boolean", "`list of 'a` contains `'a`"),
    ("boolean", "exists x among `list of 'a` such that `boolean; x: 'a`"),
    ("boolean", "for all x among `list of 'a` we have `boolean; x: 'a`"),
    ("boolean", "Date.is_old_enough_rounding_up of `date`, `duration`, `date`"),
    ("boolean", "(Date.day_of_week of `date`) < Date.Day_of_week.Thursday"),
    ("boolean", "MonthYear.is_in_the_month of (MonthYear.from_date of `date`), `date`"),
    ("integer", "`integer` + `integer`"),
    ("integer", "`integer` - `integer`"),
    ("integer", "`integer` * `integer`"),
    ("integer", "- `integer`"),
    ("integer", "integer of `decimal`"),
    ("integer", "integer of `money`"),
    ("integer", "Integer.max of `integer`, `integer`"),
    ("integer", "number of `list of 'a`"),
    ("integer", "Integer.sum of `list of integer`"),
    ("integer", "Date.get_year of `date`"),
    ("integer", "Date.get_month of `date`"),
    ("integer", "Date.get_day of `date`"),
    ("decimal", "`decimal` + `decimal`"),
    ("decimal", "`decimal` - `decimal`"),
    ("decimal", "`decimal` * `decimal`"),
    ("decimal", "`integer` / 3"),
    ("decimal", "- `decimal`"),
    ("decimal", "decimal of `integer`"),
    ("decimal", "decimal of `money`"),
    ("decimal", "round of `decimal`"),
    ("decimal", "Decimal.round_by_default of `decimal`"),
    ("decimal", "Decimal.round_by_excess of `decimal`"),
    ("decimal", "Decimal.round_to_decimal of `decimal`, 1"),
    ("decimal", "Decimal.round_to_decimal of `decimal`, (if `boolean` then 2 else -1)"),
    ("money", "`money` + `money`"),
    ("money", "`money` - `money`"),
    ("money", "`money` * `decimal`"),
    ("money", "`decimal` * `money`"),
    ("money", "`money` * `integer`"),
    ("money", "`money` * 50%"),
    ("money", "- `money`"),
    ("money", "money of `decimal`"),
    ("money", "money of `integer`"),
    ("money", "round of `money`"),
    ("money", "Money.truncate of `money`"),
    ("money", "Money.round_to_decimal of `money`, 1"),
    ("money", "Money.sum of `list of money`"),
    ("money", "`Item`.price"),
    ("date", "`date` + `duration`"),
    ("date", "`date` - `duration`"),
    ("date", "`date` + 1 month"),
    ("date", "`date` - 1 year"),
    ("date", "Date.add_round_down of `date`, `duration`"),
    ("date", "Date.add_round_up of `date`, `duration`"),
    ("date", "Date.first_day_of_month of `date`"),
    ("date", "Date.last_day_of_month of `date`"),
    ("date", "Date.last_day_of_year of `date`"),
    ("duration", "`duration` + `duration`"),
    ("duration", "`duration` - `duration`"),
    ("duration", "- `duration`"),
    ("duration", "`duration` * `integer`"),
    ("duration", "`integer` * 1 month"),
    ("duration", "`date` - `date`"),
    ("duration", "Period.duration of Period { -- begin: `date` -- end: `date` }"),
    ("(integer, boolean)", "(`integer`, `boolean`)"),
    ("Kind", "Counted content `integer`"),
    ("Kind", "`Item`.kind"),
    ("Item", "Item { -- kind: `Kind` -- price: `money` }"),
    ("Item", "`Item` but replace { -- price: `money` }"),
    ("optional of 'a", "Present content `'a`"),
    ("optional of 'a", "content of x among `list of 'a` such that `boolean; x: 'a`"),
    ("optional of 'a", "List.nth_element of `list of 'a`, `integer`"),
    ("optional of 'a", "List.last_element of `list of 'a`"),
    ("list of 'a", "[`'a`; `'a`]"),
    ("list of 'a", "`list of 'a` ++ `list of 'a`"),
    ("list of 'a", "list of x among `list of 'a` such that `boolean; x: 'a`"),
    ("list of 'a", "map each x among `list of 'b` to `'a; x: 'b`"),
    ("list of 'a", "map each x among `list of 'b` such that `boolean; x: 'b` to `'a; x: 'b`"),
    ("list of 'a", "List.reverse of `list of 'a`"),
    ("list of 'a", "List.remove_nth_element of `list of 'a`, `integer`"),
    // Sorting is by keys that can always be compared: see the known differences in docs/catala.md.
    ("list of integer", "sort `list of integer` in increasing order"),
    ("list of 'a", "sort all x among `list of 'a` in decreasing order of `Kind; x: 'a`"),
    (
        "list of 'a",
        "sort all x among `list of 'a` in increasing order of `boolean; x: 'a` and then `money; x: 'a`",
    ),
    (
        "list of integer",
        "let x equals `integer` in List.sequence of x, (Integer.min of `integer`, (x + 2))",
    ),
    ("'a", "if `boolean` then `'a` else `'a`"),
    ("'a", "let x equals `'b` in `'a; x: 'b`"),
    ("'a", "let (x, y) equals `(integer, boolean)` in `'a; x: integer; y: boolean`"),
    ("'a", "second of `'a`, `'a`"),
    (
        "'a",
        "match `Kind` with pattern -- Plain: `'a` -- Rare: `'a` -- Counted content x: `'a; x: integer`",
    ),
    ("'a", "match `Kind` with pattern -- Rare: `'a` -- anything: `'a`"),
    ("'a", "match `optional of 'b` with pattern -- Present content x: `'a; x: 'b` -- Absent: `'a`"),
    ("'a", "combine all x among `list of 'b` in y initially `'a` with `'a; x: 'b; y: 'a`"),
    ("'a", "maximum of `list of 'a` or if list empty then `'a`"),
    (
        "'a",
        "content of x among `list of 'a` such that `'b; x: 'a` is minimum or if list empty then `'a`",
    ),
];

/// What an expression may name, innermost last, each with its type.
pub type Names = Vec<(String, String)>;

pub struct Writer {
    pub rng: Rng,
    /// The share of forms that are risky.
    pub risk: f64,
    pub usual: &'static [Form],
    pub risky: &'static [Form],
    /// Further forms that the program's own declarations allow.
    pub calls: Vec<Form>,
}

impl Writer {
    pub fn new(rng: Rng, risk: f64) -> Writer {
        Writer { rng, risk, usual: USUAL, risky: RISKY, calls: Vec::new() }
    }

    pub fn expression(&mut self, ty: &str, names: &Names, depth: u32) -> String {
        if depth == 0 || self.rng.u8(..5) == 0 {
            return self.leaf(ty, names);
        }
        let table = if self.rng.f64() < self.risk { self.risky } else { self.usual };
        let fitting = table.iter().chain(&self.calls).filter_map(|(result, text)| {
            let element = match result.strip_suffix("'a") {
                // A list of lists of lists would only be slow.
                Some("") if ty.starts_with("list") && text.contains("list of") => return None,
                Some(prefix) => Some(ty.strip_prefix(prefix)?),
                None if *result == ty => None,
                None => return None,
            };
            Some((*text, element))
        });
        let fitting: Vec<_> = fitting.collect();
        match self.rng.choice(fitting) {
            Some((text, element)) => self.fill(text, element, names, depth - 1),
            None => self.leaf(ty, names),
        }
    }

    pub fn fill(&mut self, text: &str, element: Option<&str>, names: &Names, depth: u32) -> String {
        let (a, b) = (element.unwrap_or_else(|| self.element()), self.element());
        let text = text.replace("'a", a).replace("'b", b);
        let pieces = text.split('`').enumerate().map(|(index, piece)| {
            if index % 2 == 0 {
                return piece.to_owned();
            }
            let mut parts = piece.split("; ");
            let (ty, mut names) = (parts.next().unwrap(), names.clone());
            for (name, ty) in parts.map(|binder| binder.split_once(": ").unwrap()) {
                names.retain(|(known, _)| known != name);
                names.push((name.into(), ty.into()));
            }
            self.expression(ty, &names, depth)
        });
        format!("({})", pieces.collect::<String>())
    }

    /// Integers most often, since they tie the parts of a program together.
    pub fn element(&mut self) -> &'static str {
        ELEMENTS.get(self.rng.usize(..ELEMENTS.len() + 4)).unwrap_or(&"integer")
    }

    fn leaf(&mut self, ty: &str, names: &Names) -> String {
        let known: Vec<&String> = names.iter().filter(|it| it.1 == ty).map(|it| &it.0).collect();
        match known.last() {
            Some(&innermost) if self.rng.u8(..3) == 0 => innermost.clone(),
            Some(_) if self.rng.u8(..4) > 0 => self.rng.choice(known).unwrap().clone(),
            _ => self.literal(ty, names),
        }
    }

    fn literal(&mut self, ty: &str, names: &Names) -> String {
        let list = ["[`'a`]", "[`'a`; `'a`; `'a`]", "[`'a`; `'a`]", "second of [`'a`], []"];
        let optional = ["Present content `'a`", "second of (Present content `'a`), Absent"];
        let (texts, element): (&[&str], _) = match ty {
            "boolean" => (&["true", "false", "`integer` > 0"], None),
            "integer" => (&["0", "1", "2", "-1", "3", "12"], None),
            "decimal" => (&["0.0", "0.5", "-1.5", "2.5", "33%", "`integer` / 2"], None),
            "money" => (&["$0", "$0.01", "$1.50", "-$2.50", "$1,000", "$0.25 * `integer`"], None),
            "date" => (&["|2024-02-29|", "|2023-01-31|", "|2024-01-30| + 1 day * `integer`"], None),
            "duration" => (&["0 day", "30 day", "1 month", "1 year", "1 day * `integer`"], None),
            "(integer, boolean)" => (&["(`integer`, `boolean`)"], None),
            "Kind" => (&["Plain", "Rare", "Counted content `integer`"], None),
            "Item" => (&["Item { -- price: `money` -- kind: `Kind` }"], None),
            _ => match ty.strip_prefix("list of ") {
                Some(element) => (&list, Some(element)),
                None => (&optional, ty.strip_prefix("optional of ")),
            },
        };
        let text = self.rng.choice(texts).unwrap();
        self.fill(text, element, names, 0)
    }
}
