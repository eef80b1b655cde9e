//! `new --convert`: has the implementer find the tasks in a document that no reader understands.

use super::doctor;
use crate::engine::exec::Executor;
use crate::engine::exec::pool::{self, Lease, Pool};
use crate::engine::member::{self, Assignment, Launch};
use crate::error::{Error, Result};
use crate::formats::one_line::one_line;
use crate::git::Git;
use crate::model::attempt::AttemptId;
use crate::model::config::CONFIG_PATH;
use crate::model::id::ItemId;
use crate::model::path::RepoPath;
use crate::model::role::Role;
use crate::ops::Listener;
use crate::ops::new::Document;
use crate::rules::drafting::conversion::{self, Conversion};
use crate::store::local;
use crate::sys::stop::Stop;
use crate::sys::{files, text};

/// The worktree and the logs are named as if they belonged to an item of this name.
pub(super) const ITEM_NAME: &str = "=convert";
/// An answer that fails the checks is sent back once.
const ATTEMPTS: u32 = 2;

/// The member works in a confined worktree of `HEAD`, which is thrown away afterwards.
pub fn run(
    git: &Git,
    item: &ItemId,
    document: &Document,
    listener: &dyn Listener,
    stop: &Stop,
) -> Result<Conversion> {
    let name = document.path.as_str();
    let config = doctor::read_config(git)?;
    let role = Role::Implement;
    let member = config.members_of(role).find(|member| member.program().is_some());
    let member = member.ok_or_else(|| {
        Error::input(format!("the role {role} has no agent that could write the plan"))
            .hint(format!("set `agent` under [roles.{role}] in {CONFIG_PATH}"))
    })?;
    let own_name: ItemId = ITEM_NAME.parse().map_err(Error::input)?;
    let executor = Executor::new(git, &own_name, &config, &RepoPath::root());
    let convert = || {
        let lease = Lease::take(&executor, Pool::Members, &[])?;
        lease.worktree.reset(&git.head()?.0, &[])?;
        let mut fault = String::new();
        let mut folder = Default::default();
        for number in 1..=ATTEMPTS {
            let id = AttemptId { task: item.as_str().parse().ok(), role, number };
            folder = local::attempt_dir(git, &own_name, &id);
            files::remove(&folder)?;
            let last_fault = (number > 1).then_some(fault.as_str());
            text::write(
                &folder.join("brief.md"),
                conversion::brief(name, &document.text, last_fault)?,
            )?;
            listener.note(&format!("the member for {role} is reading {name}"));
            let assignment = Assignment {
                id,
                member: member.clone(),
                tasks: Vec::new(),
                named_files: Vec::new(),
                has_project: true,
                session: None,
            };
            let launch = Launch {
                executor: &executor,
                listener,
                assignment: &assignment,
                lease: &lease,
                folder: &folder,
            };
            if let Some(refusal) = member::run(&launch, stop).finished?.provider_fault {
                let said = one_line(&refusal.message);
                return Err(Error::environment(format!(
                    "the agent could not work ({}): {said:.600}",
                    refusal.cause
                ))
                .hint("mend that or wait, and give the same command again"));
            }
            let answer =
                text::read(&folder.join("result.yaml"), "result.yaml", text::MAX_FILE_BYTES);
            match answer.and_then(|answer| conversion::check(name, &document.text, &answer)) {
                Ok(converted) => return Ok(converted),
                Err(found) => fault = found.to_string(),
            }
            listener.note(&format!("its answer is refused: {fault}"));
        }
        Err(Error::refused(format!("the member wrote no sound plan for {name}: {fault}"))
            .hint(format!("its brief, its output and its answer are in {}", folder.display()))
            .hint("try again, or number the document's steps and leave out --convert"))
    };
    let converted = convert();
    pool::remove_unused(&executor)?;
    converted.map_err(|mut fault| {
        // There is no item that a run could go on with.
        fault.hints.retain(|hint| !hint.contains(&format!("run {ITEM_NAME}")));
        fault
    })
}
