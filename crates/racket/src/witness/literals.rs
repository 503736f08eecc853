//! Atoms, and lists of them, as Racket reads them.

use casuist_core::float_to_text;
use casuist_core::ir::{Kinds, Tag};
use casuist_core::{Datum, DynamicDatum};

/// The elements of a chain of pairs, and what ends it unless that is the empty list.
pub fn spine(mut datum: &Datum) -> (Vec<&Datum>, Option<&Datum>) {
    let mut items = Vec::new();
    loop {
        match datum {
            Datum::Dynamic(DynamicDatum::Data(Tag::PAIR, parts)) => {
                items.push(&parts[0]);
                datum = &parts[1];
            }
            Datum::Dynamic(DynamicDatum::Data(Tag::NIL, _)) => return (items, None),
            end => return (items, Some(end)),
        }
    }
}

/// An expression for a value that can be quoted.
pub fn literal(datum: &Datum) -> Option<String> {
    let needs_quote = match datum {
        Datum::Dynamic(DynamicDatum::Text(kind, _)) => {
            kind.intersects(Kinds::SYMBOL | Kinds::KEYWORD)
        }
        other => matches!(other, Datum::Dynamic(DynamicDatum::Data(..))),
    };
    written(datum).map(|text| if needs_quote { format!("'{text}") } else { text })
}

pub fn written(datum: &Datum) -> Option<String> {
    Some(match datum {
        Datum::Bool(holds) => if *holds { "#t" } else { "#f" }.into(),
        Datum::Number(number) => number.to_string(),
        Datum::Dynamic(DynamicDatum::Float(bits)) => float_to_text(f64::from_bits(*bits)),
        Datum::Dynamic(DynamicDatum::Free(_, value)) => written(value)?,
        Datum::Dynamic(DynamicDatum::Complex(parts)) => {
            let (real, imaginary) = (written(&parts[0])?, written(&parts[1])?);
            format!(
                "{real}{}{imaginary}i",
                if imaginary.starts_with(['+', '-']) { "" } else { "+" }
            )
        }
        Datum::Dynamic(DynamicDatum::Text(Kinds::STRING, text)) => string_literal(text),
        // One that `gensym` made.
        Datum::Dynamic(DynamicDatum::Text(_, text)) if text.ends_with('\u{FDD0}') => return None,
        Datum::Dynamic(DynamicDatum::Text(Kinds::SYMBOL, name)) => symbol(name),
        Datum::Dynamic(DynamicDatum::Text(Kinds::KEYWORD, name)) => format!("#:{}", symbol(name)),
        Datum::Dynamic(DynamicDatum::Text(_, text)) => match text.chars().next()? {
            letter if letter.is_ascii_graphic() => format!("#\\{letter}"),
            other => format!("#\\U{:06X}", u32::from(other)),
        },
        Datum::Dynamic(DynamicDatum::Data(Tag::PAIR | Tag::NIL, _)) => {
            let (items, end) = spine(datum);
            let mut parts: Vec<String> = items.into_iter().map(written).collect::<Option<_>>()?;
            if let Some(end) = end {
                parts.extend([".".into(), written(end)?]);
            }
            format!("({})", parts.join(" "))
        }
        _ => return None,
    })
}

pub fn symbol(name: &str) -> String {
    let is_plain = |letter: char| letter.is_alphanumeric() || "!$%&*+-./:<=>?@^_~".contains(letter);
    let may_be_number =
        name.trim_start_matches(['+', '-', '.']).starts_with(|it: char| it.is_ascii_digit())
            || ["", ".", "+i", "-i", "+inf.0", "-inf.0", "+nan.0"].contains(&name);
    match name.chars().all(is_plain) && !may_be_number {
        true => name.into(),
        false => format!("|{}|", name.replace('|', "|\\||")),
    }
}

pub fn string_literal(text: &str) -> String {
    let escaped = |letter: char| match letter {
        '"' | '\\' => format!("\\{letter}"),
        '\n' => "\\n".into(),
        _ if letter.is_control() => format!("\\u{:04X}", u32::from(letter)),
        _ => letter.into(),
    };
    format!("\"{}\"", text.chars().map(escaped).collect::<String>())
}
