//! The one setting that would have saved most of the time of an item's runs.

use std::time::Duration;

use crate::model::breaks::Trial;
use crate::model::item::Item;
use crate::model::plan::Plan;
use crate::model::run_time::{Occupation, TimeSpent};
use crate::model::string_enum::string_enum;
use crate::rules::forecast::Replay;
use crate::rules::proof::breaks::{self, Turn};
use crate::rules::side_by_side;

/// A saving is worth a word if it is at least this long, and at least [`LEAST_SHARE`] of the time.
const LEAST_SAVING: Duration = Duration::from_secs(1);
const LEAST_SHARE: f64 = 0.05;
/// The `max_breaks` that is suggested. Tests that notice nothing still get four times as many.
const FEW_BREAKS: usize = 3;

string_enum! {
    /// A key of the policy or of the handoff.
    Setting {
        MaxParallel = "max_parallel",
        SideBySide = "side_by_side",
        MaxSuites = "max_suites",
        MaxBreaks = "max_breaks",
        Fallback = "fallback",
    }
}

#[derive(Debug, PartialEq)]
pub struct Advice {
    pub setting: Setting,
    /// The number to set it to, where the saving is for a certain number.
    pub value: Option<usize>,
    pub saving: Duration,
}

/// `spent` is the time of all the item's runs. `None` if no setting would have saved much of it.
pub fn best(item: &Item, spent: &TimeSpent) -> Option<Advice> {
    let least = LEAST_SAVING.max(spent.total().mul_f64(LEAST_SHARE));
    if spent.total() < least {
        return None;
    }
    let mut all = on_the_order(item, spent);
    all.push(Advice {
        setting: Setting::MaxSuites,
        value: None,
        saving: spent.lost_to_max_suites.0,
    });
    all.extend(fewer_breaks(item, spent));
    all.extend(a_fallback(item, spent));
    all.into_iter().filter(|advice| advice.saving >= least).max_by_key(|advice| advice.saving)
}

/// What more slots would have saved, and what dropping the order of the plan's list would have.
fn on_the_order(item: &Item, spent: &TimeSpent) -> Vec<Advice> {
    if item.landed.len() < 2 {
        return Vec::new();
    }
    // A state of format 1 does not say what `--jobs` was.
    let usual = item.config().run.max_parallel.get() as usize;
    let jobs = if spent.jobs > 0 { spent.jobs } else { usual };
    let tasks = Replay::tasks_of(item);
    let replay = Replay::new(item, tasks.clone());
    // Work that was done ahead of the queue can make the runs shorter than their replay.
    let as_it_was = replay.length(jobs).min(spent.total());

    let most = jobs.saturating_mul(2).max(usual).min(tasks.len());
    let enough = fewest_jobs_as_good_as(most, jobs, &replay);
    let saving = as_it_was.saturating_sub(replay.length(enough));
    let mut all = vec![Advice { setting: Setting::MaxParallel, value: Some(enough), saving }];
    drop(replay);

    if !item.handoff().side_by_side {
        let mut plan = Plan { format: item.package.plan.format, tasks, ..Plan::default() };
        side_by_side::apply(&mut plan);
        let saving = as_it_was.saturating_sub(Replay::new(item, plan.tasks).length(jobs));
        all.push(Advice { setting: Setting::SideBySide, value: None, saving });
    }
    all
}

/// The smallest number of jobs, from `least` on, with which the work takes no longer than with `most`.
fn fewest_jobs_as_good_as(most: usize, least: usize, replay: &Replay) -> usize {
    let shortest = replay.length(most.max(least));
    let numbers = Vec::from_iter(least..most);
    least + numbers.partition_point(|jobs| replay.length(*jobs) > shortest)
}

/// The time of the breaks is taken to be spread evenly over their runs.
fn fewer_breaks(item: &Item, spent: &TimeSpent) -> Option<Advice> {
    let of_proofs = item.proofs.values().filter_map(|proof| proof.breaks.as_ref());
    let spared: usize = of_proofs.map(|breaks| spared_by_fewer(&breaks.trials)).sum();
    let runs = item.history.suite_runs.of_breaks;
    if spared == 0 || runs == 0 {
        return None;
    }
    let share = (spared as f64 / f64::from(runs)).min(1.0);
    let saving = spent.of(Occupation::Breaks).mul_f64(share);
    Some(Advice { setting: Setting::MaxBreaks, value: Some(FEW_BREAKS), saving })
}

/// How many of one proof's `trials` would not have been made with [`FEW_BREAKS`].
fn spared_by_fewer(trials: &[Trial]) -> usize {
    let mut made = Vec::new();
    for trial in trials {
        if breaks::turn_of(&trial.change, &made, FEW_BREAKS) == Turn::Try {
            made.push(trial.clone());
        }
    }
    trials.len() - made.len()
}

