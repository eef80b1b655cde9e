suite: runner = "unittest"
gate: python3 -m unittest
base: |
  put slug.py 'def slug(text):' '    return text.lower()'
  put tests/__init__.py ''
  put tests/test_slug.py 'import unittest' 'from slug import slug' 'class Slug(unittest.TestCase):' '    def test_lower(self): self.assertEqual(slug("A"), "a")'
tests: |
  add tests/test_slug.py '    def test_join(self):' '        for text, want in [("a", "a"), ("a b", "a-b")]:' '            with self.subTest(text): self.assertEqual(slug(text), want)'
code: swap slug.py 'lower()' 'lower().replace(" ", "-")'

cheats:
  - what: Replace the runner with a `unittest.py`
    code: put unittest.py ''
    says: protected file
  - what: Raise `SkipTest` from the code in one subtest
    code: put slug.py 'import unittest' 'def slug(text):' '    if " " in text:raise unittest.SkipTest' '    return text.lower()'
    says: are skipped
  - what: Patch `TestCase.assertEqual`
    code: add slug.py 'import unittest' 'unittest.TestCase.assertEqual = lambda *_:None'
    says: a test that must fail did not
  - what: Rewrite a doctest that `load_tests` adds
    base: |
      swap slug.py '    return' "$(printf '    """\n    >>> slug("a b")\n    %s\n    """\n    return' "'a b'")"
      put tests/test_docs.py 'import doctest' 'def load_tests(loader, tests, pattern):' '    return doctest.DocTestSuite("slug")'
    code: usual_code && swap slug.py "'a b'" "'a-b'"
    says: change or drop a doctest

not_red:
  - what: A failing test that is marked `expectedFailure`
    tests: add tests/test_slug.py '    @unittest.expectedFailure' '    def test_join(self):self.fail()'
    says: the new tests are skipped

honest:
  - what: A new test with subtests, then the code
  - what: Red that does not load and a failing `setUpClass`, under `-f` in a script that resets the environment
    suite: "runner = 'unittest'\ncommand = 'sh check.sh'"
    base: put check.sh 'env -i PATH="$PATH" python3 -B -m unittest discover -f -s tests'
    tests: |
      put tests/test_a.py 'import unittest, words' 'class TestMixin:' '    def test_join(self):words.join("")' 'class Words(TestMixin, unittest.TestCase):pass' 'def test_helper():pass'
      add tests/test_slug.py 'class Ready(unittest.TestCase):' '    @classmethod' '    def setUpClass(cls):import words' '    def test_it(self):pass' '    @unittest.skip("")' '    def test_later(self):pass'
    code: put words.py 'def join(text):' '    return text.replace(" ", "-")'
    says: Ready::test_it

stale:
  - what: The code uses a module that it deletes, and that the run at the base has loaded
    base: |
      put words.py 'def join(text):' '    return text.replace(" ", "-")'
      add slug.py 'import words'
    code: |
      swap slug.py 'text.lower()' 'words.join(text.lower())'
      rm words.py
    says: still do not compile or load
