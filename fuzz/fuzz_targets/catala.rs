//! Catala source, in each of its three dialects.
#![no_main]

libfuzzer_sys::fuzz_target!(|source: &[u8]| {
    for name in ["law.catala_en", "law.catala_fr", "law.catala_pl"] {
        casuist_fuzz::load_and_lower(&casuist_catala::Catala, name, source);
    }
});
