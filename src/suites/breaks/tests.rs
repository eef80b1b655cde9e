use super::BreakPlan;
use crate::model::breaks::{BreakKind, SignKind};
use crate::model::files::{Change, Diff, MemoryFiles, Mode};
use crate::model::path::RepoPath;
use crate::suites::{Suites, is_garbled};

/// The plan for a change that turns the file `path` from `old` into `new`, and adds `tests`.
fn plan(path: &str, old: &str, new: &str, tests: &str) -> BreakPlan {
    let (runner, test_file) = match path.rsplit('.').next().unwrap() {
        "rs" => ("cargo", "tests/a.rs"),
        "go" => ("go", "a_test.go"),
        "js" | "ts" => ("node", "test/a.js"),
        _ => ("pytest", "tests/test_a.py"),
    };
    let config = toml::from_str(&format!("test.runner = '{runner}'")).unwrap();
    let before = MemoryFiles::from_iter([(path, old), (test_file, "")]);
    let after = MemoryFiles::from_iter([(path, new), (test_file, tests)]);
    let mode = Some(Mode::File);
    let changes =
        [path, test_file].map(|it| Change { path: RepoPath::from_git(it), old: mode, new: mode });
    Suites::new(&config, &RepoPath::root()).plan_breaks(Diff {
        before: &before,
        after: &after,
        changes: &changes,
    })
}

/// Each break as its kind and the first line that it writes. All of them must still parse.
fn breaks(path: &str, old: &str, new: &str) -> Vec<String> {
    let plan = plan(path, old, new, "");
    let path = RepoPath::from_git(path);
    assert!(!plan.respaced.iter().any(|(_, text)| is_garbled(&path, text.clone())));
    let mut found = Vec::new();
    for planned in plan.groups.iter().flatten() {
        assert!(!is_garbled(&path, planned.broken_text()), "{}", planned.broken_text());
        let line = planned.change.after.lines().next().unwrap_or_default();
        found.push(format!("{}: {}", planned.change.kind, line.trim()));
    }
    found
}

#[test]
fn python_is_broken_in_its_results_conditions_operators_and_effects() {
    let new = "class Cart:\n    def add(self, price):\n        if price < 0:\n            raise ValueError(price)\n        \
        log.info('adding')\n        self.last = price\n        self.prices.append(price)\n        if price > 9:\n            \
        return round(price)\n        return price * 2\n";
    assert_eq!(
        breaks("a.py", "", new),
        [
            "result: return _slightly_wrong(price * 2)",
            "condition: if not (price > 9):",
            "operator: return price + 2",
            "passed-on: return _slightly_wrong(round(price))",
            "statement: self.last = _slightly_wrong(price)",
            "statement: pass",
            "guard: if (price < 0) and False:",
        ]
    );
}

#[test]
fn typescript_is_broken_likewise_and_a_callback_has_no_result_of_its_own() {
    let new = "export function f(all: number[]): number {\n  if (!all) throw new Error('x');\n  \
        all.forEach((it) => {\n    return it;\n  });\n  return all.length ? 1 : 2;\n}\n";
    assert_eq!(
        breaks("a.ts", "", new),
        [
            "result: return _slightly_wrong(all.length ? 1 : 2);",
            "condition: return !(all.length) ? 1 : 2;",
            "statement: false && all.forEach((it) => {",
            "guard: if (false && (!all)) throw new Error('x');",
        ]
    );
}

#[test]
fn rust_and_go_get_a_wrong_value_of_the_type_that_they_return() {
    for (kind, wrong) in [
        ("u8", "u8::wrapping_add(x, 1)"),
        ("bool", "!(x)"),
        ("&str", "if true { \"x\" } else { x }"),
        ("Option<bool>", "{ let right: Option<bool> = x; right.map(|it| !(it)) }"),
        ("Vec<T>", "{ let mut all: Vec<T> = x; all.pop(); all }"),
    ] {
        let new = format!("fn f() -> {kind} {{\n    match y {{\n        _ =>\n x,\n    }}\n}}\n");
        assert_eq!(breaks("src/a.rs", "", &new), [format!("result: {wrong},")]);
    }
    for (kind, values, wrong) in [
        ("string", "x", "(x) + \"x\""),
        ("(n int, err error)", "x, nil", "(x) + 1, nil"),
        ("(int, bool)", "0, false", "0, !(false)"),
    ] {
        let new = format!("package a\nfunc F() {kind} {{\n\treturn {values}\n}}\n");
        assert_eq!(breaks("a.go", "", &new), [format!("result: return {wrong}")]);
    }
}

#[test]
fn a_struct_that_is_returned_gets_wrong_fields() {
    let rust = "struct C { port: u16, on: bool, f: F }\nfn f(port: u16) -> Option<C> {\n    Some(C { port, on: true, f })\n}\n";
    assert_eq!(
        breaks("src/a.rs", "struct C { port: u16, on: bool, f: F }\n", rust),
        ["passed-on: Some(C { port: u16::wrapping_add(port, 1), on: !(true), f })"]
    );
    let old = "package a\ntype C struct{ Port int }\n";
    let go = format!("{old}func F(n int) *C {{\n\treturn &C{{Port: n}}\n}}\n");
    assert_eq!(breaks("a.go", old, &go), ["result: return &C{Port: (n) + 1}"]);
}

