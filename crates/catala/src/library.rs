//! The standard library. It is written once, in English, and read in French through a glossary.

use std::sync::OnceLock;

use casuist_core::ir::{DateRounding, Primitive};
use casuist_core::{Source, SourceKind};
use rustc_hash::FxHashMap;

use crate::dialect::Dialect;
use crate::model::*;
use crate::syntax::{self, Item, Part};
use crate::{check, problem};

/// Each may use those before it. Only the library sees the first.
const MODULES: [(&str, &str); 9] = [
    ("Native", include_str!("../stdlib/native.catala_en")),
    ("Integer", include_str!("../stdlib/integer.catala_en")),
    ("Decimal", include_str!("../stdlib/decimal.catala_en")),
    ("Money", include_str!("../stdlib/money.catala_en")),
    ("Duration", include_str!("../stdlib/duration.catala_en")),
    ("List", include_str!("../stdlib/list.catala_en")),
    ("Date", include_str!("../stdlib/date.catala_en")),
    ("MonthYear", include_str!("../stdlib/month_year.catala_en")),
    ("Period", include_str!("../stdlib/period.catala_en")),
];

const NATIVES: [(&str, Primitive); 10] = [
    ("whole_below", Primitive::Floor),
    ("power_of_ten", Primitive::PowerOfTen),
    ("later_rounding_down", Primitive::AddToDate(DateRounding::Down)),
    ("later_rounding_up", Primitive::AddToDate(DateRounding::Up)),
    ("date_from_parts", Primitive::DateFromParts),
    ("date_parts", Primitive::DateParts),
    ("range", Primitive::Range),
    ("nth", Primitive::Nth),
    ("without_nth", Primitive::RemoveNth),
    ("reversed", Primitive::Reverse),
];

/// The modules by their short names, keyed by whether they are the French ones. Loaded on first use.
#[derive(Default)]
pub struct Library(FxHashMap<bool, Names<ModuleId>>);

impl Library {
    pub fn modules(&mut self, world: &mut World, dialect: Dialect) -> &Names<ModuleId> {
        let is_french = dialect == Dialect::French;
        self.0.entry(is_french).or_insert_with(|| add_modules(world, is_french))
    }

    /// By its long name, such as `Date_fr`.
    pub fn module_named(&mut self, world: &mut World, name: &str) -> Option<ModuleId> {
        let (dialect, short) = match name.rsplit_once('_')? {
            (short, "en") => (Dialect::English, short),
            (short, "fr") => (Dialect::French, in_french(short)),
            _ => return None,
        };
        self.modules(world, dialect).get(short).copied()
    }
}

fn add_modules(world: &mut World, is_french: bool) -> Names<ModuleId> {
    let rename: syntax::Renaming = if is_french { in_french } else { |name| name };
    let (mut modules, mut problems) = (Names::default(), Vec::new());
    for (name, text) in MODULES {
        let path = format!("<standard library>/{name}");
        let source = world.sources.add(Source::new(path, text.into(), SourceKind::Library));
        let file = syntax::parse_file(text, source, Dialect::English, rename, &mut problems);
        let items = file.parts.into_iter().filter_map(|part| match part {
            Part::Item { item, is_public } => Some((item, is_public)),
            Part::Directive(_) => None,
        });
        let mut items: Vec<(Item, bool)> = items.collect();
        // The French structure has the month first, which decides how it is ordered and shown.
        if let ("MonthYear", true, (Item::Structure { fields, .. }, _)) =
            (name, is_french, &mut items[0])
        {
            fields.reverse();
        }
        let module = Module::new(
            Some(rename(name).into()),
            Dialect::English,
            Role::Library,
            modules.clone(),
        );
        let natives = modules.is_empty().then_some(&native as check::Supplier);
        let id = check::add_module(world, module, &items, natives, &mut problems);
        modules.insert(rename(name).into(), id);
    }
    let problems = problem::diagnose(problems, &world.sources);
    assert!(problems.is_empty(), "the standard library is ill-formed: {problems:?}");
    modules.split_off(1)
}

fn native(_: &World, global: &Global) -> Body {
    let found = NATIVES.iter().find(|(name, _)| **name == *global.name.text);
    Body::Primitive(found.expect("every native function has a primitive").1)
}

fn in_french(name: &str) -> &str {
    static GLOSSARY: OnceLock<FxHashMap<&str, &str>> = OnceLock::new();
    let lines = || include_str!("../stdlib/french.txt").lines();
    let glossary =
        GLOSSARY.get_or_init(|| lines().filter_map(|line| line.split_once(' ')).collect());
    glossary.get(name).copied().unwrap_or(name)
}
