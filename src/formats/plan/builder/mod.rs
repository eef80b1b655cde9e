//! Collects what a reader finds, and turns it into a plan with unique ids and valid dependencies.

mod entry;
mod implied_order;

use std::collections::{HashMap, HashSet};

pub use self::entry::Entry;
use super::errors::{MAX_TASKS, no_plan, too_large};
use super::prose::commands;
use crate::error::{Place, Result};
use crate::formats::markdown::Lines;
use crate::formats::one_line::one_line;
use crate::formats::pattern::pattern;
use crate::formats::plan::words;
use crate::model::id::TaskId;
use crate::model::plan::{Format, Mark, Plan, Task, Verification, Warning};

pub struct PlanBuilder {
    pub file: String,
    pub entries: Vec<Entry>,
    /// Everything but the tasks.
    pub plan: Plan,
}

impl PlanBuilder {
    pub fn new(format: Format, file: &str) -> Self {
        let plan = Plan { format, ..Plan::default() };
        Self { file: file.to_owned(), entries: Vec::new(), plan }
    }

    /// An entry that is a step of its own after those added so far. It is not added yet.
    pub fn new_entry(&self, id: &str, title: &str, lines: Lines) -> Entry {
        let id = TaskId::like(id);
        let title = one_line(title);
        let title = if title.is_empty() { format!("Task {id}") } else { title };
        let place = Some(Place::new(&self.file, lines.start + 1));
        Entry {
            task: Task { place, ..Task::new(id, title) },
            declared: Vec::new(),
            inherited: Vec::new(),
            step: self.entries.len(),
            follows_previous_step: true,
            lines,
        }
    }

    /// Adds `entry`, with a warning if it is open although its title says that it is skipped.
    pub fn add(&mut self, entry: Entry) {
        // The word must be in a remark or be shouted, since "Refund cancelled orders" is ordinary work.
        let remarks =
            pattern!(r"[(（][^()（）]+|\b(?:NOT NEEDED|[A-Z]{7,})\b|\. \p{L}+\.?$|\*\*\p{L}+:");
        let mut remarks = remarks.find_iter(&entry.task.title);
        if let Some(note) = remarks.find(|it| words::has_one_of(it.as_str(), words::DROPPED))
            && entry.task.is_open()
        {
            let id = &entry.task.id;
            let note = note.as_str().trim_matches(['(', '（', '.', ' ', '*', ':']);
            let message = format!("task {id} says \"{note}\" but is open, so it will run");
            self.warn(entry.lines.start, message);
        }
        self.entries.push(entry);
    }

    /// `line` counts from 0, like all the lines that readers work with.
    pub fn warn(&mut self, line: usize, message: String) {
        self.plan.warnings.push(Warning { file: self.file.clone(), line: line + 1, message });
    }

    /// `text` as a verification command of a task with this `mark`. A command that needs review
    /// gets a warning if the task is still open.
    pub fn verification(
        &mut self,
        line: usize,
        text: &str,
        expected: &str,
        mark: Mark,
    ) -> Verification {
        let doubt = commands::reason_for_review(text, expected);
        if let Some(doubt) = doubt
            && mark == Mark::Open
        {
            self.warn(line, format!("the command `{text}` needs review: {doubt}"));
        }
        Verification { command: text.to_owned(), doubt: doubt.map(str::to_owned) }
    }

    /// The verification commands that `text` quotes in backticks.
    pub fn verifications_in(&mut self, line: usize, text: &str, mark: Mark) -> Vec<Verification> {
        commands::quoted(text).map(|command| self.verification(line, command, "", mark)).collect()
    }