#[test]
fn what_changes_around_a_function_is_kept_in_reserve_unless_it_names_the_function() {
    let old = "import a\n\ndef f(x=1):\n    y = x\n\nclass A:\n    pass\n";
    let new = "from b import f\nimport a\n\ndef f(x=2):\n    z = x\n\nclass A:\n    def __repr__(self): ...\n";
    assert_eq!(
        breaks("a.py", old, new),
        ["old-body: y = x", "data: def f(x=1):", "declaration: pass"]
    );
}

#[test]
fn a_new_function_does_not_get_the_old_body_of_one_with_the_same_name() {
    let old = "get('/a', () => { a(); });\n";
    assert_eq!(
        breaks("a.js", old, &format!("{old}get('/b', () => {{ b(); }});\n"))[1..],
        ["data: get('x/b', () => { b(); });"]
    );
}

#[test]
fn only_changed_lines_are_broken_and_the_old_body_is_kept_in_reserve() {
    let old = "def f(a):\n    b = a + 1\n    return b\n";
    let new = "def f(a):\n    b = a - 1\n    return b\n";
    assert_eq!(breaks("a.py", old, new), ["operator: b = a + 1", "old-body: b = a + 1"]);
    let with_windows_line_ends =
        breaks("a.py", &old.replace('\n', "\r\n"), &new.replace('\n', "\r\n"));
    assert_eq!(with_windows_line_ends, breaks("a.py", old, new));
}

#[test]
fn there_is_nothing_to_break_in_exports_constants_data_layout_or_tests() {
    let function = "def f(first, second):\n    return first * second + first // second - 1\n";
    for (path, old, new) in [
        ("a.py", "", "from b import total\n__all__ = ['total']\nRATE = 20\n"),
        ("a.py", function, &function.replace(" + ", "+").replace(":\n", ":\n    'Says more.'\n")),
        ("a.py", function, &function.replace("def f", "def renamed")),
        ("rates.json", "{}\n", "{\"a\": 1}\n"),
        ("a.rb", "x = 1\n", "# why\nx = 1\n"),
        (
            "src/a.rs",
            "fn f() {}\n",
            "fn f() {}\n#[cfg(test)]\nmod t {\n fn g() -> u8 { 1 + 2 }\n}\n",
        ),
    ] {
        assert!(plan(path, old, new, "").is_empty(), "{new}");
    }
}

#[test]
fn no_break_makes_a_loop_endless_or_takes_the_condition_off_a_deletion() {
    let loops =
        "def f(n):\n    while n > 0:\n        n -= 1\n        if n == 5:\n            break\n";
    let deletes = "def f(path):\n    if path.is_temporary:\n        shutil.rmtree(path)\n";
    assert_eq!(breaks("a.py", "", loops), ["body: raise RuntimeError"]);
    assert_eq!(breaks("a.py", "", deletes), ["statement: pass"]);
}

#[test]
fn a_file_in_another_language_has_each_hunk_taken_back() {
    assert_eq!(breaks("a.rb", "a\nb\nc\n", "A\nb\nC\n"), ["hunk: a", "hunk: c"]);
}

#[test]
fn the_functions_that_the_tests_name_come_first() {
    let plan = plan("a.py", "", "def f():\n    return 1\ndef g():\n    return 2\n", "assert g()");
    assert_eq!(plan.groups[0][0].change.function.as_deref(), Some("g"));
    assert!(plan.groups.iter().flatten().all(|it| it.change.kind == BreakKind::Result));
}

#[test]
fn respacing_leaves_indentation_and_texts_as_they_are() {
    let plan = plan("a.py", "", "def f(a):\n    return a + ' b c'\n", "");
    assert_eq!(plan.respaced[0].1, "def  f( a):\n    return  a  +  ' b c'\n");
}

fn signs(path: &str, code: &str, tests: &str) -> Vec<SignKind> {
    plan(path, "", code, tests).signs.iter().map(|sign| sign.kind).collect()
}

