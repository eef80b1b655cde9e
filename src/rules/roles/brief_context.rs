//! What the members of an item have learnt and landed, and the part of it that goes into one brief.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

use crate::formats::one_line::one_line;
use crate::model::answer::Learnings;
use crate::model::attempt::AttemptId;
use crate::model::id::{ProofId, TaskId};
use crate::model::item::Item;
use crate::model::path::{PathSet, RepoPath};
use crate::model::plan::Task;
use crate::model::proof::Proof;
use crate::model::string_enum::string_enum;
use crate::rules::schedule::list_order;

// The limits of a snapshot, which keep a brief short however long the item runs.
const MAX_LEARNINGS: usize = 16;
const MAX_PREDECESSORS: usize = 6;
const MAX_FILES: usize = 12;
const MAX_OTHER_TASKS: usize = 12;
const MAX_ENTRY_CHARS: usize = 400;

string_enum! {
    Topic {
        Convention = "convention",
        Decision = "decision",
        FilePattern = "file pattern",
        Dependency = "dependency",
        Issue = "issue",
    }
}

/// Everything that the work on an item has produced so far.
#[derive(Serialize)]
pub struct Context<'a> {
    /// Oldest first.
    pub learnings: Vec<Learning<'a>>,
    /// The landed tasks that changed each file, oldest first.
    pub file_map: BTreeMap<&'a RepoPath, IndexSet<&'a TaskId>>,
    /// In the order of landing.
    pub task_history: Vec<LandedWork<'a>>,
}

#[derive(Serialize)]
pub struct Learning<'a> {
    pub topic: Topic,
    /// The wording of the first member to report it.
    pub text: &'a str,
    /// The attempts that reported it, oldest first.
    pub origins: Vec<&'a AttemptId>,
}

#[derive(Serialize)]
pub struct LandedWork<'a> {
    #[serde(skip)]
    proof: &'a ProofId,
    pub tasks: &'a [TaskId],
    pub title: String,
    /// The summary that the member of its last attempt gave.
    pub summary: Option<String>,
    pub files: Vec<&'a RepoPath>,
    pub attempts: usize,
}

fn by_topic(learnt: &Learnings) -> impl Iterator<Item = (Topic, &String)> {
    let lists = [
        (Topic::Convention, &learnt.conventions),
        (Topic::Decision, &learnt.decisions),
        (Topic::FilePattern, &learnt.file_patterns),
        (Topic::Dependency, &learnt.dependencies),
        (Topic::Issue, &learnt.issues),
    ];
    lists.into_iter().flat_map(|(topic, texts)| texts.iter().map(move |text| (topic, text)))
}

pub fn of(item: &Item) -> Context<'_> {
    let mut learnings = IndexMap::new();
    // For each proof: the number of its attempts, and the summary of the last one.
    let mut tried: HashMap<&ProofId, (usize, Option<&String>)> = HashMap::new();
    for attempt in &item.attempts {
        if let Some(proof) = &attempt.start.proof {
            let (count, summary) = tried.entry(proof).or_default();
            *count += 1;
            *summary = attempt.answer().and_then(|answer| answer.summary.as_ref());
        }
        let learnt = attempt.answer().and_then(|answer| answer.learnings.as_ref());
        for (topic, text) in learnt.into_iter().flat_map(by_topic) {
            // Learnings that differ only in case, spacing or a full stop are the same.
            let gist = one_line(text).trim_end_matches('.').to_lowercase();
            let new = Learning { topic, text, origins: Vec::new() };
            let origins = &mut learnings.entry((topic, gist)).or_insert(new).origins;
            if origins.last() != Some(&&attempt.start.id) {
                origins.push(&attempt.start.id);
            }
        }
    }
    learnings.retain(|(_, gist), _| !gist.is_empty());

    let mut file_map = BTreeMap::<_, IndexSet<_>>::new();
    let mut task_history = Vec::new();
    for proof in item.landed_proofs() {
        let (attempts, summary) = tried.get(&proof.id).copied().unwrap_or_default();
        let titles: Vec<_> = item.tasks_of(proof).map(|task| task.title.as_str()).collect();
        let files: Vec<_> = proof.changed().into_iter().collect();
        for file in &files {
            file_map.entry(*file).or_default().insert(proof.first_task());
        }
        task_history.push(LandedWork {
            proof: &proof.id,
            tasks: &proof.tasks,
            title: titles.join("; "),
            summary: summary.cloned(),
            files,
            attempts,
        });
    }
    Context { learnings: learnings.into_values().collect(), file_map, task_history }
}

