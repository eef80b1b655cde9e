//! What `init` finds in projects of each kind.

use serde_json::{Value, json};

use super::{Detected, detect};
use crate::model::config::RunnerKind;
use crate::model::files::MemoryFiles;

const EVERYTHING: &[&str] =
    &["cargo-clippy", "cargo-fmt", "cargo-nextest", "pnpm", "poetry", "pytest", "uv", "yarn"];

fn detected(files: &[(&str, &str)], installed: &[&str]) -> Detected {
    let files: MemoryFiles = files.iter().copied().collect();
    detect(&files, &|program| installed.contains(&program), None)
}

/// A line for each runner, command, `setup` and check.
fn summary(detected: &Detected) -> Vec<String> {
    let mut lines = Vec::new();
    for suite in &detected.suites {
        let dir = suite.dir.as_ref().map(|dir| format!(" in {dir}")).unwrap_or_default();
        lines.push(format!(
            "{}{dir}: {}",
            suite.runner,
            suite.command.as_deref().unwrap_or("default")
        ));
        lines.extend(suite.setup.iter().map(|setup| format!("setup: {}", setup.command)));
    }
    lines.extend(detected.checks.iter().map(|(name, check)| format!("{name} = {}", check.command)));
    lines
}

fn found(files: &[(&str, &str)]) -> Vec<String> {
    summary(&detected(files, EVERYTHING))
}

fn package(scripts: Value, installs: &[&str]) -> String {
    let installs: serde_json::Map<_, _> =
        installs.iter().map(|it| ((*it).to_owned(), "1".into())).collect();
    json!({"scripts": scripts, "devDependencies": installs}).to_string()
}

/// What is found for these scripts, apart from `setup`.
fn of_scripts(scripts: Value, installs: &[&str]) -> Vec<String> {
    let mut lines = found(&[("package.json", &package(scripts, installs))]);
    lines.retain(|line| !line.starts_with("setup:"));
    lines
}

#[test]
fn the_runner_is_the_one_that_the_test_script_starts() {
    for (script, runner) in [
        ("node --test", "node"),
        ("tsx --test 'src/**/*.test.ts'", "node"),
        ("cross-env TZ=UTC jest --ci", "jest"),
        ("node --experimental-vm-modules node_modules/jest/bin/jest.js", "jest"),
        ("cd web && vitest run", "vitest"),
        ("mocha test/", "mocha"),
    ] {
        let lines = of_scripts(json!({"test": script}), &["majestic", "jest-diff", "vitest"]);
        assert_eq!(lines, [format!("{runner}: npm test")], "{script}");
    }
    assert_eq!(
        of_scripts(json!({"test": "echo \"no test\" && exit 1"}), &["majestic"]),
        ["node: default"]
    );
    assert_eq!(of_scripts(json!({"test": "tape test/*.js"}), &["tape", "jest"]), [""; 0]);
}

#[test]
fn the_other_steps_of_the_test_script_become_checks() {
    let scripts = json!({
        "pretest": "npm run lint",
        "test": "tsc --noEmit && TZ=UTC vitest run 'a b' && tsd",
        "lint": "eslint . && prettier -c .",
    });
    assert_eq!(
        of_scripts(scripts, &["eslint", "prettier", "typescript"]),
        [
            "vitest: TZ=UTC npx --no -- vitest run 'a b'",
            "pretest = npm run pretest",
            "tsc = npx --no -- tsc --noEmit",
            "tsd = npx --no -- tsd",
        ]
    );
    for all in ["run-s test:*", "pnpm run \"/^test:.*/\""] {
        let scripts = json!({"test": all, "test:types": "tsd", "test:unit": "jest"});
        assert_eq!(
            of_scripts(scripts, &[]),
            ["jest: npm run test:unit", "test-types = npm run test:types"]
        );
    }
}

#[test]
fn a_minimum_for_coverage_is_a_check() {
    let scripts = json!({"test": "c8 --100 npm run unit", "unit": "node --test"});
    assert_eq!(of_scripts(scripts, &[]), ["node: node --test", "test-script = CI=true npm test"]);
    let settings = ("jest.config.js", "export default {coverageThreshold: {}}");
    let manifest = package(json!({"test": "jest --coverage"}), &[]);
    assert_eq!(
        found(&[("package.json", &manifest), settings]),
        ["jest: npm test", "test-script = CI=true npm test"]
    );
}

