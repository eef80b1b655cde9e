//! A plan and its tasks, whatever format they were written in.

use serde::{Deserialize, Serialize};

use super::id::{RequirementId, TaskId};
use super::path::Pattern;
use super::reading::Reading;
use super::string_enum::string_enum;
use super::time::Span;
use crate::error::Place;

string_enum! {
    /// How a task is proved. A group of tasks takes whichever of their kinds comes first here.
    #[derive(Default)]
    TestsKind {
        /// The task creates the project or its test set-up. Nothing else runs beside it.
        Bootstrap = "bootstrap",
        /// New tests must fail first, and then pass.
        #[default]
        New = "new",
        /// The members' work decides: red tests if there can be any, and otherwise their reasons.
        Auto = "auto",
        /// The task has new tests, which may pass at once.
        Characterize = "characterize",
        /// The task has no tests of its own. The suite must not get worse.
        Existing = "existing",
        /// No member works on the task. The suite must pass on the tip.
        Check = "check",
        /// A person does the task, and attests that it is done.
        Manual = "manual",
    }
}

string_enum! {
    /// How urgent a task is. P0 is the most urgent.
    #[derive(Default)]
    Priority {
        P0 = "P0",
        P1 = "P1",
        #[default]
        P2 = "P2",
        P3 = "P3",
    }
}

string_enum! {
    /// What the plan itself says of a task at the base.
    #[derive(Default)]
    Mark {
        #[default]
        Open = "open",
        /// The task is ticked, so it is not run and its dependents may start. That is a claim, not
        /// a proof.
        Done = "done",
        /// The task is skipped, optional or not selected. It is listed, and not run.
        Skipped = "skipped",
    }
}

string_enum! {
    /// The format that a plan was written in. Most are named after the tool that writes them.
    #[derive(Default)]
    Format {
        #[default]
        Native = "native",
        SpecKit = "speckit",
        TaskMaster = "taskmaster",
        Kiro = "kiro",
        OpenSpec = "openspec",
        HumanLayer = "humanlayer",
        Superpowers = "superpowers",
        Prp = "prp",
        Beads = "beads",
        Ralph = "ralph",
        ClaudeTasks = "claude-tasks",
        AgentDispatch = "agent-dispatch",
        Cursor = "cursor",
        Gsd = "gsd",
        Bmad = "bmad",
        Backlog = "backlog",
        Checklist = "checklist",
    }
}

impl Format {
    /// Whether a task keeps its id when tasks are added around it. The other formats number tasks
    /// by their position.
    pub fn names_its_tasks(self) -> bool {
        matches!(
            self,
            Self::Native
                | Self::TaskMaster
                | Self::Beads
                | Self::Ralph
                | Self::ClaudeTasks
                | Self::Cursor
                | Self::Backlog
        )
    }
}

/// One piece of work in a plan.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Task {
    pub id: TaskId,
    pub title: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub description: String,
    /// Every task that it waits for, including those that the plan's order only implies.
    pub needs: Vec<TaskId>,
    /// Those of `needs` that the plan names explicitly.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub declared_needs: Vec<TaskId>,
    /// Those of `needs` that the plan states by way of a parent task or an epic.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub inherited_needs: Vec<TaskId>,
    /// The files that it is expected to change. Tasks whose files overlap do not run together.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<Pattern>,
    /// The requirements that it delivers.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub covers: Vec<RequirementId>,
    pub tests: TestsKind,
    /// Tasks with the same group share one proof.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,
    /// Protected files that its members are allowed to change.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub may_change: Vec<Pattern>,
    pub priority: Priority,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub estimate: Option<Span>,
    pub mark: Mark,
    /// What the plan files it under: a phase, a parent task, a wave or an epic.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub phase: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    /// Its success criteria, word for word.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub criteria: Vec<String>,
    /// The commands with which the plan says that it is checked.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub verify: Vec<Verification>,
    /// The part of the system that it belongs to, such as `data` or `frontend`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub layer: Option<String>,
    /// Its size.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub points: Option<u32>,
    /// Its steps, as advice for its members. The lead tracks none of them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub subtasks: Vec<String>,
    /// Open questions. While a task has any, the hill chart shows it uphill.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unknowns: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trace: Option<Box<Trace>>,
    /// For a manual task: its dependents wait for it. Otherwise it is left for the end.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub pause: bool,
    /// A person changed its group or its kind of tests after intake.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub steered: bool,
    /// Its id in the plan, if the plan has been renumbered since the item took the task in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub planned_as: Option<TaskId>,
    /// The plan no longer has the task. The item keeps it because its work has landed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub retired: bool,
    /// Where the plan has it. A task that was added during a run has no place.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub place: Option<Place>,
}

