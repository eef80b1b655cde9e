//! Makes the warm copy, from the worktree in which the suites have just run on an item's base.

use std::collections::BTreeSet;
use std::fs::{self, Metadata};
use std::io;
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::conditions;
use super::shelf::{self, Contents, Label, Part, WarmCopy};
use crate::engine::exec::copies;
use crate::engine::exec::executor::Executor;
use crate::engine::exec::pool::{Lease, Pool};
use crate::engine::exec::setup_record::{Record, digest_of_inputs};
use crate::error::{Context, Result};
use crate::formats::humanize;
use crate::git::ignored;
use crate::git::worktree::Worktree;
use crate::model::id::Oid;
use crate::model::path::RepoPath;
use crate::model::results::Results;
use crate::rules::environment::warm::relocation::{Location, Move};
use crate::rules::environment::warm::{self, cargo_target};
use crate::sys::{clock, files, text};

/// A file or a link, by its path from the top of its part.
struct Entry {
    path: PathBuf,
    metadata: Metadata,
}

/// Saves a copy, unless the shelf has one that suits `commit`. No member may have worked on the item yet.
/// Returns what the user should hear: why worktrees will start cold, where that can be helped.
pub fn save(executor: &Executor, commit: &Oid, results: &Results) -> Result<Option<String>> {
    if !executor.starts_warm {
        return Ok(None);
    }
    let lease = Lease::take(executor, Pool::Suites, &[])?;
    let worktree = &lease.worktree;
    let record = Record::of(worktree);
    let has_nothing = !executor.config.has_setup() && caches(executor).is_empty();
    if has_nothing
        || !worktree.is_private()
        || record.digest != digest_of_inputs(executor, commit, &record.read)?
    {
        return Ok(None);
    }
    let conditions = conditions::at(executor, commit, Some(&record))?;
    let earlier = shelf::find(executor);
    let is_current = |copy: &WarmCopy| {
        copy.suits(&conditions)
            && copy.label.setup.as_ref().is_none_or(|it| it.digest == record.digest)
    };
    if earlier.as_ref().is_some_and(is_current) {
        return Ok(None);
    }

    let parts = parts_to_save(executor, worktree, commit, &record)?;
    let bytes: u64 = parts.iter().map(|(_, entries)| size_of(entries.iter())).sum();
    let max_bytes = u64::from(executor.config.run.max_warm_gb) * 1_000_000_000;
    if parts.is_empty() {
        return Ok(None);
    }
    if bytes > max_bytes {
        shelf::remove_of_workspace(executor)?;
        return Ok(Some(format!(
            "each worktree installs and builds for itself, since a copy would take {}; to allow that, raise `max_warm_gb` under [run]",
            humanize::bytes(bytes)
        )));
    }

    let now = clock::wall();
    let mut label = Label {
        workspace: executor.workspace.clone(),
        made: now,
        first_installed: match &earlier {
            Some(copy) if copy.suits(&conditions) => copy.label.first_installed,
            _ => now,
        },
        first_built: earlier
            .filter(|it| it.has_recent_builds())
            .map_or(now, |it| it.label.first_built),
        conditions,
        origin: Location::of(&worktree.path),
        setup: None,
        shortfalls: warm::shortfalls(results),
        contents: Vec::new(),
        max_bytes,
    };
    let copy = shelf::place_for_new(executor.git);
    let saved = copy_parts(worktree, &parts, &copy, &mut label).and_then(|note| {
        if label.contents.iter().any(|contents| contents.part != Part::Builds) {
            label.setup = Some(record);
        }
        shelf::put(executor.git, &copy, &label)?;
        Ok(note)
    });
    // The run can do without a copy, as it must on a disk that has no room for one.
    saved.or_else(|fault| {
        shelf::remove(&copy)?;
        Ok(Some(format!("each worktree installs and builds for itself: {}", fault.message)))
    })
}

fn caches(executor: &Executor) -> Vec<String> {
    let mut caches = executor.suites.caches();
    caches.retain(|pattern| warm::may_copy_cache(pattern));
    caches
}

/// The parts that have anything worth saving.
fn parts_to_save(
    executor: &Executor,
    worktree: &Worktree,
    commit: &Oid,
    record: &Record,
) -> Result<Vec<(Part, Vec<Entry>)>> {
    let files = executor.git.tree(commit);
    // The lock file need not be tracked, so it is read before the worktree is cleaned.
    let target = executor.suites.cargo_target().unwrap_or_else(|| RepoPath::from_git("target"));
    let lock = worktree.path.join(target.as_str()).with_file_name("Cargo.lock");
    let lock = text::head(&lock, text::MAX_FILE_BYTES).unwrap_or_default();
    // What is left after this is what the worktree would keep for its next use.
    worktree.reset(commit, &[caches(executor), record.made.clone()].concat())?;
    let mut builds = Vec::new();
    let mut in_worktree = Vec::new();
    let mut setup_wrote_to_target = false;
    for top in worktree.untracked(&copies::patterns(executor))? {
        let is_of_setup = record.made.contains(&ignored::pattern_for(&top));
        let top = worktree.path.join(top.trim_end_matches('/'));
        let mut entries = list(&worktree.path, &top);
        if top.join(cargo_target::MARK).is_file() {
            let target = top.strip_prefix(&worktree.path).unwrap_or(&top);
            keep_dependencies(&mut entries, target, &cargo_target::own_packages(&files, &lock));
            builds.extend(entries);
            setup_wrote_to_target |= is_of_setup;
        } else if is_of_setup || !top.ends_with("target") {
            in_worktree.extend(entries);
        }
    }

    let of_part =
        |part: Part| (part, list(&part.in_worktree(worktree), &part.in_worktree(worktree)));
    let has_setup = executor.config.has_setup();
    let has_installs = has_setup || !in_worktree.is_empty();
    let mut parts = vec![
        (Part::InWorktree, in_worktree),
        of_part(Part::Installed),
        of_part(Part::PythonStamps),
    ];
    let installs = || parts.iter().flat_map(|(_, entries)| entries);
    let linked_bytes = size_of(installs().filter(|entry| entry.metadata.nlink() > 1));
    // In these cases, some of the work of `setup` would be missing from the copy.
    let is_partial = has_setup
        && (warm::must_run_in_each_worktree(&conditions::text_of_setup(executor, commit))
            || record.may_have_used_cargo(executor)
            || setup_wrote_to_target
            || files.entry(&RepoPath::from_git(".gitmodules")).is_some()
            || copies::sources(executor).iter().any(|source| source.is_dir()));
    if !has_installs || is_partial || warm::is_mostly_linked(linked_bytes, size_of(installs())) {
        parts.clear();
    }
    if builds.iter().any(|entry| entry.path.extension().is_some_and(|it| it == "rlib")) {
        parts.push((Part::Builds, builds));
    }
    parts.retain(|(_, entries)| !entries.is_empty());
    files.checked(parts)
}

