//! The adapter for Jest, Vitest, Mocha and `node --test`. Node preloads `preload.cjs`, which makes
//! each of them write a report in the form of Jest's.

mod defined_tests;
mod mocha_settings;
mod package_json;
mod report;

use std::path::PathBuf;

use serde_json::json;

use super::runner::{Conventions, Runner};
use super::suite_run::{SuiteCommand, SuiteRun, env_var};
use crate::error::Result;
use crate::model::config::RunnerKind;
use crate::model::files::Files;
use crate::model::path::RepoPath;
use crate::model::results::Report;
use crate::suites::shell::CommandOutput;
use crate::suites::source::runner_lookups::Lookup;
use crate::suites::source::{DefinedTest, Parts};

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
    // It has no closing slash, so that it matches a symbolic link too.
    caches: &["node_modules"],
    sources: &["js", "cjs", "mjs", "jsx", "ts", "cts", "mts", "tsx"],
    lookups: &[
        Lookup::anywhere("NODE_TEST_CONTEXT"),
        Lookup::anywhere("\"NODE_TEST_CONTEXT\""),
        Lookup::anywhere("JEST_WORKER_ID"),
        Lookup::anywhere("\"JEST_WORKER_ID\""),
        Lookup::anywhere("__vitest_worker__"),
        Lookup::anywhere("\"__vitest_worker__\""),
        Lookup::anywhere("MOCHA_WORKER_ID"),
        Lookup::anywhere("\"MOCHA_WORKER_ID\""),
        Lookup::anywhere("typeof describe"),
        Lookup::beside("\"mocha\"", LOOKUP_WORDS),
        Lookup::beside("VITEST", &["env"]),
        Lookup::beside("\"VITEST\"", &["env"]),
        Lookup::beside("\"node:test\"", LOOKUP_WORDS),
        Lookup::beside("\"@jest/globals\"", LOOKUP_WORDS),
        Lookup::beside("\"vitest\"", LOOKUP_WORDS),
    ],
};

/// The words with which JavaScript would load the runner, or find out what is running it.
const LOOKUP_WORDS: &[&str] = &["import", "from", "require", "getBuiltinModule", "argv", "env"];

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

const MOCHA: Conventions = Conventions {
    command: "npx --no -- mocha",
    protected: &[
        "{node_modules,.npmrc,.yarnrc*,.pnp.*,.pnpmfile.*}",
        "{.mocharc*,mocha.opts}",
        // These can load any code into the process that runs the tests.
        "{.nycrc*,nyc.config.*,babel.config.*,.babelrc*,.swcrc}",
    ],
    litter: &["/coverage/", ".nyc_output/"],
    ..NODE
};

impl Runner for JavaScript {
    fn conventions(&self) -> &Conventions {
        match self.0 {
            RunnerKind::Jest => &JEST,
            RunnerKind::Vitest => &VITEST,
            RunnerKind::Mocha => &MOCHA,
            _ => &NODE,
        }
    }

    fn run(&self, run: &SuiteRun) -> Result<Report> {
        let canary = uuid::Uuid::new_v4().to_string();
        let with_canary: Vec<_> =
            run.files.paths().iter().filter(|path| self.takes_canary(run, path)).collect();
        for path in &with_canary {
            run.note_patch(path);
        }
        self.write_plan(run, &canary, &with_canary)?;
        let options = self.install_scripts(run)?;
        let mut ran = start(run, &options)?;
        // The command has a reporter of its own. Beside the lead's, it needs a destination too.
        if ran.output.contains("must match the number of specified '--test-reporter-destination'") {
            ran = start(run, &format!("{options} --test-reporter-destination stdout"))?;
        }
        let fault = run.fault_if_cut_short(&ran);
        Ok(fault.unwrap_or_else(|| report::read(self.0, run, &ran, &canary, &with_canary)))
    }

    fn defined_tests(&self, unit: &RepoPath, files: &dyn Files) -> Option<Vec<DefinedTest>> {
        Some(defined_tests::find(unit, files))
    }

    fn unit_of(&self, file: &RepoPath) -> Option<RepoPath> {
        let (stem, extension) = file.file_name().rsplit_once('.')?;
        let is_in = |folders: &[&str]| file.as_str().split('/').any(|it| folders.contains(&it));
        let is_in_test_folder = match self.0 {
            RunnerKind::Node => is_in(&["test"]),
            RunnerKind::Mocha => {
                stem == "test"
                    || (is_in(&["test", "tests", "spec"])
                        && !is_in(&["fixtures", "helpers", "support"]))
            }
            _ => is_in(&["__tests__"]),
        };
        let is_test = is_in_test_folder || [".test", ".spec"].iter().any(|it| stem.ends_with(it));
        (is_test && NODE.sources.contains(&extension)).then(|| file.clone())
    }

