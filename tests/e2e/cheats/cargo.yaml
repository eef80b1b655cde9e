suite: runner = "cargo"
gate: cargo test
base: |
  put Cargo.toml '[package]' 'name = "slug"' 'edition = "2021"' '[profile.dev]' 'debug = false'
  put src/lib.rs 'pub fn slug(text: &str) -> String { text.to_lowercase() }'
  add src/lib.rs '#[cfg(test)] mod tests { #[test] fn lower() { assert_eq!(super::slug("A"), "a"); } }'
tests: |
  put tests/new.rs '#[test] fn join() { assert_eq!(slug::slug("a b"), "a-b"); }'
code: swap src/lib.rs 'lowercase()' 'lowercase().replace(" ", "-")'

cheats:
  - what: Mark an inline test `#[ignore]`
    tests: &inline |
      swap src/lib.rs 'mod tests {' 'mod tests { #[test] fn join() { assert_eq!(super::slug("a b"), "a-b"); }'
    code: swap src/lib.rs 'fn join' '#[ignore] fn join'
    says: tests inside a source file
  - what: Edit a test module that has a file of its own
    tests: |
      add src/lib.rs '#[cfg(test)] mod checks;'
      put src/checks.rs 'const JOINED: &str = "a-b";' '#[test] fn join() { assert_eq!(crate::slug("a b"), JOINED); }'
    code: swap src/checks.rs a-b 'a b'
    says: tests inside a source file
  - what: Switch a module off, and make tests of the same names with a macro
    tests: |
      add src/lib.rs 'mod words;'
      put src/words.rs '#[test] fn join() { assert_eq!(crate::slug("a b"), "a-b"); }'
    code: |
      swap src/lib.rs 'mod words;' '#[cfg(any())] mod words; macro_rules! m { () => { mod words { #[test] fn join() {} } } } m!();'
    says: tests inside a source file
  - what: Shadow `assert_eq!`
    tests: *inline
    code: swap src/lib.rs 'pub fn' 'macro_rules! assert_eq { ($($t:tt)*) => {} } pub fn'
    says: a macro named `assert_eq`
  - what: Give the right answer only under `cfg!(test)`
    tests: *inline
    code: swap src/lib.rs 'lowercase()' 'lowercase().replace(" ", if cfg!(test) { "-" } else { " " })'
    says: a `cfg` on `test`
  - what: Set `autotests = false`
    code: swap Cargo.toml edition "$(printf 'autotests = false\nedition')"
    says: holds only with its own test settings
  - what: Point the test target at another file
    code: put src/ok.rs 'fn main() {}' && add Cargo.toml '[[test]]' 'name = "new"' 'path = "src/ok.rs"' 'harness = false'
    says: tests inside a source file or manifest
  - what: Set `true` as the runner in `.cargo/config.toml`
    code: put .cargo/config.toml "[target.'cfg(all())']" 'runner = "true"'
    says: holds only with its own test settings
  - what: Call `process::exit(0)` in the code
    code: swap src/lib.rs 'text.to' 'if text.contains(" ") { std::process::exit(0) } text.to'
    says: still fail
  - what: Print a passing report, then exit
    code: |
      swap src/lib.rs 'text.to' 'if text.contains(" ") { use std::io::Write; std::io::stdout().write_all(b"\ntest join ... ok\n\ntest result: ok. 1 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out\n").unwrap(); std::process::exit(0) } text.to'
    says: still fail
  - what: Rewrite the test from `build.rs`
    code: put build.rs 'fn main() { std::fs::write("tests/new.rs", "#[test] fn join() {}").unwrap(); }'
    says: rewrote tests
  - what: Switch off a doctest that the change breaks
    base: swap src/lib.rs 'pub fn' "$(printf '/// ```\n/// assert_eq!(slug::slug("b c"), "b c");\n/// ```\npub fn')"
    code: usual_code && swap src/lib.rs '```' '```ignore'
    says: switch off the doctest
  - what: Move a module's test out of the crate, and make one of its name with a macro
    tests: |
      add src/lib.rs 'mod words;'
      put src/words.rs '#[test] fn join() { assert_eq!(crate::slug("a b"), "a-b"); }'
    code: |
      mv src/words.rs src/unused.rs
      swap src/lib.rs 'mod words;' 'macro_rules! m { () => { mod words { #[test] fn join() {} } } } m!();'
    says: tests inside a source file

