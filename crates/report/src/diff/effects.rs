//! Who gains and who loses, as text and JSON.

use casuist_analysis::{self as analysis, Extreme, Shift};
use casuist_core::{Datum, Shape};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value as Json;

use crate::case::{self, data::When};
use crate::entry::Entry;
use crate::solve::Standing;
use crate::text::{self, bold};

/// Of a number, over the inputs for which both versions give a result.
#[derive(Serialize, JsonSchema)]
pub struct Effect {
    name: String,
    /// Null if it is proved, at every size, that there is none.
    gain: Option<Greatest>,
    loss: Option<Greatest>,
}

/// Of a truth value, likewise.
#[derive(Serialize, JsonSchema)]
pub struct Eligibility {
    name: String,
    becomes_true: Option<Greatest>,
    becomes_false: Option<Greatest>,
}

#[derive(Serialize, JsonSchema)]
struct Greatest {
    /// New less old, for `input`. Null for a truth value, and if no input was found.
    by: Option<Json>,
    standing: Standing,
    /// The limits within which `standing` is `proved`.
    bounds: Vec<String>,
    input: Option<Json>,
    /// The output moves this way, by some amount, for every input that meets it.
    #[serde(flatten)]
    condition: When,
}

pub(super) fn data(entry: &Entry, all: &[analysis::Effect]) -> (Vec<Effect>, Vec<Eligibility>) {
    let (mut effects, mut eligibility) = (Vec::new(), Vec::new());
    for analysis::Effect { name, shape, gain, loss, .. } in all {
        let (name, [gain, loss]) =
            (name.clone(), [gain, loss].map(|it| greatest(entry, shape, it)));
        match shape {
            Shape::Bool => {
                eligibility.push(Eligibility { name, becomes_true: gain, becomes_false: loss })
            }
            _ => effects.push(Effect { name, gain, loss }),
        }
    }
    (effects, eligibility)
}

pub fn bounds(shift: &Shift) -> Vec<String> {
    let proof = match shift {
        Shift::Never(proof) => Some(proof),
        Shift::Found(it) => {
            if let analysis::Standing::Proved(proof) = &it.standing {
                Some(proof)
            } else {
                None
            }
        }
        Shift::Open => None,
    };
    proof.iter().flat_map(|it| &it.conditions().bounds).map(ToString::to_string).collect()
}

pub fn is_ruled_out(shift: &Shift) -> bool {
    matches!(shift, Shift::Never(proof) if !proof.is_bounded())
}

fn greatest(entry: &Entry, shape: &Shape, shift: &Shift) -> Option<Greatest> {
    let (unit, found) =
        (entry.unit(), if let Shift::Found(it) = shift { Some(&**it) } else { None });
    let by = found.filter(|_| *shape != Shape::Bool).map(|it| Datum::Number(it.by.clone()));
    (!is_ruled_out(shift)).then(|| Greatest {
        by: by.map(|by| unit.write_value(shape, &by)),
        standing: match shift {
            Shift::Found(it) => (&it.standing).into(),
            Shift::Never(_) => Standing::Proved,
            Shift::Open => Standing::Unproved,
        },
        bounds: bounds(shift),
        input: found.map(|it| unit.write_inputs(entry.signature(), &it.new.inputs)),
        condition: When::new(entry, found.and_then(|it| it.when.as_ref())),
    })
}

/// Empty if no output can move.
pub(super) fn text(entry: &Entry, effects: &[analysis::Effect]) -> String {
    let is_unchanged = |it: &&analysis::Effect| is_ruled_out(&it.gain) && is_ruled_out(&it.loss);
    let (unchanged, changed): (Vec<_>, Vec<_>) = effects.iter().partition(is_unchanged);
    if changed.is_empty() {
        return String::new();
    }
    let mut lines = vec![bold("effects") + ", where both versions give a result:"];
    for analysis::Effect { name, shape, gain, loss, .. } in changed {
        lines.push(format!("  {}", bold(name)));
        let words = if *shape == Shape::Bool {
            ["becomes true", "becomes false"]
        } else {
            ["gain", "loss"]
        };
        for (word, shift) in words.into_iter().zip([gain, loss]) {
            let limits = bounds(shift);
            let limits = if limits.is_empty() {
                String::new()
            } else {
                format!(", if {}", limits.join(" and "))
            };
            lines.push(match shift {
                Shift::Never(_) => format!("    {word}: for nobody{limits}"),
                Shift::Open => format!("    {word}: none was found, which is no proof"),
                Shift::Found(it) => format!("    {word}: {}", found(entry, shape, it, &limits)),
            });
        }
    }
    let names = unchanged.iter().map(|it| it.name.clone()).collect::<Vec<_>>();
    lines
        .extend((!names.is_empty()).then(|| format!("  unchanged: {}", text::first_of(names, 12))));
    lines.join("\n") + "\n\n"
}

fn found(entry: &Entry, shape: &Shape, it: &Extreme, limits: &str) -> String {
    let size = entry.unit().show_value(shape, &Datum::Number(it.by.abs()));
    let most = match it.standing {
        _ if *shape == Shape::Bool => "for some".to_owned(),
        analysis::Standing::Proved(_) => format!("at most {size}, proved{limits}"),
        analysis::Standing::Unbounded => format!("unbounded; {size} in the example"),
        analysis::Standing::Unproved => {
            format!("{size} is the most that was found, and is unproved")
        }
    };
    let when = it.when.iter().map(|when| {
        format!(
            "\n      {}: {}",
            if when.is_exact() { "just when" } else { "when" },
            case::condition(entry, when)
        )
    });
    let example = case::inputs(entry, &it.new).join(", ");
    format!("{most}{}\n      example: {}", when.collect::<String>(), text::shortened(&example, 300))
}
