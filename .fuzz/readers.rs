//! Feeds the reader that `READER` names. `scripts/fuzz` runs it.

#![no_main]

use std::sync::LazyLock;

use sheetgram::readers;

static READER: LazyLock<readers::Reader> = LazyLock::new(|| {
    let name = std::env::var("READER").expect("READER names a reader");
    readers::ALL.iter().find(|(own, _)| *own == name).expect("there is such a reader").1
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    READER(bytes);
});
