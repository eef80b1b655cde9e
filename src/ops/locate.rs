//! Finds an item's landed work in a history, even after a rebase or a squash. It moves no ref.

use std::collections::HashMap;

use crate::error::{Error, Result};
use crate::git::Git;
use crate::model::id::Oid;
use crate::model::item::Item;
use crate::rules::proof::commit_map;
use crate::rules::roles::commit_message::ITEM;
use crate::rules::team::rewritten_history::{self, LocatedCommits, Search};

/// Locates the item's commits in `revision`. Without one, it searches the target and its copy on
/// `origin`, and takes whichever has more of the work. Returns the name of that revision too.
pub fn find<'a>(
    git: &Git,
    item: &'a Item,
    revision: Option<&str>,
) -> Result<(String, LocatedCommits<'a>)> {
    let id = item.id();
    if commit_map::of(item).values().all(Vec::is_empty) {
        return Err(Error::refused(format!(
            "no commit of {id} has landed, so there is none to find"
        ))
        .hint(format!("git exec-lead status {id}")));
    }
    let target = item.package.target.as_deref().unwrap_or("HEAD");
    let names = revision
        .map_or(vec![target.to_owned(), format!("origin/{target}")], |it| vec![it.to_owned()]);
    let mut maps = Vec::new();
    for name in &names {
        if let Some(tip) = git.commit_named(name)? {
            maps.push((name.clone(), rewritten_history::of(item, &search(git, item, &tip)?)));
        }
    }
    maps.into_iter().min_by_key(|(_, map)| rewritten_history::lost(map)).ok_or_else(|| {
        Error::input(format!("{} names no commit", names[0]))
            .hint(format!("name the branch that it was merged to: git exec-lead locate {id} REV"))
    })
}

/// Whether `commit` has every change that has landed, even after a rebase or a squash.
pub fn is_merged(git: &Git, item: &Item, commit: &Oid) -> Result<bool> {
    Ok(merge_in(git, item, commit)?.is_some_and(|merge| !merge.is_edited))
}

/// Where a history has an item's landed work.
pub struct Merge {
    /// The history's commit that holds the last of it.
    pub commit: Oid,
    /// That commit says that it holds the work, and makes another change than the one that was tested.
    pub is_edited: bool,
}

/// `None` if the history of `tip` lacks some of the item's landed work.
pub fn merge_in(git: &Git, item: &Item, tip: &Oid) -> Result<Option<Merge>> {
    if git.contains(tip, &item.tip)? {
        return Ok(Some(Merge { commit: item.tip.clone(), is_edited: false }));
    }
    if tip == item.package.pinned() || item.tip == item.package.base {
        return Ok(None);
    }
    let map = rewritten_history::of(item, &search(git, item, tip)?);
    if rewritten_history::is_exact(&map) {
        let last = map.values().flatten().last().and_then(|located| located.now.clone());
        return Ok(last.map(|commit| Merge { commit, is_edited: false }));
    }
    Ok(rewritten_history::edited_merge(item, &map).map(|commit| Merge { commit, is_edited: true }))
}

/// Whether later commits have undone all of the item's work, which was merged into `commit`.
pub fn is_reverted(git: &Git, item: &Item, commit: &Oid) -> Result<bool> {
    let base = &item.package.base;
    let tip = &item.tip;
    Ok(git.tree_of(base)? != git.tree_of(tip)? && git.has_none_of(commit, base, tip)?)
}

/// The refusal to call an item delivered that `target` has reverted.
pub fn reverted(item: &Item, target: &str) -> Error {
    let id = item.id();
    Error::refused(format!("{id} was merged into {target}, and has been reverted there since"))
        .hint("to get the work back, `git revert` the commits that undid it")
        .hint(format!("if it is to stay out: git exec-lead archive {id}"))
}

/// Refuses if the item was merged into `commit` with edits. Unlike [`merge_in`], this also finds a
/// merge that a `refresh` has made the item's base since.
pub fn ensure_not_edited(git: &Git, item: &Item, commit: &Oid) -> Result<()> {
    if item.rounds.iter().all(|round| round.base == *commit) {
        return Ok(());
    }
    let map = rewritten_history::of(item, &search(git, item, commit)?);
    rewritten_history::edited_merge(item, &map).map_or(Ok(()), |merge| Err(edited(item, &merge)))
}

/// The refusal to land an item that `merge` has brought in with edits, which a replay could undo.
pub fn edited(item: &Item, merge: &Oid) -> Error {
    let id = item.id();
    let branch = item.branch_name();
    Error::refused(format!(
        "{} has merged {id} already, with edits that landing it again could undo",
        merge.short()
    ))
    .hint(format!("if that merge is what you want, you are done: git exec-lead archive {id}"))
    .hint(format!("to get the tested version after all, on the target: git merge {branch}"))
}

/// Gathers what the history of `tip` shows of the item: commits with the same patch as one of its
/// own, a commit with the patch of all its work, and messages that name it.
fn search(git: &Git, item: &Item, tip: &Oid) -> Result<Search> {
    let own: Vec<_> = commit_map::of(item).into_values().flatten().map(|it| it.commit).collect();
    // The search starts at the first base. After a `refresh` that found the work merged, the latest
    // base already contains it.
    let first =
        item.rounds.iter().find(|round| round.accepted()).map_or(&item.package.base, |it| &it.base);
    let range = [tip.as_str(), "--not", first.as_str()];
    let fork = item.package.pinned();
    let head = item.team.head(&item.tip);
    let paths: Vec<_> = item.landed_proofs().flat_map(|proof| proof.changed()).cloned().collect();
    let candidates = git.commits_changing(&range, &paths)?;
    let ids =
        |commits: &[&Oid]| git.patch_ids(&Vec::from_iter(commits.iter().map(|it| (*it, None))));
    let by_change: HashMap<_, _> =
        ids(&Vec::from_iter(&candidates))?.into_iter().map(|(commit, id)| (id, commit)).collect();
    let twin = |(commit, id): (Oid, String)| Some((commit, by_change.get(&id)?.clone()));
    let whole_patches = git.patch_ids(&[(head, Some(fork)), (&item.tip, Some(fork))])?;

    let mention = format!("--grep={ITEM}: {}", item.id());
    let naming = git.list_commits(&[&["--fixed-strings", &mention], &range[..]].concat())?;
    let messages = naming.into_iter().map(|it| git.message_of(&it.id).map(|text| (it.id, text)));
    Ok(Search {
        commits: git.list_commits(&range)?.into_iter().map(|it| it.id).collect(),
        twins: ids(&own)?.into_iter().filter_map(twin).collect(),
        squash: whole_patches.into_iter().find_map(twin).map(|(_, squash)| squash),
        messages: messages.collect::<Result<_>>()?,
    })
}
