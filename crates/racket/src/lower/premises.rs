//! What a proof takes for granted.

use casuist_core::Span;

use crate::expand::{Binding, Expander, Module};

const UNREAD: &str =
    "loads, changes only what it names and no string, and gives no function another meaning";
const MOST_NAMED: usize = 6;

pub fn of(expander: &Expander, modules: &[usize], entry: Span) -> Vec<(Span, String)> {
    let modules: Vec<&Module> = modules.iter().map(|&it| &expander.modules[it]).collect();
    let relatives = expander.modules.iter().filter(|it| it.file == expander.files.root);
    let has_macros =
        modules.iter().copied().chain(relatives).flat_map(|it| it.exports.values()).any(|it| {
            matches!(
                it.binding,
                Binding::Macro(_) | Binding::MatchExpander(..) | Binding::ProceduralMacro(_)
            )
        });
    let has_subtypes = expander.structures.iter().any(|it| it.is_clients && it.parent.is_some());
    let others = [
        (has_subtypes, ", own structures under contracts for functions"),
        (has_macros, ", macros of the module"),
        (expander.files.mention(&["serializable-struct"]), ", deserialized instances"),
        (expander.files.mention(&["#:unprotected-submodule"]), ", unprotected submodules"),
    ];
    let others: String = others.iter().filter(|it| it.0).map(|it| it.1).collect();
    let client = format!(
        "the client uses no continuations, threads, reflection, unsafe operations{others} or \
         cyclic immutable data, and changes no built-in parameter and no string that the module \
         made; memory is not exhausted"
    );
    let mut premises = vec![(entry, client)];
    let (own, required): (Vec<&Module>, Vec<&Module>) =
        modules.iter().partition(|it| it.file == expander.files.root);
    for (modules, place) in [(own, "here"), (required, "in the required modules")] {
        let unread: Vec<_> = modules.iter().flat_map(|it| unread_in(expander, it)).collect();
        let mut names: Vec<&str> = Vec::new();
        for (_, name) in &unread {
            names.extend(name.as_deref().filter(|it| !names.contains(it)));
        }
        let mut list: Vec<String> =
            names.iter().take(MOST_NAMED).map(|it| format!("`{it}`")).collect();
        list.extend(
            (names.len() > MOST_NAMED).then(|| format!("{} more", names.len() - MOST_NAMED)),
        );
        let list = if list.is_empty() { String::new() } else { format!(" ({})", list.join(", ")) };
        premises.extend(
            unread.first().map(|it| (it.0, format!("what is not read {place}{list} {UNREAD}"))),
        );
    }
    premises
}

/// The libraries and forms that are left out, each with the name that it is known by.
fn unread_in(expander: &Expander, module: &Module) -> Vec<(Span, Option<String>)> {
    let text = |span| expander.files.sources.locate(span).text().to_owned();
    let libraries = module.unread_libraries.iter().map(|&span| (span, Some(text(span))));
    let shelved =
        module.variables.iter().filter_map(|id| expander.variables[id.0].shelved.as_ref());
    let forms = shelved.map(|(why, span)| (*span, why.split('`').nth(1).map(str::to_owned)));
    let macros = module.unread_macros.iter().map(|&span| (span, Some(text(span))));
    libraries.chain(forms).chain(macros).collect()
}
