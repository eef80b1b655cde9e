//! Fetches an issue, with its sub-issues, for `new --from`.

use super::pull_request::remote_of_target;
use super::team::{self, own_config};
use crate::error::{Error, Kind, Result};
use crate::forge::{self, site};
use crate::formats::forge::address::{Address, IssueName};
use crate::formats::one_line::one_line;
use crate::git::Git;
use crate::model::forge::{ForgePolicy, Issue, Repository};
use crate::rules::forge::issue::{self, Fetched};
use crate::sys::stop::Stop;

pub fn fetch(git: &Git, name: &IssueName) -> Result<Fetched> {
    if team::is_offline() {
        return Err(Error::input("an issue cannot be fetched --offline"));
    }
    let repository = repository_of(git, name)?;
    let forge = forge::connect(git, &repository, &Stop::default());
    let found = forge.issue(name.number)?;
    if found.is_pull_request {
        return Err(Error::input(format!("{} is a pull request, and no issue", found.url)));
    }
    let mut sub_issues = forge.sub_issues(name.number)?;
    for number in issue::listed_issues(&found, &repository) {
        if number != found.number && sub_issues.iter().all(|known| known.number != number) {
            match forge.issue(number) {
                Ok(listed) if !listed.is_pull_request => sub_issues.push(listed),
                Err(fault) if fault.kind != Kind::Input => return Err(fault),
                // Its box is left out, and `new` says so.
                _ => {}
            }
        }
    }

    let mut warnings = Vec::new();
    if !found.is_open {
        warnings.push(format!("{} is closed", found.url));
    }
    for Issue { url, author, .. } in [&found].into_iter().chain(&sub_issues) {
        if author.id > 0 && forge.can_write(author, None)? == Some(false) {
            warnings.push(format!(
                "{url} is by {}, who cannot write to the repository; the members work from its text, so read it",
                one_line(&author.login)
            ));
        }
    }
    Ok(Fetched {
        source: issue::source(&found, &sub_issues),
        tasks: issue::tasks(&found, &sub_issues, &repository),
        url: found.url,
        warnings,
    })
}

/// A bare number is looked up where the current branch comes from. `[forge]` speaks only for the
/// host of that remote, and not for any other that an address names.
fn repository_of(git: &Git, name: &IssueName) -> Result<Repository> {
    let policy = own_config(git)?.forge;
    let branch = git.head().ok().and_then(|(_, branch)| branch);
    let remote = remote_of_target(git, branch.as_deref());
    let Some(address) = &name.repository else { return site::of_remote(git, &remote?, &policy) };
    let own = remote.ok().and_then(|remote| site::address_of(git, &remote));
    let configured = policy.url.as_deref().and_then(Address::parse);
    if configured.or(own).is_some_and(|own| own.has_host_of(address)) {
        return site::of_address(address, &policy);
    }
    site::of_address(address, &ForgePolicy::default())
}
