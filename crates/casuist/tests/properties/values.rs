//! Inputs for the generated programs.

use casuist_core::{Datum, Number, Shape, calendar};
use fastrand::Rng;

/// Often a half, a month's end or a leap day, where rounding and the calendar go wrong.
pub fn awkward(rng: &mut Rng, shape: &Shape, longest: usize) -> Option<Datum> {
    let small = |rng: &mut Rng| {
        let limit = rng.choice([2, 2, 4, 13, 32, 3000]).unwrap();
        rng.i64(-limit / 2..=limit)
    };
    Some(match shape {
        Shape::Bool => Datum::Bool(rng.bool()),
        Shape::Integer => Datum::integer(small(rng)),
        Shape::Decimal => {
            Datum::Number(Number::fraction(small(rng), rng.choice([1, 2, 3, 20, 200])?))
        }
        Shape::Money => Datum::integer(small(rng) * rng.choice([1, 5, 50, 100_001])?),
        Shape::Date => {
            let any_year = rng.i64(..).rem_euclid(10_000);
            let year = rng.choice([0, 1900, 2000, 2023, 2024, 2024, 9999, any_year])?;
            let (month, day) =
                (rng.choice([1, 2, 2, 3, 8, 11, 12])?, rng.choice([1, 15, 28, 29, 30, 31, 31])?);
            Datum::Number(
                (1..=day).rev().find_map(|day| calendar::day_from_parts(year, month, day))?,
            )
        }
        Shape::Duration => {
            let units =
                rng.choice([[0, 0, 1], [0, 0, 1], [0, 1, 0], [1, 0, 0], [1, 1, 0], [1, 1, 1]])?;
            Datum::Duration(Box::new(units.map(|unit| (unit * small(rng)).into())))
        }
        Shape::List(element) => {
            let elements = (0..rng.usize(..=longest)).map(|_| awkward(rng, element, longest));
            Datum::List(elements.collect::<Option<_>>()?)
        }
        Shape::Tuple(_) | Shape::Record(_) => {
            let fields =
                shape.fields().into_iter().map(|field| awkward(rng, &field.shape, longest));
            Datum::Record(fields.collect::<Option<_>>()?)
        }
        Shape::Optional(_) | Shape::Variant(_) => {
            let (case, payload) = rng.choice((0..).zip(shape.payloads()).collect::<Vec<_>>())?;
            Datum::Variant(
                case,
                payload.and_then(|shape| awkward(rng, shape, longest)).map(Box::new),
            )
        }
        _ => return None,
    })
}

/// Every value that the assumptions of [`crate::laws::small`] allow.
pub fn all_values(shape: &Shape, longest: usize) -> Vec<Datum> {
    match shape {
        Shape::Bool => [false, true].map(Datum::Bool).into(),
        Shape::Integer => (-1..=2).map(Datum::integer).collect(),
        Shape::Money => [0, 1, -250].map(Datum::integer).into(),
        Shape::Decimal => {
            [0, 1, -3].map(|halves| Datum::Number(Number::fraction(halves, 2))).into()
        }
        Shape::Date => ["2024-02-28", "2024-02-29", "2024-03-01"]
            .map(|day| Datum::Number(calendar::parse_day(day).unwrap()))
            .into(),
        Shape::Variant(_) => {
            let counted = Datum::Variant(2, Some(Datum::integer(0).into()));
            vec![Datum::Variant(0, None), Datum::Variant(1, None), counted]
        }
        Shape::Optional(present) => all_values(present, longest)
            .into_iter()
            .map(Datum::present)
            .chain([Datum::ABSENT])
            .collect(),
        Shape::List(_) => (0..=longest)
            .flat_map(|length| product(vec![vec![Datum::integer(0), Datum::integer(1)]; length]))
            .map(Datum::List)
            .collect(),
        _ => panic!("no small input has the shape {shape:?}"),
    }
}

/// Every way to pick one value from each of the choices.
pub fn product(choices: Vec<Vec<Datum>>) -> Vec<Vec<Datum>> {
    choices.iter().fold(vec![Vec::new()], |starts, values| {
        let extended = starts.iter().flat_map(|start| {
            values.iter().map(move |value| [start, std::slice::from_ref(value)].concat())
        });
        extended.collect()
    })
}
