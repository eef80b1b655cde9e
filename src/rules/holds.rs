//! Which work waits for a person because of a defect.

use std::collections::HashSet;

use crate::model::defect::{Class, Defect, Origin, Severity};
use crate::model::id::TaskId;
use crate::model::item::Item;
use crate::model::proof::Proof;

/// Whether work waits for this defect: its task and so that task's dependents or, if it has no
/// task, the item's review and completion.
pub fn is_blocking(defect: &Defect) -> bool {
    let is_elsewhere = defect.class != Class::Execution && defect.severity > Severity::Low;
    defect.is_live()
        && defect.origin != Origin::Breach
        && (is_elsewhere || defect.severity >= Severity::High)
}

pub struct Holds<'a> {
    pub defects: Vec<&'a Defect>,
    tasks: HashSet<&'a TaskId>,
}

impl<'a> Holds<'a> {
    pub fn of(item: &'a Item) -> Self {
        let defects: Vec<_> = item.defects.values().filter(|defect| is_blocking(defect)).collect();
        Self { tasks: defects.iter().filter_map(|defect| defect.task.as_ref()).collect(), defects }
    }

    pub fn nothing(&self) -> bool {
        self.defects.is_empty()
    }

    /// A critical defect stops the whole item.
    pub fn everything(&self) -> bool {
        self.defects.iter().any(|defect| defect.severity == Severity::Critical)
    }

    pub fn holds(&self, proof: &Proof) -> bool {
        !self.tasks.is_empty() && proof.tasks.iter().any(|task| self.tasks.contains(task))
    }
}
