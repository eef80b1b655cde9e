//! `run` with several items: each has a thread of its own, and they share the slots and the providers.

use std::thread;

use serde_json::json;

use super::{Limits, Target, reply_for, work_on};
use crate::cli::ui::output::{self, Exit, Reply, message};
use crate::cli::ui::progress::{self, Progress};
use crate::cli::ui::{intake, overview};
use crate::engine::run::slots;
use crate::error::{Error, Result};
use crate::git::Git;
use crate::model::id::ItemId;
use crate::ops::intake::hand_over;
use crate::ops::query;
use crate::store::local;
use crate::sys::lock::Lock;
use crate::sys::stop::Stop;

/// An item that is rejected, fails or waits for a person ends by itself, and the others go on.
pub fn run(git: &Git, targets: Vec<Target>, limits: Limits) -> Result<Reply> {
    let ids: Vec<ItemId> = targets.iter().map(|target| target.id().clone()).collect();
    let locks = ids.iter().map(|id| local::take_run_lock(git, id)).collect::<Result<Vec<_>>>()?;
    for (target, running) in targets.into_iter().zip(&locks) {
        if let Target::File(submission) = target {
            message(intake::describe(&hand_over(git, *submission, Some(running))?).trim_end());
        }
    }
    let mut most_parallel = 1;
    for id in &ids {
        most_parallel = most_parallel.max(query::item(git, id)?.config().run.max_parallel.get());
    }
    slots::share(limits.jobs().unwrap_or(most_parallel as usize));

    let stop = Stop::on_signal()?;
    let replies = progress::show(git, &ids, limits.jobs(), |shown| {
        thread::scope(|scope| {
            let mut threads = Vec::new();
            for ((id, running), progress) in ids.iter().zip(locks).zip(shown) {
                let stop = stop.child();
                threads
                    .push(scope.spawn(move || run_one(git, id, limits, running, progress, &stop)));
            }
            threads.into_iter().map(|thread| thread.join()).collect::<Result<Vec<_>, _>>()
        })
    });
    let replies = replies.map_err(|_| Error::environment("the lead has a bug, shown above"))?;

    let items = ids.iter().map(|id| query::item(git, id)).collect::<Result<Vec<_>>>()?;
    let overview = overview::Overview::of(git, &items)?;
    let next = overview.next().unwrap_or_default();
    let exit = replies.iter().map(Reply::exit_code).max_by_key(|exit| match exit {
        Exit::Yes => 0,
        Exit::No => 1,
        Exit::Waiting => 2,
        Exit::Busy => 3,
        Exit::Unable => 4,
    });
    let json = json!({"items": Vec::from_iter(replies.iter().map(Reply::json)), "next": next});
    Ok(Reply::new(&json, format!("{}next: {next}", overview.text()))
        .exit(exit.unwrap_or(Exit::Yes)))
}

/// The item's lock is released as soon as its own work ends, so that it can be run again meanwhile.
fn run_one(
    git: &Git,
    id: &ItemId,
    limits: Limits,
    running: Lock,
    progress: &Progress,
    stop: &Stop,
) -> Reply {
    let mut item = query::item(git, id);
    if item.as_ref().is_ok_and(|item| item.is_accepted()) {
        item = work_on(git, id, limits, &running, progress, stop);
    }
    let reply = item.and_then(|item| reply_for(git, &item)).unwrap_or_else(|error| {
        let error = Error { message: format!("{id}: {}", error.message), ..error };
        output::report_error(&error).with("item_id", id)
    });
    drop(running);
    reply
}
