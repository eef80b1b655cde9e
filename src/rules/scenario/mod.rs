//! An item in memory for tests: the real intake, scheduler, routing and fold, with no git, no
//! processes and no clock.
//!
//! A test writes a plan, says what its members do, calls [`Scenario::run`] and looks at the item:
//!
//! ```text
//! let mut scenario = Scenario::new(ONE_TASK);
//! scenario.member(Implement, "a.1", Work::crash());
//! assert_eq!(scenario.run(), Status::Complete);
//! assert_eq!(scenario.attempts(Implement, "a"), 2);
//! ```

mod handoff;
mod queries;
mod run;
mod steps;
mod work;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;
use std::str::FromStr;
use std::time::SystemTime;

pub use handoff::{HANDOFF, PLAN};
pub use work::Work;

use super::defects::DefectFactory;
use super::fold;
use super::schedule::Step;
use crate::error::Result;
use crate::model::attempt::Start;
use crate::model::event::{Event, FORMAT, Fact};
use crate::model::id::Oid;
use crate::model::item::Item;
use crate::model::role::Role;
use crate::model::time::{Moment, Span};

/// A plan whose one task, `a`, covers the must-have `R1`. The handoff also has a nice-to-have, `R2`.
pub const ONE_TASK: &str = "- {id: a, title: A, covers: [R1]}";
/// A plan in which `b` waits for `a`.
pub const TWO_TASKS: &str = "- {id: a, title: A, covers: [R1]}\n- {id: b, title: B, needs: [a]}";
/// A plan in which `b` waits for `a`, and `c` waits for nothing.
pub const THREE_TASKS: &str = "- {id: a, title: A, covers: [R1]}\n- {id: b, title: B, needs: [a]}\n- {id: c, title: C, needs: []}";

pub struct Scenario {
    /// The committed files by path, which hold the handoff, the plan and the configuration.
    files: BTreeMap<String, String>,
    /// `None` until the first intake.
    item: Option<Item>,
    /// Every fact that has been recorded, oldest first.
    pub facts: Vec<Fact>,
    pub now: Moment,
    /// As `run --fail-fast`.
    pub fail_fast: bool,
    /// What members do, by role and by the key that [`Scenario::member`] describes.
    scripts: BTreeMap<(Role, String), Work>,
    /// The steps that have started and not ended, oldest first. An attempt has its start.
    active: Vec<(Step, Option<Start>)>,
    /// The names of the steps that do not end until they are released.
    held: BTreeSet<String>,
    factory: DefectFactory,
    object_count: u64,
}

impl Scenario {
    /// The item `slugs`, not yet handed over, with `tasks` as the entries of its plan.
    pub fn new(tasks: &str) -> Self {
        let mut scenario = Self {
            files: handoff::default_files(),
            item: None,
            facts: Vec::new(),
            now: Moment(SystemTime::UNIX_EPOCH),
            fail_fast: false,
            scripts: BTreeMap::new(),
            active: Vec::new(),
            held: BTreeSet::new(),
            factory: DefectFactory::new(&parse("slugs"), String::new()),
            object_count: 0,
        };
        scenario.plan(tasks);
        scenario
    }

    pub fn item(&self) -> &Item {
        self.item.as_ref().expect("the item has been handed over")
    }

    /// Folds `facts` into the item, as one event.
    pub fn record(&mut self, facts: Vec<Fact>) {
        let event = event(self.now, facts);
        self.item = fold::apply(self.item.take(), &event);
        self.facts.extend(event.facts);
    }

    /// Records the facts that a routing rule gives for the item.
    pub fn route(&mut self, rule: impl FnOnce(&Item, &mut DefectFactory) -> Vec<Fact>) {
        let item = self.item.as_ref().expect("the item has been handed over");
        let facts = rule(item, &mut self.factory);
        self.record(facts);
    }

    /// Records the facts of a person's command, which must succeed.
    #[track_caller]
    pub fn command(&mut self, command: impl FnOnce(&Item) -> Result<Vec<Fact>>) -> &mut Self {
        let facts = command(self.item()).unwrap();
        self.record(facts);
        self
    }

    /// Moves the clock on by a span such as `6m`.
    pub fn pass_time(&mut self, span: &str) -> &mut Self {
        self.now.0 += parse::<Span>(span).0;
        self
    }

    /// An id for a commit or a tree that no other has.
    pub fn new_object(&mut self) -> Oid {
        self.object_count += 1;
        parse(&format!("{:040x}", self.object_count))
    }
}

/// An event with no author and no place among others, which is all that the fold needs.
pub fn event(at: Moment, facts: Vec<Fact>) -> Event {
    Event {
        format: FORMAT,
        id: String::new(),
        seq: 0,
        line: None,
        after: Vec::new(),
        at,
        by: String::new(),
        facts,
    }
}

/// An id, a path or a span from its text.
#[track_caller]
pub fn parse<T: FromStr<Err: Debug>>(text: &str) -> T {
    text.parse().unwrap()
}

/// Asserts that `text` has `part` in it, and shows both if not.
#[track_caller]
pub fn assert_contains(text: impl ToString, part: &str) {
    let text = text.to_string();
    assert!(text.contains(part), "{part:?} is not in {text:?}");
}
