//! Runs tests on broken code. `rules::proof::breaks` decides which breaks, and what they show.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use crate::engine::results::SuiteResults;
use crate::error::Result;
use crate::model::breaks::{Bound, Break, BreakOutcome, Breaks, Sign, SignKind, Trial};
use crate::model::config::BreakBounds;
use crate::model::id::Oid;
use crate::model::path::RepoPath;
use crate::model::results::{Outcome, Results, TestId};
use crate::model::scope::{Scope, Selection};
use crate::model::time::Span;
use crate::rules::proof::breaks::{self as rule, Turn};
use crate::suites::{BreakPlan, PlannedBreak};
use crate::sys::clock;
use crate::sys::stop::Stop;

/// A run on broken code has hung if it takes this long, plus four times as long as on the right code.
const GRACE: Duration = Duration::from_secs(5);

/// A change whose code is to be broken.
pub struct Subject<'a> {
    pub results: &'a SuiteResults<'a>,
    /// The commit under the change's tests and code.
    pub base: &'a Oid,
    pub head: &'a Oid,
    /// The tests that should notice the breaks. They pass on `head`.
    pub tests: Vec<TestId>,
    /// If false, the breaks are only shown, and the tests cannot be hollow.
    pub claims_red_to_green: bool,
    /// The results on `head` in which those tests have run, and the scope of that run.
    pub on_head: &'a Results,
    pub scope: &'a Scope,
    pub stop: &'a Stop,
}

/// How far the breaks may go.
pub struct Limits {
    pub max_breaks: usize,
    pub max_time: Duration,
    /// The most that are tried in all. `verify` uses it to stop where the lead ran out of time.
    pub max_trials: usize,
}

impl Limits {
    pub fn of(bounds: &BreakBounds) -> Self {
        Self {
            max_breaks: bounds.max_breaks as usize,
            max_time: bounds.max_time.0,
            max_trials: usize::MAX,
        }
    }
}

/// The rest of the suite, which gets a look at the breaks that would start a challenge.
pub struct OtherTests<'a> {
    /// The whole suite's results under the change.
    pub on_base: &'a Results,
    pub took: Duration,
}

/// The tests that are run on each break, once they have been seen to pass in just that way.
struct Witnesses {
    tests: Vec<TestId>,
    selection: Selection,
    timeout: Span,
}

pub fn plan(results: &SuiteResults, base: &Oid, head: &Oid) -> Result<BreakPlan> {
    let executor = &results.executor;
    if executor.config.breaks.max_breaks == 0 {
        return Ok(BreakPlan::default());
    }
    executor.git.with_diff(base, head, |diff| executor.suites.plan_breaks(diff))
}

