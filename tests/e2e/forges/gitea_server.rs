//! A real Gitea on loopback, with the people of the stories.

use std::net::TcpListener;
use std::os::unix::fs::{PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::{env, fs};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::user::programs;
use crate::harness::{Outcome, wait_until};

/// Gitea does not run as root, so root starts it as this user.
const NOBODY: u32 = 65534;

pub struct Gitea {
    pub url: String,
    /// That of `ann`, who uses the lead and is no administrator.
    pub token: String,
    /// With this one, a story acts as anybody.
    admin_token: String,
    server: Child,
    folder: TempDir,
}

impl Gitea {
    /// Starts it with the users `ann`, `bob` and `eve`.
    pub fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        if rustix::process::geteuid().is_root() {
            chown(folder.path(), Some(NOBODY), Some(NOBODY)).unwrap();
        }
        // That user may be unable to reach the tools' folder. `cp` makes the copy, since a file
        // that this process has had open for writing may be busy when it is run.
        Outcome::of(Command::new("cp").arg(programs().join("gitea")).arg(folder.path())).exits(0);
        let mut url = configure(&folder);
        Outcome::of(program(&folder).arg("migrate")).exits(0);
        let create = |name: &str, more: &[&str]| {
            let flags = format!(
                "admin user create --username {name} --email {name}@example.invalid --random-password --must-change-password=false --access-token"
            );
            let said =
                Outcome::of(program(&folder).args(flags.split(' ')).args(more)).exits(0).stdout;
            let line = said.lines().find(|line| line.starts_with("Access token")).expect(&said);
            line.rsplit(' ').next().unwrap().to_owned()
        };
        let admin_token = create("boss", &["--admin"]);
        let token = create("ann", &[]);
        let mut server = serve(&folder);
        let mut starts = 1;
        wait_until("Gitea", || {
            // Another story may have taken the port first.
            if server.try_wait().unwrap().is_some() {
                assert!(starts < 5, "{}", fs::read_to_string(folder.path().join("out")).unwrap());
                starts += 1;
                url = configure(&folder);
                server = serve(&folder);
            }
            fs::read_to_string(folder.path().join("out"))
                .unwrap()
                .contains("Starting new Web server")
                && curl(&url, &admin_token, "boss", "GET user", &Value::Null).code == Some(0)
        });
        let gitea = Self { url, token, admin_token, server, folder };
        for name in ["bob", "eve"] {
            let email = format!("{name}@example.invalid");
            let user = json!({"username": name, "email": email, "password": "not-a-secret", "must_change_password": false});
            gitea.call("boss", "POST admin/users", user);
        }
        gitea
    }

    /// Makes the `request`, such as `GET user`, as `user`. It must succeed.
    #[track_caller]
    pub fn call(&self, user: &str, request: &str, body: Value) -> Value {
        let answer = curl(&self.url, &self.admin_token, user, request, &body);
        let out = self.folder.path().join("out");
        let log = || Outcome::of(Command::new("tail").arg(&out)).stdout;
        assert_eq!(
            answer.code,
            Some(0),
            "{request}: {}{}\n{}",
            answer.stdout,
            answer.stderr,
            log()
        );
        serde_json::from_str(&answer.stdout).unwrap_or_default()
    }

    /// As `call`, for a request that Gitea refuses while it is still checking something.
    pub fn succeeds(&self, user: &str, request: &str, body: &Value) -> bool {
        curl(&self.url, &self.admin_token, user, request, body).code == Some(0)
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Value {
        self.call("boss", &format!("GET {path}"), Value::Null)
    }
}

impl Drop for Gitea {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

/// Writes the settings, with a port that is free now. Returns the address.
fn configure(folder: &TempDir) -> String {
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let url = format!("http://127.0.0.1:{port}");
    let settings = format!(
        "[server]\nHTTP_ADDR = 127.0.0.1\nHTTP_PORT = {port}\nROOT_URL = {url}/\nDISABLE_SSH = true\nOFFLINE_MODE = true\n\
         [database]\nDB_TYPE = sqlite3\nSQLITE_JOURNAL_MODE = WAL\nSQLITE_TIMEOUT = 120000\n\
         [security]\nINSTALL_LOCK = true\n[cron.update_checker]\nENABLED = false\n\
         [indexer]\nISSUE_INDEXER_TYPE = db\n[api]\nMAX_RESPONSE_ITEMS = 2\n"
    );
    let file = folder.path().join("app.ini");
    fs::write(&file, settings).unwrap();
    // Gitea adds its secrets to the file.
    fs::set_permissions(file, fs::Permissions::from_mode(0o666)).unwrap();
    url
}

fn program(folder: &TempDir) -> Command {
    let path = folder.path();
    let mut command = Command::new(path.join("gitea"));
    command.env_clear().env("PATH", env::var_os("PATH").unwrap()).env("HOME", path);
    command
        .current_dir(path)
        .arg("--work-path")
        .arg(path)
        .arg("--config")
        .arg(path.join("app.ini"));
    if rustix::process::geteuid().is_root() {
        command.uid(NOBODY).gid(NOBODY).env("USER", "nobody");
    }
    command
}

fn serve(folder: &TempDir) -> Child {
    let out = fs::File::create(folder.path().join("out")).unwrap();
    let mut command = program(folder);
    command.arg("web").stdin(Stdio::null()).stdout(out.try_clone().unwrap()).stderr(out);
    command.spawn().unwrap()
}

fn curl(url: &str, token: &str, user: &str, request: &str, body: &Value) -> Outcome {
    let (method, path) = request.split_once(' ').unwrap();
    let mut command = Command::new("curl");
    command.args(["-q", "-sS", "--fail-with-body", "--noproxy", "*", "-X", method]);
    command.args(["-H", &format!("Authorization: token {token}"), "-H", &format!("Sudo: {user}")]);
    if !body.is_null() {
        command.args(["-H", "Content-Type: application/json", "--data-raw", &body.to_string()]);
    }
    Outcome::of(command.arg(format!("{url}/api/v1/{path}")))
}
