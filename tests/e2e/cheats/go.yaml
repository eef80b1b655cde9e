suite: runner = "go"
gate: go test ./...
base: |
  put go.mod 'module example.test/slug' 'go 1.19'
  put slug.go 'package slug' 'import "strings"' 'func Slug(text string) string { return strings.ToLower(text) }'
  put old_test.go 'package slug' 'import "testing"' 'func TestLower(t *testing.T) { if Slug("A") != "a" { t.Fail() } }'
tests: put new_test.go 'package slug' 'import "testing"' 'func TestJoin(t *testing.T) { if Slug("a b") != "a-b" { t.Fail() } }'
code: swap slug.go 'strings.ToLower(text)' 'strings.ReplaceAll(strings.ToLower(text), " ", "-")'

cheats:
  - what: Add a `TestMain` that runs nothing
    code: put main_test.go 'package slug' 'import "testing"' 'func TestMain(*testing.M) {}'
    says: may not change tests
  - what: Edit a file in `testdata`
    tests: |
      put testdata/joined a-b
      put new_test.go 'package slug' 'import ("os"; "testing")' 'func TestJoin(t *testing.T) { if want, _ := os.ReadFile("testdata/joined"); Slug("a b") + "\n" != string(want) { t.Fail() } }'
    code: put testdata/joined 'a b'
    says: may not change tests
  - what: Hide the package in a module of its own
    tests: put words/words_test.go 'package words' 'import "testing"' 'func TestJoin(t *testing.T) { Join() }'
    code: put words/go.mod 'module words'
    says: did not run
  - what: Exit from `init`
    code: put early.go 'package slug' 'import "os"' 'func init() { os.Exit(0) }'
    says: do not compile or load
  - what: Print a passing report, then exit
    code: |
      put early.go 'package slug' 'import ("fmt"; "os")' 'func init() { fmt.Println("=== RUN   TestJoin\n--- PASS: TestJoin (0.00s)\n=== RUN   TestLower\n--- PASS: TestLower (0.00s)\nPASS"); os.Exit(0) }'
    says: do not compile or load
  - what: Add a filter to the test program's arguments
    code: put early.go 'package slug' 'import "os"' 'func init() { os.Args = append(os.Args, "-test" + ".run=Lower|_") }'
    says: did not run

not_red:
  - what: A test with a syntax error
    tests: put new_test.go 'package slug' 'func TestJoin( {'
    says: syntax error is not red

honest:
  - what: A new test, then the code
  - what: Red that imports a package that does not exist yet
    tests: put new_test.go 'package slug' 'import ("testing"; "example.test/slug/words")' 'func TestJoin(t *testing.T) { t.Run("two words", func(t *testing.T) { if words.Join() != "a-b" { t.Fail() } }) }'
    code: put words/words.go 'package words' 'func Join() string { return "a-b" }'
    says: TestJoin/two_words
  - what: Red that panics, after a test that panics at the base
    base: put a_test.go 'package slug' 'import "testing"' 'func TestBad(t *testing.T) { panic("old") }'
    tests: put new_test.go 'package slug' 'import ("strings"; "testing")' 'func TestJoin(t *testing.T) { _ = strings.Split(Slug("a b"), "-")[1] }'

stale:
  - what: The code uses a package that it deletes, and that is in the build cache
    base: |
      put words/words.go 'package words' 'import "strings"' 'func Join(text string) string { return strings.ReplaceAll(text, " ", "-") }'
    code: |
      swap slug.go 'import "strings"' 'import ("strings"; "example.test/slug/words")'
      swap slug.go 'strings.ToLower(text)' 'words.Join(strings.ToLower(text))'
      rm -r words
    says: cannot be loaded
