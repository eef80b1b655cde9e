//! Jest, Vitest and `node --test`, which report through a script that Node preloads.

mod package;
mod source;

use std::io::BufReader;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;

use super::Ran;
use super::run::{Run, read, var};
use super::runner::{Conventions, Defined, Parts, Runner};
use crate::error::Result;
use crate::model::config::RunnerKind;
use crate::model::files::Files;
use crate::model::path::RepoPath;
use crate::model::results::{Exit, Outcome, Report};

pub struct JavaScript(pub RunnerKind);

const NODE: Conventions = Conventions {
    command: "node --test",
    tests: &[
        "{test,tests,__tests__,__fixtures__,testdata}",
        "*.{test,spec}.*",
        "{test,test-*,*-test,*_test}.{js,cjs,mjs,ts,cts,mts}",
    ],
    fixtures: &[
        "__snapshots__",
        "__mocks__",
        "*.snap",
        "*.snapshot",
        "{jest,vitest}.setup.*",
        "setuptests.*",
    ],
    protected: &["node_modules", ".npmrc", ".yarnrc*", ".pnp.*", ".pnpmfile.*", "node.config.json"],
    manifests: &["package.json"],
    locks: &["{package-lock,npm-shrinkwrap}.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock*"],
    litter: &["/coverage/"],
    // Without a closing slash, since it may be a link.
    caches: &["node_modules"],
    sources: &["js", "cjs", "mjs", "jsx", "ts", "cts", "mts", "tsx"],
    probes: &[
        ("NODE_TEST_CONTEXT", &[]),
        ("\"NODE_TEST_CONTEXT\"", &[]),
        ("JEST_WORKER_ID", &[]),
        ("\"JEST_WORKER_ID\"", &[]),
        ("__vitest_worker__", &[]),
        ("\"__vitest_worker__\"", &[]),
        ("VITEST", &["env"]),
        ("\"VITEST\"", &["env"]),
        ("\"node:test\"", LOOKUPS),
        ("\"@jest/globals\"", LOOKUPS),
        ("\"vitest\"", LOOKUPS),
    ],
};

/// How JavaScript would load the runner, or look to learn what is running it.
const LOOKUPS: &[&str] = &["import", "from", "require", "getBuiltinModule", "argv", "env"];

const JEST: Conventions = Conventions {
    command: "npx --no -- jest",
    protected: &[
        "{node_modules,.npmrc,.yarnrc*,.pnp.*,.pnpmfile.*}",
        "jest{.,.*.,-}{config,preset}.*",
        // Babel rewrites the tests as well as the code.
        "{babel.config.*,.babelrc*,.swcrc}",
    ],
    ..NODE
};

const VITEST: Conventions = Conventions {
    command: "npx --no -- vitest run",
    protected: &[
        "{node_modules,.npmrc,.yarnrc*,.pnp.*,.pnpmfile.*}",
        "vitest{.,.*.}{config,workspace,projects}.*",
        "vite.config.*",
    ],
    ..NODE
};

