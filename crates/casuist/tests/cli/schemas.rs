//! `schemas/` is derived from the report types. `SNAPSHOTS=overwrite cargo test` rewrites it.

use std::collections::BTreeSet;
use std::path::Path;

use snapbox::data::DataFormat;
use snapbox::{Data, assert_data_eq};

#[test]
fn the_published_schemas_are_those_of_the_types() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../schemas");
    let mut names = BTreeSet::new();
    for (name, schema) in casuist_report::schema::all() {
        let (name, text) = (format!("{name}.json"), format!("{:#}\n", schema.as_value()));
        assert_data_eq!(text, Data::read_from(&folder.join(&name), Some(DataFormat::Text)).raw());
        names.insert(name.into());
    }
    assert_eq!(names, folder.read_dir().unwrap().map(|it| it.unwrap().file_name()).collect());
}
