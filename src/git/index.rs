//! Finds the id of the staged tree in git's index file, without loading the index.
//!
//! `git commit` writes that tree before it runs a hook, and notes its id in the index. Git marks the
//! note as void whenever something is staged, and `git write-tree` relies on it in the same way.
//! `gitformat-index(5)` describes the file.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use super::from_git2;
use crate::model::id::Oid;

/// The bytes of an entry before its object's id: times, size, mode and the like.
const STAT_BYTES: usize = 40;
/// The flag of an entry that has two more bytes of flags.
const EXTENDED: u16 = 0x4000;

/// `id_bytes` is the length of an object's id. `None` if the index has no valid note, or has a form
/// that is not known here.
pub fn staged_tree(index: &Path, id_bytes: usize) -> Option<Oid> {
    let mut file = BufReader::with_capacity(32 << 10, File::open(index).ok()?);
    let signature = bytes(&mut file)?;
    let version = u32::from_be_bytes(bytes(&mut file)?);
    if signature != *b"DIRC" || !(2..=4).contains(&version) {
        return None;
    }
    for _ in 0..u32::from_be_bytes(bytes(&mut file)?) {
        skip_entry(&mut file, version, id_bytes)?;
    }
    // Each extension has a name and a length.
    while bytes(&mut file)? != *b"TREE" {
        let length = u32::from_be_bytes(bytes(&mut file)?);
        file.seek_relative(length.into()).ok()?;
    }
    file.seek_relative(4).ok()?;

    // The root comes first: its empty path, its number of files, and its number of folders.
    let mut line = String::new();
    file.read_line(&mut line).ok()?;
    let (files, _) = line.strip_prefix('\0')?.split_once(' ')?;
    // A void note has -1 here.
    files.parse::<u32>().ok()?;
    let mut id = vec![0; id_bytes];
    file.read_exact(&mut id).ok()?;
    git2::Oid::from_bytes(&id).ok().map(from_git2)
}

fn skip_entry(file: &mut BufReader<File>, version: u32, id_bytes: usize) -> Option<()> {
    file.seek_relative((STAT_BYTES + id_bytes) as i64).ok()?;
    let mut length = STAT_BYTES + id_bytes + 2;
    if u16::from_be_bytes(bytes(file)?) & EXTENDED != 0 {
        file.seek_relative(2).ok()?;
        length += 2;
    }
    if version == 4 {
        // A number says how much of the path before is dropped. Its last byte has no top bit.
        while bytes::<1>(file)?[0] & 0x80 != 0 {}
    }
    length += file.skip_until(0).ok()?;
    if version < 4 {
        file.seek_relative((length.next_multiple_of(8) - length) as i64).ok()?;
    }
    Some(())
}

fn bytes<const N: usize>(file: &mut impl Read) -> Option<[u8; N]> {
    let mut bytes = [0; N];
    file.read_exact(&mut bytes).ok()?;
    Some(bytes)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::super::program::Call;
    use super::*;

    #[test]
    fn it_is_what_write_tree_gives_in_every_form_of_the_index_until_more_is_staged() {
        for (format, id_bytes, change) in [
            ("sha1", 20, &["--index-version=2"][..]),
            ("sha1", 20, &["--skip-worktree", "a"]),
            ("sha1", 20, &["--index-version=4"]),
            ("sha1", 20, &["--split-index"]),
            ("sha256", 32, &["--untracked-cache"]),
        ] {
            let folder = tempfile::tempdir().unwrap();
            let git = |args: &[&str]| Call::as_user(folder.path(), args).text().unwrap();
            git(&["init", "--quiet", "--object-format", format]);
            fs::create_dir(folder.path().join("d")).unwrap();
            let names = (1..10).map(|length| "a".repeat(length));
            for name in names.chain([format!("d/{}", "b".repeat(200)), "e".to_owned()]) {
                fs::write(folder.path().join(&name), &name).unwrap();
            }
            git(&["add", "."]);
            git(&[&["update-index"], change].concat());
            let index = folder.path().join(".git/index");
            let tree = git(&["write-tree"]);
            assert_eq!(staged_tree(&index, id_bytes), tree.parse().ok(), "{change:?}");

            fs::write(folder.path().join("d/new"), "new").unwrap();
            git(&["add", "d/new"]);
            assert_eq!(staged_tree(&index, id_bytes), None, "{change:?}");

            let whole = fs::read(&index).unwrap();
            fs::write(&index, &whole[..whole.len() / 2]).unwrap();
            assert_eq!(staged_tree(&index, id_bytes), None, "{change:?}");
        }
    }
}