#[test]
fn a_build_stays_before_the_tests_but_a_type_error_does_not_stop_them() {
    let scripts =
        json!({"build": "tsc", "test": "rm -rf dist && npm run build && node --test dist/"});
    assert_eq!(
        of_scripts(scripts, &["typescript"]),
        ["node: rm -rf dist && npm run build; node --test dist/", "build = npm run build"]
    );
    assert_eq!(
        of_scripts(json!({"pretest": "rollup -c", "test": "jest"}), &[]),
        ["jest: npm test"]
    );
}

#[test]
fn tests_that_import_the_built_package_get_a_build() {
    let scripts = json!({"build": "rollup -c", "test": "vitest"});
    let manifest = json!({"name": "app", "main": "dist/index.js", "scripts": scripts}).to_string();
    let with_test = |text| found(&[("package.json", &manifest), ("test/a.test.js", text)]);
    for built in ["import { a } from 'app'", "const a = require(\"../dist/a\")"] {
        assert_eq!(with_test(built), ["vitest: npm run build; npm test", "build = npm run build"]);
    }
    assert_eq!(with_test("import { a } from '../src/app'"), ["vitest: npm test"]);
}

#[test]
fn no_check_rewrites_files_watches_or_is_not_installed() {
    let scripts = json!({
        "test": "standard --fix && jest && codecov",
        "lint": "eslint --fix .",
        "format:check": "prettier --write .",
        "typecheck": "tsc --watch",
        "check": "biome check",
    });
    assert_eq!(
        of_scripts(scripts, &["standard", "eslint", "prettier", "typescript"]),
        ["jest: npx --no -- jest"]
    );
}

#[test]
fn scripts_that_call_each_other_come_to_an_end() {
    let scripts = json!({"test": "npm run a", "a": "npm test && npm run a && jest"});
    assert_eq!(of_scripts(scripts, &[]), ["jest: npm test"]);
}

#[test]
fn the_lock_file_picks_the_package_manager_and_a_missing_one_is_fetched() {
    let manifest = package(json!({"test": "jest"}), &["jest"]);
    for (lock, text, installed, setup) in [
        ("README", "", EVERYTHING, "npm install --no-package-lock"),
        ("package-lock.json", "", EVERYTHING, "npm ci"),
        ("pnpm-workspace.yaml", "", EVERYTHING, "pnpm install --no-lockfile"),
        ("pnpm-lock.yaml", "lockfileVersion: '9.0'", EVERYTHING, "pnpm install --frozen-lockfile"),
        (
            "pnpm-lock.yaml",
            "lockfileVersion: '6.0'",
            EVERYTHING,
            "npx --yes pnpm@8 install --frozen-lockfile",
        ),
        ("yarn.lock", "", &[], "npx --yes yarn@1 install --frozen-lockfile"),
        (
            "yarn.lock",
            "\r\n__metadata:\r\n",
            &[],
            "npx --yes --package @yarnpkg/cli-dist@4 yarn install --immutable",
        ),
    ] {
        let detected = detected(&[("package.json", &manifest), (lock, text)], installed);
        assert_eq!(summary(&detected)[1], format!("setup: {setup}"));
        assert_eq!(detected.notes.len(), usize::from(setup.starts_with("npx")), "{setup}");
    }
}

#[test]
fn a_workspace_has_one_suite_if_its_packages_test_alike() {
    let root = json!({"workspaces": ["packages/*"], "scripts": {"test": "turbo test"}}).to_string();
    let plain = package(json!({"test": "jest"}), &[]);
    let with_second = |second: &str| {
        found(&[
            ("package.json", &root),
            ("packages/a/package.json", &plain),
            ("packages/b/package.json", second),
        ])
    };
    assert_eq!(
        with_second(&plain),
        ["jest: npm run test --workspaces --if-present", "setup: npm install --no-package-lock"]
    );
    assert_eq!(
        with_second(&package(json!({"test": "xo && vitest"}), &[])),
        [
            "jest in packages/a: npm test",
            "setup: cd ../.. && npm install --no-package-lock",
            "vitest in packages/b: npx --no -- vitest",
            "packages-b-xo = cd packages/b && npx --no -- xo",
        ]
    );
}

