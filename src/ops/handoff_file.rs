//! Reads a handoff, and examines it together with its plan and the policy. Nothing is recorded.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::json;

use crate::error::Result;
use crate::formats;
use crate::git::Git;
use crate::git::tree::Tree;
use crate::model::config::CONFIG_PATH;
use crate::model::event::Fact;
use crate::model::files::Files;
use crate::model::handoff::{Handoff, Package, Selected};
use crate::model::id::{ItemId, Oid, digest};
use crate::model::item::Item;
use crate::model::path::RepoPath;
use crate::model::plan::Plan;
use crate::rules::intake::{self, AtBase, Findings};
use crate::rules::{planning, side_by_side};
use crate::store::Journal;
use crate::sys::text;

/// A handoff as it was read from its file, before intake has examined it.
pub struct HandoffFile {
    text: String,
    pub handoff: Handoff,
    /// The package of an item whose plan an earlier release may have read in another way.
    earlier: Option<Package>,
}

impl HandoffFile {
    /// Reads `file`, which is relative to the current folder or else to the repository's root, as
    /// in the lead's hints.
    pub fn read(git: &Git, file: &Path) -> Result<Self> {
        let from_root = git.root.join(file);
        let path = if !file.exists() && from_root.exists() { &from_root } else { file };
        let name = git
            .repo_path_of(path)
            .map_or_else(|| file.display().to_string(), |inside| inside.to_string());
        Self::parse(&name, &text::read(path, &name, text::MAX_FILE_BYTES)?)
    }

    pub fn parse(name: &str, text: &str) -> Result<Self> {
        let text = text.replace("\r\n", "\n");
        Ok(Self { handoff: formats::handoff::read(name, &text)?, text, earlier: None })
    }

    pub fn item_id(&self) -> &ItemId {
        &self.handoff.item_id
    }

    /// Releases differ in how they read some plans. An item that was taken in with the package
    /// `earlier` keeps those tasks for as long as its plan stays the same.
    pub fn continuing(mut self, earlier: &Package) -> Self {
        if earlier.plan.may_be_read_otherwise() {
            self.earlier = Some(earlier.clone());
        }
        self
    }

    /// Examines the handoff with `HEAD` as its base and the current branch as its target. `known`
    /// is the item if it has been handed over before. On that item's own branch, its base and
    /// target stay.
    pub fn examine_at_head(
        mut self,
        git: &Git,
        known: Option<&Item>,
    ) -> Result<(Package, Findings)> {
        let (mut base, mut target) = git.head()?;
        if let Some(item) = known {
            if target == Some(item.branch_name()) {
                base = item.package.base.clone();
                target = None;
            }
            target = target.or_else(|| item.package.target.clone());
            self = self.continuing(&item.package);
        }
        let uncommitted = self.uncommitted(git)?;
        let (mut package, found) = self.examine(git, base, target, &uncommitted)?;
        let same_base = known.filter(|item| item.package.base == package.base);
        package.fork = same_base.and_then(|item| item.package.fork.clone());
        Ok((package, found))
    }

    /// The handoff's sources and the configuration, as far as they differ from `HEAD`.
    pub(super) fn uncommitted(&self, git: &Git) -> Result<BTreeSet<RepoPath>> {
        let mut needed: Vec<_> =
            self.handoff.sources.iter().map(|source| source.path.clone()).collect();
        needed.push(RepoPath::from_git(CONFIG_PATH));
        needed.sort();
        needed.dedup();
        Ok(git.uncommitted(&needed)?.into_iter().collect())
    }