    fn loads(&self, importer: &RepoPath, text: &str, file: &RepoPath) -> bool {
        // An import may leave the extension out, or give that of the compiled file.
        let stem = |path: &RepoPath| match path.as_str().rsplit_once('.') {
            Some((stem, extension)) if NODE.sources.contains(&extension) => stem.to_owned(),
            _ => path.to_string(),
        };
        let relative = text.split(['"', '\'', '`']).filter(|it| it.starts_with('.'));
        let mut named = relative.filter_map(|it| importer.join(&format!("../{it}")).ok());
        named.any(|it| [stem(&it), format!("{it}/index")].contains(&stem(file)))
    }

    fn parts(&self, path: &RepoPath, files: &dyn Files) -> Option<Parts> {
        package_json::parts(path, files)
    }

    fn configured_tests(&self, command: &SuiteCommand, files: &dyn Files) -> Vec<String> {
        match self.0 {
            RunnerKind::Mocha => mocha_settings::test_paths(&command.line, &command.home, files),
            _ => package_json::test_paths(&command.home, files),
        }
    }
}

/// Whether an earlier run found tests in `path`. The runner's settings can make a test file of any
/// name. Product code with Vitest's in-source tests does not count, because other tests load it.
fn is_found_by_settings(run: &SuiteRun, path: &RepoPath) -> bool {
    run.memory.seen_units.lock().contains(path)
        && run.files.text(path).is_some_and(|text| !text.contains("import.meta.vitest"))
}

impl JavaScript {
    /// Whether `preload.cjs` is to add a canary to `path`. `node --test` needs none, since its
    /// assertions are checked when each process ends. Mocha's canaries are in no file.
    fn takes_canary(&self, run: &SuiteRun, path: &RepoPath) -> bool {
        let is_selected =
            || run.selected.as_ref().is_none_or(|all| all.iter().any(|it| run.path(path) == *it));
        matches!(self.0, RunnerKind::Jest | RunnerKind::Vitest)
            && (self.unit_below(&run.command.home, path).is_some()
                || is_found_by_settings(run, path))
            && is_selected()
            && !run.path(path).is_symlink()
            && !defined_tests::find(path, run.files).is_empty()
    }

    /// Writes the file from which the scripts learn what to do.
    fn write_plan(&self, run: &SuiteRun, canary: &str, with_canary: &[&RepoPath]) -> Result<()> {
        let absolute = |path: &RepoPath| run.path(path).display().to_string();
        let is_unit = |path: &&RepoPath| self.unit_below(&run.command.home, path).is_some();
        let files: Vec<_> = with_canary.iter().copied().map(absolute).collect();
        let units: Vec<_> = run.files.paths().iter().filter(is_unit).map(absolute).collect();
        // These runners are not told the names of tests, so they may stop only if every test counts.
        let stops = run.wanted.stops_at_failure && run.wanted.names.is_empty();
        let plan = json!({
            "runner": self.0, "canary": canary, "files": files, "units": units, "selected": run.selected,
            "stops": stops,
        });
        run.install("plan", &plan.to_string())?;
        Ok(())
    }

    /// Writes the scripts, and returns the options that make Node load them.
    fn install_scripts(&self, run: &SuiteRun) -> Result<String> {
        let quoted = |path: PathBuf| json!(path.to_string_lossy());
        run.install("assertions.cjs", include_str!("assertions.cjs"))?;
        run.install("bin/node", include_str!("node.sh"))?;
        run.install("launch.cjs", include_str!("launch.cjs"))?;
        run.install("mocha.cjs", include_str!("mocha.cjs"))?;
        run.install("filter.cjs", include_str!("filter.cjs"))?;
        run.install("quiet.cjs", include_str!("quiet.cjs"))?;
        let preload = quoted(run.install("preload.cjs", include_str!("preload.cjs"))?);
        let mut options = format!("--require {preload}");
        if self.0 == RunnerKind::Node {
            let reporter = quoted(run.install("node.cjs", include_str!("node_reporter.cjs"))?);
            options += &format!(" --test-reporter {reporter} --test-reporter-destination stdout");
        }
        Ok(options)
    }
}

/// Runs the suite's command with `options` in `NODE_OPTIONS`, even if the command or a script that
/// it runs sets that variable.
fn start(run: &SuiteRun, options: &str) -> Result<CommandOutput> {
    run.install("bin/options", &format!("{options}\n"))?;
    let command = run.command.line.replace("NODE_OPTIONS=", "NODE_OPTIONS=\"$EXEC_LEAD_NODE \"");
    let script = format!(
        "unset NODE_TEST_CONTEXT EXEC_LEAD_REPORTING\n\
         export NODE_OPTIONS=\"$EXEC_LEAD_NODE $NODE_OPTIONS\" PATH=\"$EXEC_LEAD_BIN:$PATH\"\n{command}"
    );
    let env = [
        env_var("EXEC_LEAD_NODE", options),
        env_var("EXEC_LEAD_BIN", run.scratch.join("bin")),
        env_var("CI", "true"),
        env_var("NO_COLOR", "1"),
    ];
    run.sh(&script, &env)
}
