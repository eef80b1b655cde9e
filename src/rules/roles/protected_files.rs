//! The files that no role may change, unless the task's `may_change` grants them.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use crate::model::config::Config;
use crate::model::files::{Diff, Files, MemoryFiles};
use crate::model::path::{PathSet, RepoPath};
use crate::suites::{Layout, Owner, Suites, named_by_member};

const PRE_COMMIT: &str = ".pre-commit-config.yaml";

/// Files that decide how a branch is checked or checked out, in lower case.
const INFRASTRUCTURE: [&str; 14] = [
    "**/.gitattributes",
    ".github/workflows",
    ".github/actions",
    ".gitlab-ci.yml",
    ".gitlab/ci",
    ".circleci",
    ".buildkite",
    ".ci",
    ".travis.yml",
    ".woodpecker*",
    ".{forgejo,gitea}/workflows",
    "{azure,bitbucket}-pipelines.yml",
    "jenkinsfile",
    PRE_COMMIT,
];

/// Files that an agent reads as its instructions or settings, in lower case. Through these, one
/// role could instruct the next.
const AGENT_INSTRUCTIONS: [&str; 3] = [
    "**/{agents,agents.override,claude,claude.local,gemini}.md",
    "**/.{claude,codex,gemini,opencode}",
    "**/{.mcp.json,opencode.json,opencode.jsonc}",
];

/// The files that hold nothing but the settings of a test runner, of its compiler or of a linter, in
/// lower case. Scripts are not among them, and nor is anything that could take the runner's place.
const TEST_SETTINGS: [&str; 12] = [
    "**/{pytest,.pytest,tox}.{ini,toml}",
    "**/{ruff,.ruff,mypy,.mypy}.{ini,toml}",
    "**/{.flake8,.eslintignore,.golangci.*,clippy.toml,.clippy.toml}",
    "**/{jest,vitest,vite,babel,eslint,nyc}{.,.*.}{config,workspace,projects}.*",
    "**/jest{.,.*.,-}{config,preset}.*",
    "**/{.mocharc*,mocha.opts,.nycrc*,.babelrc*,.swcrc,.eslintrc*,tsconfig*.json,node.config.json}",
    "**/{.config/nextest.toml,.cargo/config,.cargo/*.toml}",
    "**/{rust-toolchain,rust-toolchain.toml}",
    "**/go.work",
    "**/{.rspec,phpunit.xml*,bunfig.toml}",
    "**/{junit-platform.properties,*.runsettings,.mvn/maven.config,.mvn/jvm.config}",
    "**/{buildsrc,build-logic}/**/src/main/**/*.{java,kt,groovy}",
];

fn has_name_of_settings(path: &RepoPath) -> bool {
    static SETTINGS: LazyLock<PathSet> = LazyLock::new(|| PathSet::new(TEST_SETTINGS));
    let path = path.as_str().to_lowercase();
    let is_installed = path.split('/').any(|part| matches!(part, "node_modules" | "site-packages"));
    SETTINGS.matches(&path) && !is_installed
}

/// Whether `diff` changes the lead's own hooks in `path`, which is pre-commit's list.
pub(super) fn changes_own_hooks(path: &RepoPath, diff: Diff) -> bool {
    let own_hooks = |files: &dyn Files| -> Vec<String> {
        let text = files.text(path).unwrap_or_default();
        text.lines().filter(|line| line.contains("exec-lead")).map(str::to_owned).collect()
    };
    path.as_str() == PRE_COMMIT && own_hooks(diff.before) != own_hooks(diff.after)
}

/// The files that are protected with any test runner. Each suite protects its own settings too.
pub struct ProtectedFiles<'a> {
    sources: &'a [RepoPath],
    /// The files that the commands of members, and the other commands of the lead, name.
    scripts: BTreeSet<RepoPath>,
    infrastructure: PathSet,
}

impl<'a> ProtectedFiles<'a> {
    pub fn new(config: &Config, workspace: &RepoPath, sources: &'a [RepoPath]) -> Self {
        let members = config.roles.values().chain(config.members.values());
        let mut infrastructure = INFRASTRUCTURE.to_vec();
        if members.clone().any(|member| member.agent.is_some()) {
            infrastructure.extend(AGENT_INSTRUCTIONS);
        }
        let launcher = config.launcher.as_ref().and_then(|launcher| launcher.command.clone());
        let of_the_lead = [&config.notify.command, &launcher];
        let commands = members.map(|member| &member.command).chain(of_the_lead).flatten();
        let named = |line: &String| named_by_member(line, workspace);
        let mut scripts: BTreeSet<_> = commands.flat_map(named).collect();
        // A formatter shares its settings with the linter, as Ruff does.
        let of_formatter = config.commit.format.iter().flat_map(named);
        scripts.extend(of_formatter.filter(|path| !has_name_of_settings(path)));
        Self { sources, scripts, infrastructure: PathSet::new(infrastructure) }
    }

    /// Whether a task that declares `path` is likely to need a grant for it.
    pub fn seems_protected(&self, suites: &Suites, workspace: &RepoPath, path: &RepoPath) -> bool {
        let is_protected = |path: &RepoPath| {
            // Assume that the file exists. A new file may be protected merely because it could shadow a
            // part of the test runner.
            let files = MemoryFiles::from_iter([(path.as_str(), "")]);
            self.is_the_leads(path)
                || self.is_infrastructure(path)
                || suites.layout(&files).owner(path) == Owner::Protected
        };
        let inner = workspace.join(path.as_str());
        is_protected(path) || inner.is_ok_and(|inner| inner != *path && is_protected(&inner))
    }

    /// Whether the item is run or judged by `path`: it lies in `.exec-lead/`, is a source document, or
    /// is a script that a configured command names.
    pub fn is_the_leads(&self, path: &RepoPath) -> bool {
        path.as_str().split('/').next().is_some_and(|top| top.eq_ignore_ascii_case(".exec-lead"))
            || self.sources.iter().any(|source| source.covers(path))
            || self.scripts.contains(path)
    }

    /// Whether the protected file `path` says only how tests or linters are run. The implementer may
    /// change it without a grant, provided that its proof also holds with the file as it was.
    pub fn holds_test_settings(&self, path: &RepoPath, layout: &Layout) -> bool {
        if self.is_infrastructure(path) {
            return path.as_str() == PRE_COMMIT;
        }
        has_name_of_settings(path) || layout.only_starts_runners(path)
    }

    pub fn is_infrastructure(&self, path: &RepoPath) -> bool {
        self.infrastructure.matches(&path.as_str().to_lowercase())
    }
}
