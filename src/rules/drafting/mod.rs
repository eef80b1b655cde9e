//! Drafts a handoff for `git exec-lead new`, from the plan and the documents that exist.
//!
//! Nothing is invented: a field that no document supplies is left as a `TODO`.

pub mod conversion;
mod requirements;
mod sources;

#[cfg(test)]
mod tests;

use serde::Serialize;

use super::{intake, planning, side_by_side};
use crate::error::{Error, Result};
use crate::formats::one_line::one_line;
use crate::formats::plan;
use crate::model::config::Config;
use crate::model::files::Files;
use crate::model::id::{RequirementId, TaskId};
use crate::model::path::{Pattern, RepoPath};
use crate::model::plan::{Format, Plan, TestsKind};
use crate::rules::roles::protected_files::ProtectedFiles;
use crate::suites::Suites;
pub use sources::Sources;

/// What the user has said about how a plan is to be read and run. The handoff has a key for each.
#[derive(Clone, Default, Serialize)]
pub struct Wishes {
    pub select: Vec<String>,
    pub plan_sections: Vec<String>,
    pub side_by_side: bool,
}

/// The values of a drafted handoff. A required field that is empty here becomes a `TODO`.
#[derive(Default, Serialize)]
pub struct Draft {
    #[serde(flatten)]
    pub sources: Sources,
    pub must_have: Vec<DraftRequirement>,
    pub nice_to_have: Vec<DraftRequirement>,
    /// Requirements that the sources state and that no task links to.
    pub checklist: Vec<DraftRequirement>,
    #[serde(flatten)]
    pub wishes: Wishes,
    /// The `may_change` of each task that needs one.
    pub grants: Vec<(TaskId, Vec<Pattern>)>,
    /// The address of the issue that it is drafted from.
    pub issue: Option<String>,
    /// The plan as it would run. It is empty if none was found.
    #[serde(skip)]
    pub plan: Plan,
}

#[derive(Serialize)]
pub struct DraftRequirement {
    pub id: RequirementId,
    pub text: String,
    /// The requirement is only a task's title, and no source document states it.
    pub derived: bool,
    /// The document that it comes from, with a heading where it has one.
    pub evidence: String,
}

/// Drafts the handoff for the plan, or the folder of specs, at `path`.
pub fn from_source(files: &dyn Files, path: &RepoPath, wishes: &Wishes) -> Result<Draft> {
    let (sources, mut plan) = match plan::locate(files, path) {
        Ok(found) => (
            sources::beside(files, &found),
            plan::read_sections(files, &found, &wishes.plan_sections)?,
        ),
        Err(no_plan) => {
            let sources = sources::inside(files, path);
            if sources.spec.is_empty() || !plan::candidates(files, path).is_empty() {
                return Err(no_plan);
            }
            (sources, Plan::default())
        }
    };
    let mut wishes = wishes.clone();
    // The plan's own selection may come from a file that is not committed, or that changes daily.
    if wishes.select.is_empty() {
        wishes.select.clone_from(&plan.reading.selection);
    }
    prepare(&mut plan, &wishes)?;
    let mut draft = Draft { sources, wishes, ..Draft::default() };
    requirements::fill(&mut draft, &mut plan, files);
    plan.warnings.extend(intake::faults_of_order(&plan));
    Ok(Draft { plan, ..draft })
}

/// Prepares `plan` as the command line says. A selected name that matches no task is an error.
pub fn prepare(plan: &mut Plan, wishes: &Wishes) -> Result<()> {
    if let Some(name) = planning::prepare(plan, &wishes.select, &[]).first() {
        return Err(Error::input(format!("the plan has no task, phase or tag called `{name}`"))
            .hint("`git exec-lead plan PATH` lists them"));
    }
    if wishes.side_by_side {
        side_by_side::apply(plan);
    }
    Ok(())
}

/// Drafts the handoff for a `plan` that was made from `document`.
pub fn from_conversion(
    files: &dyn Files,
    document: &RepoPath,
    plan: &RepoPath,
    wishes: &Wishes,
) -> Result<Draft> {
    let mut draft = from_source(files, plan, wishes)?;
    let Sources { shape, spec, test_spec, .. } = &mut draft.sources;
    for field in [shape, spec, test_spec] {
        *field = vec![document.clone()];
    }
    Ok(draft)
}

/// Drafts the handoff for a one-task `plan`, whose only source is the document at `request`.
pub fn from_request(files: &dyn Files, request: &RepoPath, plan: &RepoPath) -> Result<Draft> {
    let own = || vec![request.clone()];
    let sources = Sources {
        shape: own(),
        spec: own(),
        test_spec: own(),
        plan: Some(plan.clone()),
        ..Sources::default()
    };
    let plan = plan::read(files, plan)?;
    let text = one_line(&files.text(request).unwrap_or_default());
    let covered = plan.tasks.iter().flat_map(|task| &task.covers).cloned();
    let requirement = |id| DraftRequirement {
        id,
        text: text.clone(),
        derived: false,
        evidence: request.to_string(),
    };
    Ok(Draft { sources, must_have: covered.map(requirement).collect(), plan, ..Draft::default() })
}

/// Grants each task of an imported plan the protected files that it declares, since such a plan
/// cannot say `may_change`. The lead's own files are never granted.
pub fn grant(draft: &mut Draft, config: &Config) {
    if draft.plan.format == Format::Native {
        return;
    }
    let root = RepoPath::root();
    let documents = draft.sources.all().cloned().collect::<Vec<_>>();
    let suites = Suites::new(config, &root);
    let protected = ProtectedFiles::new(config, &root, &documents);
    let is_grantable = |file: &&Pattern| {
        let path = RepoPath::from_git(file.as_str());
        file.is_literal()
            && protected.seems_protected(&suites, &root, &path)
            && !protected.is_the_leads(&path)
    };

    for task in draft.plan.tasks.iter().filter(|task| task.is_open()) {
        let files: Vec<_> = task.files.iter().filter(is_grantable).cloned().collect();
        if !files.is_empty() && task.tests != TestsKind::Bootstrap {
            draft.grants.push((task.id.clone(), files));
        }
    }
}
