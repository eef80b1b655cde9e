//! Where programs keep their caches and their credentials.
//!
//! Each *place* in these lists starts with `/`, `~` or a variable. If the variable is not set and
//! has no default, the place does not exist.

use std::path::{Path, PathBuf};

use super::Variables;

/// Temporary files, and the devices and process files that ordinary programs write to.
pub const SYSTEM: [&str; 21] = [
    "$TMPDIR",
    "/tmp",
    "/var/tmp",
    "/dev/shm",
    "/dev/mqueue",
    "/dev/null",
    "/dev/zero",
    "/dev/full",
    "/dev/random",
    "/dev/urandom",
    "/dev/tty",
    "/dev/ptmx",
    "/dev/pts",
    "/dev/dri",
    "/dev/kfd",
    "/dev/kvm",
    "/dev/nvidiactl",
    "/dev/nvidia-uvm",
    "/dev/nvidia0",
    "/dev/nvidia1",
    "/proc",
];

/// Whatever a program creates in these folders is a cache.
pub const CACHE_FOLDERS: [&str; 3] = ["$XDG_CACHE_HOME", "~/.cache", "~/Library/Caches"];

/// Python environments that the user's own commands run in. They are no caches, even if they lie in
/// a cache folder.
pub const ENVIRONMENTS: [&str; 4] = [
    "$VIRTUAL_ENV",
    "$CONDA_PREFIX",
    "$XDG_CACHE_HOME/pypoetry/virtualenvs",
    "~/Library/Caches/pypoetry/virtualenvs",
];

/// Each program's package and build caches. A confined command could not create one, so the lead
/// does that for the programs that are in use. A place that ends in `/` is a folder.
pub const CACHES: [(&str, &[&str]); 19] = [
    (
        "cargo",
        &[
            "$CARGO_HOME/registry/",
            "$CARGO_HOME/git/",
            "$CARGO_HOME/.package-cache",
            "$CARGO_HOME/.package-cache-mutate",
            "$CARGO_HOME/.global-cache",
        ],
    ),
    ("sccache", &["$SCCACHE_DIR/", "$XDG_CACHE_HOME/sccache/"]),
    ("ccache", &["$CCACHE_DIR/", "$XDG_CACHE_HOME/ccache/"]),
    ("go", &["$GOPATH/pkg/", "$GOMODCACHE/", "$GOCACHE/", "$XDG_CACHE_HOME/go-build/"]),
    ("golangci-lint", &["$XDG_CACHE_HOME/golangci-lint/"]),
    (
        "npm",
        &[
            "~/.npm/",
            "$npm_config_cache/",
            "$NPM_CONFIG_CACHE/",
            "$XDG_CACHE_HOME/node/",
            "$XDG_CACHE_HOME/node-gyp/",
        ],
    ),
    (
        "pnpm",
        &[
            "$XDG_DATA_HOME/pnpm/store/",
            "$PNPM_HOME/store/",
            // pnpm fetches the version of itself that a project asks for.
            "$XDG_DATA_HOME/pnpm/.tools/",
            "$PNPM_HOME/.tools/",
            "$XDG_CACHE_HOME/pnpm/",
        ],
    ),
    (
        "yarn",
        &[
            "~/.yarn/berry/",
            "$YARN_CACHE_FOLDER/",
            "$XDG_CACHE_HOME/yarn/",
            // Yarn 1 uses this one when it runs as root, as it does in most containers.
            "/usr/local/share/.cache/yarn/",
        ],
    ),
    ("bun", &["~/.bun/install/cache/"]),
    ("deno", &["$DENO_DIR/", "$XDG_CACHE_HOME/deno/"]),
    ("python3", &["$PIP_CACHE_DIR/", "$XDG_CACHE_HOME/pip/", "$XDG_CACHE_HOME/uv/"]),
    ("uv", &["$UV_CACHE_DIR/", "$XDG_CACHE_HOME/uv/", "$XDG_DATA_HOME/uv/python/"]),
    ("poetry", &["$XDG_CACHE_HOME/pypoetry/cache/", "$XDG_CACHE_HOME/pypoetry/artifacts/"]),
    ("pre-commit", &["$PRE_COMMIT_HOME/", "$XDG_CACHE_HOME/pre-commit/"]),
    ("mvn", MAVEN_CACHES),
    ("mvnw", MAVEN_CACHES),
    ("gradle", GRADLE_CACHES),
    ("gradlew", GRADLE_CACHES),
    ("dotnet", &["$NUGET_PACKAGES/", "~/.nuget/packages/", "$XDG_DATA_HOME/NuGet/"]),
];