    /// Warns of each gap in a series of ids, such as `T005` followed by `T007`.
    pub fn check_numbering(&mut self) {
        let mut series: HashMap<&str, Vec<(u64, &Task)>> = HashMap::new();
        for Entry { task, .. } in &self.entries {
            let id = task.id.as_str().trim_end_matches(|c: char| c.is_ascii_lowercase());
            let stem = id.trim_end_matches(|c: char| c.is_ascii_digit());
            if let Ok(number) = id[stem.len()..].parse() {
                series.entry(stem).or_default().push((number, task));
            }
        }
        // `3` is not missing where `3.1` stands for it.
        let parents: HashSet<String> = series.keys().map(|stem| (*stem).to_owned()).collect();
        for (stem, mut numbers) in series {
            numbers.sort_by_key(|(number, _)| *number);
            for [(low, before), (high, after)] in numbers.array_windows() {
                if (*low..*high).skip(1).any(|left| !parents.contains(&format!("{stem}{left}."))) {
                    let message = format!("the numbering jumps from {} to {}", before.id, after.id);
                    self.plan.warnings.push(Warning::about(after, message));
                }
            }
        }
    }

    pub fn finish(mut self) -> Result<Plan> {
        if self.entries.is_empty() {
            return Err(no_plan(&self.file));
        }
        if self.entries.len() > MAX_TASKS {
            return Err(too_large(&self.file, format!("{MAX_TASKS} tasks")));
        }
        if self.plan.reading.found.is_empty() {
            self.plan.reading.found = "those that the format defines".to_owned();
        }
        self.rename_repeats();
        self.resolve_dependencies();
        implied_order::add_dependencies(&mut self.entries)
            .map_err(|limit| too_large(&self.file, format!("{limit} dependencies")))?;
        self.plan.tasks = self.entries.into_iter().map(|entry| entry.task).collect();
        self.plan.warnings.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
        Ok(self.plan)
    }

    /// Gives each later task with the id of an earlier one a suffix, such as `-2`.
    fn rename_repeats(&mut self) {
        let mut taken: HashSet<TaskId> = self.entries.iter().map(|e| e.task.id.clone()).collect();
        let mut uses: HashMap<TaskId, usize> = HashMap::new();
        for Entry { task, .. } in &mut self.entries {
            let nth = uses.entry(task.id.clone()).or_default();
            *nth += 1;
            if *nth == 1 {
                continue;
            }
            let numbered = |nth| TaskId::like(&format!("{:.40}-{nth}", task.id));
            while !taken.insert(numbered(*nth)) {
                *nth += 1;
            }
            let renamed = numbered(*nth);
            let message = format!("the id {} is used again; this task is {renamed}", task.id);
            self.plan.warnings.push(Warning::about(task, message));
            task.id = renamed;
        }
    }

    /// Sets each task's `needs` to those of its declared and inherited dependencies that exist.
    fn resolve_dependencies(&mut self) {
        let known: HashSet<TaskId> = self.entries.iter().map(|e| e.task.id.clone()).collect();
        for Entry { task, declared, inherited, .. } in &mut self.entries {
            let mut seen = HashSet::from([task.id.clone()]);
            let named = declared.iter().map(|id| TaskId::like(id));
            let (found, dangling): (Vec<_>, Vec<_>) =
                named.filter(|id| seen.insert(id.clone())).partition(|id| known.contains(id));
            if !dangling.is_empty() {
                let ids: Vec<_> = dangling.iter().take(20).map(TaskId::as_str).collect();
                let id = &task.id;
                let ids = ids.join(", ");
                let message = format!("task {id} depends on {ids}, which the plan does not have");
                self.plan.warnings.push(Warning::about(task, message));
            }
            if declared.iter().any(|id| id == task.id.as_str()) {
                let message = format!("task {} depends on itself; that is dropped", task.id);
                self.plan.warnings.push(Warning::about(task, message));
            }
            let inherited = inherited.iter().map(|id| TaskId::like(id));
            let inherited = inherited.filter(|id| known.contains(id) && seen.insert(id.clone()));
            task.inherited_needs = inherited.collect();
            task.needs = found.iter().chain(&task.inherited_needs).cloned().collect();
            task.declared_needs = found;
        }
    }
}
