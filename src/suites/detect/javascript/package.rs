//! Turns the scripts of one package into a suite and checks.
//!
//! At red, the code that the new tests use does not exist, so a linter or a type checker would stop the
//! test script before its tests. The suite therefore gets only the steps that build and test, and the
//! other steps become checks. Where a whole script does one of these jobs, it is called by its name.

use serde_json::Value;

use super::manager::{Manager, dependencies};
use super::scripts::Scripts;
use super::step::{Step, runner_named};
use crate::formats::pattern::pattern;
use crate::model::config::RunnerKind;
use crate::suites::detect::found::{Detected, Line, Suite};
use crate::suites::detect::project::{Project, without_assignments};

/// The scripts that may hold the test command, in order of preference.
const TEST_SCRIPTS: [&str; 6] = ["test", "test:unit", "test:run", "test:ci", "test-unit", "unit"];

/// Runners that the lead has no adapter for.
const OTHER_RUNNERS: [&str; 11] = [
    "@hapi/lab",
    "ava",
    "borp",
    "jasmine",
    "karma",
    "qunit",
    "react-scripts",
    "tap",
    "tape",
    "uvu",
    "@playwright/test",
];

pub struct Package<'a> {
    pub project: &'a Project<'a>,
    pub manifest: &'a Value,
    /// The manifest of the workspace's root, whose programs every package can use.
    pub root_manifest: &'a Value,
    pub manager: &'a Manager,
}