const MAVEN_CACHES: &[&str] = &["~/.m2/repository/", "~/.m2/wrapper/"];

const GRADLE_CACHES: &[&str] = &[
    "$GRADLE_USER_HOME/caches/",
    "$GRADLE_USER_HOME/daemon/",
    "$GRADLE_USER_HOME/jdks/",
    "$GRADLE_USER_HOME/kotlin-profile/",
    "$GRADLE_USER_HOME/native/",
    "$GRADLE_USER_HOME/notifications/",
    "$GRADLE_USER_HOME/workers/",
    "$GRADLE_USER_HOME/wrapper/",
    "$GRADLE_USER_HOME/.tmp/",
    "$XDG_DATA_HOME/kotlin/daemon/",
];

/// Files and folders that hold credentials, and are hidden from a confined command.
pub const CREDENTIALS: [&str; 53] = [
    "~/.ssh",
    "~/.gnupg",
    "$GNUPGHOME",
    "~/.netrc",
    "$NETRC",
    "~/.authinfo",
    "~/.git-credentials",
    "$XDG_CONFIG_HOME/git/credentials",
    "$XDG_CONFIG_HOME/gh",
    "$GH_CONFIG_DIR",
    "$XDG_CONFIG_HOME/hub",
    "$XDG_CONFIG_HOME/glab-cli",
    "$GLAB_CONFIG_DIR",
    "~/Library/Application Support/glab-cli",
    "$XDG_CONFIG_HOME/tea",
    "~/.tea",
    "~/Library/Application Support/tea",
    "$XDG_DATA_HOME/forgejo-cli",
    "~/Library/Application Support/forgejo-cli.forgejo-cli",
    "~/Library/Application Support/Cyborus.forgejo-cli",
    "$XDG_CONFIG_HOME/github-copilot",
    "~/.aws",
    "$AWS_SHARED_CREDENTIALS_FILE",
    "$AWS_WEB_IDENTITY_TOKEN_FILE",
    "~/.azure",
    "$XDG_CONFIG_HOME/gcloud",
    "$GOOGLE_APPLICATION_CREDENTIALS",
    "~/.kube",
    "$KUBECONFIG",
    "~/.docker/config.json",
    "$XDG_CONFIG_HOME/containers/auth.json",
    "~/.terraform.d/credentials.tfrc.json",
    "~/.vault-token",
    "~/.pgpass",
    "~/.my.cnf",
    "~/.s3cfg",
    "$XDG_CONFIG_HOME/rclone",
    "~/.pypirc",
    "$XDG_CONFIG_HOME/pypoetry/auth.toml",
    "$CARGO_HOME/credentials",
    "$CARGO_HOME/credentials.toml",
    "~/.gem/credentials",
    "~/.composer/auth.json",
    "$XDG_CONFIG_HOME/composer/auth.json",
    "$XDG_DATA_HOME/uv/credentials",
    "$XDG_CACHE_HOME/huggingface/token",
    "$XDG_CACHE_HOME/huggingface/stored_tokens",
    "~/.password-store",
    "$XDG_DATA_HOME/keyrings",
    "$XDG_DATA_HOME/kwalletd",
    "$XDG_DATA_HOME/python_keyring",
    "$XDG_CONFIG_HOME/op",
    "$XDG_CONFIG_HOME/sops",
];

/// Settings files that a program needs, and that may also hold a credential. The program can be
/// given a cleaned copy. Each entry has the variable that points the program at the copy, and the
/// places where it looks for the file, in order.
pub const SETTINGS: [(&str, &[&str]); 2] = [
    ("NPM_CONFIG_USERCONFIG", &["$npm_config_userconfig", "$NPM_CONFIG_USERCONFIG", "~/.npmrc"]),
    ("PIP_CONFIG_FILE", &["$PIP_CONFIG_FILE", "$XDG_CONFIG_HOME/pip/pip.conf", "~/.pip/pip.conf"]),
];

