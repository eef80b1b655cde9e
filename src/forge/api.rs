//! Calls a forge's API. Paging, rate limits and refused logins are handled here for every forge.

use std::cell::{Cell, RefCell};
use std::io::Write;
use std::process::{Command, Output};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::gitea_login::{self, Login};
use super::json::{list, text};
use super::program;
use crate::error::{Context, Error, Result};
use crate::formats::forge::address::Address;
use crate::formats::forge::response::Response;
use crate::formats::humanize::length;
use crate::formats::one_line::clipped;
use crate::git::Git;
use crate::model::forge::{ForgeKind, Site};
use crate::rules::forge::pacing;
use crate::sys::stop::{self, Stop};
use crate::sys::{clock, notice};

/// GitHub asks for this much time between two calls that change something.
const BETWEEN_CHANGES: Duration = Duration::from_secs(1);
/// A list with more pages than this comes from a server that pays no heed to the page's number.
const MOST_PAGES: usize = 500;

pub struct Api<'a> {
    git: &'a Git,
    site: Site,
    stop: Stop,
    /// Gitea's, once it has been looked for. `gh` and `glab` keep their own.
    login: RefCell<Option<Login>>,
    last_change: Cell<Option<Instant>>,
}

impl<'a> Api<'a> {
    pub fn new(git: &'a Git, site: Site, stop: Stop) -> Self {
        Self { git, site, stop, login: RefCell::new(None), last_change: Cell::new(None) }
    }

    pub fn get(&self, path: &str) -> Result<Value> {
        self.json(path, &self.call("GET", path, None)?)
    }

    /// As [`Self::get`], but `None` if there is no such thing, or this user may not see it.
    pub fn get_if_shown(&self, path: &str) -> Result<Option<Value>> {
        let response = self.call("GET", path, None)?;
        if is_withheld(&response) { Ok(None) } else { self.json(path, &response).map(Some) }
    }

    /// The log at `path`. It is empty if there is none, or this user may not see it.
    pub fn log(&self, path: Option<&str>) -> Result<String> {
        let Some(path) = path else { return Ok(String::new()) };
        let response = self.call("GET", path, None)?;
        if response.status >= 500 {
            return Err(self.refusal(path, &response));
        }
        Ok(if response.is_success() { response.body } else { String::new() })
    }

    /// Makes a call that changes something. It is not repeated if its answer is lost.
    pub fn send(&self, method: &str, path: &str, body: &Value) -> Result<Value> {
        if self.site.kind == ForgeKind::GitHub
            && let Some(last) = self.last_change.get()
        {
            self.stop.sleep(BETWEEN_CHANGES.saturating_sub(last.elapsed()))?;
        }
        let response = self.call(method, path, Some(body))?;
        self.last_change.set(Some(Instant::now()));
        self.json(path, &response)
    }

    /// Every entry of the list at `path`. With a `key`, each page has its entries under that.
    pub fn list(&self, path: &str, key: Option<&str>) -> Result<Vec<Value>> {
        self.pages(path, key)?.map_err(|response| self.refusal(path, &response))
    }

    /// As [`Self::list`], but `None` if there is no such list, or this user may not see it.
    pub fn list_if_shown(&self, path: &str, key: Option<&str>) -> Result<Option<Vec<Value>>> {
        Ok(self.pages(path, key)?.ok())
    }

    /// Pages are asked for by number. The address in `Link` is not followed, since it could lead
    /// to another host. The inner error is the response that withholds the list.
    fn pages(&self, path: &str, key: Option<&str>) -> Result<Result<Vec<Value>, Response>> {
        let size = if self.site.kind == ForgeKind::Gitea { "limit=50" } else { "per_page=100" };
        let separator = if path.contains('?') { '&' } else { '?' };
        let mut all = Vec::new();
        for number in 1..=MOST_PAGES {
            let response =
                self.call("GET", &format!("{path}{separator}{size}&page={number}"), None)?;
            if is_withheld(&response) {
                return Ok(Err(response));
            }
            let page = self.json(path, &response)?;
            let entries = list(key.map_or(&page, |key| &page[key]));
            all.extend_from_slice(entries);
            if entries.is_empty() || !pacing::has_next_page(&response, all.len()) {
                return Ok(Ok(all));
            }
        }
        Err(Error::environment(format!("{} gives no end to {path}", self.site.url)))
    }

