//! The JSON of Catala inputs. What is accepted must read back as it is written.
#![no_main]

use std::sync::LazyLock;

use casuist_core::Datum;
use casuist_core::frontend::{Framing, Language, LoadOptions, Unit};
use casuist_core::ir::Signature;

static LAW: LazyLock<(Box<dyn Unit>, Signature)> = LazyLock::new(|| {
    let path = casuist_fuzz::scratch_file("law.catala_en", casuist_fuzz::LAW);
    let unit = casuist_catala::Catala.load(&path, &LoadOptions::default()).unwrap();
    let signature = unit.lower(0, &Framing::default()).unwrap().signature;
    (unit, signature)
});

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let (unit, signature) = &*LAW;
    let read = |json| {
        let inputs = unit.read_inputs(signature, &json, false).ok()?;
        Some(inputs.into_iter().map(|it| it.unwrap_or(Datum::ABSENT)).collect::<Vec<_>>())
    };
    if let Some(inputs) = serde_json::from_slice(text).ok().and_then(read) {
        assert_eq!(read(unit.write_inputs(signature, &inputs)), Some(inputs));
    }
});
