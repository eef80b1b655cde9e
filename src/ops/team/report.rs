//! Commits an item's report on top of its branch.

use crate::error::{Error, Result};
use crate::git::Git;
use crate::git::refs::KeepRefs;
use crate::model::event::Fact;
use crate::model::files::Files;
use crate::model::id::{ItemId, Oid};
use crate::model::team::{Reported, TeamFact};
use crate::ops::{Listener, landing};
use crate::rules::guard::item_documents::report_of;
use crate::rules::roles::commit_message;
use crate::rules::team::committed_report;
use crate::store::{Journal, local};
use crate::views::pull_request;

/// Does `report --commit`. Returns the commit that the branch is then at, and pushes nothing.
/// `warn` gets the warnings of the fetch, which count even if the report is then refused.
pub fn commit(git: &Git, id: &ItemId, warn: impl Fn(&[String])) -> Result<Oid> {
    let mut journal = Journal::open(git, id)?;
    journal.item()?;
    let _running = local::take_run_lock(git, id)?;
    warn(&super::owner::confirm(git, id)?);
    landing::finish(git, &mut journal)?;
    if !committed_report::can_be_committed(&*journal.item()?) {
        return Err(Error::refused(format!(
            "the branch of {id} has no work that waits for a review"
        ))
        .hint(format!("git exec-lead status {id}")));
    }
    write(git, &mut journal)
}

/// Commits the report if the policy asks for it or an earlier one was committed. The caller holds
/// the run lock.
///
/// A failure to commit is only reported to `listener`: the work is valid without its report, and
/// `check` finds one that is out of date.
pub fn keep_current(git: &Git, id: &ItemId, listener: &dyn Listener) -> Result<()> {
    let mut journal = Journal::open(git, id)?;
    let item = journal.item()?;
    if committed_report::is_wanted(&item)
        && committed_report::can_be_committed(&item)
        && let Err(fault) = write(git, &mut journal)
    {
        listener.note(&format!("the report was not committed: {fault}"));
    }
    Ok(())
}

/// Records the report's commit first and moves the branch second, so that after a crash the next
/// run puts the branch there.
fn write(git: &Git, journal: &mut Journal) -> Result<Oid> {
    journal.record(|item| {
        let path = report_of(item.id());
        let text = pull_request::render_as_file(item)?;
        let on = item.tip.clone();
        if git.tree(item.team.head(&on)).text(&path).as_ref() == Some(&text) {
            return Ok(Vec::new());
        }
        landing::ensure_movable(git, item)?;
        let tree = git.with_files(&on, &[(&path, &text)])?;
        let commit = git.commit(&tree, &on, &commit_message::report(item.id()))?;
        git.keep(KeepRefs::Tips, item.id(), "tip", &commit)?;
        Ok(vec![Fact::Team(TeamFact::Reported(Reported { on, commit }))])
    })?;
    landing::restore_branch(git, journal)?;
    let item = journal.item()?;
    Ok(item.team.head(&item.tip).clone())
}
