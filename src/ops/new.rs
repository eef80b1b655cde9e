//! Drafts an item's handoff, and whatever else it needs that the repository lacks.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::json;

use super::handoff_file::HandoffFile;
use crate::error::{Error, Result};
use crate::formats::one_line::{clipped, one_line};
use crate::formats::{self, template};
use crate::git::Git;
use crate::model::config::CONFIG_PATH;
use crate::model::files::{Files, MemoryFiles};
use crate::model::id::ItemId;
use crate::model::path::RepoPath;
use crate::model::plan::TestsKind;
use crate::rules::drafting::conversion::Conversion;
use crate::rules::drafting::{self, Draft, Wishes};
use crate::rules::forge::issue::Fetched;
use crate::rules::hint;
use crate::store::Journal;
use crate::sys::plan_folder::PlanFolder;
use crate::sys::{files, text};

/// A drafted handoff and its sources, which are not yet written to the checkout.
pub struct Drafted {
    pub draft: Draft,
    /// Where the handoff belongs. `text` is its content.
    pub handoff: RepoPath,
    pub text: String,
    /// The sources that were written or copied for it.
    pub sources: Vec<(RepoPath, String)>,
}

/// The path of a source that is written or copied for `item`.
fn source_path(item: &ItemId, name: &str) -> RepoPath {
    RepoPath::from_git(format!(".exec-lead/sources/{item}/{name}"))
}

/// A handoff in which every field that needs a person is a marked gap.
pub fn blank(item: &ItemId) -> Result<Drafted> {
    render(item, Draft::default(), Vec::new())
}

/// An item of one task, whose only source is `request`.
pub fn from_text(item: &ItemId, request: &str, tests: TestsKind) -> Result<Drafted> {
    let request = request.trim();
    if one_line(request).is_empty() {
        return Err(Error::input("--text says nothing")
            .hint("say what is wrong, and what should happen instead"));
    }
    let spec = source_path(item, "request.md");
    let plan = source_path(item, "plan.yaml");
    let first = request.lines().next().unwrap_or_default();
    let title = clipped(first.split_once(". ").map_or(first, |(sentence, _)| sentence), 72);
    let values = json!({"item": item, "title": title, "text": request, "tests": tests});
    let sources = vec![
        (spec.clone(), format!("{request}\n")),
        (plan.clone(), template::render("new/plan.yaml", &values)?),
    ];
    let draft = drafting::from_request(&in_memory(&sources), &spec, &plan)?;
    render(item, draft, sources)
}

/// An item drafted from the plan or the spec folder at `path`. Sources that lie outside the
/// repository, or that git ignores, are copied into it.
pub fn from_source(git: &Git, item: &ItemId, path: &Path, wishes: &Wishes) -> Result<Drafted> {
    let (folder, plan_path) = PlanFolder::around(path)?;
    let mut draft =
        folder.checked(&plan_path, drafting::from_source(&folder, &plan_path, wishes))?;
    let mut sources = Vec::new();
    if folder.root != git.root || git.ignores(draft.sources.all())? {
        let top = draft.sources.folder();
        let copy_of =
            |path: &RepoPath| source_path(item, path.below(&top).unwrap_or(path.file_name()));
        let is_needed = |path: &&RepoPath| {
            let in_plan = draft.sources.plan.as_ref().and_then(|plan| path.below(plan));
            draft.sources.all().any(|source| source == *path)
                || in_plan.is_some_and(|name| name.ends_with(".json"))
                || draft.plan.reading.other_files.contains(path)
        };
        let needed = folder.paths().iter().filter(is_needed);
        sources = needed.filter_map(|path| Some((copy_of(path), folder.text(path)?))).collect();
        let copied = draft
            .sources
            .plan
            .as_ref()
            .map_or_else(|| source_path(item, "").as_str().parse(), |plan| Ok(copy_of(plan)));
        draft = drafting::from_source(
            &in_memory(&sources),
            &copied.map_err(Error::input)?,
            &draft.wishes,
        )?;
    }
    if let Ok(config) = text::read(&git.root.join(CONFIG_PATH), CONFIG_PATH, text::MAX_FILE_BYTES) {
        drafting::grant(&mut draft, &formats::config::read(&config)?);
    }
    render(item, draft, sources)
}

/// An item whose spec is the text of `issue`, and whose plan is its tasks.
pub fn from_issue(item: &ItemId, issue: Fetched, wishes: &Wishes) -> Result<Drafted> {
    let spec = source_path(item, "issue.md");
    let plan = source_path(item, "plan.yaml");
    let values = json!({"url": one_line(&issue.url), "tasks": issue.tasks.open});
    let sources = vec![
        (spec.clone(), issue.source),
        (plan.clone(), template::render("new/issue.yaml", &values)?),
    ];
    let draft = drafting::from_conversion(&in_memory(&sources), &spec, &plan, wishes)?;
    render(item, Draft { issue: Some(issue.url), ..draft }, sources)
}

/// A document that is to be converted to a plan.
pub struct Document {
    /// Where the item has it: in the repository, or else among the copied sources.
    pub path: RepoPath,
    pub text: String,
    is_copied: bool,
    /// The address of the issue whose text it is.
    issue: Option<String>,
}

