//! Looks for signs of life from the members. `rules::oversight::health` says what a silence leads to.

use std::collections::HashMap;
use std::path::Path;
use std::time::Duration;

use crate::engine::attempt::finish;
use crate::engine::exec::Folder;
use crate::engine::exec::pool::Pool;
use crate::engine::notify;
use crate::engine::session::Session;
use crate::error::Result;
use crate::model::attempt::Start;
use crate::model::oversight::Symptom;
use crate::model::time::Moment;
use crate::rules::oversight::health;
use crate::store::local;
use crate::sys::{clock, descendants};

/// A process that only waits still uses a little processor time. It counts as working if it uses
/// more than one part in this many of a core.
const WORKING_SHARE: u32 = 20;
const SHORTEST_SLEEP: Duration = Duration::from_millis(100);

#[derive(Clone, Copy)]
struct SignOfLife {
    at: Moment,
    /// What the member's processes had used in all when the lead last looked.
    processor_time: Duration,
}

#[derive(Default)]
pub struct Monitor {
    /// The latest sign of life that is known of each attempt.
    signs: HashMap<String, SignOfLife>,
}

impl Monitor {
    /// Reacts to each silence that has reached a limit. Returns the time until the next one could.
    pub fn check(&mut self, session: &Session) -> Result<Duration> {
        let item = session.item()?;
        let now = clock::now();
        notify::about_added_defects(&session.executor, session.listener, &item)?;
        let mut sleep = item.config().health.flag_after.0;
        for attempt in item.open_attempts() {
            let start = &attempt.start;
            let key = start.id.to_string();
            let first = SignOfLife { at: attempt.started, processor_time: Duration::ZERO };
            let mut sign = self.signs.get(&key).copied().unwrap_or(first);
            // Looking for a newer sign reads the whole worktree, so it is done only when it matters.
            if !health::after_silence(&item, attempt, now.since(sign.at)).is_empty() {
                sign = latest_sign(session, start, sign, now);
                self.signs.insert(key, sign);
                session
                    .record(|item| Ok(health::after_silence(item, attempt, now.since(sign.at))))?;
                // The dispatcher stops an abandoned member. A claim has no step, so it is ended here.
                if start.claim.is_some()
                    && session.item()?.oversight.has_shown(&start.id, Symptom::Abandoned)
                {
                    finish::interrupt(session, start)?;
                }
            }
            for (_, limit) in health::silence_limits(&item, attempt) {
                let until_limit = limit.0.saturating_sub(now.since(sign.at));
                if !until_limit.is_zero() {
                    sleep = sleep.min(until_limit);
                }
            }
        }
        Ok(sleep.max(SHORTEST_SLEEP))
    }
}

/// A member is alive now if one of its processes is working. One on a node cannot be watched, so only
/// its time limit bounds it. For any other, the latest sign is its latest output or changed file.
fn latest_sign(session: &Session, start: &Start, known: SignOfLife, now: Moment) -> SignOfLife {
    let folder = local::attempt_dir(session.git, &session.executor.item, &start.id);
    let worktree = Pool::of(start).worktree(&session.executor, start.worktree);
    if session.is_on_a_node(start) {
        return SignOfLife { at: now, processor_time: Duration::ZERO };
    }
    let brief = Folder::Exchange.of(&worktree).join("brief.md");
    let processor_time =
        descendants::processor_time(&format!("EXEC_LEAD_BRIEF={}", brief.display()));
    if processor_time.saturating_sub(known.processor_time) * WORKING_SHARE > now.since(known.at) {
        return SignOfLife { at: now, processor_time };
    }
    let at = match newest_change(&folder.join("output.log")).max(newest_change(&worktree.path)) {
        Some(changed) => changed.clamp(known.at, now.max(known.at)),
        None => known.at,
    };
    SignOfLife { at, processor_time }
}

fn newest_change(path: &Path) -> Option<Moment> {
    let entries = walkdir::WalkDir::new(path).into_iter().flatten();
    let times = entries.filter_map(|entry| entry.metadata().ok()?.modified().ok());
    clock::of_file(times.max()?)
}
