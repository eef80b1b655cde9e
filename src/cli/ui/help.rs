//! Completes the help that clap derives: groups the commands by job, and adds the examples in
//! `templates/examples.txt`.

use clap::Command;

pub const EXAMPLES: &str = include_str!("../../../templates/examples.txt");
pub const PROGRAM: &str = "git exec-lead";

/// The headings of the help and of the manual page, each with its commands.
pub const GROUPS: &[(&str, &[&str])] = &[
    ("Start here", &["init", "new", "run", "status", "land"]),
    ("Prepare an item", &["demo", "doctor", "plan", "intake"]),
    ("See how it is going", &["log", "report", "metrics", "gate"]),
    ("Steer an item", &["task", "defect", "decide", "pause", "refresh", "rollback"]),
    ("Work by hand, or from an agent", &["next", "claim", "submit", "brief", "mcp"]),
    ("Check the work", &["check", "verify", "hooks"]),
    ("Work in a team", &["pr", "sync", "owner", "diff", "locate", "shadow"]),
    ("Tidy up", &["carry", "archive", "discard", "clean"]),
    ("Set up your shell and editor", &["completions", "man", "schema"]),
];

pub fn complete(program: Command) -> Command {
    let template = grouped_template(&program);
    program
        .mut_subcommands(|command| with_examples(command, PROGRAM))
        .help_template(template)
        .after_help(format!("For a command's flags and examples: {PROGRAM} help COMMAND"))
}

/// Each heading of [`GROUPS`], with its commands as `program` defines them.
pub fn grouped(program: &Command) -> impl Iterator<Item = (&'static str, Vec<&Command>)> {
    GROUPS.iter().map(|(heading, names)| {
        (*heading, names.iter().filter_map(|name| program.find_subcommand(name)).collect())
    })
}

/// clap can list commands under one heading only, so this template lists them itself.
fn grouped_template(program: &Command) -> String {
    let header = program.get_styles().get_header();
    let literal = program.get_styles().get_literal();
    let width = program.get_subcommands().map(|it| it.get_name().len()).max().unwrap_or(0);
    let mut template = "{about-with-newline}\n{usage-heading} {usage}\n".to_owned();
    for (heading, commands) in grouped(program) {
        template += &format!("\n{header}{heading}:{header:#}\n");
        for command in commands {
            let name = command.get_name();
            let about = command.get_about().unwrap_or_default();
            template += &format!("  {literal}{name:width$}{literal:#}  {about}\n");
        }
    }
    template + &format!("\n{header}Options:{header:#}\n") + "{options}{after-help}"
}

fn with_examples(command: Command, parent: &str) -> Command {
    let name = format!("{parent} {}", command.get_name());
    let shown: Vec<_> =
        examples(&name).map(|(purpose, line)| format!("  # {purpose}\n  {line}")).collect();
    let command = command.mut_subcommands(|inner| with_examples(inner, &name));
    if shown.is_empty() || command.get_after_help().is_some() {
        return command;
    }
    command.after_help(format!("Examples:\n{}", shown.join("\n")))
}

/// The examples whose command line starts with the words of `name`, each as its purpose and its line.
pub fn examples(name: &str) -> impl Iterator<Item = (&'static str, &'static str)> {
    let pairs = EXAMPLES.lines().zip(EXAMPLES.lines().skip(1));
    pairs.filter_map(move |(comment, line)| {
        let purpose = comment.strip_prefix("# ")?;
        let rest = line.strip_prefix(name)?;
        (rest.is_empty() || rest.starts_with(' ')).then_some((purpose, line))
    })
}