impl Package<'_> {
    pub fn scripts(&self) -> Scripts<'_> {
        Scripts(&self.manifest["scripts"])
    }

    fn path(&self) -> String {
        self.project.path_of("package.json")
    }

    fn depends_on(&self, name: &str) -> bool {
        dependencies(self.manifest).chain(dependencies(self.root_manifest)).any(|it| it == name)
    }

    /// The suite and checks of a test script that visibly starts a runner.
    pub fn by_test_script(&self) -> Option<Detected> {
        TEST_SCRIPTS.iter().find_map(|name| {
            let steps = self.scripts().steps(name);
            let runner =
                steps.iter().filter_map(Step::runner).find(|it| self.project.accepts(*it))?;
            Some(self.divide(&steps, runner, &|step| step.runner() == Some(runner)))
        })
    }

    /// The suite and checks of a package whose scripts do not show the runner.
    pub fn by_dependencies(&self) -> Detected {
        let mut steps = self.scripts().steps("test");
        // `npm init` writes a script that only fails.
        steps.retain(|step| !["echo", "exit"].contains(&step.program()));
        let known = ["vitest", "jest", "mocha"].into_iter().filter(|name| self.depends_on(name));
        let runner = known.filter_map(runner_named).find(|it| self.project.accepts(*it));
        let started = OTHER_RUNNERS.iter().find(|it| steps.iter().any(|step| step.has(it)));
        let installed = OTHER_RUNNERS.iter().find(|it| runner.is_none() && self.depends_on(it));
        if let Some(other) = started.or(installed)
            && self.project.named_runner.is_none()
        {
            let note = format!(
                "{} tests with {other}. Use the runner \"junit\", with a command that makes {other} \
                 write a JUnit report.",
                self.path()
            );
            return Detected { notes: vec![note], ..Detected::default() };
        }

        let runs_own_file = |step: &Step| {
            let command = without_assignments(&step.words);
            let is_interpreted = ["node", "tsx", "sh", "bash"].contains(&step.program());
            let mut files = command.iter().take(if is_interpreted { 3 } else { 1 });
            files.any(|file| self.project.has(file) && file.contains("test"))
        };
        match runner {
            Some(runner) => self.divide(&steps, runner, &runs_own_file),
            None => self.divide(&steps, RunnerKind::Node, &|_| false),
        }
    }

    /// Divides the `steps` of a test script between the suite's command and checks.
    pub fn divide(
        &self,
        steps: &[Step],
        runner: RunnerKind,
        tests: &dyn Fn(&Step) -> bool,
    ) -> Detected {
        let mut detected = Detected::default();
        let last_test = steps.iter().rposition(tests);
        let mut of_suite = Vec::new();
        let mut of_checks = Vec::new();
        for (position, step) in steps.iter().enumerate() {
            let is_before_tests = last_test.is_some_and(|last| position < last);
            if tests(step) {
                of_suite.push(step.only_testing());
                if self.checks_more_than_tests(step) {
                    of_checks.push(step);
                }
            } else if is_before_tests && self.compiles(step) {
                of_suite.push(step.clone());
                of_checks.push(step);
            } else if step.is_unfit_as_check() {
                detected.notes.push(format!(
                    "`{}` in {} is left out, because it changes files or needs more than the code.",
                    step.text(),
                    self.path()
                ));
            } else if is_before_tests && !step.lints() && step.runner().is_none() {
                of_suite.push(step.clone());
            } else if step.program() != "echo" {
                of_checks.push(step);
            }
        }

        let mut suite = Suite::new(runner, self.path());
        suite.command = self.suite_command(&of_suite, runner);
        detected.suites.push(suite);
        if of_checks.iter().any(|step| step.reports_coverage()) {
            of_checks = steps.iter().filter(|step| !step.is_unfit_as_check()).collect();
        }
        self.add_checks(&of_checks, &mut detected);
        detected
    }

    /// `None` if the runner's default command will do.
    fn suite_command(&self, steps: &[Step], runner: RunnerKind) -> Option<String> {
        if steps.is_empty() {
            let default = match runner {
                RunnerKind::Node => "node --test".to_owned(),
                RunnerKind::Vitest => "vitest run".to_owned(),
                other => other.to_string(),
            };
            let step =
                Step { words: default.split(' ').map(Into::into).collect(), scripts: vec![] };
            return (!self.manager.suits_defaults()).then(|| self.spelled_out(&step));
        }
        // `tsc` writes its output despite type errors, and a failing test must not hide later ones.
        let may_fail = |step: &Step| self.compiles(step) || step.runner() == Some(RunnerKind::Node);
        let (_, earlier) = steps.split_last()?;
        let is_apart =
            |step: &Step| earlier.iter().any(|it| it.words == step.words && may_fail(it));
        let is_wanted =
            |step: &Step| steps.iter().any(|it| it.words == step.words) && !is_apart(step);

        let mut command = String::new();
        let mut previous = String::new();
        let mut separator = "";
        for step in steps {
            let script = if is_apart(step) {
                self.scripts().script_for(step, |it| it.words == step.words)
            } else {
                self.scripts().script_for(step, is_wanted)
            };
            let call = script.map_or_else(|| self.spelled_out(step), |it| self.manager.run(it));
            if call != previous {
                command += separator;
                command += &call;
            }
            separator = if is_apart(step) { "; " } else { " && " };
            previous = call;
        }
        Some(command)
    }

    /// Adds the package's scripts for linting and type checking, apart from the steps that `detected`
    /// has from the test script.
    pub fn add_lint_scripts(&self, detected: &mut Detected) {
        let mut covered =
            if detected.checks.is_empty() { Vec::new() } else { self.scripts().steps("test") };
        for name in self.scripts().names().filter(|name| is_lint_script(name)) {
            let mut steps = self.scripts().steps(name);
            steps.retain(|step| {
                self.is_linter(step) && !covered.iter().any(|it| it.words == step.words)
            });
            self.add_checks(&steps.iter().collect::<Vec<_>>(), detected);
            covered.extend(steps);
        }
        // A project that is built by `tsc` has no type errors, even if it has no script to say so.
        let is_tsc = |step: &&Step| step.program() == "tsc" && self.is_linter(step);
        if !covered.iter().any(|step| is_tsc(&step))
            && let Some(build) = self.scripts().steps("build").iter().find(is_tsc)
            && !["-b", "--build", "--emitDeclarationOnly"].iter().any(|word| build.has(word))
        {
            let option = if build.has("--noEmit") { "" } else { " --noEmit" };
            detected.add_check("types", Line::new(self.spelled_out(build) + option, self.path()));
        }
    }

    /// Whether `step` is a linter that the project installs, and that only reads.
    pub fn is_linter(&self, step: &Step) -> bool {
        let is_task_runner = ["turbo", "nx", "lerna", "concurrently"].contains(&step.program());
        let package = match step.linter_package() {
            Some(package) => package,
            None if step.has("lint") && !is_task_runner => step.program(),
            None => return false,
        };
        self.depends_on(package) && !step.is_unfit_as_check()
    }

    fn add_checks(&self, steps: &[&Step], detected: &mut Detected) {
        // The tests get a check of their own, so that a linter which fails already does not hide them.
        // A report of coverage has to stay with the run that measures it.
        let stay_together = steps.iter().any(|step| step.reports_coverage());
        for step in steps {
            let is_alike = |other: &Step| {
                steps.iter().any(|it| it.words == other.words)
                    && (stay_together || other.runner().is_some() == step.runner().is_some())
            };
            let script = self.scripts().script_for(step, is_alike);
            let mut command =
                script.map_or_else(|| self.spelled_out(step), |it| self.manager.run(it));
            let called = script.map_or(vec![Step::clone(step)], |it| self.scripts().steps(it));
            if called.iter().any(|it| it.runner().is_some() || !it.lints()) {
                // Without this, a runner may start to watch, or write snapshots.
                command.insert_str(0, "CI=true ");
            }
            let name = match script {
                Some(name) if step.runner().is_none() && name != "test" => name,
                None if step.runner().is_none() => step.program(),
                _ => "test-script",
            };
            detected.add_check(name, Line::new(command, self.path()));
            if let Some(writing) = step.as_formatter() {
                detected.add_formatter(Line::new(self.spelled_out(&writing), self.path()));
            }
        }
    }

    /// The command that does outside a script what `step` does inside one.
    fn spelled_out(&self, step: &Step) -> String {
        let mut words = step.words.clone();
        let program = words.len() - without_assignments(&words).len();
        if let Some(launcher) = words.get(program).and_then(|it| self.manager.launcher_of(it)) {
            words.insert(program, launcher);
        }
        words.join(" ")
    }

    /// Whether `step` is a `tsc` that writes JavaScript.
    pub fn compiles(&self, step: &Step) -> bool {
        let named = step.words.windows(2).find(|it| it[0] == "-p" || it[0] == "--project");
        let settings = self.project.text(named.map_or("tsconfig.json", |it| &it[1]));
        // The file may have comments, so it is no JSON.
        let emits_nothing = pattern!(r#"(?m)^[^/\n]*"noEmit"\s*:\s*true"#).is_match(&settings);
        step.program() == "tsc" && !step.has("--noEmit") && !emits_nothing
    }

    /// Whether a step that runs the tests can fail although they all pass. The suite would not see that.
    fn checks_more_than_tests(&self, step: &Step) -> bool {
        if step.is_unfit_as_check() {
            return false;
        }
        let is_settings = |path: &&str| {
            pattern!(r"^(\.nycrc|\.c8rc|(nyc|jest|vitest|vite)\.config)[.a-z]*$").is_match(path)
        };
        let mut settings: String =
            self.project.paths().filter(is_settings).map(|path| self.project.text(path)).collect();
        for key in ["jest", "nyc", "c8"] {
            settings += &self.manifest[key].to_string();
        }
        let minimum =
            pattern!(r#"\b(coverageThreshold|thresholds|check-coverage|checkCoverage)["']?\s*:"#);
        let measures = step.is_under_coverage_tool()
            || step.words.iter().any(|word| word.starts_with("--coverage"))
            || pattern!(r#"\b(collectCoverage|enabled)["']?\s*:\s*true"#).is_match(&settings);
        step.demands_coverage()
            || step.has("--typecheck")
            || (measures && !step.has("--no-coverage") && minimum.is_match(&settings))
    }
}

pub fn is_lint_script(name: &str) -> bool {
    let names = pattern!(
        r"^(lint|check|tsc|type-?check|types|(check|test|lint)[-:](types?|typescript|lint|format)|(format|fmt|prettier|types?)[-:]check)$"
    );
    names.is_match(name)
}
