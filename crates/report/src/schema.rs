//! The JSON Schemas of `schemas/`, derived from the types that are serialised.

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema};

use crate::{baseline, check, combine, diff, mutate, project, reach, replay, run, solve, tests};

/// The JSON report of `mutate` or `check`, or the last line of a suite.
#[derive(JsonSchema)]
#[schemars(title = "The result of one shard, which `combine` reads", extend("required" = ["shard"]))]
pub struct ShardResult(pub combine::Data);

/// Each by the name of its file.
pub fn all() -> [(&'static str, Schema); 17] {
    fn of<T: JsonSchema>() -> Schema {
        SchemaSettings::draft2020_12().for_serialize().into_generator().into_root_schema_for::<T>()
    }
    [
        ("baseline", of::<baseline::Stored>()),
        ("case", of::<run::Data>()),
        ("check", of::<check::data::Data>()),
        ("combine", of::<combine::Data>()),
        ("diff", of::<diff::Data>()),
        ("init", of::<project::Init>()),
        ("mutate", of::<mutate::Data>()),
        ("population", of::<crate::population::Data>()),
        ("reach", of::<reach::Data>()),
        ("replay", of::<replay::Data>()),
        ("schedule", of::<crate::schedule::Data>()),
        ("setup", of::<project::Setup>()),
        ("shard", of::<ShardResult>()),
        ("solve", of::<solve::Data>()),
        ("sources", of::<project::Sources>()),
        ("tests", of::<tests::Data>()),
        ("typecheck", of::<project::Typecheck>()),
    ]
}
