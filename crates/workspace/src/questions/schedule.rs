//! `schedule`.

use std::sync::Arc;
use std::time::{Duration, Instant};

use casuist_analysis::{Axis, DiffReport, Difference, Part, main_input, main_output, parts_named};
use casuist_core::frontend::Framing;
use casuist_core::text::composed;
use casuist_core::{Datum, Number, Shape, calendar};
use casuist_report::schedule::{Followed, Report};
use casuist_report::{Entry, Error, Result, wording};
use serde_json::Value as Json;

use crate::input::json::JsonInput;
use crate::input::values::read_inputs;
use crate::loaded::Loaded;
use crate::options::{LONGEST_TIMEOUT, Search};
use crate::search::{DEFAULT_TIMEOUT, Planner};
use crate::workspace::Workspace;

const MOST_CHARTS: usize = 50;
const TIME_FOR_CHARTS: Duration = Duration::from_secs(20);

pub struct Schedule {
    pub entry: Option<String>,
    /// An output, or an expression over the inputs and outputs.
    pub of: String,
    /// An input, or a part of one.
    pub by: String,
    pub input: Option<JsonInput>,
    pub from: Option<String>,
    pub to: Option<String>,
    pub timeout: Option<Duration>,
}

/// One version of the law, with the household.
struct Prepared {
    entry: Arc<Entry>,
    inputs: Vec<Datum>,
    by: Part,
    /// The index of the output, then of a field at each level.
    output: Vec<usize>,
}

impl Workspace {
    /// What does this household get, for every value of one input?
    pub fn schedule(
        &self,
        loaded: &Loaded,
        against: Option<&Loaded>,
        options: &Schedule,
    ) -> Result<Report> {
        let deadline =
            Instant::now() + options.timeout.unwrap_or(DEFAULT_TIMEOUT).min(LONGEST_TIMEOUT);
        let new = self.prepare(loaded, options, None)?;
        let old = against.map(|old| self.prepare(old, options, Some(&new.entry))).transpose()?;
        let shape = |it: &Prepared| {
            (it.entry.signature().outputs.last().map(|it| it.shape.clone()), it.by.shape.clone())
        };
        if old.as_ref().is_some_and(|old| shape(old) != shape(&new)) {
            return Err(Error::new(format!(
                "`{}` or `{}` has another type in the old law",
                options.of, options.by
            )));
        }
        let [from, to] =
            [("--from", &options.from), ("--to", &options.to)].map(|(flag, it)| new.read(flag, it));
        let of = (options.of.clone(), shape(&new).0.unwrap_or(Shape::Any));
        self.follow(of, (&new, old.as_ref()), [from?, to?], deadline)
    }

    /// For each of the first differences, both versions along the input that shows it best.
    pub(super) fn schedules_of(
        &self,
        entries: [&Arc<Entry>; 2],
        result: &DiffReport,
        timeout: Duration,
    ) -> Vec<Option<Report>> {
        let deadline = Instant::now() + timeout.min(TIME_FOR_CHARTS);
        let programs = entries.map(|it| &*it.program);
        let along = |difference: &Difference| {
            let output = main_output(programs[1], difference, &result.effects)?;
            let parts = main_input(programs, difference, output)?;
            let [old, new] = [0, 1].map(|side| Prepared {
                entry: entries[side].clone(),
                inputs: [&difference.old, &difference.new][side].inputs.clone(),
                by: parts[side].clone(),
                output: output.paths[side].clone(),
            });
            let to =
                (new.by.shape == Shape::Integer).then(|| round_above(new.own(), &new.by.shape));
            let of = (output.name.clone(), output.shape.clone());
            self.follow(of, (&new, Some(&old)), [None, to], deadline).ok()
        };
        let has_time =
            |_: &&Difference| Instant::now() < deadline && !self.cx.cancel.is_cancelled();
        result.differences.iter().take(MOST_CHARTS).take_while(has_time).map(along).collect()
    }

    /// With no end given, up to a little past the last change.
    fn follow(
        &self,
        of: (String, Shape),
        (new, old): (&Prepared, Option<&Prepared>),
        [from, to]: [Option<Number>; 2],
        deadline: Instant,
    ) -> Result<Report> {
        let monitor = self.cx.cancel.monitor();
        let follow = |Prepared { entry, inputs, by, output }: &Prepared,
                      range: &[Number; 2]|
         -> Result<Followed> {
            let axis = Axis { program: &entry.program, inputs, part: by, output };
            let schedule = axis.schedule(range, deadline, &monitor)?;
            Ok(Followed { entry: entry.clone(), inputs: inputs.clone(), by: by.clone(), schedule })
        };
        let mut range = new.widest(from, to.clone());
        if range[0] > range[1] {
            return Err(Error::new("--from is above --to"));
        }
        if to.is_none() && new.by.shape != Shape::Date {
            let mut last = range[0].clone().max(new.own().clone());
            for version in old.into_iter().chain([new]) {
                last = follow(version, &range)?
                    .schedule
                    .pieces
                    .pop()
                    .into_iter()
                    .fold(last, |last, it| last.max(it.range[0].clone()));
            }
            range[1] = range[1].clone().min(round_above(&last, &new.by.shape));
        }
        Ok(Report {
            of,
            law: follow(new, &range)?,
            against: old.map(|old| follow(old, &range)).transpose()?,
            range,
        })
    }