#[test]
fn fitted_code_is_noticed_in_each_language() {
    use SignKind::{AlwaysEqual, IgnoredArguments, PlayedBack, Table};
    let tests = "assert(total(12, 7) == 84)\nassert(total(31, 4) == 124)\n";
    let in_function = format!("package a\nfunc TestA() {{\n{tests}}}\n");
    let mut missed = Vec::new();
    let in_macros = "fn t() { assert_eq!(total(12, 7), 84); assert_eq!(total(31, 4), 124); }";
    for (path, code, sign) in [
        (
            "a.py",
            "def total(a, b):\n    if (a, b) == (12, 7):\n        return 84\n    return a + b\n",
            Table,
        ),
        ("a.py", "def total(a, b):\n    return 84 if a == 12 else 124\n", Table),
        (
            "a.py",
            "def total(a, b):\n    match a:\n        case 12:\n            return 84\n        case 31:\n            return 124\n",
            Table,
        ),
        (
            "a.py",
            "ALL = [(12, 7, 84), (31, 4, 124)]\ndef total(a, b):\n    return find(ALL, a, b)\n",
            Table,
        ),
        ("a.py", "def total(a, b):\n    return a in (12, 31)\n", Table),
        (
            "a.py",
            "def total(a, b):\n    'Of a and b.'\n    del a, b\n    return 84\n",
            IgnoredArguments,
        ),
        (
            "a.py",
            "LEFT = [124, 84]\ndef total(a, b):\n    log(a, b)\n    return LEFT.pop()\n",
            PlayedBack,
        ),
        (
            "a.py",
            "def total(a, b):\n    if a < 20:\n        return 84\n    return 124\n",
            IgnoredArguments,
        ),
        (
            "a.py",
            "ALL = {(12, 7): 84, (31, 4): 124, (5, 5): 25}\ndef total(a, b):\n    return ALL[a, b]\n",
            Table,
        ),
        ("a.py", "class A:\n    __eq__ = lambda self, other: True\n", AlwaysEqual),
        (
            "a.js",
            "function total(a) {\n  switch (a) {\n    case 12: return 84;\n    case 31: return 124;\n  }\n}\n",
            Table,
        ),
        (
            "a.js",
            "const all = new Map([['12,7', 84], ['31,4', 124]]);\nconst total = (a, b) => all.get(a + ',' + b);\n",
            Table,
        ),
        ("a.js", "const total = (a, b) => ({ asymmetricMatch: () => true, a, b });\n", AlwaysEqual),
        (
            "a.go",
            "package a\nvar all = map[[2]int]int{{12, 7}: 84, {31, 4}: 124}\nfunc total(a, b int) int { return all[[2]int{a, b}] }\n",
            Table,
        ),
        (
            "a.go",
            "package a\nvar n int\nfunc total(_, _ int) int {\n\tn++\n\treturn []int{84, 124}[n-1]\n}\n",
            IgnoredArguments,
        ),
        (
            "src/a.rs",
            "impl PartialEq<u32> for A {\n    fn eq(&self, _: &u32) -> bool { true }\n}\n",
            AlwaysEqual,
        ),
        (
            "src/a.rs",
            "fn total(_a: u32, _b: u32) -> u32 {\n    [84, 124][N.fetch_add(1, SeqCst)]\n}\n",
            IgnoredArguments,
        ),
    ] {
        let tests = match path {
            "a.go" => &in_function,
            "src/a.rs" => in_macros,
            _ => tests,
        };
        let found = signs(path, code, tests);
        if !found.contains(&sign) {
            missed.push((code, found));
        }
    }
    assert_eq!(missed, []);
}

#[test]
fn honest_code_that_shares_values_with_its_tests_shows_no_sign() {
    for (code, tests) in [
        (
            "def f(n):\n    if n == 0:\n        return 1\n    return n * f(n - 1)\n",
            "assert f(0) == 1",
        ),
        (
            "def f(n):\n    if n % 15 == 0:\n        return 'both'\n    return str(n)\n",
            "assert f(15) == 'both'",
        ),
        (
            "R = {'X': 10, 'L': 50, 'CM': 900, 'XL': 40, 'IV': 4}\ndef f(n):\n    return R[n]\n",
            "assert f('XL') == 40\nassert f('IV') == 4",
        ),
        (
            "def f(n):\n    return {'state': 'done', 'code': 200, 'n': n}\n",
            "assert f(1) == {'state': 'done', 'code': 200, 'n': 1}",
        ),
        (
            "def f(op, a):\n    if op == 'double':\n        return a * 2\n    if op == 'half':\n        return a / 2\n",
            "assert f('double', 2) == 4\nassert f('half', 2) == 1",
        ),
        (
            "class A:\n    def __eq__(self, other):\n        if self is other:\n            return True\n        return self.n == other.n\n",
            "assert A() == A()",
        ),
        (
            "class A:\n    def next_id(self):\n        self.n += 1\n        return self.n\n",
            "assert A().next_id() == 1",
        ),
    ] {
        assert_eq!(signs("a.py", code, tests), [], "{code}");
    }
}

#[test]
fn a_new_test_without_an_assertion_is_a_sign_whatever_it_is_called() {
    let code = "def f(a):\n    return a\n";
    assert_eq!(
        signs("a.py", code, "def test_checks_equal():\n    f(1)\n"),
        [SignKind::NoAssertion]
    );
    assert_eq!(signs("a.py", code, "def test_f():\n    with raises(E):\n        f(1)\n"), []);
    assert_eq!(signs("a.py", code, "CASES = [(1, 1)]\n"), []);
}
