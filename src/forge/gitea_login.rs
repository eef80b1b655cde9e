//! Finds the login that the user already has for a Gitea or a Forgejo.

use std::env;
use std::process::Command;

use etcetera::BaseStrategy;

use super::program;
use crate::formats::forge::address::Address;
use crate::formats::forge::logins;
use crate::git::Git;

/// It has no `Debug`, so that no log can show it.
#[derive(Clone, PartialEq)]
pub struct Login {
    /// The line of `curl`'s configuration that sends it.
    pub curl_option: String,
    /// Where it comes from, for a message.
    pub source: &'static str,
}

/// The first login for `site` among: a variable, `tea`, `fj`, and git's own credentials.
pub fn find(git: &Git, site: &Address) -> Option<Login> {
    let token = |source, token: String| {
        login(source, "header", &format!("Authorization: token {}", token.trim()))
    };
    let mut remotes = git.remotes().into_iter().filter_map(|name| git.addresses_of(&name));
    let remote = remotes.find_map(|[url, _]| {
        Some((Address::parse(&url)?, url)).filter(|(it, _)| it.has_host_of(site))
    });
    let named = env::var("GITEA_INSTANCE_URL").ok().and_then(|url| Address::parse(&url));
    let own = named.as_ref().or(remote.as_ref().map(|(address, _)| address));
    // A variable does not say which host its token is for. So it is never sent to a host that only
    // an issue's address or the configuration names. Nor does a token go in clear text on their word.
    let is_meant = own.is_some_and(|own| own.has_host_of(site));
    let is_plain = |address: &Address| address.web_scheme.as_deref() == Some("http");
    let is_safe = !is_plain(site) || (is_meant && own.is_some_and(is_plain));
    for name in ["GITEA_TOKEN", "FORGEJO_TOKEN"] {
        if is_meant
            && is_safe
            && let Some(value) = env::var(name).ok().filter(|value| !value.is_empty())
        {
            return Some(token(name, value));
        }
    }
    if let Some(found) = in_tea(site) {
        return Some(token("tea", found));
    }
    if is_safe && let Some(found) = in_fj(site) {
        return Some(token("fj", found));
    }
    // The remote's own address may hold the login, or choose among several.
    match remote {
        Some((address, url))
            if address.origin() == site.origin() && address.web_scheme.is_some() =>
        {
            in_git(git, &url)
        }
        _ => in_git(git, &site.url()),
    }
}

fn login(source: &'static str, option: &str, value: &str) -> Login {
    let escaped = value.replace('\\', r"\\").replace('"', r#"\""#).replace(['\n', '\r'], "");
    Login { curl_option: format!("{option} = \"{escaped}\"\n"), source }
}

/// The web address of `tea`'s login for the host of `remote`.
pub fn site_in_tea(remote: &Address) -> Option<Address> {
    let listed = program::ask(Command::new("tea").args(["login", "list", "--output", "json"]), "");
    logins::site_in_tea(&listed, remote)
}

/// `tea` is asked as git would ask it, since it then renews a login that has expired.
fn in_tea(site: &Address) -> Option<String> {
    let scheme = site.web_scheme.as_deref()?;
    let question = format!("protocol={scheme}\nhost={}\n\n", site.host_and_port());
    let printed = program::ask(Command::new("tea").args(["login", "helper", "get"]), &question);
    if logins::credential_field(&printed, "protocol") != Some(scheme) {
        return None;
    }
    logins::credential_field(&printed, "password").map(str::to_owned)
}

fn in_fj(site: &Address) -> Option<String> {
    let data = etcetera::base_strategy::choose_native_strategy().ok()?.data_dir();
    // The last two are its folders on macOS.
    let folders = ["forgejo-cli", "forgejo-cli.forgejo-cli", "Cyborus.forgejo-cli"];
    let files = folders.map(|folder| data.join(folder).join("keys.json"));
    files.iter().find_map(|file| logins::token_in_fj(&std::fs::read_to_string(file).ok()?, site))
}

fn in_git(git: &Git, url: &str) -> Option<Login> {
    let mut command = Command::new("git");
    command.current_dir(&git.root).args(["credential", "fill"]);
    command.env("GIT_TERMINAL_PROMPT", "0").env("GCM_INTERACTIVE", "never").env("GIT_ASKPASS", "");
    let printed = program::ask(&mut command, &format!("url={url}\n\n"));
    let user = logins::credential_field(&printed, "username")?;
    let password = logins::credential_field(&printed, "password")?;
    Some(login("git's credentials", "user", &format!("{user}:{password}")))
}
