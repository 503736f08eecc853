//! The compiled formula gives what the machine gives, at the edges of a machine word too.

use casuist_analysis::{Ending, Monitor, RowRunner, Specialised};
use casuist_core::{Datum, Number};
use fastrand::Rng;

use super::laws;
use super::oracle::Oracle;
use crate::harness::for_each_seed;

const EDGES: [i64; 7] =
    [i64::MIN, i64::MIN + 1, -(1 << 32), 3_037_000_500, 1 << 62, i64::MAX - 1, i64::MAX];

fn at_the_edges(rng: &mut Rng, datum: &Datum) -> Datum {
    let mut each = |parts: &[Datum]| parts.iter().map(|it| at_the_edges(rng, it)).collect();
    match datum {
        Datum::List(items) => Datum::List(each(items)),
        Datum::Record(fields) => Datum::Record(each(fields)),
        Datum::Number(number) if rng.u8(..3) == 0 => {
            let edge = Number::integer(rng.choice(EDGES).unwrap());
            Datum::Number(if number.is_integer() {
                &edge + number
            } else {
                number.div_or_zero(&edge)
            })
        }
        _ => datum.clone(),
    }
}

#[test]
fn the_compiled_formula_agrees_with_the_machine() {
    let tally = for_each_seed(
        150,
        |seed| laws::draft(seed, None).to_string(),
        |seed, text, tally| {
            let (oracle, mut rng) = (Oracle::new(seed, None), Rng::with_seed(seed));
            let mut rows: Vec<Vec<Datum>> =
                oracle.runs.iter().map(|run| run.inputs.clone()).collect();
            // A sequence that starts at an edge could be as long as a word allows.
            for row in (0..rows.len()).filter(|_| !text.contains("List.sequence")) {
                rows.push(rows[row].iter().map(|it| at_the_edges(&mut rng, it)).collect());
            }
            let rows: Vec<&[Datum]> = rows.iter().map(Vec::as_slice).collect();
            let specialised = Specialised::new(&oracle.real, 3, &Monitor::default());
            let mut compiled = RowRunner::new(&oracle.real, specialised.as_ref());
            let expected = RowRunner::new(&oracle.real, None).run(&rows);
            for ((ours, theirs), row) in compiled.run(&rows).iter().zip(&expected).zip(&rows) {
                match (ours, theirs) {
                    (Ending::Outputs(ours), Ending::Outputs(theirs)) => {
                        assert_eq!(ours, theirs, "for {row:?}")
                    }
                    _ => assert_eq!(
                        std::mem::discriminant(ours),
                        std::mem::discriminant(theirs),
                        "for {row:?}"
                    ),
                }
            }
            (0..compiled.compiled_rows).for_each(|_| tally.note("compiled row"));
        },
    );
    tally.expect("compiled row", 5000);
}