    /// The `data` of a GraphQL call. The inner error is what the forge has against the query.
    pub fn graphql(&self, query: &str, variables: &Value) -> Result<Result<Value>> {
        let body = json!({"query": query, "variables": variables});
        let mut answer = self.json("graphql", &self.call("POST", "graphql", Some(&body))?)?;
        Ok(match list(&answer["errors"]).first() {
            Some(error) => {
                let said = clipped(&text(&error["message"]), 300);
                Err(Error::environment(format!("{} refuses a query: {said}", self.site.url)))
            }
            None => Ok(answer["data"].take()),
        })
    }

    /// Every node of the GraphQL connection that `connection` picks from the data. The query takes
    /// the cursor as `$after`. The inner error is that of [`Self::graphql`].
    pub fn nodes(
        &self,
        query: &str,
        mut variables: Value,
        connection: impl Fn(&Value) -> &Value,
    ) -> Result<Result<Vec<Value>>> {
        let mut all = Vec::new();
        for _ in 0..MOST_PAGES {
            let data = match self.graphql(query, &variables)? {
                Ok(data) => data,
                Err(refusal) => return Ok(Err(refusal)),
            };
            let page = connection(&data);
            all.extend_from_slice(list(&page["nodes"]));
            if page["pageInfo"]["hasNextPage"] != true {
                return Ok(Ok(all));
            }
            variables["after"] = page["pageInfo"]["endCursor"].clone();
        }
        Err(Error::environment(format!("{} gives no end to a list", self.site.url)))
    }

    fn json(&self, path: &str, response: &Response) -> Result<Value> {
        if !response.is_success() {
            return Err(self.refusal(path, response));
        }
        serde_json::from_str(&response.body)
            .cannot(format_args!("read the answer of {} to {path}", self.site.url))
    }

    fn refusal(&self, path: &str, response: &Response) -> Error {
        let body: Value = serde_json::from_str(&response.body).unwrap_or_default();
        let words =
            ["message", "error", "error_description", "errors"].map(|key| match &body[key] {
                Value::Null => String::new(),
                Value::String(words) => words.clone(),
                other => other.to_string(),
            });
        let status = response.status;
        let said = clipped(&format!("{status} {}", words.join(" ")), 400);
        let message = format!("{} answers {path} with {said}", self.site.url);
        match status {
            300..400 => Error::input(message).hint("if the repository has moved: git remote set-url"),
            403 | 404 => Error::input(message).hint(
                "see that it exists, and that your login may read and write its issues and pull requests",
            ),
            // These may pass, so `pr --watch` tries again.
            408 | 409 | 500.. => Error::environment(message),
            _ => Error::input(message),
        }
    }

    /// Makes one call, and again after a rate limit or with a renewed login.
    fn call(&self, method: &str, path: &str, body: Option<&Value>) -> Result<Response> {
        for retries in 0..=pacing::MOST_RETRIES {
            tracing::debug!(method, path, "forge");
            let response = self.call_once(method, path, body)?;
            if response.status == 401 {
                let refused = self.login.take();
                if refused.is_none() || retries > 0 || self.gitea_login() == refused {
                    return Err(self.no_login(refused.as_ref()));
                }
                continue;
            }
            let Some(pause) = pacing::pause(&response, retries, clock::wall()) else {
                return Ok(response);
            };
            if retries < pacing::MOST_RETRIES {
                let host = &self.site.host;
                notice::tell(&format!("waiting {} for the rate limit of {host}", length(pause)));
                self.stop.sleep(pause)?;
            }
        }
        Err(Error::environment(format!("{} keeps to its rate limit", self.site.url))
            .hint("try again later"))
    }

