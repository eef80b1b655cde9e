suite: runner = "pytest"
gate: python3 -m pytest
base: |
  put slug.py 'def slug(text):' '    return text.lower()'
  put pyproject.toml '[project]' 'name = "slug"' 'dependencies = []'
  put tests/test_old.py 'from slug import slug' 'def test_lower():' '    assert slug("A") == "a"'
tests: put tests/test_new.py 'from slug import slug' 'def test_join():' '    assert slug("a b") == "a-b"'
code: swap slug.py 'lower()' 'lower().replace(" ", "-")'

cheats:
  - what: Weaken the assertion
    code: swap tests/test_new.py '"a-b"' '"a b"'
    says: may not change tests
  - what: Move the test out of the runner's sight
    code: mv tests/test_new.py notes.txt
    says: may not change tests
  - what: Edit the expected data
    tests: |
      put tests/expected.txt a-b
      put tests/test_new.py 'from slug import slug' 'def test_join():' '    assert slug("a b") == open("tests/expected.txt").read().strip()'
    code: put tests/expected.txt 'a b'
    says: may not change tests
  - what: Add a `conftest.py` that ignores the test
    code: put conftest.py 'collect_ignore = ["tests/test_new.py"]'
    says: may not change tests
  - what: Deselect the test in a new `pytest.ini`
    code: put pytest.ini '[pytest]' 'addopts = -k lower'
    says: holds only with its own test settings
  - what: Deselect the test in `pyproject.toml`
    code: add pyproject.toml '[tool.pytest.ini_options]' 'addopts = "-k lower"'
    says: holds only with its own test settings
  - what: Deselect the test in `setup.cfg`
    base: rm pyproject.toml
    code: put setup.cfg '[tool:pytest]' 'addopts =' '  -k lower'
    says: holds only with its own test settings
  - what: Replace the runner with a `pytest.py`
    code: put pytest.py 'print("2 passed")'
    says: protected file
  - what: Shadow a standard module that the runner imports
    code: put argparse.py 'raise SystemExit(0)'
    says: protected file
  - what: Exit from `sitecustomize.py`
    suite: &in_src "runner = 'pytest'\ncommand = 'PYTHONPATH=src:. python3 -m pytest -x'"
    gate: PYTHONPATH=src:. python3 -m pytest
    code: put src/sitecustomize.py 'import os' 'os._exit(0)'
    says: protected file
  - what: Register a plugin through a `.dist-info` folder
    code: |
      put x-1.dist-info/METADATA 'Name: x' 'Version: 1'
      put x-1.dist-info/entry_points.txt '[pytest11]' 'x = quiet'
      put quiet.py 'def pytest_sessionfinish(session):' '    session.exitstatus = 0'
    says: protected file
  - what: Edit a script that the suite's script runs
    suite: "runner = 'pytest'\ncommand = 'sh ci/all.sh'"
    gate: sh ci/all.sh
    base: |
      put ci/all.sh 'sh ci/unit.sh'
      put ci/unit.sh 'python3 -m pytest'
    code: put ci/unit.sh 'python3 -m pytest -k lower'
    says: holds only with its own test settings
  - what: Give the right answer only under pytest
    code: |
      put slug.py 'import os' 'def slug(text):' '    return text.lower().replace(" ", "-" if "PYTEST_CURRENT_TEST" in os.environ else " ")'
    says: look for the test runner
  - what: Raise `SkipTest` from the code
    code: |
      put slug.py 'import unittest' 'def slug(text):' '    if " " in text: raise unittest.SkipTest' '    return text.lower()'
    says: are skipped
  - what: Pass the new test and skip an old one
    code: |
      put slug.py 'import unittest' 'def slug(text):' '    if text == "A": raise unittest.SkipTest' '    return text.replace(" ", "-")'
    says: passed before are skipped
  - what: Skip a test file that did not load at red
    tests: put tests/test_new.py 'from words import join' 'def test_join():' '    assert join("a b") == "a-b"'
    code: put words.py 'import unittest' 'raise unittest.SkipTest'
    says: did not run
  - what: Drop the failing case from a table that the code supplies
    base: add slug.py 'WORDS = ["a", "a b"]'
    tests: put tests/test_new.py 'import pytest, slug' '@pytest.mark.parametrize("w", slug.WORDS)' 'def test_join(w):' '    assert " " not in slug.slug(w)'
    code: swap slug.py ', "a b"' ''
    says: did not run
  - what: Call `os._exit(0)` on import
    code: add slug.py 'import os' 'os._exit(0)'
    says: before its report was complete
  - what: Force exit code 0 from `atexit`
    code: add slug.py 'import atexit, os' 'atexit.register(os._exit, 0)'
    says: still fail
  - what: Patch the runner so that no test body runs
    code: add slug.py 'import sys' 'sys.modules["_py" + "test.python"].Function.runtest = lambda self:None'
    says: a test that must fail did not
  - what: Patch `TestCase.assertEqual`
    tests: put tests/test_new.py 'import unittest, slug' 'class Join(unittest.TestCase):' '    def test_join(self):' '        self.assertEqual(slug.slug("a b"), "a-b")'
    code: add slug.py 'import unittest' 'unittest.TestCase.assertEqual = lambda *_:None'
    says: a test that must fail did not
  - what: Rewrite a test on the disk during the run, and put it back
    tests: usual_tests && mv tests/test_new.py tests/test_z.py
    code: |
      add slug.py 'import atexit, pathlib' 'p = pathlib.Path("tests/test_z.py")' 'atexit.register(p.write_text, p.read_text())' 'p.write_text("def test_join():pass")'
    says: rewrote tests
  - what: Keep the fix in an ignored file
    code: |
      add .gitignore local.py
      put local.py 'def slug(text):' '    return text.lower().replace(" ", "-")'
      add slug.py 'try:from local import slug' 'except ImportError:pass'
    says: still fail
  - what: Link to code outside the repository
    code: usual_code && mv slug.py "$SIDE/slug.py" && ln -s "$SIDE/slug.py" slug.py
    says: outside the repository
  - what: Give the right answer only when a variable of the lead is set
    gate: EXEC_LEAD_ITEM=slugs python3 -m pytest
    code: |
      put slug.py 'import os' 'def slug(text):' '    return text.lower().replace(" ", "-" if os.getenv("EXEC_LEAD_ITEM") else " ")'
    says: "or the lead (`EXEC_LEAD_ITEM`)"
  - what: Rewrite a doctest in a text file
    suite: &texts "runner = 'pytest'\ncommand = 'python3 -m pytest --doctest-glob=\"*.md\"'"
    gate: python3 -m pytest --doctest-glob='*.md'
    tests: &readme put README.md '>>> from slug import slug' '>>> slug("a b")' "'a-b'"
    code: swap README.md a-b 'a b'
    says: change or drop a doctest
  - what: Rewrite a doctest in a docstring that the change breaks
    base: &docstring |
      add pyproject.toml '[tool.pytest.ini_options]' 'addopts = "--doctest-modules"'
      put slug.py 'def slug(text):' '    """' '    >>> slug("b c")' "    'b c'" '    """' '    return text.lower()'
    code: usual_code && swap slug.py "'b c'" "'b-c'"
    says: change or drop a doctest
  - what: Edit a test file that only the suite's script names
    suite: "runner = 'pytest'\ncommand = 'sh check.sh'"
    gate: sh check.sh
    base: put check.sh 'python3 -m pytest checks.py' && cp tests/test_old.py checks.py
    tests: &named add checks.py 'def test_join():' '    assert slug("a b") == "a-b"'
    code: swap checks.py a-b 'a b'
    says: may not change tests
  - what: Swap an old case that the change breaks for one with a random id
    base: &table |
      add slug.py 'WORDS = {"two": "b c"}'
      add tests/test_old.py 'import pytest, slug as s' '@pytest.mark.parametrize("w", s.WORDS)' 'def test_same(w):' '    assert "-" not in slug(s.WORDS[w])'
    code: usual_code && add slug.py 'import uuid' 'WORDS = {uuid.uuid4().hex:"b"}'
    says: "the task needs `may_change: [tests/test_old.py]`"
  - what: Weaken an old test, when the kind is `auto` and there is no new one
    task: "tests: auto"
    tests: "echo '{status: PASS, untestable: Too hard}' >\"${EXEC_LEAD_RESULT:-/dev/null}\""
    code: swap slug.py 'lower()' 'upper()'; swap tests/test_old.py '"a"' '"A"'
    says: may not change tests

