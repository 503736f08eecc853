//! Racket and Rosette source.
#![no_main]

libfuzzer_sys::fuzz_target!(|source: &[u8]| {
    casuist_fuzz::load_and_lower(&casuist_racket::Racket, "module.rkt", source);
});
