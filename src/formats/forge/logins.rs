//! Reads what the forges' own programs, and git, say of the user's logins.

use serde_json::Value;

use super::address::Address;

/// Whether the settings of `gh` or `glab` have an entry for `host`. Both are YAML with a key for
/// each host. They also hold tokens, so they are not given to a parser whose errors quote them.
pub fn has_host(settings: &str, host: &str) -> bool {
    let mut keys = settings.lines().filter_map(|line| line.trim().strip_suffix(':'));
    keys.any(|key| key.trim_matches(['"', '\'']).eq_ignore_ascii_case(host))
}

/// The web address of the login for `remote`, in what `tea login list --output json` prints.
pub fn site_in_tea(listed: &str, remote: &Address) -> Option<Address> {
    let logins: Vec<Value> = serde_json::from_str(listed).ok()?;
    logins.iter().find_map(|login| {
        let site = Address::parse(login["url"].as_str()?)?;
        let ssh_host = login["ssh_host"].as_str().and_then(|host| host.split(':').next());
        let is_its_ssh_host = remote.web_scheme.is_none() && ssh_host == Some(&remote.host);
        (site.has_host_of(remote) || is_its_ssh_host).then_some(site)
    })
}

/// The token for `site` in the `keys.json` of `fj`, whose keys are addresses without a scheme.
pub fn token_in_fj(keys: &str, site: &Address) -> Option<String> {
    let keys: Value = serde_json::from_str(keys).ok()?;
    let names = [format!("{}/{}", site.host_and_port(), site.path), site.host_and_port()];
    names.iter().find_map(|name| keys["hosts"][name]["token"].as_str()).map(str::to_owned)
}

/// The value of `key` in what a credential helper prints, unless it is empty.
pub fn credential_field<'a>(printed: &'a str, key: &str) -> Option<&'a str> {
    let value = printed.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix('='));
    value.filter(|value| !value.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn address(text: &str) -> Address {
        Address::parse(text).unwrap()
    }

    #[test]
    fn a_login_is_found_only_for_its_own_host() {
        let settings = "host: a.example\r\nhosts:\r\n  \"b.example:8443\":\r\n    token: x\r\n";
        assert!(has_host(settings, "b.example:8443"));
        assert!(!has_host(settings, "b.example") && !has_host(settings, "a.example"));

        let tea = r#"[{"url": "https://a.example:3000/git/", "ssh_host": "ssh.example"}]"#;
        let site = |remote| site_in_tea(tea, &address(remote)).map(|it| it.url());
        assert_eq!(site("git@ssh.example:a/b").as_deref(), Some("https://a.example:3000/git"));
        assert_eq!(site("git@a.example:a/b").as_deref(), Some("https://a.example:3000/git"));
        assert_eq!(site("https://a.example/a/b"), None);

        let fj = r#"{"hosts": {"a.example": {"type": "Application", "token": "x"}}}"#;
        assert_eq!(token_in_fj(fj, &address("https://a.example")).as_deref(), Some("x"));
        assert_eq!(token_in_fj(fj, &address("https://a.example:3000")), None);
    }
}
