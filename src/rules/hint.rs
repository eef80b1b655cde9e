//! Commands for people to type, quoted for a shell.

use crate::model::id::TaskId;
use crate::model::item::Item;

/// `git exec-lead WORDS ITEM ARGUMENTS...`.
pub fn command(item: &Item, words: &str, arguments: &[&str]) -> String {
    let mut command = format!("git exec-lead {words} {}", quoted(item.id().as_str()));
    for argument in arguments {
        command += &format!(" {}", quoted(argument));
    }
    command
}

pub fn rollback(item: &Item, task: &TaskId) -> String {
    command(item, "task rollback", &[task.as_str()])
}

/// For someone who drafts an item under a name that is taken.
pub fn start_over(item: &Item) -> String {
    format!("to start over, first throw the old item away: {}", command(item, "discard", &[]))
}

pub fn quoted(word: &str) -> String {
    shlex::try_quote(word).unwrap_or_default().into_owned()
}
