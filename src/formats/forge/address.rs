//! Reads the address of a remote, of a forge and of an issue.

use crate::formats::pattern::pattern;

/// An address without its login.
#[derive(Clone, Debug, PartialEq)]
pub struct Address {
    /// `http` or `https`. `None` for ssh and git's own protocol.
    pub web_scheme: Option<String>,
    pub host: String,
    /// Only a web address keeps its port, since ssh's says nothing of the API's.
    pub port: Option<u16>,
    /// With no slash at either end, and no `.git`.
    pub path: String,
}

impl Address {
    /// `None` for a local path, and for anything else that names no host.
    pub fn parse(text: &str) -> Option<Self> {
        let url = pattern!(
            r"(?i)^(https?|ssh|git|git\+ssh|ssh\+git)://(?:[^/]*@)?([a-z0-9_][a-z0-9._-]*|\[[0-9a-f:]+\])(?::(\d+))?(/[^?#]*)?(?:[?#].*)?$"
        );
        let like_scp = pattern!(r"(?i)^(?:[^/:@]+@)?([a-z0-9_][a-z0-9._-]*):(/?[^/:].*)$");
        let trimmed = |path: &str| path.trim_matches('/').trim_end_matches(".git").to_owned();
        let Some(found) = url.captures(text.trim()) else {
            let found = like_scp.captures(text.trim())?;
            let host = found[1].to_lowercase();
            return Some(Self { web_scheme: None, host, port: None, path: trimmed(&found[2]) });
        };
        let mut address = Self {
            web_scheme: None,
            host: found[2].to_lowercase(),
            port: None,
            path: trimmed(found.get(4).map_or("", |path| path.as_str())),
        };
        let scheme = found[1].to_lowercase();
        if scheme.starts_with("http") {
            let usual = if scheme == "http" { 80 } else { 443 };
            let port = found.get(3).map(|port| port.as_str().parse()).transpose().ok()?;
            address.port = port.filter(|port| *port != usual);
            address.web_scheme = Some(scheme);
        }
        Some(address)
    }

    pub fn host_and_port(&self) -> String {
        match self.port {
            Some(port) => format!("{}:{port}", self.host),
            None => self.host.clone(),
        }
    }

    /// The web address of its host. A forge that is reached by ssh is taken to speak https too.
    pub fn origin(&self) -> String {
        format!("{}://{}", self.web_scheme.as_deref().unwrap_or("https"), self.host_and_port())
    }

    pub fn url(&self) -> String {
        format!("{}/{}", self.origin(), self.path).trim_end_matches('/').to_owned()
    }

    /// Whether the two can be one server. Ports count only where both are web addresses.
    pub fn has_host_of(&self, other: &Self) -> bool {
        let are_both_web = self.web_scheme.is_some() && other.web_scheme.is_some();
        self.host == other.host && (!are_both_web || self.port == other.port)
    }
}

/// How a person names an issue.
#[derive(Debug, PartialEq)]
pub struct IssueName {
    /// `None` if only the number is given.
    pub repository: Option<Address>,
    pub number: u64,
}

impl IssueName {
    /// Reads `12`, `#12`, or the address of an issue's page.
    pub fn parse(text: &str) -> Option<Self> {
        if let Some(found) = pattern!(r"^#?(\d+)$").captures(text) {
            return Some(Self { repository: None, number: found[1].parse().ok()? });
        }
        let page = Address::parse(text).filter(|it| it.web_scheme.is_some())?;
        let found = pattern!(r"^(.+?)(?:/-)?/(?:issues|work_items)/(\d+)$").captures(&page.path)?;
        let number = found[2].parse().ok()?;
        let path = found[1].to_owned();
        Some(Self { repository: Some(Address { path, ..page }), number })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_remote_gives_its_web_address_without_a_login() {
        for (remote, url) in [
            ("git@github.com:shop/slugs.git", "https://github.com/shop/slugs"),
            ("work:/shop/slugs", "https://work/shop/slugs"),
            ("ssh://git@Git.Example:2222/a/b/c.git/", "https://git.example/a/b/c"),
            ("https://me:p@ss@git.example:443/a/b.git", "https://git.example/a/b"),
            ("http://127.0.0.1:3000/git/a/b", "http://127.0.0.1:3000/git/a/b"),
            ("http://[::1]:3000/", "http://[::1]:3000"),
        ] {
            assert_eq!(Address::parse(remote).map(|it| it.url()).as_deref(), Some(url));
        }
        for local in ["/srv/a.git", "../a:b", "file:///srv/a", "ext::sh", "-oProxy:a/b", "a"] {
            assert_eq!(Address::parse(local), None, "{local}");
        }
    }

    #[test]
    fn an_issue_is_named_by_its_number_or_its_page() {
        let read =
            |text| IssueName::parse(text).map(|it| (it.repository.map(|at| at.path), it.number));
        assert_eq!(read("12"), Some((None, 12)));
        assert_eq!(read("#12"), Some((None, 12)));
        assert_eq!(read("https://h/a/b/issues/3#issuecomment-9"), Some((Some("a/b".into()), 3)));
        assert_eq!(read("https://h/a/b/c/-/work_items/3/?x=1"), Some((Some("a/b/c".into()), 3)));
        for other in ["https://h/a/b/pull/3", "docs/issues/3", "12.md", "99999999999999999999"] {
            assert_eq!(read(other), None, "{other}");
        }
    }
}