fn keep_dependencies(entries: &mut Vec<Entry>, target: &Path, own: &BTreeSet<String>) {
    let paths: Vec<_> = entries.iter().filter_map(|it| it.path.strip_prefix(target).ok()).collect();
    let kept = cargo_target::of_dependencies(&paths, own);
    let kept: BTreeSet<_> = kept.into_iter().map(|path| target.join(path)).collect();
    entries.retain(|entry| kept.contains(&entry.path) && !entry.metadata.is_dir());
}

/// The folders, files and links at and below `top`, by their paths from `root`.
fn list(root: &Path, top: &Path) -> Vec<Entry> {
    let found = WalkDir::new(top).follow_root_links(false).into_iter().flatten();
    let entries = found.filter_map(|entry| {
        let path = entry.path().strip_prefix(root).ok()?.to_owned();
        Some(Entry { path, metadata: entry.path().symlink_metadata().ok()? })
    });
    let is_ordinary = |it: &Metadata| it.is_dir() || it.is_file() || it.is_symlink();
    entries.filter(|it| is_ordinary(&it.metadata) && it.path != Path::new("")).collect()
}

fn size_of<'a>(entries: impl Iterator<Item = &'a Entry>) -> u64 {
    entries.filter(|entry| entry.metadata.is_file()).map(|entry| entry.metadata.len()).sum()
}

/// Copies the parts, and lists them in `label`. If a file cannot move to another worktree, only the
/// builds are kept, and a note says so.
fn copy_parts(
    worktree: &Worktree,
    parts: &[(Part, Vec<Entry>)],
    copy: &Path,
    label: &mut Label,
) -> Result<Option<String>> {
    let mut unmovable = None;
    for (part, entries) in parts {
        let from = part.in_worktree(worktree);
        let mut rewritten = BTreeSet::new();
        let is_build = *part == Part::Builds;
        // Cargo corrects the paths in its own files, but not in those that build scripts write.
        let is_searched = |entry: &&Entry| {
            !entry.metadata.is_dir() && (!is_build || cargo_target::is_generated(&entry.path))
        };
        for entry in entries.iter().filter(is_searched) {
            let path = from.join(&entry.path);
            let content =
                content_of(&path, entry).cannot(format_args!("read {}", path.display()))?;
            match label.origin.move_of(&path, &content) {
                Move::AsItIs => {}
                Move::Rewritten => _ = rewritten.insert(entry.path.clone()),
                // Every compiled C file has its own path, for debuggers.
                Move::Impossible if is_build => {}
                Move::Impossible => unmovable = Some(entry.path.clone()),
            }
        }
        let files = entries.iter().filter(|entry| !entry.metadata.is_dir()).count() as u64;
        label.contents.push(Contents {
            part: *part,
            files,
            bytes: size_of(entries.iter()),
            rewritten,
        });
    }
    label.contents.retain(|contents| unmovable.is_none() || contents.part == Part::Builds);

    for (part, entries) in parts {
        if label.contents.iter().any(|contents| contents.part == *part) {
            copy_entries(entries, &part.in_worktree(worktree), &part.in_copy(copy))?;
        }
    }
    Ok(unmovable.map(|path| {
        let path = path.display();
        format!(
            "each worktree installs for itself, since {path} has its worktree's path compiled in"
        )
    }))
}

/// A file's bytes, or a link's target.
fn content_of(path: &Path, entry: &Entry) -> io::Result<Vec<u8>> {
    if entry.metadata.is_symlink() {
        return Ok(path.read_link()?.into_os_string().into_encoded_bytes());
    }
    fs::read(path)
}

fn copy_entries(entries: &[Entry], from: &Path, to: &Path) -> Result<()> {
    let mut last_folder = PathBuf::new();
    for Entry { path, metadata } in entries {
        let source = from.join(path);
        let destination = to.join(path);
        if destination.parent() != Some(&last_folder) {
            text::make_parent(&destination)?;
            last_folder = destination.parent().unwrap_or(to).to_owned();
        }
        let copied = if metadata.is_dir() {
            fs::create_dir_all(&destination)
        } else if metadata.is_symlink() {
            source.read_link().and_then(|target| symlink(target, &destination))
        } else {
            files::copy_with_time(&source, &destination, metadata)
        };
        copied.cannot(format_args!("copy {}", source.display()))?;
    }
    Ok(())
}
