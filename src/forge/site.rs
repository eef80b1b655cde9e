//! Finds out which forge, and which repository on it, a remote or an address stands for.

use std::env;
use std::path::PathBuf;
use std::process::Command;

use etcetera::BaseStrategy;

use super::{gitea_login, program};
use crate::error::{Error, Result};
use crate::formats::forge::address::Address;
use crate::formats::forge::logins;
use crate::formats::forge::response::Response;
use crate::git::Git;
use crate::model::config::CONFIG_PATH;
use crate::model::forge::{ForgeKind, ForgePolicy, Repository, Site};

/// The address of the remote `name`, unless it is a local path.
pub fn address_of(git: &Git, name: &str) -> Option<Address> {
    let [written, _] = git.addresses_of(name)?;
    let address = Address::parse(&written);
    // A short name such as `gh:shop/slugs` gets its meaning from git's `insteadOf`.
    if address.as_ref().is_some_and(|it| it.web_scheme.is_some() || it.host.contains('.')) {
        return address;
    }
    Address::parse(&git.call(&["remote", "get-url", "--", name]).text().ok()?)
}

/// The repository that the remote `name` is.
pub fn of_remote(git: &Git, name: &str, policy: &ForgePolicy) -> Result<Repository> {
    let address = address_of(git, name).ok_or_else(|| {
        Error::input(format!("the remote {name} is on no forge: its address names no host"))
    })?;
    of_address(&address, policy)
}

/// The repository at `address`. `policy` must be meant for that host.
pub fn of_address(address: &Address, policy: &ForgePolicy) -> Result<Repository> {
    let mut web = Address { path: String::new(), ..address.clone() };
    if let Some(url) = &policy.url {
        web = Address::parse(url).filter(|it| it.web_scheme.is_some()).ok_or_else(|| {
            Error::input(format!("`url` under [forge] is no web address, in {CONFIG_PATH}"))
                .hint("write it as in: url = \"https://git.example.com\"")
        })?;
    } else if web.web_scheme.is_none() {
        web = behind_ssh(web);
    }
    // The owner and the name are the last two parts, and a Gitea may lie in a folder before them.
    let parts: Vec<_> = address.path.split('/').collect();
    let (folder, own) = parts.split_at(parts.len().saturating_sub(2));
    let mut as_gitea = web.clone();
    if web.path.is_empty() {
        as_gitea.path = folder.join("/");
    }

    let kind = policy.kind.or_else(|| kind_of(&web, &as_gitea)).ok_or_else(|| {
        Error::input(format!("cannot tell which kind of forge {} is", web.origin()))
            .hint("log in to it with `gh auth login`, `glab auth login` or `tea login add`")
            .hint(format!("or commit its `kind` and `url` under [forge] in {CONFIG_PATH}"))
    })?;
    // `[forge]` may come from anybody's branch, so it must not be able to direct a token.
    let is_set_up = match kind {
        ForgeKind::GitHub => gh_knows(&web.host),
        ForgeKind::GitLab => glab_knows(&web.host) || glab_knows(&web.host_and_port()),
        ForgeKind::Gitea => true,
    };
    if !is_set_up && by_name(&web.host) != Some(kind) {
        return Err(Error::input(format!("you have no login for {}", web.origin()))
            .hint("log in with `gh auth login` or `glab auth login`, or name the host in GH_HOST or GITLAB_HOST"));
    }
    let mut path =
        address.path.strip_prefix(&format!("{}/", web.path)).unwrap_or(&address.path).to_owned();
    if kind == ForgeKind::Gitea {
        web = as_gitea;
        path = own.join("/");
    }
    let is_name = |part: &str| {
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
        !part.trim_matches('.').is_empty() && part.chars().all(is_allowed)
    };
    if !path.contains('/') || !path.split('/').all(is_name) {
        return Err(Error::input(format!("{} names no repository", address.url())));
    }
    // `gh` knows no ports, and `glab` knows a host with or without its port.
    let has_no_port =
        kind == ForgeKind::GitHub || (kind == ForgeKind::GitLab && glab_knows(&web.host));
    let host = if has_no_port { web.host.clone() } else { web.host_and_port() };
    Ok(Repository { site: Site { kind, url: web.url(), host }, path })
}

