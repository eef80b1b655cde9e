//! Bytes and files as text.

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::Path;

use crate::error::{Context, Error, Place, Result};

/// The most that a handoff, a plan, a source or a configuration may hold.
pub const MAX_FILE_BYTES: u64 = 16 << 20;

/// UTF-8, or whatever a byte-order mark names.
pub fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

/// As [`decode`], for text that is compared: each byte that is not UTF-8 becomes a private-use
/// character of its own, so that files which differ only in such bytes still differ.
pub fn decode_distinctly(bytes: &[u8]) -> String {
    const PRIVATE_USE: u32 = 0xF0000;
    let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if !is_malformed || encoding != encoding_rs::UTF_8 {
        return text.into_owned();
    }
    let mut text = String::new();
    for chunk in bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).utf8_chunks() {
        text += chunk.valid();
        let stand_in = |byte: &u8| char::from_u32(PRIVATE_USE + u32::from(*byte));
        text.extend(chunk.invalid().iter().filter_map(stand_in));
    }
    text
}

/// As [`decode`], where a byte that is misread would change what the text says.
pub fn decode_exactly(name: &str, bytes: &[u8]) -> Result<String> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    match text.lines().position(|line| is_malformed && line.contains(char::REPLACEMENT_CHARACTER)) {
        Some(line) => Err(Error::input("this line is not UTF-8 text")
            .at(Place::new(name, line + 1))
            .hint("save the file as UTF-8")),
        None => Ok(text.into_owned()),
    }
}

/// Reads a file that someone else wrote. Messages call it `name`.
pub fn read(path: &Path, name: &str, limit: u64) -> Result<String> {
    let unreadable =
        |cause| Error::input(format!("cannot read {name}: {cause}")).hint("check the path");
    let metadata = fs::metadata(path).map_err(unreadable)?;
    if !metadata.is_file() {
        return Err(Error::input(format!("{name} is not an ordinary file")).hint("name a file"));
    }
    within_limit(name, metadata.len(), limit)?;
    decode_exactly(name, &fs::read(path).map_err(unreadable)?)
}

pub fn within_limit(name: &str, size: u64, limit: u64) -> Result<()> {
    if size <= limit {
        return Ok(());
    }
    Err(Error::input(format!("{name} holds {size} bytes, and the limit is {} MiB", limit >> 20))
        .hint("make it smaller, or split it"))
}

/// The first `limit` bytes of a file, if there is one.
pub fn head(path: &Path, limit: u64) -> Option<String> {
    let mut bytes = Vec::new();
    File::open(path).ok()?.take(limit).read_to_end(&mut bytes).ok()?;
    Some(decode(&bytes))
}

/// The last `limit` bytes of a file, if there is one.
pub fn tail(path: &Path, limit: u64) -> Option<String> {
    let mut file = File::open(path).ok()?;
    file.seek(SeekFrom::Start(file.metadata().ok()?.len().saturating_sub(limit))).ok()?;
    let mut bytes = Vec::new();
    file.take(limit).read_to_end(&mut bytes).ok()?;
    Some(decode(&bytes))
}

/// Writes a file, and the folders above it.
pub fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    make_parent(path)?;
    fs::write(path, content).cannot(format_args!("write {}", path.display()))
}

/// As [`write`], but a reader finds the old content or the new, never a part.
pub fn replace(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    make_parent(path)?;
    let replace = || {
        let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
        file.write_all(content.as_ref())?;
        file.persist(path).map(drop).map_err(|fault| fault.error)
    };
    replace().cannot(format_args!("write {}", path.display()))
}

pub fn make_parent(path: &Path) -> Result<()> {
    let parent = path.parent().unwrap_or(path);
    fs::create_dir_all(parent).cannot(format_args!("create {}", parent.display()))
}

pub fn append(path: &Path, content: &[u8]) -> Result<()> {
    make_parent(path)?;
    let file = File::options().create(true).append(true).open(path);
    file.and_then(|mut file| file.write_all(content))
        .cannot(format_args!("write {}", path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn texts_that_differ_only_in_bytes_that_are_not_utf8_stay_different() {
        assert_ne!(decode_distinctly(b"caf\xe9"), decode_distinctly(b"caf\xe8"));
        assert_eq!(decode_distinctly("\u{feff}café".as_bytes()), "café");
        assert_eq!(decode_distinctly(b"\xff\xfeZ\0"), "Z");
    }
}