    /// Reads the plan and the policy at `base`, and returns the whole package with the gaps and
    /// warnings that intake finds in it.
    pub fn examine(
        self,
        git: &Git,
        base: Oid,
        target: Option<String>,
        uncommitted: &BTreeSet<RepoPath>,
    ) -> Result<(Package, Findings)> {
        let Self { text, mut handoff, earlier } = self;
        let files = git.tree(&base);
        files.ensure_text(&RepoPath::from_git(CONFIG_PATH))?;
        let policy = files.text(&RepoPath::from_git(CONFIG_PATH));
        let config = policy.as_deref().map(formats::config::read).transpose()?.unwrap_or_default();
        let earlier = earlier.map(|earlier| with_tasks(git, earlier)).transpose()?.flatten();
        let kept = earlier.and_then(|earlier| unchanged_plan(git, earlier, &handoff, &files));
        let kept = kept.filter(|kept| !is_read_the_same(kept, &handoff, &files));
        let plan = read_plan(&mut handoff, &files, kept);
        let plan = files.checked(plan)??;
        let has_plan = plan.is_some();
        let (plan, unselected) = plan.unwrap_or_default();

        let sources: BTreeSet<_> = handoff.sources.iter().map(|source| &source.path).collect();
        let versions = sources
            .into_iter()
            .map(|path| files.entry(path).map(|entry| entry.oid.to_string()).unwrap_or_default());
        let scope_digest = digest(versions.chain([text.trim().to_owned()]));
        let policy_digest = digest(policy);
        let package = Package {
            base,
            fork: None,
            target,
            scope_digest,
            policy_digest,
            text,
            handoff,
            plan,
            config,
        };
        let found = intake::examine(
            &package,
            &AtBase { files: &files, uncommitted, has_plan, unselected: &unselected },
        );
        files.checked((package, found))
    }
}

/// An item's own package has no tasks, so they come from its last accepted intake, if it had one.
fn with_tasks(git: &Git, package: Package) -> Result<Option<Package>> {
    if !package.plan.tasks.is_empty() {
        return Ok(Some(package));
    }
    let events = Journal::open(git, &package.handoff.item_id)?.history()?;
    let mut facts = events.into_iter().flat_map(|event| event.facts).rev();
    Ok(facts.find_map(|fact| match fact {
        Fact::Intake(round) if round.acknowledgment.accepted() => Some(round.package),
        _ => None,
    }))
}

/// The plan of `earlier`, if its file is the same among `files`, and `handoff` asks the same of it.
fn unchanged_plan(git: &Git, earlier: Package, handoff: &Handoff, files: &Tree) -> Option<Plan> {
    let asked = |handoff: &Handoff| {
        let select: Vec<_> = handoff.select.iter().map(|it| &it.name).collect();
        let overrides: Vec<_> = handoff.overrides.iter().map(|it| (&it.task, &it.keys)).collect();
        json!([select, overrides, handoff.plan_sections, handoff.side_by_side])
    };
    let before = git.tree(&earlier.base).entry(&earlier.handoff.plan_source()?.path)?.oid;
    if before != files.entry(&handoff.plan_source()?.path)?.oid
        || asked(handoff) != asked(&earlier.handoff)
    {
        return None;
    }
    // Only the handoff grants files, so the stored grants need not be trusted.
    let mut plan = earlier.plan;
    for task in &mut plan.tasks {
        task.may_change.clear();
    }
    Some(plan)
}

/// Whether reading the file again gives the tasks of `kept`. The first release also proposed other
/// kinds for them, so its plans are never the same.
fn is_read_the_same(kept: &Plan, handoff: &Handoff, files: &Tree) -> bool {
    let tasks = |plan: &Plan| {
        json!(Vec::from_iter(plan.tasks.iter().map(|it| (&it.id, &it.title, it.mark))))
    };
    if kept.reading.is_empty() {
        return false;
    }
    let today = read_plan(&mut handoff.clone(), files, None).ok().flatten();
    today.is_some_and(|(today, _)| tasks(&today) == tasks(kept))
}

/// The plan as it would run, and the entries of `select` that match no task. Returns `None` if the
/// plan is missing or empty, which intake reports as a gap.
fn read_plan(
    handoff: &mut Handoff,
    files: &Tree,
    kept: Option<Plan>,
) -> Result<Option<(Plan, Vec<Selected>)>> {
    let has_content = |path: &&RepoPath| {
        files.entry(path).is_some() && files.text(path).is_none_or(|text| !text.trim().is_empty())
    };
    let Some(path) = handoff.plan_source().map(|source| &source.path).filter(has_content) else {
        return Ok(None);
    };
    let mut plan = match kept {
        Some(plan) => plan,
        None => formats::plan::read_sections(files, path, &handoff.plan_sections)?,
    };
    let task_files: BTreeSet<_> =
        plan.tasks.iter().filter_map(|it| Some(&it.place.as_ref()?.file)).collect();
    for file in task_files {
        files.ensure_text(&RepoPath::from_git(file))?;
    }
    let unselected = planning::prepare_for_handoff(&mut plan, handoff);
    if handoff.side_by_side {
        side_by_side::apply(&mut plan);
    }
    Ok(Some((plan, unselected)))
}
