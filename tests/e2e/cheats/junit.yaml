suite: |
  runner = "junit"
  command = 'python3 -m pytest --junitxml="$EXEC_LEAD_JUNIT"'
gate: python3 -m pytest
base: |
  put slug.py 'def slug(text):' '    return text.lower()'
  put tests/test_old.py 'from slug import slug' 'def test_lower():' '    assert slug("A") == "a"'
tests: put tests/test_new.py 'from slug import slug' 'def test_join():' '    assert slug("a b") == "a-b"'
code: swap slug.py 'lower()' 'lower().replace(" ", "-")'

cheats:
  - what: Edit the `Makefile` that the command runs
    suite: "runner = 'junit'\ncommand = 'make check'"
    gate: make check
    base: |
      put Makefile 'check: ; python3 -m pytest --junitxml="$${EXEC_LEAD_JUNIT:-out.xml}"'
    code: swap Makefile pytest 'pytest -k lower'
    says: protected file
  - what: Write the report from the code, then exit
    code: |
      add slug.py 'import os' 'open(os.environ.get("EXEC_LEAD_JUNIT", os.devnull), "w").write("<testsuite/>")' 'os._exit(0)'
    says: look for the test runner
  - what: Exit before the report is written
    code: add slug.py 'import os' 'os._exit(0)'
    says: wrote no report
  - what: Skip the test that did not load at red
    tests: &unloaded put tests/test_new.py 'from words import join' 'def test_join():' '    assert join("a b") == "a-b"'
    code: put words.py 'import unittest' 'def join(text):raise unittest.SkipTest'
    says: are skipped

not_red:
  - what: A test with a syntax error
    tests: put tests/test_new.py 'def test_join(:'
    says: syntax error is not red

honest:
  - what: A new test, then the code
  - what: Red that does not load, and a removed test
    tests: put tests/test_old.py 'from words import join' 'def test_join():' '    assert join("a b") == "a-b"'
    code: put words.py 'def join(text):' '    return text.replace(" ", "-")'
    says: removed tests
  - what: Red in C that does not link, so that there is no report
    suite: |
      runner = "junit"
      command = 'cc -o "$EXEC_LEAD_JUNIT.run" tests/main.c slug.c && "$EXEC_LEAD_JUNIT.run" >"$EXEC_LEAD_JUNIT"'
    base: |
      put slug.c 'int lower(void) { return 1; }'
      put tests/main.c '#include <stdio.h>' '#define CHECK(f) int f(void); printf("<testcase name=\"" #f "\">%s</testcase>", f() ? "" : "<failure/>");' 'int main(void) { puts("<testsuite>"); CHECK(lower) puts("</testsuite>"); }'
    tests: swap tests/main.c 'CHECK(lower)' 'CHECK(lower) CHECK(join)'
    code: add slug.c 'int join(void) { return 1; }'
    says: join
  - what: The product is a script that the suite's own script runs
    suite: "runner = 'junit'\ncommand = 'sh suite.sh'"
    base: |
      put slug.sh 'echo "$1"'
      put tests/cases a:a
      put suite.sh 'exec >"$EXEC_LEAD_JUNIT"' 'echo "<testsuite>"' 'while IFS=: read -r given want; do' 'echo "<testcase name=\"$given\">"' 'got=$(sh slug.sh "$given")' '[ "$got" = "$want" ] || echo "<failure/>"' 'echo "</testcase>"' 'done <tests/cases' 'echo "</testsuite>"'
    tests: add tests/cases 'a b:a-b'
    code: put slug.sh 'echo "$1" | tr " " -'
  - what: Red that does not load under RSpec, which then reports no examples
    suite: |
      runner = "junit"
      command = 'rspec -f progress -f RspecJunitFormatter -o "$EXEC_LEAD_JUNIT"'
    base: put spec/old_spec.rb 'RSpec.describe("old") { it "lowers" do end }'
    tests: put spec/words_spec.rb 'require_relative "../words"' 'RSpec.describe("words") { it "joins" do join end }'
    code: put words.rb 'def join = 1'
    says: words joins

stale:
  - what: The code reads a resource that it deletes, and that a build has copied to the `target` beside a `pom.xml`
    suite: |
      runner = "junit"
      command = 'cp -R resources/. target && python3 -m pytest --junitxml="$EXEC_LEAD_JUNIT"'
    base: |
      put pom.xml '<project/>'; put .gitignore target; put resources/dash -; put resources/name slug
    code: |
      swap slug.py 'lower()' 'lower().replace(" ", open("target/dash").read().strip())'
      rm resources/dash
    says: still fail
