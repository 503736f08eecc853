//! What the fuzz targets share.

use std::path::PathBuf;

use casuist_core::frontend::{Framing, Language, LoadOptions};

/// A law with an input of every type.
pub const LAW: &str = include_str!("../seeds/catala/every_type.catala_en");

/// Writes a file in a folder of this process's own.
pub fn scratch_file(name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
    let folder = std::env::temp_dir().join(format!("casuist-fuzz-{}", std::process::id()));
    std::fs::create_dir_all(&folder).expect("the temporary folder can be written");
    let path = folder.join(name);
    std::fs::write(&path, contents).expect("the temporary folder can be written");
    path
}

/// Any source is refused with a message that can be shown, or has entries that can be lowered.
pub fn load_and_lower(language: &dyn Language, name: &str, source: &[u8]) {
    let refusals = match language.load(&scratch_file(name, source), &LoadOptions::default()) {
        Ok(unit) => (0..unit.entries().len())
            .filter_map(|entry| unit.lower(entry, &Framing::default()).err())
            .collect(),
        Err(rejection) => vec![rejection.errors],
    };
    for diagnostics in refusals {
        assert!(!diagnostics.is_empty());
        for (at, _) in diagnostics.iter().flat_map(|diagnostic| &diagnostic.labels) {
            assert!(at.source.text.get(at.start as usize..at.end as usize).is_some(), "{at}");
        }
    }
}
