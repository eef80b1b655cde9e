//! Seeded edits of each reader's samples, which are also the fuzzer's seeds.

use std::fs;

use super::READERS;

/// What tends to upset a reader.
const PIECES: [&str; 28] = [
    "\r\n",
    "\r",
    "\n\n",
    "\t",
    "\u{feff}",
    "é",
    "İ",
    "\u{2028}",
    "\u{0}",
    "\"",
    "'",
    "`",
    "```",
    ": ",
    "- [ ] ",
    "# ",
    "[",
    "}",
    "*",
    "../",
    "~/",
    "\\",
    "-",
    "none",
    "1.10",
    "99999999999999999999",
    "{{",
    "&a ",
];

fn samples(reader: &str) -> Vec<String> {
    let own = walkdir::WalkDir::new(format!("fuzz/seeds/{reader}")).follow_links(true);
    let files = own.sort_by_file_name().into_iter().map(Result::unwrap);
    let files = files.filter(|entry| entry.file_type().is_file());
    files.map(|entry| fs::read_to_string(entry.path()).unwrap()).collect()
}

fn edited(text: &str, random: &mut fastrand::Rng) -> String {
    let mut text = text.to_owned();
    for _ in 0..random.usize(1..4) {
        let start = text.floor_char_boundary(random.usize(..=text.len()));
        let end = text.floor_char_boundary(start + random.usize(..40));
        match random.u8(..4) {
            0 => text.replace_range(start..end, ""),
            1 => text = [&text[..end], &text[start..]].concat(),
            _ => text.insert_str(start, PIECES[random.usize(..PIECES.len())]),
        }
    }
    text
}

#[test]
fn no_edit_of_a_sample_makes_a_reader_misbehave() {
    for (name, read) in READERS {
        let (samples, mut random) = (samples(name), fastrand::Rng::with_seed(1));
        samples.iter().for_each(|sample| _ = read(sample));
        let try_one = |_: &usize| {
            let text = edited(&samples[random.usize(..samples.len())], &mut random);
            std::panic::catch_unwind(|| read(&text)).unwrap_or_else(|_| panic!("{name}: {text:?}"))
        };
        let accepted = (0..150).filter(try_one).count();
        assert!(accepted > 5, "{name} accepted {accepted}, so little of it was tried");
    }
}