/// The web address of the forge that ssh reaches at `remote`, whose host may be an alias.
fn behind_ssh(mut remote: Address) -> Address {
    if by_name(&remote.host).is_some() {
        return remote;
    }
    let settings = program::ask(Command::new("ssh").args(["-G", "--", &remote.host]), "");
    let real = settings.lines().find_map(|line| line.strip_prefix("hostname "));
    if let Some(real) = real.map(str::to_lowercase)
        && (by_name(real.trim_start_matches("ssh.")).is_some() || !remote.host.contains('.'))
    {
        remote.host = real;
    }
    // GitHub and GitLab also take ssh on the port of https, under these names.
    match remote.host.as_str() {
        "ssh.github.com" => Address { host: "github.com".to_owned(), ..remote },
        "altssh.gitlab.com" => Address { host: "gitlab.com".to_owned(), ..remote },
        _ => gitea_login::site_in_tea(&remote).unwrap_or(remote),
    }
}

fn by_name(host: &str) -> Option<ForgeKind> {
    match host {
        "github.com" => Some(ForgeKind::GitHub),
        "gitlab.com" => Some(ForgeKind::GitLab),
        "codeberg.org" | "gitea.com" => Some(ForgeKind::Gitea),
        _ => host.ends_with(".ghe.com").then_some(ForgeKind::GitHub),
    }
}

/// `gh` and `glab` would send a token from a variable to any host. So a host is taken for theirs
/// only if they are set up for it.
fn kind_of(web: &Address, as_gitea: &Address) -> Option<ForgeKind> {
    if let Some(kind) = by_name(&web.host) {
        Some(kind)
    } else if gh_knows(&web.host) {
        Some(ForgeKind::GitHub)
    } else if glab_knows(&web.host) || glab_knows(&web.host_and_port()) {
        Some(ForgeKind::GitLab)
    } else if gitea_login::site_in_tea(web).is_some() || answers_as_gitea(as_gitea) {
        Some(ForgeKind::Gitea)
    } else {
        None
    }
}

fn gh_knows(host: &str) -> bool {
    is_named_by("GH_HOST", host) || settings_have("GH_CONFIG_DIR", "gh", "hosts.yml", host)
}

fn glab_knows(host: &str) -> bool {
    is_named_by("GITLAB_HOST", host)
        || settings_have("GLAB_CONFIG_DIR", "glab-cli", "config.yml", host)
}

fn is_named_by(variable: &str, host: &str) -> bool {
    let value = env::var(variable).unwrap_or_default();
    value.rsplit("://").next().is_some_and(|it| it.trim_end_matches('/').eq_ignore_ascii_case(host))
}

/// Whether a program's settings `file` has `host`. It lies in the folder that `variable` names, or
/// else in `folder` among the user's settings.
fn settings_have(variable: &str, folder: &str, file: &str, host: &str) -> bool {
    let mut folders = Vec::from_iter(env::var_os(variable).map(PathBuf::from));
    if folders.is_empty() {
        folders.extend(etcetera::choose_base_strategy().map(|it| it.config_dir().join(folder)));
        let native = etcetera::base_strategy::choose_native_strategy();
        folders.extend(native.map(|it| it.data_dir().join(folder)));
    }
    let mut texts = folders.iter().flat_map(|folder| std::fs::read_to_string(folder.join(file)));
    texts.any(|settings| logins::has_host(&settings, host))
}

/// Asks for its version, with no login. A Gitea that is closed to visitors says so in its own words.
fn answers_as_gitea(site: &Address) -> bool {
    let printed = program::ask(&mut program::curl(&format!("{}/api/v1/version", site.url())), "");
    Response::parse(&printed).is_some_and(|Response { body, .. }| {
        body.starts_with(r#"{"version":"#) || body.contains("Only signed in user is allowed")
    })
}
