//! `run --detach`: starts the same run again in the background, and stays until it is under way.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;
use std::process::Child;
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::json;

use super::Target;
use crate::cli::ui::output::{Exit, Reply, message};
use crate::error::{Context, Error, Result};
use crate::git::Git;
use crate::model::id::ItemId;
use crate::store::local;
use crate::sys::lock::Lock;
use crate::sys::{background, text};

/// Most of what can stop a run shows while it tests the base, so that is waited for, this long at most.
const PATIENCE: Duration = Duration::from_secs(60);
const POLL: Duration = Duration::from_millis(50);

pub fn start(git: &Git, targets: &[Target]) -> Result<Reply> {
    let ids: Vec<&ItemId> = targets.iter().map(Target::id).collect();
    for id in &ids {
        local::take_run_lock(git, id)?;
    }
    let first = ids.first().ok_or_else(|| Error::input("no item is named"))?;
    let log = local::run_log(git, first);
    text::write(&log, "")?;
    let arguments = std::env::args_os().skip(1).filter(|it| it != "--json");
    let mut run = background::start(arguments.chain(["--detached".into()]), &log)?;

    let mut json = json!({"items": ids, "process": run.id(), "log": log.to_string_lossy()});
    if let Some(exit) = wait_until_under_way(git, &ids, &mut run, &log)? {
        json["detached"] = json!(false);
        return Ok(Reply::new(&json, "").exit(exit));
    }
    let awake = match background::inhibitor() {
        Some(program) => format!("It asks {program} to keep the machine awake."),
        None => "This system gives it no way to keep the machine awake.".to_owned(),
    };
    let next = "git exec-lead status --watch";
    let text = format!(
        "The run goes on in the background, as process {}. {awake}\n\
         Its output is in {}\nto stop it: git exec-lead pause\nnext: {next}",
        run.id(),
        log.display()
    );
    Ok(Reply::new(&json, text).with("detached", true).with("next", next))
}

/// Passes on what the run prints meanwhile. Returns its exit code if it has ended already.
fn wait_until_under_way(
    git: &Git,
    ids: &[&ItemId],
    run: &mut Child,
    log: &Path,
) -> Result<Option<Exit>> {
    let process = run.id();
    let works = |id: &&ItemId| {
        fs::read_to_string(local::pid_file(git, id)).is_ok_and(|it| it == process.to_string())
    };
    let has_ended = |id: &&ItemId| {
        Lock::holder_id(&local::run_lock(git, id)) == Some(process) && !local::is_running(git, id)
    };
    let mut output = File::open(log).cannot("read the run's output")?;
    let mut unfinished = Vec::new();
    let started = Instant::now();
    loop {
        let ended = run.try_wait().cannot("wait for the run")?;
        output.read_to_end(&mut unfinished).cannot("read the run's output")?;
        if let Some(end) = unfinished.iter().rposition(|byte| *byte == b'\n') {
            message(String::from_utf8_lossy(unfinished.drain(..=end).as_slice()).trim_end());
        }
        if let Some(status) = ended {
            return Ok(Some(Exit::of_code(status.code())));
        }
        let is_under_way = ids.iter().any(works) && ids.iter().all(|id| works(id) || has_ended(id));
        if is_under_way || started.elapsed() > PATIENCE {
            return Ok(None);
        }
        sleep(POLL);
    }
}
