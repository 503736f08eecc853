//! Digests, by which shards and resumed runs tell that they were given the same thing.

use std::hash::Hasher;

use casuist_core::SourceKind;
use casuist_report::Entry;
use twox_hash::XxHash64;

/// Not cryptographic, and the same on every machine.
pub fn digest(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    let mut hasher = XxHash64::default();
    for part in parts {
        hasher.write(part.as_ref());
        hasher.write(b"\n");
    }
    format!("{:016x}", hasher.finish())
}

/// Leaves out line endings, which a checkout may change.
pub fn sources_digest(entry: &Entry) -> String {
    let sources = entry.program.sources.iter().filter(|it| it.kind != SourceKind::Argument);
    digest(sources.flat_map(|source| source.text.lines()))
}