impl Task {
    pub fn new(id: TaskId, title: String) -> Self {
        Self {
            id,
            title,
            description: String::new(),
            needs: Vec::new(),
            declared_needs: Vec::new(),
            inherited_needs: Vec::new(),
            files: Vec::new(),
            covers: Vec::new(),
            tests: TestsKind::default(),
            group: None,
            may_change: Vec::new(),
            priority: Priority::default(),
            estimate: None,
            mark: Mark::default(),
            phase: None,
            tags: Vec::new(),
            criteria: Vec::new(),
            verify: Vec::new(),
            layer: None,
            points: None,
            subtasks: Vec::new(),
            unknowns: Vec::new(),
            trace: None,
            pause: false,
            steered: false,
            planned_as: None,
            retired: false,
            place: None,
        }
    }

    pub fn id_in_plan(&self) -> &TaskId {
        self.planned_as.as_ref().unwrap_or(&self.id)
    }

    pub fn is_open(&self) -> bool {
        self.mark == Mark::Open
    }

    /// A task that is not run, or that a person does, always has a proof of its own.
    pub fn can_share_a_proof(&self) -> bool {
        self.is_open() && self.tests != TestsKind::Manual
    }
}

/// A task's keys as people write them: in a native plan, under a handoff's `tasks`, or under a
/// result's `discovered`. A key that is left out changes nothing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TaskKeys {
    pub id: Option<TaskId>,
    pub title: Option<String>,
    pub description: Option<String>,
    pub needs: Option<Vec<TaskId>>,
    pub files: Option<Vec<Pattern>>,
    pub covers: Option<Vec<RequirementId>>,
    pub tests: Option<TestsKind>,
    pub group: Option<String>,
    pub may_change: Option<Vec<Pattern>>,
    pub priority: Option<Priority>,
    pub estimate: Option<Span>,
    pub mark: Option<Mark>,
    pub phase: Option<String>,
    pub tags: Option<Vec<String>>,
    pub criteria: Option<Vec<String>>,
    pub layer: Option<String>,
    pub points: Option<u32>,
    pub subtasks: Option<Vec<String>>,
    pub unknowns: Option<Vec<String>>,
    pub trace: Option<Box<Trace>>,
    pub pause: Option<bool>,
}

impl TaskKeys {
    /// `task` with each key that is set here replaced. Its id stays. The group `none` takes it out
    /// of its group.
    pub fn over(self, task: Task) -> Task {
        let is_named = |group: &String| !group.eq_ignore_ascii_case("none");
        Task {
            title: self.title.unwrap_or(task.title),
            description: self.description.unwrap_or(task.description),
            declared_needs: self.needs.clone().unwrap_or(task.declared_needs),
            needs: self.needs.unwrap_or(task.needs),
            files: self.files.unwrap_or(task.files),
            covers: self.covers.unwrap_or(task.covers),
            tests: self.tests.unwrap_or(task.tests),
            group: self.group.or(task.group).filter(is_named),
            may_change: self.may_change.unwrap_or(task.may_change),
            priority: self.priority.unwrap_or(task.priority),
            estimate: self.estimate.or(task.estimate),
            mark: self.mark.unwrap_or(task.mark),
            phase: self.phase.or(task.phase),
            tags: self.tags.unwrap_or(task.tags),
            criteria: self.criteria.unwrap_or(task.criteria),
            layer: self.layer.or(task.layer),
            points: self.points.or(task.points),
            subtasks: self.subtasks.unwrap_or(task.subtasks),
            unknowns: self.unknowns.unwrap_or(task.unknowns),
            trace: self.trace.or(task.trace),
            pause: self.pause.unwrap_or(task.pause),
            ..task
        }
    }
}