impl Document {
    pub fn read(git: &Git, item: &ItemId, file: &Path) -> Result<Self> {
        let text = text::read(file, &file.display().to_string(), text::MAX_FILE_BYTES)?;
        let (folder, path) = PlanFolder::around(file)?;
        let is_copied = folder.root != git.root || git.ignores([&path].into_iter())?;
        let path = if is_copied { source_path(item, path.file_name()) } else { path };
        Ok(Self { path, text, is_copied, issue: None })
    }

    pub fn of_issue(item: &ItemId, issue: Fetched) -> Self {
        let path = source_path(item, "issue.md");
        Self { path, text: issue.source, is_copied: true, issue: Some(issue.url) }
    }
}

/// Fails if the checkout has a handoff for `item`.
pub fn ensure_unused(git: &Git, item: &ItemId) -> Result<()> {
    blank(item)?.ensure_no_conflict(git)
}

/// An item whose spec is `document`, and whose native `plan` an agent made of that.
pub fn from_conversion(item: &ItemId, document: Document, made: Conversion) -> Result<Drafted> {
    let plan_path = source_path(item, "converted.yaml");
    let mut sources = vec![(plan_path.clone(), made.plan)];
    let mut draft = drafting::from_conversion(
        &in_memory(&sources),
        &document.path,
        &plan_path,
        &Wishes::default(),
    )?;
    draft.issue = document.issue;
    draft.plan.reading.found = format!("those that the agent found in {}", document.path);
    draft.plan.reading.left_out = made.left_out;
    if document.is_copied {
        sources.push((document.path, document.text));
    }
    render(item, draft, sources)
}

fn in_memory(files: &[(RepoPath, String)]) -> MemoryFiles {
    files.iter().map(|(path, text)| (path.as_str(), text.as_str())).collect()
}

fn render(item: &ItemId, draft: Draft, sources: Vec<(RepoPath, String)>) -> Result<Drafted> {
    let mut values = json!(draft);
    values["item"] = json!(item);
    let text = template::render("new/handoff.yaml", &values)?;
    Ok(Drafted {
        draft,
        handoff: RepoPath::from_git(format!(".exec-lead/handoffs/{item}.yaml")),
        text,
        sources,
    })
}

impl Drafted {
    pub fn files(&self) -> impl Iterator<Item = (&RepoPath, &str)> {
        [(&self.handoff, &self.text)]
            .into_iter()
            .chain(self.sources.iter().map(|(path, text)| (path, text)))
            .map(|(path, text)| (path, text.as_str()))
    }

    /// Fails if the checkout has one of these files with other content. What an item of this name
    /// left when it was thrown away is no obstacle, as long as git has a copy of it.
    pub fn ensure_no_conflict(&self, git: &Git) -> Result<()> {
        let id = HandoffFile::parse(self.handoff.as_str(), &self.text)?.item_id().clone();
        let journal = Journal::open(git, &id)?;
        let is_left_over = |path: &RepoPath| {
            let Some(item) = journal.discarded() else { return false };
            let there = std::fs::read_to_string(git.root.join(path.as_str()));
            there.is_ok_and(|there| there == item.package.text)
                || git.uncommitted(std::slice::from_ref(path)).is_ok_and(|it| it.is_empty())
        };
        let differs = |(path, text): &(&RepoPath, &str)| {
            let file = git.root.join(path.as_str());
            files::is_present(&file)
                && !std::fs::read(file).is_ok_and(|there| there == text.as_bytes())
                && !is_left_over(path)
        };
        let Some((path, _)) = self.files().find(differs) else { return Ok(()) };
        let error = Error::input(format!("{path} is there already, and says something else"))
            .hint("choose another name for the item, or remove that file");
        Err(match journal.state() {
            Some(item) => error.hint(hint::start_over(item)),
            None => error,
        })
    }

    /// The sources and the configuration that an item cannot start from, since `HEAD` lacks them as
    /// they are in the checkout.
    pub fn uncommitted_sources(&self, git: &Git) -> Result<Vec<RepoPath>> {
        let file = HandoffFile::parse(self.handoff.as_str(), &self.text)?;
        let uncommitted = file.uncommitted(git)?;
        let head = git.tree(&git.head()?.0);
        let mut needed: BTreeSet<_> =
            file.handoff.sources.iter().map(|it| it.path.clone()).collect();
        needed.insert(RepoPath::from_git(CONFIG_PATH));
        needed.retain(|path| {
            let is_new_folder =
                head.entry(path).is_none() && uncommitted.iter().any(|it| path.covers(it));
            (uncommitted.contains(path) || is_new_folder)
                && self.files().all(|(own, _)| !path.covers(own))
        });
        Ok(needed.into_iter().collect())
    }

    pub fn write(&self, git: &Git) -> Result<()> {
        self.ensure_no_conflict(git)?;
        for (path, content) in self.files() {
            text::write(&git.root.join(path.as_str()), content)?;
        }
        Ok(())
    }
}
