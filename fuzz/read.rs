//! Feeds the reader that `READER` names. `scripts/fuzz` runs it.

#![no_main]

use git_exec_lead::readers::READERS;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let name = std::env::var("READER").expect("READER names a reader");
    let (_, read) = READERS.iter().find(|(known, _)| *known == name).expect("a known reader");
    read(&String::from_utf8_lossy(bytes));
});