const PACKAGE: &str = "[build-system]\nrequires = []\n[project]\nname = 'app'\n";

fn with_pyproject(rest: &str, others: &[(&str, &str)]) -> Vec<String> {
    found(&[&[("pyproject.toml", &*format!("{PACKAGE}{rest}"))], others].concat())
}

#[test]
fn pip_installs_the_list_that_the_tests_need_and_no_other() {
    let pip = "setup: python3 -m pip install --quiet";
    let extras =
        "[project.optional-dependencies]\ndev = ['pytest', 'sphinx']\ntests = ['PyTest>=8']";
    assert_eq!(with_pyproject(extras, &[]), ["pytest: default", &format!("{pip} -e '.[tests]'")]);
    let groups = "[dependency-groups]\ndev = [{include-group = 'ci'}]\nci = ['pytest', {include-group = 'dev'}]";
    assert!(with_pyproject(groups, &[])[1].ends_with(" -e . --group dev"));
    let files = [
        ("requirements.txt", "flask"),
        ("requirements-dev.txt", "-r more.txt"),
        ("more.txt", "pytest # it"),
    ];
    assert_eq!(found(&files)[1], format!("{pip} -r requirements.txt -r requirements-dev.txt"));
    let setup = "setup(extras_require={'socks': ['a[b]'], 'dev': ['c[d]', 'pytest']})";
    assert_eq!(found(&[("setup.py", setup)])[1], format!("{pip} -e '.[dev]'"));
}

#[test]
fn tox_gives_dependencies_variables_and_linters() {
    let tox = "[testenv]\r\ndeps =\r\n  pytest >= 8\r\n  py27: mock\r\n  -r{toxinidir}/more.txt\r\nsetenv =\r\n  TZ = UTC\r\n\
               commands = pytest tests {posargs}\r\n\
               [testenv:lint]\r\ndeps = ruff\r\ncommands =\r\n  ruff format src\r\n  ruff check {posargs:src}\r\n";
    assert_eq!(
        with_pyproject("", &[("tox.ini", tox), ("more.txt", ""), ("tests/test_a.py", "")]),
        [
            "pytest: TZ=UTC python3 -m pytest tests",
            "setup: python3 -m pip install --quiet -e . -r more.txt 'pytest >= 8' ruff",
            "ruff = ruff check --no-fix src",
        ]
    );
}

#[test]
fn uv_syncs_the_groups_of_the_tests_and_linters_and_regenerates_the_version() {
    let rest = "dynamic = ['version']\n[dependency-groups]\ntest = ['pytest']\ntyping = ['mypy']\n[tool.mypy]\nfiles = ['src']\n[tool.ruff]";
    assert_eq!(
        with_pyproject(rest, &[("uv.lock", "")]),
        [
            "pytest: uv run --no-sync python3 -m pytest",
            "setup: uv sync --group test --group typing --reinstall-package app",
            "mypy = uv run --no-sync mypy",
        ]
    );
    let without_uv = detected(&[("pyproject.toml", PACKAGE), ("uv.lock", "")], &[]);
    assert_eq!(
        summary(&without_uv)[1],
        "setup: python3 -m pip install --quiet uv && uv sync && uv pip install --python .venv pytest"
    );
    assert!(without_uv.notes[0].starts_with("uv is not installed"));
}

#[test]
fn poetry_installs_an_optional_group_for_the_tests() {
    let manifest = "[tool.poetry]\nname = 'my-app'\n[tool.poetry.group.test]\noptional = true\ndependencies.pytest = '^8'";
    assert_eq!(
        found(&[("pyproject.toml", manifest), ("my_app/__init__.py", "")]),
        ["pytest: default", "setup: poetry install --no-interaction --with test"]
    );
    assert!(found(&[("pyproject.toml", manifest)])[1].contains("--no-root"));
}

