//! Reads and builds the state's trees.

use std::collections::BTreeMap;

use git2::build::TreeUpdateBuilder;
use git2::{FileMode, ObjectType};

use super::versions;
use crate::error::{Context, Error, Result};
use crate::git::tree::Entry;
use crate::git::{Git, from_git2, to_git2};
use crate::model::id::Oid;
use crate::sys::text;

pub type Listing = BTreeMap<String, Entry>;

/// The entries of a folder, by name. A `tree` of `None` has none. It is an error if one is a link,
/// a submodule or executable.
pub fn listing(git: &Git, tree: Option<&Oid>) -> Result<Listing> {
    let Some(tree) = tree else { return Ok(Listing::new()) };
    let entry = |entry: git2::TreeEntry| {
        let name = String::from_utf8_lossy(entry.name_bytes()).into_owned();
        let is_folder = entry.filemode() == i32::from(FileMode::Tree);
        if !is_folder && entry.filemode() != i32::from(FileMode::Blob) {
            return Err(Error::input(format!("`{name}` is neither a plain file nor a folder")));
        }
        Ok((name, Entry { oid: from_git2(entry.id()), is_folder }))
    };
    git.with_objects(|repository| {
        Ok(repository.find_tree(to_git2(tree)?)?.iter().map(entry).collect())
    })
    .cannot("read a folder")?
}

/// The tree of the subfolder `name`, if there is one.
pub fn folder<'a>(listing: &'a Listing, name: &str) -> Option<&'a Oid> {
    listing.get(name).filter(|entry| entry.is_folder).map(|entry| &entry.oid)
}

type Visit<'a> = dyn FnMut(&str, Option<&Oid>, &Oid) -> Result<()> + 'a;

/// Calls `visit` for each file of `new` that `old` lacks or has with other content. It gets the
/// file's path, its old blob and its new blob. `path` is the path of the two trees, and it is an
/// error if a file does not lie exactly `depth` folders below it.
pub fn files(
    git: &Git,
    old: Option<&Oid>,
    new: &Oid,
    path: &str,
    depth: usize,
    visit: &mut Visit,
) -> Result<()> {
    let known = listing(git, old)?;
    for (name, entry) in listing(git, Some(new))? {
        let known = known.get(&name).map(|known| &known.oid);
        if known == Some(&entry.oid) {
            continue;
        }
        let path = format!("{path}/{name}");
        match (entry.is_folder, depth) {
            (false, 0) => visit(&path, known, &entry.oid)?,
            (true, 1..) => files(git, known, &entry.oid, &path, depth - 1, visit)?,
            _ => return Err(unexpected(&path)),
        }
    }
    Ok(())
}

/// The error for a file or a folder that this release would not have put in the state.
pub fn unexpected(path: &str) -> Error {
    Error::input(format!("`{path}` does not belong in it")).hint(
        "if a later release wrote it, this one needs upgrading: install a newer git-exec-lead",
    )
}

/// More files than this are written as one pack, which needs only one sync to the disk.
pub const MOST_LOOSE: usize = 100;

/// An update that writes `files`, which are paths and their texts.
pub fn with_files(git: &Git, files: &[(String, String)]) -> Result<TreeUpdateBuilder> {
    let mut update = TreeUpdateBuilder::new();
    let blobs = if files.len() > MOST_LOOSE {
        packed(git, files)?
    } else {
        let loose = |(_, text): &(_, String)| git.with_objects(|it| it.blob(text.as_bytes()));
        files.iter().map(loose).collect::<Result<_, _>>().cannot("write the state")?
    };
    for ((path, _), blob) in files.iter().zip(blobs) {
        update.upsert(path, blob, FileMode::Blob).cannot("write the state")?;
    }
    Ok(update)
}

/// Writes the texts of `files` as blobs in one pack.
pub fn packed(git: &Git, files: &[(String, String)]) -> Result<Vec<git2::Oid>> {
    // This takes a handle of its own, which from here on keeps its writes in memory.
    let scratch = git.open_durably()?;
    let write = || -> Result<_, git2::Error> {
        let objects = scratch.odb()?;
        objects.add_new_mempack_backend(1000)?;
        let blobs = files.iter().map(|(_, text)| scratch.blob(text.as_bytes()));
        let blobs: Vec<_> = blobs.collect::<Result<_, _>>()?;
        let mut pack = scratch.packbuilder()?;
        // With 0, the search for deltas uses every processor.
        pack.set_threads(0);
        for blob in &blobs {
            pack.insert_object(*blob, None)?;
        }
        pack.write(&scratch.commondir().join("objects/pack"), 0)?;
        Ok(blobs)
    };
    write().cannot("write the state")
}

/// Writes `tree` with `update` applied. A `tree` of `None` is the empty tree.
pub fn updated(git: &Git, tree: Option<&Oid>, update: &mut TreeUpdateBuilder) -> Result<Oid> {
    let updated = git.with_objects(|repository| {
        let tree = tree.map_or_else(|| repository.treebuilder(None)?.write(), to_git2)?;
        update.create_updated(repository, &repository.find_tree(tree)?)
    });
    updated.map(from_git2).cannot("write the state")
}

const MAX_EVENT_BYTES: u64 = 64 << 20;

/// Reads an event or an entry of a state that is not yet trusted. Its size is checked first.
pub fn read_untrusted<T: serde::de::DeserializeOwned>(
    git: &Git,
    path: &str,
    blob: &Oid,
) -> Result<T> {
    let (size, kind) = git
        .with_objects(|repository| repository.odb()?.read_header(to_git2(blob)?))
        .cannot(format_args!("read {path}"))?;
    if kind != ObjectType::Blob || size as u64 > MAX_EVENT_BYTES {
        text::within_limit(path, size as u64, MAX_EVENT_BYTES)?;
        return Err(Error::input(format!("{path} is no file")));
    }
    versions::decode(path, &git.blob(blob).cannot(format_args!("read {path}"))?)
}
