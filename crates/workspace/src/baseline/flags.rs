//! The flags that change what a check looks for, and when one run looks for all that another did.

use std::collections::BTreeSet;
use std::path::Path;

use casuist_core::files::relative;
use casuist_core::frontend::SourceLine;
use casuist_report::Loading;

use crate::options::Search;

pub type Flags = BTreeSet<String>;

/// With paths relative to `folder`.
pub fn of(search: &Search, ensure: &[String], loading: &Loading, folder: &Path) -> Flags {
    let line = |it: &SourceLine| format!("{}:{}", relative(&it.path, folder), it.line);
    let policy = search.assertions.map(|it| format!("{it:?}").to_lowercase());
    let all: [(&str, Vec<String>); 11] = [
        ("--ensure", ensure.to_vec()),
        ("--assume", search.assume.clone()),
        ("--input", search.input.iter().map(|it| it.json.to_string()).collect()),
        ("--max-list", search.max_list.iter().map(u32::to_string).collect()),
        ("--assertions", policy.into_iter().collect()),
        ("--assume-assertion", search.assume_assertion.iter().map(line).collect()),
        ("--check-assertion", search.check_assertion.iter().map(line).collect()),
        ("--opaque", search.opaque.clone()),
        ("--config", loading.config.iter().map(|it| relative(it, folder)).collect()),
        ("--pure-callbacks", vec![String::new(); search.pure_callbacks.into()]),
        ("--allow-commands", vec![String::new(); loading.allow_commands.into()]),
    ];
    let words = |(flag, values): (&'static str, Vec<String>)| {
        values.into_iter().map(move |value| format!("{flag} {value}").trim_end().to_owned())
    };
    all.into_iter().flat_map(words).collect()
}

pub fn is_among(flag: &str, names: &[&str]) -> bool {
    flag.split(' ').next().is_some_and(|name| names.contains(&name))
}

/// Those that only take inputs away.
pub const NARROWING: &[&str] = &["--assume", "--input"];

/// Whether a run with `now` looks for all that one with `then` did, the `idle` flags aside.
pub fn covers(now: &Flags, then: &Flags, idle: &[&str]) -> bool {
    now.difference(then).all(|it| is_among(it, &["--ensure"]) || is_among(it, idle))
        && then.difference(now).all(|it| is_among(it, NARROWING) || is_among(it, idle))
}