/// Notes on a bug, from its symptom to its fix, for the brief.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Trace {
    pub vector: Option<String>,
    pub signal: Option<String>,
    pub hypothesis: Option<String>,
    pub root_cause: Option<String>,
    pub fix_site: Option<String>,
    pub verify: Option<String>,
}

/// A command that a plan gives for checking its work. Reading a plan never runs one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verification {
    pub command: String,
    /// Why the command cannot be relied on as it is written, for instance because it never exits.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub doubt: Option<String>,
}

/// A paragraph, list or code block that stands outside the plan's tasks, word for word.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Note {
    pub heading: String,
    pub text: String,
    /// The lines of the phase or section whose tasks it is about. `None` if it is about all tasks.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub about: Option<std::ops::Range<usize>>,
}

impl Note {
    pub fn is_about(&self, task: &Task) -> bool {
        let line = task.place.as_ref().map_or(0, |place| place.line);
        self.about.as_ref().is_none_or(|lines| lines.contains(&line))
    }

    /// As many of `notes` as fit into `room` bytes, in their order. Those that read like rules get
    /// their room first, and then the shortest.
    pub fn most_binding<'a>(
        notes: impl Iterator<Item = &'a Self>,
        mut room: usize,
    ) -> Vec<&'a Self> {
        const RULE_WORDS: [&str; 10] =
            ["no", "not", "never", "must", "only", "always", "avoid", "don't", "keep", "use"];
        let mut notes: Vec<_> = notes.enumerate().collect();
        notes.sort_by_cached_key(|(_, note)| {
            let text = note.text.to_lowercase();
            let mut words = text.split(|c: char| !c.is_alphabetic() && c != '\'');
            let is_rule = !text.starts_with("```") && words.any(|it| RULE_WORDS.contains(&it));
            (!is_rule, text.len())
        });
        notes.retain(|(_, note)| {
            let left = room.checked_sub(note.heading.len() + note.text.len());
            room = left.unwrap_or(room);
            left.is_some()
        });
        notes.sort_by_key(|(at, _)| *at);
        notes.into_iter().map(|(_, note)| note).collect()
    }
}

/// Something doubtful that does not stop the work.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Warning {
    pub file: String,
    pub line: usize,
    pub message: String,
}

impl Warning {
    /// A warning at the place where `task` is written.
    pub fn about(task: &Task, message: String) -> Self {
        let Place { file, line } = task.place.clone().unwrap_or_else(|| Place::new("", 1));
        Self { file, line, message }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub format: Format,
    pub tasks: Vec<Task>,
    #[serde(default)]
    pub warnings: Vec<Warning>,
    /// It is empty for a native plan, and for one that the first release read.
    #[serde(default, skip_serializing_if = "Reading::is_empty")]
    pub reading: Reading,
    /// The plan's section on its goal. This and the next two are kept word for word.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub goal: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub constraints: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub out_of_scope: String,
    /// Everything else that it says outside its tasks.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<Note>,
    /// The success criteria of the whole plan, word for word.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub criteria: Vec<String>,
    /// The commands with which the whole plan says that it is checked.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub verify: Vec<Verification>,
}

impl Plan {
    /// Whether the release that stored this plan may have found other tasks in its file than this one
    /// does. That is so for a plan that is read by its shape, and for any that the first release
    /// imported, which stored no `reading`.
    pub fn may_be_read_otherwise(&self) -> bool {
        use Format::{Bmad, Checklist, HumanLayer, Native, Prp, Superpowers};
        matches!(self.format, Bmad | Checklist | HumanLayer | Prp | Superpowers)
            || (self.format != Native && self.reading.is_empty())
    }
}
