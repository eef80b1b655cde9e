//! Runs the suites and the checks on one tree.

use std::collections::BTreeMap;

use super::runners::SuiteRun;
use super::shell::Shell;
use super::suite::{Suite, Suites};
use super::tampering::Snapshot;
use crate::error::Result;
use crate::model::failure::FailureKind;
use crate::model::files::Files;
use crate::model::results::{Exit, Report, Results};
use crate::model::scope::Selection;

impl Suites {
    /// Runs the `wanted` tests. `files` is the tree of the commit under test.
    pub fn run(&self, wanted: &Selection, files: &dyn Files, shell: &dyn Shell) -> Result<Results> {
        let due = self.all.iter().filter(|suite| wanted.scope.runs(&suite.name));
        // All old reports go before the first suite runs, because a later suite or a check may read
        // what an earlier suite has reported.
        for suite in due.clone() {
            suite.runner.remove_old_reports(shell.root(), &suite.command, files)?;
        }
        let reports = due.map(|suite| self.run_one(suite, wanted, files, shell));
        let results = Results { reports: reports.collect::<Result<_>>()?, ..Results::default() };
        Ok(results.within(&wanted.scope))
    }

    /// Runs the checks in the workspace, and returns by name whether each succeeded.
    pub fn check(&self, shell: &dyn Shell) -> Result<BTreeMap<String, bool>> {
        let mut succeeded = BTreeMap::new();
        for (name, line) in &self.checks {
            let ran = shell.run(&self.workspace, line, &[], None)?;
            succeeded.insert(name.clone(), ran.exit == Exit::Code(0));
        }
        Ok(succeeded)
    }

    fn run_one(
        &self,
        suite: &Suite,
        wanted: &Selection,
        files: &dyn Files,
        shell: &dyn Shell,
    ) -> Result<Report> {
        let mut run =
            SuiteRun::prepare(&suite.name, &suite.command, &suite.memory, wanted, files, shell)?;
        run.is_only_builder = self.all.len() == 1 && suite.command.setup.is_none();
        if !run.path(&suite.command.dir).is_dir() {
            let absent = format!("the folder {} does not exist", suite.command.dir);
            return Ok(run.fault(FailureKind::Dependency, &absent));
        }
        let before = Snapshot::take(self, suite, &run);
        let mut report = suite.runner.run(&run)?;
        remove_worktree_from_names(&mut report, &run.root.to_string_lossy());
        report.rewritten.extend(before.rewritten());
        Ok(report)
    }
}

/// The name of a generated test may hold the worktree's path, which differs from run to run.
fn remove_worktree_from_names(report: &mut Report, root: &str) {
    let affected = report.cases.iter().filter(|(_, case)| case.name.contains(root));
    let affected: Vec<_> = affected.map(|(id, case)| (id.clone(), case.clone())).collect();
    for (id, case) in affected {
        report.cases.remove(&id);
        let id = report.record(&case.unit, &case.name.replace(root, "."), case.outcome);
        if case.flaky {
            report.mark_retried(&id);
        }
    }
}
