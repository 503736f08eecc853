//! Jay source, in both of its syntaxes.
#![no_main]

libfuzzer_sys::fuzz_target!(|source: &[u8]| {
    for name in ["program.jay", "program.natodefa"] {
        casuist_fuzz::load_and_lower(&casuist_jay::Jay, name, source);
    }
});