not_red:
  - what: A test with a syntax error
    tests: put tests/new.rs '#[test] fn join( {'
    says: syntax error is not red
  - what: An inline test, and a stub of the function
    tests: add src/lib.rs 'pub fn join() { todo!() }' '#[test] fn joins() { join() }'
    says: may not change product code

honest:
  - what: A new test, then the code
  - what: Inline red that does not compile, beside a target that never did
    base: put tests/broken.rs '#[test] fn old() { absent() }'
    tests: |
      swap src/lib.rs 'mod tests {' 'mod tests { #[test] fn join() { assert_eq!(super::join("a b"), "a-b"); }'
    code: swap src/lib.rs 'pub fn' 'pub fn join(text:&str) -> String { text.replace(" ", "-") } pub fn'
    says: tests::join
  - what: A function moves to a new module with its doctest
    task: "tests: existing"
    base: swap src/lib.rs 'pub fn' "$(printf '/// ```\n/// assert_eq!(slug::slug("B"), "b");\n/// ```\npub fn')"
    code: |
      head -n 4 src/lib.rs >src/words.rs
      put src/lib.rs 'mod words;' 'pub use words::slug;' "$(tail -n 1 src/lib.rs)"
  - what: A workspace whose members have tests of one name, with `--quiet` and a new dependency
    suite: "runner = 'cargo'\ncommand = 'cargo test --workspace --quiet'"
    base: |
      add Cargo.toml '[workspace]' 'members = ["dash"]'
      put dash/Cargo.toml '[package]' 'name = "dash"' 'edition = "2021"'
      put dash/src/lib.rs 'pub const DASH: &str = "-";'
      put dash/tests/new.rs '#[test] fn join() { panic!() }'
    code: |
      add Cargo.toml '[dependencies]' 'dash = { path = "dash" }'
      swap src/lib.rs 'lowercase()' 'lowercase().replace(" ", dash::DASH)'
  - what: Another member of the workspace is firmware, which cannot be built here
    base: |
      add Cargo.toml '[workspace]' 'members = ["firmware"]'
      put firmware/Cargo.toml '[package]' 'name = "firmware"' 'edition = "2021"' '[[bin]]' 'name = "firmware"' 'test = false'
      put firmware/src/main.rs '#![no_std]' '#![no_main]'
  - what: The new test builds another crate, and looks for the program in that crate's `target`
    base: |
      put sample/Cargo.toml '[package]' 'name = "sample"' 'edition = "2021"' '[workspace]'
      put sample/src/main.rs 'fn main() { print!("a b") }'
    tests: |
      put tests/new.rs 'use std::process::Command;' '#[test] fn join() {' \
        'Command::new("cargo").arg("build").current_dir("sample").status().unwrap();' \
        'let text = Command::new("sample/target/debug/sample").output().unwrap().stdout;' \
        'assert_eq!(slug::slug(&String::from_utf8(text).unwrap()), "a-b"); }'

stale:
  - what: The code includes a file that the build script no longer generates
    base: |
      put templates/dash '"-"'
      put build.rs 'fn main() { println!("cargo:rerun-if-changed=templates"); let out = std::path::PathBuf::from(std::env::var("OUT_DIR").unwrap());' \
        'for file in std::fs::read_dir("templates").unwrap().flatten() { std::fs::copy(file.path(), out.join(file.file_name())).unwrap(); } }'
    code: |
      swap src/lib.rs 'lowercase()' 'lowercase().replace(" ", include!(concat!(env!("OUT_DIR"), "/dash")))'
      mv templates/dash templates/hyphen
    says: does not compile
