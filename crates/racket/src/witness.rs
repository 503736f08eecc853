//! From the notes of a search (see `library/client.rkt`) to the text of a client.

mod literals;
mod names;
mod script;
mod writer;

use casuist_core::Datum;
use casuist_core::ir::Program;

pub use literals::string_literal;
use script::Script;
use writer::{Style, Writer};

use crate::expand::Action;
use crate::stage::{Input, Staging};

/// The plainest first. None if the notes name a value that no client can.
pub fn write(staging: &Staging, program: &Program, notes: &[Datum]) -> Vec<Input> {
    let Some(script) = Script::read(notes) else { return Vec::new() };
    let mut inputs: Vec<Input> = Vec::new();
    for style in [Style::AsFirst, Style::AsLast, Style::ByArgument, Style::ByCount] {
        if let Some(input) = in_style(staging, program, &script, style)
            && inputs
                .iter()
                .all(|it| (&it.expression, &it.opaque) != (&input.expression, &input.opaque))
        {
            inputs.push(input);
        }
    }
    inputs
}

fn in_style(staging: &Staging, program: &Program, script: &Script, style: Style) -> Option<Input> {
    let Action::Search { given, opaque: hidden, .. } = &staging.client.action else { return None };
    let outline = &staging.project.outline;
    let writer = |module| Writer::new(staging, program, script, style, module);
    let given = given.map(|text| &staging.files.sources.get(text).text);
    let expression = writer(None).client(given.map(String::as_str))?;
    let mut opaque: Vec<(String, String)> = Vec::new();
    for &index in hidden {
        let export = &outline.exports[index];
        // An export that the run did not get to is never evaluated.
        let value = script.opaque.iter().find(|it| it.0 == index).map(|it| it.1);
        let Some(value) = value else { continue };
        let definition = format!(
            "(define {} {})",
            export.hideable.as_ref()?,
            writer(Some(export.module)).alone(value)?
        );
        let module = &outline.modules[export.module];
        let name = if module.steps.is_empty() {
            format!("{}.rkt", module.name)
        } else {
            module.name.clone()
        };
        match opaque.iter_mut().find(|it| it.0 == name) {
            Some((_, text)) => *text += &format!("\n{definition}"),
            None => opaque.push((name, definition)),
        }
    }
    Some(Input { expression, opaque })
}