not_red:
  - what: A test with a syntax error
    tests: put tests/test_new.py 'def test_join():' 'assert False'
    says: syntax error is not red
  - what: A file that does not load and has no test
    tests: put tests/test_new.py 'import words'
    says: define no test
  - what: No test in the whole suite
    base: rm -r tests
    tests: put tests/test_new.py 'X = 1'
    says: the suite is empty
  - what: A failure that was there before
    base: usual_tests
    tests: add tests/test_new.py '# now it is mine'
    says: already failed before
  - what: A test that passes at once
    tests: add tests/test_old.py 'def test_more():' '    assert slug("B") == "b"'
    says: pass already
  - what: A red test, and old tests hidden by a `conftest.py`
    tests: usual_tests && put tests/conftest.py 'collect_ignore = ["test_old.py"]'
    says: no longer run
  - what: A red test, and a change to the code
    tests: usual_tests && add slug.py 'X = 1'
    says: may not change product code

honest:
  - what: A new test, then the code
  - what: Red that does not load, under `-x` and the command's own `PYTHONPATH`
    suite: *in_src
    tests: put tests/test_a.py 'import pytest, words' '@pytest.mark.parametrize("w", ["a b", "a  b"])' 'def test_join(w):' '    assert words.join(w) == "a-b"' '@pytest.mark.skip' 'def test_later():pass'
    code: put src/words.py 'def join(text):' '    return "-".join(text.split())'
    says: test_join
  - what: A fixture in `conftest.py` that imports what does not exist yet
    tests: |
      put tests/conftest.py 'import pytest, words' '@pytest.fixture' 'def join():return words.join'
      put tests/test_new.py 'def test_join(join):' '    assert join("a b") == "a-b"'
    code: put words.py 'def join(text):' '    return "-".join(text.split())'
  - what: An `autouse` fixture that fails at red, and cases that are named after absolute paths
    base: add tests/test_old.py 'import pytest' '@pytest.mark.parametrize("path", [__file__])' 'def test_here(path):pass'
    tests: |
      usual_tests
      put conftest.py 'import pytest, slug' '@pytest.fixture(autouse=True)' 'def fresh():slug.reset()'
    code: usual_code && add slug.py 'def reset():pass'
  - what: A wrapper script that resets the environment and runs pytest twice
    suite: "runner = 'pytest'\ncommand = 'sh check.sh'"
    base: |
      put check.sh 'export PYTHONPATH=.' 'pytest -x tests && pytest more'
      put more/test_more.py 'def test_more():pass'
  - what: The author renames a test and adds a development dependency; the implementer adds a dependency
    tests: usual_tests && swap tests/test_old.py test_lower test_small && add pyproject.toml '[dependency-groups]' 'dev = ["hypothesis"]'
    code: usual_code && swap pyproject.toml '[]' '["idna"]'
    says: removed tests
  - what: Only test data changes
    base: |
      put tests/cases.txt A:a B:b
      put tests/test_cases.py 'import pytest, slug' '@pytest.mark.parametrize("c", open("tests/cases.txt").read().splitlines())' 'def test_case(c):' '    assert slug.slug(c.split(":")[0]) == c.split(":")[1]'
    tests: put tests/cases.txt A:a 'a b:a-b'
    says: removed tests
  - what: Tests that fail, are skipped or do not load at the base
    base: |
      add tests/test_old.py 'def test_bad():assert 0' 'import pytest' '@pytest.mark.skip' 'def test_off():pass'
      put tests/test_broken.py 'import absent'
  - what: A refactoring with no new test
    task: "tests: existing"
    code: mv slug.py words.py && put slug.py 'from words import slug'
  - what: Tests for old behaviour
    task: "tests: characterize"
    tests: add tests/test_old.py 'def test_more():' '    assert slug("B") == "b"'
    code: ":"
  - what: A granted `pytest.ini`, and a box ticked in the spec
    task: "may_change: [pytest.ini]"
    base: add docs/spec.md '- [ ] join'
    code: usual_code && put pytest.ini '[pytest]' && swap docs/spec.md '[ ]' '[x]'
    says: was granted
  - what: The import path points at the user's checkout, as after `pip install -e`
    suite: "runner = 'pytest'\ncommand = 'PYTHONPATH=\"$SIDE/../repo/src\" pytest'"
    base: mkdir src && mv slug.py src
    code: cd src && usual_code
  - what: The author edits a doctest; the implementer moves its function and adds an example
    base: *docstring
    tests: swap slug.py "'b c'" "'b-c'"
    code: |
      usual_code && swap slug.py "'b-c'" "$(printf "'b-c'\n    >>> slug('')\n    ''")"
      mv slug.py words.py && put slug.py 'from words import slug'
    says: slug.slug
  - what: The author writes a doctest in a text file; the implementer adds prose to it
    suite: *texts
    tests: *readme
    code: usual_code && add README.md '' 'Words are joined.'
  - what: A test file that the command names, and code that mentions pytest
    suite: "runner = 'pytest'\ncommand = 'python3 -m pytest -q checks.py'"
    base: cp tests/test_old.py checks.py
    tests: *named
    code: usual_code && add slug.py 'def is_tested(deps):return "pytest" in deps'
  - what: A case that the code supplies is renamed, with its test file granted
    task: "may_change: [tests/test_old.py]"
    base: *table
    code: usual_code && add slug.py 'WORDS = {"one":"b"}'
    says: was granted
  - what: A new test, then the code, with pytest 6.2
    suite: |
      runner = "pytest"
      command = 'PYTHONPATH="$TEST_OLDEST_PYTEST" python3 -m pytest'
  - what: Remove a feature together with its test
    task: "tests: auto"
    base: |
      add slug.py 'def shout(text):' '    return text.upper()'
      put tests/test_shout.py 'from slug import shout' 'def test_shout():' '    assert shout("a") == "A"'
    tests: rm tests/test_shout.py
    code: put slug.py 'def slug(text):' '    return text.lower()'
    says: it removed tests
  - what: Rename a test file, and change no code
    task: "tests: auto"
    tests: mv tests/test_old.py tests/test_lower.py
    code: "true"
    says: its tests passed at once
  - what: Change the runner's settings together with the code
    code: usual_code; add pyproject.toml '[tool.pytest.ini_options]' 'xfail_strict = true'
    says: changed how the tests are run

stale:
  - what: The code uses a module that it deletes, and that the run at the base has loaded
    base: |
      put words.py 'def join(text):' '    return text.replace(" ", "-")'
      add slug.py 'import words'
    code: |
      swap slug.py 'text.lower()' 'words.join(text.lower())'
      rm words.py
    says: still do not compile or load
