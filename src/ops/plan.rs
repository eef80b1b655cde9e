//! Reads a plan from disk, and prepares it as intake would.

use std::path::Path;

use crate::error::Result;
use crate::formats;
use crate::model::plan::Plan;
use crate::rules::drafting::{self, Wishes};
use crate::rules::intake;
use crate::sys::plan_folder::PlanFolder;

/// The plan's warnings include the faults in the order of its tasks for which intake would reject
/// it.
pub fn read(path: &Path, wishes: &Wishes) -> Result<Plan> {
    let (folder, plan_path) = PlanFolder::around(path)?;
    let read = formats::plan::read_sections(&folder, &plan_path, &wishes.plan_sections);
    let mut plan = folder.checked(&plan_path, read)?;
    drafting::prepare(&mut plan, wishes)?;
    plan.warnings.extend(intake::faults_of_order(&plan));
    let places =
        plan.tasks.iter_mut().flat_map(|task| &mut task.place).map(|place| &mut place.file);
    for file in places.chain(plan.warnings.iter_mut().map(|warning| &mut warning.file)) {
        *file = folder.shown(file);
    }
    Ok(plan)
}
