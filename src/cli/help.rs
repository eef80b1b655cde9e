//! The command line as clap sees it, with the examples of `templates/examples.txt` in its help.

use clap::{Command, CommandFactory, FromArgMatches};

use super::Cli;

const EXAMPLES: &str = include_str!("../../templates/examples.txt");
const PROGRAM: &str = "git exec-lead";

pub(super) fn parse() -> Result<Cli, clap::Error> {
    // Only help shows the examples, and gathering them takes longer than parsing.
    let matches = Cli::command().try_get_matches().or_else(|_| command().try_get_matches())?;
    Cli::from_arg_matches(&matches)
}

pub fn command() -> Command {
    let more = format!("Each command's help has examples: {PROGRAM} help run");
    Cli::command().mut_subcommands(|command| with_examples(command, PROGRAM)).after_help(more)
}

fn with_examples(command: Command, parent: &str) -> Command {
    let name = format!("{parent} {}", command.get_name());
    let shown: Vec<_> =
        examples(&name).map(|(what, line)| format!("  # {what}\n  {line}")).collect();
    let command = command.mut_subcommands(|inner| with_examples(inner, &name));
    if shown.is_empty() || command.get_after_help().is_some() {
        return command;
    }
    command.after_help(format!("Examples:\n{}", shown.join("\n")))
}

/// What each is for, and what to type, for the command that starts with the words of `name`.
pub fn examples(name: &str) -> impl Iterator<Item = (&'static str, &'static str)> {
    let pairs = EXAMPLES.lines().zip(EXAMPLES.lines().skip(1));
    pairs.filter_map(move |(comment, line)| {
        let rest = line.strip_prefix(name)?;
        (rest.is_empty() || rest.starts_with(' ')).then_some((comment.strip_prefix("# ")?, line))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_example_is_a_command_line_that_parses() {
        let lines = EXAMPLES.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
        assert_eq!(examples(PROGRAM).count(), lines.count());
        for (_, line) in examples(PROGRAM) {
            let words = shlex::split(line).unwrap();
            let own = words.iter().skip(1).take_while(|word| !["|", ">"].contains(&word.as_str()));
            command().try_get_matches_from(own).unwrap_or_else(|fault| panic!("{line}: {fault}"));
        }
    }
}