/// The part of the [`Context`] that goes into one brief.
#[derive(Serialize)]
pub struct Snapshot<'a> {
    /// The landed work that the attempt's tasks depend on, nearest first.
    pub predecessors: Vec<LandedWork<'a>>,
    /// The files that the attempt is likely to change and that landed work has changed, each with
    /// the last task to do so.
    pub files: Vec<(&'a RepoPath, &'a TaskId)>,
    pub learnings: Vec<BriefLearning<'a>>,
    /// The earlier versions of the attempt's tasks, if they were reworded after work on them
    /// landed.
    pub reworded: Vec<&'a Task>,
    /// The earlier tasks of the plan that are stuck, so that the attempt goes on without their work.
    pub missing: Vec<(&'a TaskId, String)>,
    /// The titles of landed tasks that the plan no longer has.
    pub retired: Vec<String>,
}

#[derive(Serialize)]
pub struct BriefLearning<'a> {
    pub topic: Topic,
    pub text: String,
    /// The attempt that reported it first.
    pub origin: &'a AttemptId,
}

/// The snapshot for an attempt at `proof`, or for the review if there is no proof.
pub fn snapshot<'a>(item: &'a Item, proof: Option<&'a Proof>) -> Snapshot<'a> {
    let Context { mut learnings, file_map, task_history } = of(item);
    let tasks = || proof.into_iter().flat_map(|proof| item.tasks_of(proof));
    let declared = PathSet::of(tasks().flat_map(|task| &task.files));
    let changed = proof.map(Proof::changed).unwrap_or_default();
    let is_relevant = |file: &RepoPath| {
        changed.contains(file) || declared.matches_in(file, &item.handoff().workspace)
    };
    let relevant_files: Vec<_> = file_map.iter().filter(|(file, _)| is_relevant(file)).collect();

    let dependencies = dependencies(item, proof);
    let near = dependencies.iter().take(1 + MAX_PREDECESSORS).filter_map(|id| item.proofs.get(*id));
    let neighbours = relevant_files.iter().flat_map(|(_, tasks)| tasks.iter().copied());
    let related: IndexSet<_> = near.map(Proof::first_task).chain(neighbours).collect();
    // Learnings from related tasks come first, then those that most attempts reported, then the
    // newest.
    learnings.reverse();
    learnings.sort_by_cached_key(|learning| {
        let mut origins = learning.origins.iter().filter_map(|origin| origin.task.as_ref());
        let is_related = origins.any(|task| related.contains(task));
        Reverse((is_related, learning.origins.len()))
    });
    let in_brief =
        learnings.into_iter().take(MAX_LEARNINGS).map(|Learning { topic, text, origins }| {
            BriefLearning { topic, text: shortened(text), origin: origins[0] }
        });

    let mut history: HashMap<_, _> = task_history.into_iter().map(|it| (it.proof, it)).collect();
    let predecessors =
        dependencies.iter().filter_map(|id| history.remove(id)).take(MAX_PREDECESSORS);
    let abridged = |mut work: LandedWork<'a>| {
        work.files.truncate(MAX_FILES);
        work.tasks = &work.tasks[..work.tasks.len().min(MAX_FILES)];
        LandedWork {
            title: shortened(&work.title),
            summary: work.summary.as_deref().map(shortened),
            ..work
        }
    };
    let last_changes =
        relevant_files.iter().filter_map(|(file, tasks)| Some((**file, *tasks.last()?)));
    let earlier_version = |task: &'a Task| {
        if !proof?.is_current_for(&task.id) {
            return None;
        }
        item.proofs.get(&item.earlier_work.get(&task.id)?.proof)?.outdated_task(&task.id)
    };
    let retired = item.tasks.values().filter(|task| task.retired).take(MAX_OTHER_TASKS);
    let missing = proof.map(|proof| list_order::missing(item, proof)).unwrap_or_default();
    let missing = missing.into_iter().take(MAX_OTHER_TASKS);
    Snapshot {
        missing: missing.map(|task| (&task.id, shortened(&task.title))).collect(),
        reworded: tasks().filter_map(earlier_version).collect(),
        retired: retired.map(|task| shortened(&task.title)).collect(),
        predecessors: predecessors.map(abridged).collect(),
        files: last_changes.take(MAX_FILES).collect(),
        learnings: in_brief.collect(),
    }
}

/// The proof itself, and every proof that it depends on directly or indirectly, nearest first.
fn dependencies<'a>(item: &'a Item, proof: Option<&'a Proof>) -> IndexSet<&'a ProofId> {
    let mut found: IndexSet<_> = proof.iter().map(|proof| &proof.id).collect();
    let mut next = 0;
    while let Some(id) = found.get_index(next).copied() {
        found.extend(item.proofs.get(id).into_iter().flat_map(|proof| &proof.needs));
        next += 1;
    }
    found
}

fn shortened(text: &str) -> String {
    let line = one_line(text);
    match line.char_indices().nth(MAX_ENTRY_CHARS) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    }
}