    /// An old version leaves out the inputs that only the `new` one has, and the other way round.
    fn prepare(
        &self,
        loaded: &Loaded,
        options: &Schedule,
        new: Option<&Entry>,
    ) -> Result<Prepared> {
        if !wording::is_literate(&loaded.file.path) {
            return Err(Error::new("`schedule` needs a typed program"));
        }
        let (index, search) = (loaded.choose(options.entry.as_deref())?, Search::default());
        let framing = Planner::new(&self.cx, &search)?.framing(loaded, index);
        let entry = Arc::new(
            loaded.lower(index, &Framing { objective: Some(options.of.clone()), ..framing })?,
        );
        let (by, empty) =
            (composed(&options.by), JsonInput::new("--input", Json::Object(Default::default())));
        let given = options.input.as_ref().unwrap_or(&empty);
        let find = |entry: &Entry, key: &str| {
            let inputs = &entry.signature().inputs;
            inputs.iter().find(|it| it.name.split('#').next() == key.split('#').next()).cloned()
        };
        let mut json = given.json.clone();
        if let Some(fields) = json.as_object_mut() {
            fields.retain(|key, _| {
                new.is_none_or(|new| find(new, key).is_none()) || find(&entry, key).is_some()
            });
            let is_given = fields.keys().any(|key| key.split('#').next() == by.split('#').next());
            if let Some(input) = find(&entry, &by).filter(|_| !is_given) {
                let is_date = input.shape.holds(&|part| *part == Shape::Date);
                let first = options.from.as_deref().or(options.to.as_deref()).filter(|_| is_date);
                fields.insert(
                    input.name,
                    first.unwrap_or(if is_date { "2024-01-01" } else { "0" }).into(),
                );
            }
        }
        let inputs = read_inputs(&entry, &json).map_err(|error| given.complain(error))?;
        let mut parts = parts_named(entry.signature(), &inputs, Some(&by))?;
        parts.retain(|part| matches!(part.shape, Shape::Integer | Shape::Money | Shape::Date));
        match &parts[..] {
            [only] => {
                let output = vec![entry.signature().outputs.len() - 1];
                Ok(Prepared { entry, inputs, by: only.clone(), output })
            }
            [] => Err(Error::new(format!("`{by}` is not an amount, an integer or a date"))),
            [first, ..] => Err(Error::with_help(
                format!("`{by}` has several parts"),
                format!("name one, such as `{}`", first.name),
            )),
        }
    }
}

impl Prepared {
    fn own(&self) -> &Number {
        let Datum::Number(own) = &self.by.value else { unreachable!("an axis is a number") };
        own
    }

    fn read(&self, flag: &str, text: &Option<String>) -> Result<Option<Number>> {
        let Some(text) = text else { return Ok(None) };
        match self.entry.unit().read_value(&self.by.shape, &text.as_str().into()) {
            Ok(Datum::Number(number)) => Ok(Some(number)),
            other => Err(Error::new(format!(
                "{flag}: {}",
                other.err().map(|it| it.message).unwrap_or_default()
            ))),
        }
    }

    /// Five years either way for a date; otherwise from zero to ten million, or for a count to 200.
    fn widest(&self, from: Option<Number>, to: Option<Number>) -> [Number; 2] {
        let own = self.own();
        let [low, high] = match self.by.shape {
            Shape::Date => {
                let year = calendar::parts_of_day(own).0.to_i64().unwrap_or(0);
                let day = |year: i64, month, day| {
                    calendar::day_from_parts(year.clamp(0, 9999), month, day).expect("a day")
                };
                [day(year - 5, 1, 1), day(year + 5, 12, 31)]
            }
            Shape::Money => [Number::ZERO, 1_000_000_000.into()],
            _ => [Number::ZERO, 200.into()],
        };
        let length = &high - &low;
        let from =
            from.unwrap_or_else(|| low.min(own.clone()).min(to.clone().unwrap_or(high.clone())));
        let to =
            to.unwrap_or_else(|| if from < high { high.max(own.clone()) } else { &from + &length });
        [from, to]
    }
}

/// A round number that leaves some room above this one.
fn round_above(last: &Number, shape: &Shape) -> Number {
    let least = Number::integer(if *shape == Shape::Money { 100_000 } else { 10 });
    let wanted = (last * &Number::fraction(6, 5)).max(least);
    let powers = (0..).map_while(Number::power_of_ten);
    let mut round =
        powers.flat_map(|power| [10, 15, 20, 30, 40, 50, 75].map(|it| &power * &it.into()));
    round.find(|it| *it >= wanted).unwrap_or(wanted)
}