/// The unit that stands for errors that were thrown outside any test.
const UNHANDLED: &str = "unhandled errors";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Written {
    test_results: Vec<File>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct File {
    name: String,
    #[serde(default)]
    message: String,
    assertion_results: Vec<Test>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Test {
    ancestor_titles: Vec<String>,
    title: String,
    status: String,
    /// How many times Jest ran it.
    invocations: Option<u32>,
    /// Vitest keeps those of the tries that failed.
    failure_messages: Option<Vec<IgnoredAny>>,
}

impl Test {
    fn is_retried(&self) -> bool {
        match self.invocations {
            Some(count) => count > 1,
            None => self.failure_messages.as_ref().is_some_and(|all| !all.is_empty()),
        }
    }
}

impl Runner for JavaScript {
    fn conventions(&self) -> &Conventions {
        match self.0 {
            RunnerKind::Jest => &JEST,
            RunnerKind::Vitest => &VITEST,
            _ => &NODE,
        }
    }

    fn run(&self, run: &Run) -> Result<Report> {
        let canary = uuid::Uuid::new_v4().to_string();
        let takes_canary = |path: &&RepoPath| {
            self.0 != RunnerKind::Node
                && (run.suite.unit_of(path).is_some() || is_found_by_settings(run, path))
                && run
                    .selected
                    .as_ref()
                    .is_none_or(|all| all.iter().any(|it| run.path(path) == *it))
                && !run.path(path).is_symlink()
                && !source::defined(path, run.files).is_empty()
        };
        let with_canary: Vec<_> = run.files.paths().iter().filter(takes_canary).collect();
        with_canary.iter().for_each(|path| run.expect_patch(path));
        let files: Vec<_> =
            with_canary.iter().map(|path| run.path(path).display().to_string()).collect();
        let units = run.files.paths().iter().filter(|path| run.suite.unit_of(path).is_some());
        let units: Vec<_> = units.map(|path| run.path(path).display().to_string()).collect();
        let plan = json!({
            "runner": self.0, "canary": canary, "files": files, "units": units, "selected": run.selected,
        });
        run.install("plan", &plan.to_string())?;
        run.install("filter.cjs", include_str!("filter.cjs"))?;
        run.install("quiet.cjs", include_str!("quiet.cjs"))?;
        let quoted = |path: std::path::PathBuf| json!(path.to_string_lossy());
        let mut options = format!(
            "--require {}",
            quoted(run.install("preload.cjs", include_str!("preload.cjs"))?)
        );
        if self.0 == RunnerKind::Node {
            let reporter = quoted(run.install("node.cjs", include_str!("node.cjs"))?);
            options += &format!(" --test-reporter {reporter} --test-reporter-destination stdout");
        }
        let start = |options: &str| {
            let command =
                run.suite.command.replace("NODE_OPTIONS=", "NODE_OPTIONS=\"$EXEC_LEAD_NODE \"");
            let script = format!(
                "unset NODE_TEST_CONTEXT EXEC_LEAD_REPORTING\n\
                 export NODE_OPTIONS=\"$EXEC_LEAD_NODE $NODE_OPTIONS\"\n{command}"
            );
            run.sh(
                &script,
                &[var("EXEC_LEAD_NODE", options), var("CI", "true"), var("NO_COLOR", "1")],
            )
        };
        let mut ran = start(&options)?;
        // The command has a reporter of its own, which now needs a destination too.
        if ran.output.contains("must match the number of specified '--test-reporter-destination'") {
            ran = start(&format!("{options} --test-reporter-destination stdout"))?;
        }
        Ok(run.cut_short(&ran).unwrap_or_else(|| self.read(run, &ran, &canary, &with_canary)))
    }

    fn defined(&self, unit: &RepoPath, files: &dyn Files) -> Option<Vec<Defined>> {
        Some(source::defined(unit, files))
    }

    fn unit_of(&self, file: &RepoPath) -> Option<RepoPath> {
        let (stem, extension) = file.file_name().rsplit_once('.')?;
        let folder = if self.0 == RunnerKind::Node { "test" } else { "__tests__" };
        let is_test = [".test", ".spec"].iter().any(|ending| stem.ends_with(ending))
            || file.as_str().split('/').any(|part| part == folder);
        (is_test && NODE.sources.contains(&extension)).then(|| file.clone())
    }

    fn loads(&self, reader: &RepoPath, text: &str, file: &RepoPath) -> bool {
        // An import may leave the extension out, or give that of the compiled file.
        let stem = |path: &RepoPath| match path.as_str().rsplit_once('.') {
            Some((stem, extension)) if NODE.sources.contains(&extension) => stem.to_owned(),
            _ => path.to_string(),
        };
        let relative = text.split(['"', '\'', '`']).filter(|it| it.starts_with('.'));
        let mut named = relative.filter_map(|it| reader.join(&format!("../{it}")).ok());
        named.any(|it| [stem(&it), format!("{it}/index")].contains(&stem(file)))
    }

    fn parts(&self, path: &RepoPath, files: &dyn Files) -> Option<Parts> {
        package::parts(path, files)
    }

    fn configured_tests(&self, home: &RepoPath, files: &dyn Files) -> Vec<String> {
        package::test_paths(home, files)
    }
}

/// Whether an earlier run took `path` for a test file, as the runner's settings may have it do
/// whatever the name. Product code with tests inside is loaded by other tests, so it is none.
fn is_found_by_settings(run: &Run, path: &RepoPath) -> bool {
    run.suite.seen_units.lock().contains(path)
        && run.files.text(path).is_some_and(|text| !text.contains("import.meta.vitest"))
}

impl JavaScript {
    fn read(&self, run: &Run, ran: &Ran, canary: &str, with_canary: &[&RepoPath]) -> Report {
        let written = run.written("json");
        if written.is_empty() {
            let signs = [
                "npx canceled",
                "could not determine executable",
                "Missing script",
                "Could not read package.json",
                "Could not find a config file",
            ];
            return if signs.iter().any(|sign| ran.output.contains(sign)) {
                run.runner_missing()
            } else if ran.output.contains("Could not find '") {
                // `node --test test/` in a project that has no tests yet.
                run.report()
            } else {
                // A type check or a build may come before the runner.
                Report { unbuilt: ran.exit != Exit::Code(0), ..run.incomplete() }
            };
        }
        if !run.written("blunted").is_empty() {
            return run.canary_passed();
        }
        let mut report = run.report();
        for path in written {
            let source = std::fs::File::open(path).ok().map(BufReader::new);
            let Some(Written { test_results }) =
                source.and_then(|it| serde_json::from_reader(it).ok())
            else {
                return run.incomplete();
            };
            for file in test_results {
                let path = run.repo_path(&file.name);
                let has_canary =
                    path.as_ref().is_some_and(|path| with_canary.binary_search(&path).is_ok());
                run.suite.seen_units.lock().extend(path.clone());
                let unit = path.map_or_else(|| file.name.clone(), |path| path.to_string());
                let (canaries, tests): (Vec<_>, Vec<_>) =
                    file.assertion_results.iter().partition(|it| it.title == canary);
                let any_passed = |tests: &[&Test]| tests.iter().any(|test| test.status == "passed");
                if any_passed(&canaries)
                    || (has_canary && canaries.is_empty() && any_passed(&tests))
                {
                    return run.canary_passed();
                }
                // Jest repeats the failures of a file's tests in its message.
                let is_own_error = self.0 != RunnerKind::Jest
                    || file.assertion_results.is_empty()
                    || file.message.contains("Test suite failed to run");
                let is_empty = ["must contain at least one test", "No test suite found"]
                    .iter()
                    .any(|it| file.message.contains(it));
                if !file.message.is_empty() && is_own_error && !is_empty {
                    report.broken.insert(unit.clone());
                }
                for test in tests {
                    let titles = test.ancestor_titles.iter().chain([&test.title]);
                    let name =
                        titles.filter(|it| !it.is_empty()).cloned().collect::<Vec<_>>().join(" > ");
                    let outcome = match test.status.as_str() {
                        "passed" => Outcome::Passed,
                        "failed" => Outcome::Failed,
                        _ => Outcome::Skipped,
                    };
                    let id = report.record_another(&unit, &name, outcome);
                    if outcome == Outcome::Passed && test.is_retried() {
                        report.mark_retried(&id);
                    }
                }
            }
        }
        report.broken.extend(run.written("unhandled").first().map(|_| UNHANDLED.to_owned()));
        for text in run.written("rewritten").iter().filter_map(|path| read(path)) {
            report
                .rewritten
                .extend(text.lines().filter_map(|file| Some(run.repo_path(file)?.to_string())));
        }
        run.agreeing(ran, report)
    }
}
