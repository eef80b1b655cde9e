//! Reads and writes files as text.

use std::fs::{self, File};
use std::io::{BufRead, Read, Seek, SeekFrom, Write};
use std::path::Path;

use crate::error::{Context, Error, Place, Result};
use crate::formats::encoding::{self, Decoded};

/// The most that a handoff, a plan, a source or a configuration may hold.
pub const MAX_FILE_BYTES: u64 = 16 << 20;

/// `bytes` as text, with U+FFFD in place of those that cannot be decoded.
pub fn decode(bytes: &[u8]) -> String {
    encoding::decode(bytes).text
}

/// As [`decode`], but bytes that cannot be decoded are an error at their line of the file `name`.
pub fn decode_exactly(name: &str, bytes: &[u8]) -> Result<String> {
    let Decoded { text, is_malformed } = encoding::decode(bytes);
    if is_malformed
        && let Some(line) = text.lines().position(|line| line.contains(char::REPLACEMENT_CHARACTER))
    {
        return Err(Error::input("this line is not UTF-8 text")
            .at(Place::new(name, line + 1))
            .hint("save the file as UTF-8"));
    }
    Ok(text)
}

/// Reads a file that someone else wrote, of at most `limit` bytes. Error messages call it `name`.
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

/// Fails if the file `name`, which holds `size` bytes, is larger than `limit`.
pub fn within_limit(name: &str, size: u64, limit: u64) -> Result<()> {
    if size <= limit {
        return Ok(());
    }
    Err(Error::input(format!("{name} holds {size} bytes, and the limit is {} MiB", limit >> 20))
        .hint("make it smaller, or split it"))
}

/// The first `limit` bytes of a file. `None` if it cannot be read.
pub fn head(path: &Path, limit: u64) -> Option<String> {
    let mut bytes = Vec::new();
    File::open(path).ok()?.take(limit).read_to_end(&mut bytes).ok()?;
    Some(decode(&bytes))
}

/// The text of `source` in pieces of a bounded size. Only a very long line is cut in two.
pub fn pieces(mut source: impl BufRead) -> impl Iterator<Item = String> {
    const BYTES: u64 = 64 << 10;
    std::iter::from_fn(move || {
        let mut bytes = Vec::new();
        source.by_ref().take(BYTES).read_to_end(&mut bytes).ok()?;
        source.by_ref().take(BYTES).read_until(b'\n', &mut bytes).ok()?;
        if bytes.is_empty() { None } else { Some(decode(&bytes)) }
    })
}

/// The last `limit` bytes of a file. `None` if it cannot be read.
pub fn tail(path: &Path, limit: u64) -> Option<String> {
    let mut file = File::open(path).ok()?;
    file.seek(SeekFrom::Start(file.metadata().ok()?.len().saturating_sub(limit))).ok()?;
    let mut bytes = Vec::new();
    file.take(limit).read_to_end(&mut bytes).ok()?;
    Some(decode(&bytes))
}

/// Writes a file, and creates the folders above it.
pub fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    make_parent(path)?;
    fs::write(path, content).cannot(format_args!("write {}", path.display()))
}

/// As [`write`], but atomically: a reader finds the old content or the new, never a part.
pub fn replace(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    make_parent(path)?;
    let replace = || -> std::io::Result<()> {
        let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
        file.write_all(content.as_ref())?;
        file.persist(path)?;
        Ok(())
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
    fn only_the_exact_decoding_refuses_a_byte_of_another_encoding() {
        let latin_1 = b"one\ncaf\xe9";
        assert_eq!(decode(latin_1), "one\ncaf\u{fffd}");
        assert_eq!(decode_exactly("f", latin_1).unwrap_err().place, Some(Place::new("f", 2)));
        assert_eq!(decode_exactly("f", "\u{feff}café".as_bytes()).unwrap(), "café");
        assert_eq!(decode_exactly("f", b"\xff\xfeZ\0").unwrap(), "Z");
    }
}
