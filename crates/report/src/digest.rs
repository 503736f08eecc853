//! Digests, by which a later run tells that it was given the same thing.

use std::hash::Hasher;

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