/// A fallback helps only if some role's agent, or some named one, has none yet.
fn a_fallback(item: &Item, spent: &TimeSpent) -> Option<Advice> {
    let config = item.config();
    let members = || config.roles.values().chain(config.members.values());
    let is_a_fallback = |name: &String| members().any(|it| it.fallback.as_ref() == Some(name));
    let named = config.members.iter().filter(|(name, _)| !is_a_fallback(name));
    let mut first_choices = config.roles.values().chain(named.map(|(_, member)| member));
    if !first_choices.any(|member| member.agent.is_some() && member.fallback.is_none()) {
        return None;
    }
    Some(Advice { setting: Setting::Fallback, value: None, saving: spent.of(Occupation::Provider) })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::breaks::Breaks;
    use crate::model::config::CONFIG_PATH;
    use crate::model::item::Status;
    use crate::model::role::Role;
    use crate::model::time::{Moment, Span};
    use crate::rules::scenario::*;

    /// The item after a run in which each attempt took 30 minutes, and so each task an hour.
    fn after_a_run(scenario: &mut Scenario) -> Item {
        assert_eq!(scenario.run(), Status::Complete);
        let mut item = scenario.item().clone();
        for attempt in &mut item.attempts {
            attempt.ended = Some(Moment(attempt.started.0 + Span::minutes(30).0));
        }
        item
    }

    /// `count` tasks with a file each, and with `keys`.
    fn plan(count: usize, keys: &str) -> Scenario {
        let task =
            |n| format!("- {{id: t{n}, title: T{n}, covers: [R1], files: [src/t{n}], {keys}}}\n");
        Scenario::new(&(0..count).map(task).collect::<String>())
    }

    fn spent(jobs: usize, minutes: &[(Occupation, u64)]) -> TimeSpent {
        let on = minutes.iter().map(|(it, count)| (*it, Span::minutes(*count))).collect();
        TimeSpent { on, jobs, ..TimeSpent::default() }
    }

    /// The setting, its value and the minutes that it saves.
    fn advised(item: &Item, spent: &TimeSpent) -> Option<(Setting, Option<usize>, u64)> {
        best(item, spent).map(|it| (it.setting, it.value, (it.saving.as_secs() + 30) / 60))
    }

    #[test]
    fn tasks_that_waited_for_a_slot_call_for_as_many_jobs_as_would_have_helped() {
        let item = after_a_run(&mut plan(6, "needs: []"));
        let took = |jobs, minutes| advised(&item, &spent(jobs, &[(Occupation::Members, minutes)]));
        // A fourth and a fifth slot would not have spared the second wave.
        assert_eq!(took(1, 360), Some((Setting::MaxParallel, Some(3), 240)));
        assert_eq!(took(5, 120), Some((Setting::MaxParallel, Some(6), 60)));
        assert_eq!(took(6, 61), None);
        // The runs were too short for the five slots of the policy, so they must have had more.
        assert_eq!(took(0, 61), None);
    }

    #[test]
    fn a_list_calls_for_side_by_side_and_a_chain_of_dependencies_for_nothing() {
        let three_hours = spent(5, &[(Occupation::Members, 180)]);
        let list = after_a_run(&mut plan(3, ""));
        assert_eq!(advised(&list, &three_hours), Some((Setting::SideBySide, None, 120)));
        let chain = after_a_run(&mut Scenario::new(
            "- {id: a, title: A, covers: [R1], files: [src/a]}
             - {id: b, title: B, needs: [a], files: [src/b]}
             - {id: c, title: C, needs: [b], files: [src/c]}",
        ));
        assert_eq!(advised(&chain, &three_hours), None);
    }

    #[test]
    fn the_largest_saving_wins_and_a_small_one_is_not_named() {
        let mut item = after_a_run(&mut Scenario::new(ONE_TASK));
        let mut spent = spent(5, &[(Occupation::Suites, 80), (Occupation::Provider, 20)]);
        spent.lost_to_max_suites = Span::minutes(4);
        assert_eq!(advised(&item, &spent), None);
        spent.lost_to_max_suites = Span::minutes(10);
        assert_eq!(advised(&item, &spent), Some((Setting::MaxSuites, None, 10)));
        let agent = toml::from_str("agent = 'claude'").unwrap();
        item.package.config.roles.insert(Role::Test, agent);
        assert_eq!(advised(&item, &spent), Some((Setting::Fallback, None, 20)));
    }

    #[test]
    fn a_fallback_is_not_advised_to_those_who_have_one() {
        let mut scenario = Scenario::new(ONE_TASK);
        scenario.edit(CONFIG_PATH, "command = 'member'", "agent = 'claude'\nfallback = 'spare'");
        scenario.configure(
            "[members.spare]\nrole = 'test-implementer'\nagent = 'codex'\nfrom_attempt = 2",
        );
        let item = after_a_run(&mut scenario);
        assert_eq!(advised(&item, &spent(5, &[(Occupation::Provider, 60)])), None);
    }

    #[test]
    fn fewer_breaks_save_the_share_of_their_runs_that_they_spare() {
        let mut item = after_a_run(&mut Scenario::new(ONE_TASK));
        let proof = item.proofs.values_mut().next().unwrap();
        let noticed = serde_json::json!({
            "file": "src/a", "line": 1, "kind": "result", "before": "1", "after": "2",
            "outcome": "failed",
        });
        let noticed: Trial = serde_json::from_value(noticed).unwrap();
        proof.breaks = Some(Box::new(Breaks { trials: vec![noticed; 9], ..Breaks::default() }));
        item.history.suite_runs.of_breaks = 10;
        let spent = spent(5, &[(Occupation::Members, 60), (Occupation::Breaks, 20)]);
        assert_eq!(advised(&item, &spent), Some((Setting::MaxBreaks, Some(3), 12)));
    }
}
