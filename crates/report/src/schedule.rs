//! The result of `schedule`.

mod prose;

use std::sync::Arc;

use casuist_analysis::{self as analysis, Form, Part, PieceResult, Schedule};
use casuist_core::{Datum, Number, Shape};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value as Json;

use crate::case::data::Failure;
use crate::entry::Entry;
use crate::exit::{Exit, verdicts};
use crate::json::{EntryName, Rule, VERSION, Version, each};
use crate::render::{Render, View};

pub struct Report {
    /// The output or expression, as the user wrote it, with its shape.
    pub of: (String, Shape),
    pub range: [Number; 2],
    pub law: Followed,
    pub against: Option<Followed>,
}

/// The schedule under one version of the law.
pub struct Followed {
    pub entry: Arc<Entry>,
    pub inputs: Vec<Datum>,
    pub by: Part,
    pub schedule: Schedule,
}

#[derive(Serialize, JsonSchema)]
#[schemars(title = "The result of `schedule`")]
pub struct Data {
    version: Version,
    of: String,
    by: String,
    from: Json,
    to: Json,
    verdict: Verdict,
    #[serde(flatten)]
    law: Law,
    /// The same under the old law.
    #[serde(skip_serializing_if = "Option::is_none")]
    against: Option<Law>,
}

#[derive(Serialize, JsonSchema)]
struct Law {
    #[serde(flatten)]
    name: EntryName,
    input: Json,
    pieces: Vec<Piece>,
    jumps: Vec<Jump>,
}

/// At each input `x` of a piece with values, the output is within `error` of `start + slope * (x - from)`.
#[derive(Serialize, JsonSchema)]
struct Piece {
    from: Json,
    to: Json,
    #[schemars(extend("enum" = ["line", "steps", "curve", "fails", "excluded", "unsettled"]))]
    kind: &'static str,
    start: Option<Json>,
    end: Option<Json>,
    /// In whole units of currency, not cents, and in days.
    slope: Option<Json>,
    error: Option<Json>,
    /// Those that apply at `from`.
    rules: Vec<Rule>,
    #[serde(skip_serializing_if = "Option::is_none")]
    failure: Option<Failure>,
    /// Why it is unsettled.
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Jump {
    /// The first input after it.
    at: Json,
    before: Json,
    after: Json,
    rules: Vec<Rule>,
}

verdicts!(Verdict {
    Settled("settled") => Good,
    Unknown("unknown") => Unknown,
});

pub fn kind(piece: &analysis::Piece) -> &'static str {
    match &piece.result {
        PieceResult::Values(values) => match values.form {
            Form::Line => "line",
            Form::Steps => "steps",
            Form::Curve => "curve",
        },
        PieceResult::Fails(_) => "fails",
        PieceResult::Excluded => "excluded",
        PieceResult::Unsettled(_) => "unsettled",
    }
}

impl Report {
    pub fn verdict(&self) -> Verdict {
        let mut pieces = self.versions().flat_map(|it| &it.schedule.pieces);
        if pieces.any(|it| matches!(it.result, PieceResult::Unsettled(_))) {
            Verdict::Unknown
        } else {
            Verdict::Settled
        }
    }

    /// The old one first.
    pub fn versions(&self) -> impl Iterator<Item = &Followed> {
        self.against.iter().chain([&self.law])
    }

    pub fn output(&self, value: &Number) -> Datum {
        if self.of.1 == Shape::Bool {
            Datum::Bool(!value.is_zero())
        } else {
            Datum::Number(value.clone())
        }
    }

    /// The shape of a difference between two outputs.
    pub fn measure(&self) -> Shape {
        if let Shape::Date | Shape::Bool = self.of.1 { Shape::Integer } else { self.of.1.clone() }
    }

    /// With amounts in whole units.
    pub fn slope(&self, values: &analysis::Values) -> Number {
        let cents = |shape: &Shape| Number::integer(if *shape == Shape::Money { 100 } else { 1 });
        (&values.slope * &cents(&self.law.by.shape)).div_or_zero(&cents(&self.of.1))
    }

    fn write(&self, shape: &Shape, value: &Number) -> Json {
        self.law.entry.unit().write_value(shape, &Datum::Number(value.clone()))
    }

    fn law(&self, Followed { entry, inputs, by, schedule }: &Followed) -> Law {
        let output = |value: &Number| entry.unit().write_value(&self.of.1, &self.output(value));
        let piece = |piece: &analysis::Piece| {
            let values =
                if let PieceResult::Values(values) = &piece.result { Some(values) } else { None };
            Piece {
                from: self.write(&by.shape, &piece.range[0]),
                to: self.write(&by.shape, &piece.range[1]),
                kind: kind(piece),
                start: values.map(|it| output(&it.start)),
                end: values.map(|it| output(&it.end)),
                slope: values.map(|it| self.write(&Shape::Decimal, &self.slope(it))),
                error: values.map(|it| self.write(&self.measure(), &it.error)),
                rules: values.map_or_else(Vec::new, |it| each(&it.rules)),
                failure: if let PieceResult::Fails(fault) = &piece.result {
                    Some(fault.into())
                } else {
                    None
                },
                reason: if let PieceResult::Unsettled(why) = &piece.result {
                    Some(why.clone())
                } else {
                    None
                },
            }
        };
        let jump = |it: &analysis::Jump| Jump {
            at: self.write(&by.shape, &it.at),
            before: output(&it.before),
            after: output(&it.after),
            rules: each(&it.rules),
        };
        Law {
            name: (&**entry).into(),
            input: entry.unit().write_inputs(entry.signature(), inputs),
            pieces: schedule.pieces.iter().map(piece).collect(),
            jumps: schedule.jumps.iter().map(jump).collect(),
        }
    }
}

impl Render for Report {
    type Data = Data;

    fn exit(&self) -> Exit {
        self.verdict().exit()
    }

    fn text(&self, _: View) -> String {
        prose::text(self)
    }

    fn data(&self, _: View) -> Data {
        let [from, to] = self.range.each_ref().map(|it| self.write(&self.law.by.shape, it));
        Data {
            version: VERSION,
            of: self.of.0.clone(),
            by: self.law.by.name.clone(),
            from,
            to,
            verdict: self.verdict(),
            law: self.law(&self.law),
            against: self.against.as_ref().map(|it| self.law(it)),
        }
    }
}

impl Report {
    /// A row for each piece.
    pub fn csv(&self) -> String {
        prose::csv(self)
    }
}