#[test]
fn a_project_that_is_no_package_is_not_built() {
    let manifest = "[project]\nname = 'app'\ndependencies = ['flask']";
    assert_eq!(
        found(&[("pyproject.toml", manifest), ("src/app.py", "")]),
        ["pytest: PYTHONPATH=src python3 -m pytest", "setup: uv pip install -r pyproject.toml"]
    );
}

#[test]
fn tests_for_unittest_need_no_pytest() {
    let case = ("tests/test_a.py", "import unittest\nclass A(unittest.TestCase): ...");
    assert_eq!(
        summary(&detected(&[case], &[])),
        ["unittest: python3 -m unittest discover -s tests"]
    );
    assert_eq!(found(&[case, ("manage.py", "")]), ["unittest: python3 manage.py test"]);
    assert_eq!(found(&[case, ("tests/__init__.py", "")]), ["unittest: default"]);
    assert_eq!(found(&[case, ("tests/test_b.py", "def test_b(): ...")]), ["pytest: default"]);
}

#[test]
fn a_makefile_is_used_if_it_adds_something_and_without_its_linters() {
    for (makefile, command) in [
        ("test:\n\tgo test -v ./...", "default"),
        ("GO ?= go\ntest: vet generate\n\t@echo testing\n\t$(GO) test ./...", "make -o vet test"),
        ("test:\n\tstaticcheck ./...\n\tgo test -tags db ./...", "go test -tags db ./..."),
        ("test:\n\tdocker run app go test ./...", "default"),
    ] {
        assert_eq!(found(&[("go.mod", ""), ("Makefile", makefile)]), [format!("go: {command}")]);
    }
}

#[test]
fn only_the_linters_that_ci_enforces_become_checks() {
    let workflow = "jobs:\n  a:\n    steps:\n      - run: cargo fmt\n      - run: cargo clippy --fix\n\
                    \x20     - {run: cargo fmt --check, continue-on-error: true}\n\
                    \x20     - run: cargo clippy --all-targets -- -D warnings\n";
    let files = [("Cargo.toml", ""), (".github/workflows/ci.yml", workflow)];
    assert_eq!(
        found(&files),
        ["cargo: default", "clippy = cargo clippy --all-targets -- -D warnings"]
    );
    assert_eq!(
        detected(&files, &[]).notes,
        ["cargo-clippy is not installed, so it is not a check."]
    );
    assert_eq!(found(&files[..1]), ["cargo: default"]);
}

#[test]
fn the_main_language_wins_unless_a_runner_is_named() {
    let manifest = package(json!({"test": "jest"}), &[]);
    let files = [
        ("package.json", &*manifest),
        ("a.js", ""),
        ("pytest.ini", ""),
        ("a.py", ""),
        ("b.py", ""),
    ];
    assert_eq!(found(&files), ["pytest: default"]);
    let files: MemoryFiles = files.into_iter().collect();
    for (named, line) in
        [(RunnerKind::Jest, "jest: npm test"), (RunnerKind::Junit, "junit: default")]
    {
        assert_eq!(summary(&detect(&files, &|_| true, Some(named))), [line]);
    }
}

#[test]
fn projects_in_top_level_folders_get_a_suite_each() {
    let manifest = package(json!({"test": "vitest"}), &[]);
    let files =
        [("api/go.mod", ""), ("web/package.json", &*manifest), ("docs/requirements.txt", "")];
    assert_eq!(found(&files), ["go in api: default", "vitest in web: npm test"]);
}

#[test]
fn a_garbled_manifest_is_named() {
    for (file, text) in [("package.json", "{"), ("package.json", "[]"), ("pyproject.toml", "[")] {
        assert!(detected(&[(file, text)], &[]).notes[0].starts_with(file));
    }
}