pub const GIT_SETTINGS: [&str; 3] =
    ["$GIT_CONFIG_GLOBAL", "~/.gitconfig", "$XDG_CONFIG_HOME/git/config"];

/// Like [`SETTINGS`], but these programs get no copy. A program that needs its file fails with a
/// message that names the file.
pub const SETTINGS_WITHOUT_COPY: [&str; 8] = [
    "~/.m2/settings.xml",
    "$GRADLE_USER_HOME/gradle.properties",
    "~/.yarnrc.yml",
    "$XDG_CONFIG_HOME/pnpm/rc",
    "$XDG_CONFIG_HOME/uv/uv.toml",
    "~/.nuget/NuGet/NuGet.Config",
    "~/.bundle/config",
    "~/.condarc",
];

/// Where a variable points when it is not set.
const DEFAULTS: [(&str, &str); 10] = [
    ("XDG_CACHE_HOME", "~/.cache"),
    ("XDG_CONFIG_HOME", "~/.config"),
    ("XDG_DATA_HOME", "~/.local/share"),
    ("XDG_STATE_HOME", "~/.local/state"),
    ("CARGO_HOME", "~/.cargo"),
    ("GOPATH", "~/go"),
    ("GRADLE_USER_HOME", "~/.gradle"),
    ("CLAUDE_CONFIG_DIR", "~/.claude"),
    ("CODEX_HOME", "~/.codex"),
    ("GEMINI_CLI_HOME", "~"),
];

/// The absolute path of `place`. `None` if it is relative, or its variable has no usable value.
pub fn expand(place: &str, variables: &Variables) -> Option<PathBuf> {
    let (first, rest) = place.split_once('/').unwrap_or((place, ""));
    let name = if first == "~" {
        Some("HOME")
    } else {
        first.strip_prefix('$').map(|name| name.trim_matches(['{', '}']))
    };
    let Some(name) = name else { return place.starts_with('/').then(|| place.into()) };
    // Of a list, such as `GOPATH`, the first entry is the one that is written to.
    let value = variables.get(name).and_then(|value| value.split(':').next());
    let start = match value.filter(|value| value.starts_with('/')) {
        Some(value) => PathBuf::from(value),
        None => expand(DEFAULTS.iter().find(|(known, _)| *known == name)?.1, variables)?,
    };
    Some(start.join(rest).components().collect())
}

/// The path that an entry of `write` or `read` under `[confine]` means. A relative path starts at
/// `checkout`.
pub fn granted(entry: &str, checkout: &Path, variables: &Variables) -> Option<PathBuf> {
    if entry.starts_with(['/', '~', '$']) {
        expand(entry, variables)
    } else {
        Some(checkout.join(entry))
    }
}

/// Whether an entry of `write` that does not exist yet is created as a folder, rather than as a
/// file.
pub fn names_a_folder(entry: &str) -> bool {
    !entry.rsplit('/').next().unwrap_or_default().contains('.')
}

/// `path` with `~` for the home folder, so that it can go into a configuration that people share.
pub fn shown(path: &Path, variables: &Variables) -> String {
    match expand("~", variables).and_then(|home| path.strip_prefix(home).ok()) {
        Some(inside) => format!("~/{}", inside.display()),
        None => path.display().to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_place_follows_its_variable_or_else_the_default() {
        let variables = [("HOME", "/home/me"), ("GOPATH", "/go:/other"), ("GOCACHE", "off")];
        let variables = variables.map(|(name, value)| (name.into(), value.into())).into();
        let at = |place| expand(place, &variables).map(|path| path.display().to_string());
        assert_eq!(at("~/.ssh").unwrap(), "/home/me/.ssh");
        assert_eq!(at("$CARGO_HOME/git/").unwrap(), "/home/me/.cargo/git");
        assert_eq!(at("$GOPATH/pkg/").unwrap(), "/go/pkg");
        assert_eq!([at("$GOCACHE/"), at("$NETRC"), at("plain")], [None, None, None]);
        assert_eq!(
            granted("../data", Path::new("/a"), &variables).unwrap(),
            Path::new("/a/../data")
        );
    }
}
