//! One file for each command. Its `Args` holds the command's arguments and its help, and `Args::run`
//! runs it.

mod archive;
mod brief;
mod carry;
mod check;
mod claim;
mod clean;
mod completions;
mod decide;
mod defect;
mod demo;
mod diff;
mod discard;
mod doctor;
mod gate;
mod hooks;
mod init;
mod intake;
mod job;
mod land;
mod locate;
mod log;
pub mod man;
mod mcp;
mod metrics;
mod new;
mod next;
mod owner;
mod pause;
mod plan;
mod pr;
mod refresh;
mod report;
mod rollback;
mod run;
mod schema;
mod shadow;
mod status;
mod submit;
mod sync;
mod task;
mod verify;

use clap::Subcommand;

use crate::cli::ui::output::Reply;
use crate::error::Result;

#[derive(Subcommand)]
pub enum Command {
    Init(init::Args),
    Doctor(doctor::Args),
    Demo(demo::Args),
    Plan(plan::Args),
    New(new::Args),
    Intake(intake::Args),
    Run(run::Args),
    Refresh(refresh::Args),
    Land(land::Args),
    Pr(pr::Args),
    Next(next::Args),
    Claim(claim::Args),
    Submit(submit::Args),
    Pause(pause::Args),
    Decide(decide::Args),
    Gate(gate::Args),
    Rollback(rollback::Args),
    Carry(carry::Args),
    Archive(archive::Args),
    Discard(discard::Args),
    Clean(clean::Args),
    Task(task::Args),
    Defect(defect::Args),
    Status(status::Args),
    Log(log::Args),
    Brief(brief::Args),
    Check(check::Args),
    Verify(verify::Args),
    Hooks(hooks::Args),
    Schema(schema::Args),
    Report(report::Args),
    Metrics(metrics::Args),
    Mcp(mcp::Args),
    Completions(completions::Args),
    Man(man::Args),
    Sync(sync::Args),
    Owner(owner::Args),
    Diff(diff::Args),
    Locate(locate::Args),
    Shadow(shadow::Args),
    Job(job::Args),
}

impl Command {
    /// `definition` builds the whole command line, for the two commands that describe it.
    pub fn run(self, definition: fn() -> clap::Command) -> Result<Reply> {
        match self {
            Self::Init(args) => args.run(),
            Self::Doctor(args) => args.run(),
            Self::Demo(args) => args.run(),
            Self::Plan(args) => args.run(),
            Self::New(args) => args.run(),
            Self::Intake(args) => args.run(),
            Self::Run(args) => args.run(),
            Self::Refresh(args) => args.run(),
            Self::Land(args) => args.run(),
            Self::Pr(args) => args.run(),
            Self::Next(args) => args.run(),
            Self::Claim(args) => args.run(),
            Self::Submit(args) => args.run(),
            Self::Pause(args) => args.run(),
            Self::Decide(args) => args.run(),
            Self::Gate(args) => args.run(),
            Self::Rollback(args) => args.run(),
            Self::Carry(args) => args.run(),
            Self::Archive(args) => args.run(),
            Self::Discard(args) => args.run(),
            Self::Clean(args) => args.run(),
            Self::Task(args) => args.run(),
            Self::Defect(args) => args.run(),
            Self::Status(args) => args.run(),
            Self::Log(args) => args.run(),
            Self::Brief(args) => args.run(),
            Self::Check(args) => args.run(),
            Self::Verify(args) => args.run(),
            Self::Hooks(args) => args.run(),
            Self::Schema(args) => args.run(),
            Self::Report(args) => args.run(),
            Self::Metrics(args) => args.run(),
            Self::Mcp(args) => args.run(),
            Self::Completions(args) => args.run(definition()),
            Self::Man(args) => args.run(definition()),
            Self::Sync(args) => args.run(),
            Self::Owner(args) => args.run(),
            Self::Diff(args) => args.run(),
            Self::Locate(args) => args.run(),
            Self::Shadow(args) => args.run(),
            Self::Job(args) => args.run(),
        }
    }
}