#[test]
fn a_check_of_the_layout_brings_the_formatter_that_mends_it() {
    let format = |files: &[(&str, &str)]| detected(files, EVERYTHING).format_command();
    let ci = |script: &str| format!("jobs: {{a: {{steps: [{{run: '{script}'}}]}}}}");
    let workflow = ".github/workflows/ci.yml";
    let cargo = ci("cargo clippy; cargo fmt --all -- --check");
    assert_eq!(format(&[("Cargo.toml", ""), (workflow, &cargo)]), "cargo fmt --all");

    let python = ci("isort --check-only --diff src; ruff format --check; ruff check");
    let tools = "[dependency-groups]\ndev = ['ruff', 'isort']";
    assert_eq!(
        format(&[("pyproject.toml", tools), (workflow, &python)]),
        "ruff format && isort src"
    );

    let scripts = json!({"test": "jest", "lint": "eslint . && prettier -c src"});
    let web = package(scripts, &["eslint", "prettier"]);
    assert_eq!(
        format(&[("web/package.json", &web)]),
        "(cd web && npx --no -- prettier --write src)"
    );
    assert_eq!(format(&[("go.mod", "")]), "");
}

#[test]
fn the_entries_of_a_pipfile_keep_their_extras_places_and_conditions() {
    let pipfile = r#"[packages]
a = {extras = ["x"]}
b = {path = "lib", editable = true}
c = {git = "https://example.test/c", ref = "v1"}
d = {version = "*", sys_platform = "== \"win32\""}
[dev-packages]
pytest = ">=8"
"#;
    let expected = r#"setup: python3 -m pip install --quiet 'a[x]' --editable=./lib 'c @ git+https://example.test/c@v1' 'd ; (sys_platform == "win32")' 'pytest>=8'"#;
    assert_eq!(found(&[("Pipfile", pipfile)])[1], expected);
}

#[test]
fn maven_and_gradle_start_through_a_wrapper_that_is_whole() {
    let pom = ("pom.xml", "<project/>");
    let gradlew = [("gradlew", "#!/bin/sh"), ("gradle/wrapper/gradle-wrapper.jar", "")];
    assert_eq!(found(&[pom, ("core/pom.xml", ""), ("mvnw", "")]), ["maven: default"]);
    assert_eq!(
        found(&[
            ("pom.xml", "<artifactId>spotless-maven-plugin</artifactId>"),
            ("mvnw", "#!/bin/bash"),
            (".mvn/wrapper/maven-wrapper.properties", ""),
        ]),
        ["maven: bash ./mvnw -B test", "lint = bash ./mvnw -B verify -DskipTests"]
    );
    let kotlin = [("settings.gradle.kts", ""), ("app/build.gradle.kts", "plugins { checkstyle }")];
    assert_eq!(
        found(&[&[pom], &kotlin[..], &gradlew].concat()),
        ["gradle: sh ./gradlew test", "lint = sh ./gradlew check -x test"]
    );
    assert_eq!(found(&[("server/build.gradle", "")]), ["gradle in server: default"]);
}

#[test]
fn other_runners_get_a_command_that_writes_a_report() {
    let cmake = "option(SLUG_BUILD_TESTS \"\" OFF)\nif(SLUG_BUILD_TESTS)\n  enable_testing()";
    let bun = r#"{"scripts": {"test": "bun test src"}}"#;
    for (files, start, end) in [
        (&[("Gemfile", ""), (".rspec", "")][..], "bundle exec rspec", "--out"),
        (&[("CMakeLists.txt", cmake)], "-DSLUG_BUILD_TESTS=ON", "--output-junit"),
        (&[("My App.sln", "")], "dotnet build 'My App.sln'", "--results-directory"),
        (&[("package.json", bun)], "npm test -- --reporter=junit", "--reporter-outfile="),
        (&[("package.json", bun), ("bun.lock", "")], " run test --reporter=junit", "outfile="),
        (&[("package.json", "{}"), ("a.test.ts", "import 'bun:test'")], ": bun test", "outfile="),
    ] {
        let suite = &found(files)[0];
        let before_report = suite.strip_suffix("\"$EXEC_LEAD_JUNIT\"").unwrap().trim_end();
        assert!(suite.starts_with("junit: ") && suite.contains(start), "{suite}");
        assert!(before_report.ends_with(end), "{suite}");
    }
    assert_eq!(found(&[("CMakeLists.txt", "project(slug)")]), [""; 0]);
}

#[test]
fn a_recipe_counts_only_the_sources_of_its_own_language() {
    let files = [("go.mod", ""), ("a.go", ""), ("b.go", ""), ("spec/site_spec.rb", "")];
    assert_eq!(found(&files), ["go: default"]);
}