impl Subject<'_> {
    pub fn try_breaks(&self, limits: &Limits, others: Option<OtherTests>) -> Result<Breaks> {
        let plan = plan(self.results, self.base, self.head)?;
        let mut breaks = Breaks { signs: plan.signs.clone(), ..Breaks::default() };
        if plan.is_empty() {
            return Ok(Breaks::default());
        }
        let witnesses = self.witnesses(&plan, &mut breaks.signs)?;
        // The clock starts only now, so that a cold build does not use up the time.
        let started = Instant::now();
        let time_left = || limits.max_time.saturating_sub(clock::elapsed(started));

        let mut tried = Vec::new();
        let mut untried: Vec<&Break> = Vec::new();
        for planned in rule::in_order(&plan) {
            let Some(witnesses) = &witnesses else { break };
            let is_late =
                (time_left().is_zero() && !tried.is_empty()) || tried.len() >= limits.max_trials;
            match rule::turn_of(&planned.change, &breaks.trials, limits.max_breaks) {
                Turn::Pass => {}
                Turn::Try if !is_late => {
                    let outcome = self.try_one(planned, witnesses)?;
                    let change = planned.change.clone();
                    breaks.trials.push(Trial { change, outcome, others_noticed: false });
                    tried.push(planned);
                }
                turn => {
                    breaks.bound.get_or_insert(if turn == Turn::Try {
                        Bound::Time
                    } else {
                        Bound::Number
                    });
                    untried.push(&planned.change);
                }
            }
        }
        breaks.untried = untried.len();
        let is_hollow = self.claims_red_to_green && rule::is_hollow(&breaks, &untried);
        rule::conclude(&mut breaks, is_hollow);

        if let Some(others) = others
            && !breaks.is_hollow
        {
            self.ask_other_tests(&others, &tried, &mut breaks.trials, time_left)?;
        }
        Ok(breaks)
    }

    /// Finds the smallest run in which the tests pass on code that is only spaced differently. A test
    /// that notices the spacing reads the source, and is left out. `None` if no test is left.
    fn witnesses(&self, plan: &BreakPlan, signs: &mut Vec<Sign>) -> Result<Option<Witnesses>> {
        let own: HashSet<_> = self.tests.iter().collect();
        let suites = &self.results.executor.suites;
        let by_name = suites.select_again(self.on_head, |test| own.contains(test));
        let respaced: Vec<_> =
            plan.respaced.iter().map(|(path, text)| (path, text.as_str())).collect();
        let respaced = self.commit_with(&respaced)?;
        for selection in [by_name, self.scope.clone().into()] {
            let passing_on = |commit| -> Result<(Vec<TestId>, Span)> {
                let run = self.results.try_out(commit, &selection, None, self.stop)?;
                let passes = |test: &&TestId| run.results.outcome(test) == Some(Outcome::Passed);
                Ok((self.tests.iter().filter(passes).cloned().collect(), run.took))
            };
            let (mut tests, mut took) = passing_on(&respaced)?;
            if tests.len() < self.tests.len() {
                let (on_head, took_on_head) = passing_on(self.head)?;
                if on_head.len() < self.tests.len() {
                    // They pass only together with other tests, or they get a new name in each run.
                    continue;
                }
                // The second run tells a test that reads the source from one that failed by chance.
                let again = self.results.try_out(&respaced, &selection, None, self.stop)?.results;
                tests = on_head;
                tests.retain(|test| again.outcome(test) != Some(Outcome::Failed));
                took = took_on_head;
                if tests.len() < self.tests.len() {
                    let first = plan.groups.iter().flatten().next().map(|planned| &planned.change);
                    signs.extend(first.map(|it| Sign {
                        kind: SignKind::ReadsSource,
                        file: it.file.clone(),
                        line: it.line,
                    }));
                }
            }
            if tests.is_empty() {
                return Ok(None);
            }
            // A failure of any other test in the run would hide what the witnesses do.
            let stops_at_failure = tests.len() == self.tests.len() && !selection.names.is_empty();
            let selection = Selection { stops_at_failure, ..selection };
            return Ok(Some(Witnesses { tests, selection, timeout: timeout_after(took.0) }));
        }
        Ok(None)
    }

    fn try_one(&self, planned: &PlannedBreak, witnesses: &Witnesses) -> Result<BreakOutcome> {
        let file = &planned.change.file;
        let commit = self.commit_with(&[(file, &planned.broken_text())])?;
        let run = self.results.try_out(
            &commit,
            &witnesses.selection,
            Some(witnesses.timeout),
            self.stop,
        )?;
        Ok(rule::outcome(file, &witnesses.tests, &run.results, &run.output))
    }

    /// Runs the whole suite on each survivor that would start a challenge, since older tests may
    /// well cover that line. It stops at the first that survives this too.
    fn ask_other_tests(
        &self,
        others: &OtherTests,
        tried: &[&PlannedBreak],
        trials: &mut [Trial],
        time_left: impl Fn() -> Duration,
    ) -> Result<()> {
        let is_steady = |test: &&TestId| {
            !others.on_base.is_flaky(test) && self.on_head.outcome(test) != Some(Outcome::Failed)
        };
        let stops_at_failure = !others.on_base.reports.iter().any(|report| report.any_failed());
        let witnesses = Witnesses {
            tests: others.on_base.with(Outcome::Passed).filter(is_steady).cloned().collect(),
            selection: Selection { stops_at_failure, ..Selection::default() },
            timeout: timeout_after(others.took),
        };
        for (index, planned) in tried.iter().enumerate() {
            if !rule::is_worth_a_challenge(&trials[index], trials) {
                continue;
            }
            if witnesses.tests.is_empty() || time_left() < others.took {
                break;
            }
            let outcome = self.try_one(planned, &witnesses)?;
            if !matches!(outcome, BreakOutcome::Failed | BreakOutcome::Crashed) {
                break;
            }
            trials[index].others_noticed = true;
        }
        Ok(())
    }

    /// A commit of the head's tree with these files in it. No ref will name it.
    fn commit_with(&self, files: &[(&RepoPath, &str)]) -> Result<Oid> {
        let git = self.results.executor.git;
        git.scratch_commit(&git.with_files(self.head, files)?, self.head)
    }
}

fn timeout_after(usual: Duration) -> Span {
    Span(Duration::from_secs((GRACE + usual * 4).as_secs()))
}