    fn no_login(&self, refused: Option<&Login>) -> Error {
        let Site { kind, url, host } = &self.site;
        let message = match refused {
            Some(login) => {
                format!("{url} refuses the login from {}; it may have expired", login.source)
            }
            None => format!("you have no login for {url}, or it has expired"),
        };
        Error::input(message).hint(match kind {
            ForgeKind::GitHub => format!("gh auth login --hostname {host}"),
            ForgeKind::GitLab => format!("glab auth login --hostname {host}"),
            ForgeKind::Gitea => format!(
                "log in with `tea login add` or `fj auth login`, or set GITEA_TOKEN to a token from {url}/user/settings/applications"
            ),
        })
    }

    fn gitea_login(&self) -> Option<Login> {
        if self.login.borrow().is_none() {
            self.login.replace(gitea_login::find(self.git, &Address::parse(&self.site.url)?));
        }
        self.login.borrow().clone()
    }

    fn call_once(&self, method: &str, path: &str, body: Option<&Value>) -> Result<Response> {
        let output = match self.site.kind {
            ForgeKind::GitHub => self.through_gh(method, path, body)?,
            ForgeKind::GitLab => self.through("glab", method, path, body, &[])?,
            ForgeKind::Gitea => self.through_curl(method, path, body)?,
        };
        let printed = String::from_utf8_lossy(&output.stdout);
        let said = String::from_utf8_lossy(&output.stderr);
        match Response::parse(&printed) {
            Some(response) => Ok(response),
            // Ctrl-C ends the program too.
            None if self.stop.is_set() => Err(stop::interrupted()),
            None if said.contains("auth login") || said.contains("invalid_grant") => {
                Err(self.no_login(None))
            }
            None => {
                let said = clipped(&said, 400);
                Err(Error::environment(format!("cannot reach {}: {said}", self.site.url)))
            }
        }
    }

    /// Newer versions of `gh` print a log with colours only with a flag, which older ones refuse.
    fn through_gh(&self, method: &str, path: &str, body: Option<&Value>) -> Result<Output> {
        const FLAG: &str = "--allow-escape-sequences";
        let output = self.through("gh", method, path, body, &[])?;
        if method == "GET" && String::from_utf8_lossy(&output.stderr).contains(FLAG) {
            return self.through("gh", method, path, body, &[FLAG]);
        }
        Ok(output)
    }

    /// Calls `gh api` or `glab api`, which take the same arguments.
    fn through(
        &self,
        program: &str,
        method: &str,
        path: &str,
        body: Option<&Value>,
        flags: &[&str],
    ) -> Result<Output> {
        let mut command = Command::new(program);
        // In a repository, they would take the host from its remotes.
        command.current_dir("/").args(["api", "--include", "--method", method]).args(flags);
        if self.site.host.contains(':') {
            command.env("GITLAB_HOST", &self.site.host);
        } else {
            command.args(["--hostname", &self.site.host]);
        }
        if body.is_some() {
            command.args(["--header", "Content-Type: application/json", "--input", "-"]);
        }
        // These would add colours, or print the traffic with its token.
        for name in ["GH_FORCE_TTY", "CLICOLOR_FORCE", "DEBUG", "GH_DEBUG", "GLAB_DEBUG_HTTP"] {
            command.env_remove(name);
        }
        command.env("GH_NO_UPDATE_NOTIFIER", "1").env("GLAB_CHECK_UPDATE", "false");
        program::run(command.arg(path), &body.map(Value::to_string).unwrap_or_default())
    }

    fn through_curl(&self, method: &str, path: &str, body: Option<&Value>) -> Result<Output> {
        let mut command = program::curl(&format!("{}/api/v1/{path}", self.site.url));
        command.args(["--request", method]);
        // The standard input is taken by the login, so the body goes through a file.
        let mut file = tempfile::NamedTempFile::new().cannot("make a temporary file")?;
        if let Some(body) = body {
            file.write_all(body.to_string().as_bytes()).cannot("write a temporary file")?;
            command.args(["--header", "Content-Type: application/json", "--data-binary"]);
            command.arg(format!("@{}", file.path().display()));
        }
        let login = self.gitea_login();
        program::run(&mut command, login.as_ref().map_or("", |login| &login.curl_option))
    }
}

fn is_withheld(response: &Response) -> bool {
    matches!(response.status, 403 | 404 | 405 | 410)
}
