//! Where the time of an item's runs went, and which setting would have saved most of it.

use serde::Serialize;

use super::timeline::{self, Activity, Interval, seconds};
use crate::model::item::Item;
use crate::model::run_time::{Occupation, TimeSpent};
use crate::model::time::Moment;
use crate::rules::run_time::advice::{self, Setting};

#[derive(Serialize)]
pub struct RunTime {
    /// The length of all runs together, which is the sum of `parts`.
    pub seconds: f64,
    pub parts: Parts,
    pub advice: Option<Advice>,
}

/// In seconds.
#[derive(Serialize)]
pub struct Parts {
    pub members: f64,
    pub suites: f64,
    pub setup: f64,
    pub provider: f64,
    pub lead: f64,
}

#[derive(Serialize)]
pub struct Advice {
    pub setting: Setting,
    pub value: Option<usize>,
    pub saves_seconds: f64,
}

/// `intervals` are the item's.
pub fn of(item: &Item, intervals: &[Interval]) -> RunTime {
    let spent = spent(item, intervals);
    let advice = advice::best(item, &spent).map(|best| Advice {
        setting: best.setting,
        value: best.value,
        saves_seconds: seconds(best.saving).round(),
    });
    RunTime { seconds: seconds(spent.total()), parts: parts(&spent), advice }
}

pub fn parts(spent: &TimeSpent) -> Parts {
    Parts {
        members: seconds(spent.of(Occupation::Members)),
        suites: seconds(spent.of(Occupation::Suites) + spent.of(Occupation::Breaks)),
        setup: seconds(spent.of(Occupation::Setup)),
        provider: seconds(spent.of(Occupation::Provider)),
        lead: seconds(spent.of(Occupation::Lead)),
    }
}

/// The time of all the item's runs. `intervals` are the item's.
pub fn spent(item: &Item, intervals: &[Interval]) -> TimeSpent {
    let mut spent = before(item.history.metered_since, intervals);
    spent.add(&item.history.time_spent);
    spent
}

/// The time of the runs before `end`, judged by the times of their events. That is all that a state
/// of format 1 has, and it does not tell set-up from the step that needed it.
fn before(end: Option<Moment>, intervals: &[Interval]) -> TimeSpent {
    let mut earlier = Vec::new();
    for interval in intervals {
        let is_by_hand = interval.attempt.is_some_and(|attempt| attempt.start.claim.is_some());
        if !is_by_hand && end.is_none_or(|end| interval.from < end) {
            let to = end.map_or(interval.to, |end| end.min(interval.to));
            earlier.push(Interval { to, ..*interval });
        }
    }
    let mut spent = TimeSpent::default();
    for (activity, time) in timeline::split(&earlier) {
        match activity {
            Activity::Members => spent.charge(Occupation::Members, time),
            Activity::Suites | Activity::Queue => spent.charge(Occupation::Suites, time),
            Activity::Lead => spent.charge(Occupation::Lead, time),
            Activity::Waiting => {}
        }
    }
    spent
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::model::event::Fact;
    use crate::model::role::Role;
    use crate::model::time::Span;
    use crate::rules::scenario::*;

    #[test]
    fn runs_without_a_meter_and_later_ones_add_up_and_the_time_between_them_is_left_out() {
        let mut scenario = Scenario::new(ONE_TASK);
        scenario.member(Role::Implement, "a", Work::usual()).hold("a: code").run();
        scenario.pass_time("10m").release("a: code").run();
        let shown =
            |scenario: &Scenario| json!(of(scenario.item(), &timeline::intervals(scenario.item())));
        let first = shown(&scenario);
        assert!(first["parts"]["members"].as_f64().unwrap() >= 600.0, "{first}");

        scenario.pass_time("9h");
        for _ in 0..2 {
            scenario.pass_time("1m").record(vec![Fact::RunStarted]);
            let mut spent = TimeSpent::default();
            spent.charge(Occupation::Setup, Span::minutes(1).0);
            spent.charge(Occupation::Breaks, Span::minutes(2).0);
            scenario.pass_time("2m").record(vec![Fact::RunEnded, Fact::TimeSpent(spent)]);
        }
        let all = shown(&scenario);
        assert_eq!(all["seconds"], first["seconds"].as_f64().unwrap() + 360.0);
        assert_eq!(all["parts"]["setup"], 120.0);
        assert_eq!(all["parts"]["lead"], first["parts"]["lead"]);
    }
}
