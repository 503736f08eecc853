//! A suite, through the whole of `replay`.
#![no_main]

use casuist_fuzz::{LAW, scratch_file};

libfuzzer_sys::fuzz_target!(|suite: &[u8]| {
    let root = scratch_file("law.catala_en", LAW).with_file_name("");
    if let Err(error) = casuist::replay(scratch_file("suite.jsonl", suite), root) {
        assert!(error.to_string().starts_with("error"), "{error}");
    }
});
