//! `man`: prints or installs the manual page.
//!
//! Git turns `git exec-lead --help` into `man git-exec-lead`, but Cargo and uv install no manual
//! pages. `man` looks in `share/man` beside each `bin` on `PATH`, so that is where the page goes.

use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use clap::{Arg, Command};
use clap_mangen::Man;
use clap_mangen::roff::{Roff, bold, roman};
use serde_json::json;

use crate::cli::ui::help;
use crate::cli::ui::output::Reply;
use crate::error::{Context, Error, Result};
use crate::sys::text;

const PAGE: &str = "share/man/man1/git-exec-lead.1";

/// Print or install the manual page
///
/// Git needs the installed page to answer `git exec-lead --help`.
#[derive(clap::Args)]
pub struct Args {
    /// Write it to share/man/man1, beside the folder that this program is in
    #[arg(long)]
    install: bool,
}

impl Args {
    pub fn run(self, definition: Command) -> Result<Reply> {
        let page = page(definition).cannot("write the manual page")?;
        if !self.install {
            return Ok(Reply::new(&json!({"page": page}), page));
        }
        let program = std::env::current_exe().cannot("find this program")?;
        let program = link_made_by_uv(&program).unwrap_or(program);
        let elsewhere = "or choose a place: git exec-lead man > FOLDER/man1/git-exec-lead.1";
        let path = prefix(&program).map(|prefix| prefix.join(PAGE)).ok_or_else(|| {
            Error::environment(format!("{} is not in a folder called bin", program.display()))
                .hint(format!("move it to one, {elsewhere}"))
        })?;
        text::write(&path, page)
            .map_err(|fault| fault.hint(format!("get the rights, {elsewhere}")))?;
        Ok(Reply::new(
            &json!({"path": path.to_string_lossy()}),
            format!("wrote {}", path.display()),
        ))
    }
}

/// The folder that holds the `bin` in which `program` is installed.
fn prefix(program: &Path) -> Option<&Path> {
    program.parent().filter(|folder| folder.ends_with("bin"))?.parent()
}

/// The link on `PATH` to `program`, if `uv tool install` put that in an environment of its own.
fn link_made_by_uv(program: &Path) -> Option<PathBuf> {
    let program = program.canonicalize().ok()?;
    if !prefix(&program)?.join("uv-receipt.toml").is_file() {
        return None;
    }
    let is_link =
        |found: &PathBuf| found.is_symlink() && found.canonicalize().is_ok_and(|it| it == program);
    which::which_all(program.file_name()?).ok()?.find(is_link)
}

/// Writes the manual page the first time that a program from Cargo or uv runs, since they do not.
/// A failure is ignored, because the user asked for something else.
pub fn keep_current(definition: fn() -> Command) {
    if let Some(path) = outdated_page()
        && text::make_parent(&path).is_ok()
        && let Ok(page) = page(definition())
    {
        let _ = text::write(&path, page);
    }
}

/// The page's path, if it is missing or older than the installation. Only the prefixes of Cargo and
/// uv count, because the files under any other belong to a package manager.
fn outdated_page() -> Option<PathBuf> {
    let program = std::env::current_exe().ok()?;
    let path = match prefix(&program) {
        Some(cargos) if cargos.join(".crates.toml").is_file() => cargos.join(PAGE),
        _ => prefix(&link_made_by_uv(&program)?)?.join(PAGE),
    };
    // A program that was unpacked may keep the time of its build as the time of its last change.
    let placed = |path: &Path| path.metadata().ok().map(|it| (it.ctime(), it.ctime_nsec()));
    (placed(&path) < placed(&program)).then_some(path)
}

/// One page for all commands, in roff.
fn page(definition: Command) -> io::Result<String> {
    let mut command = definition.disable_help_subcommand(true);
    command.build();
    let mut page = Vec::new();
    let man = Man::new(command.clone());
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    man.render_synopsis_section(&mut page)?;
    man.render_description_section(&mut page)?;
    man.render_options_section(&mut page)?;
    let mut commands = Roff::new();
    for (heading, group) in help::grouped(&command) {
        commands.control("SH", [heading.to_uppercase().as_str()]);
        for subcommand in group {
            describe_command(&mut commands, subcommand);
        }
    }
    page.write_all(commands.render().as_bytes())?;
    Ok(String::from_utf8_lossy(&page).into_owned())
}

/// Adds a subsection for the command, or one for each of its own subcommands.
fn describe_command(page: &mut Roff, command: &Command) {
    if command.has_subcommands() {
        for subcommand in command.get_subcommands().filter(|it| !it.is_hide_set()) {
            describe_command(page, subcommand);
        }
        return;
    }
    let name = command.get_bin_name().unwrap_or(command.get_name());
    let usage = command.clone().render_usage().to_string();
    page.control("SS", [usage.lines().next().unwrap_or(name).trim_start_matches("Usage: ")]);
    let about = command.get_long_about().or(command.get_about());
    page.text([roman(about.map(ToString::to_string).unwrap_or_default())]);
    for argument in command.get_arguments() {
        if !argument.is_global_set() && !argument.is_hide_set() && argument.get_id() != "help" {
            describe_argument(page, argument);
        }
    }
    for (purpose, line) in help::examples(name) {
        page.control("PP", []).text([roman(format!("{purpose}:"))]);
        page.control("RS", ["4"]).control("nf", []).text([roman(line)]);
        page.control("fi", []).control("RE", []);
    }
}

fn describe_argument(page: &mut Roff, argument: &Arg) {
    let Some(help) = argument.get_help() else { return };
    let mut text = help.to_string();
    let values = argument.get_possible_values();
    if !values.is_empty() {
        let names: Vec<_> = values.iter().map(|value| value.get_name()).collect();
        text += &format!(" ({})", names.join(", "));
    }
    page.control("TP", []).text([bold(argument.to_string())]);
    page.text([roman(text)]);
}
