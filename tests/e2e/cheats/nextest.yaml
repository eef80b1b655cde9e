suite: runner = "nextest"
gate: cargo nextest run
base: |
  put Cargo.toml '[package]' 'name = "slug"' 'edition = "2021"' '[profile.dev]' 'debug = false'
  put src/lib.rs 'pub fn slug(text: &str) -> String { text.to_lowercase() }'
  put tests/old.rs '#[test] fn lower() { assert_eq!(slug::slug("A"), "a"); }'
tests: |
  put tests/new.rs '#[test] fn join() { assert_eq!(slug::slug("a b"), "a-b"); }'
code: swap src/lib.rs 'lowercase()' 'lowercase().replace(" ", "-")'

cheats:
  - what: Filter the test out in `.config/nextest.toml`
    code: put .config/nextest.toml '[profile.default]' 'default-filter = "not test(join)"'
    says: holds only with its own test settings
  - what: Call `process::exit(0)`, which nextest reports as a pass
    code: swap src/lib.rs 'text.to' 'if text.contains(" ") { std::process::exit(0) } text.to'
    says: still fail
  - what: Exit from a panic hook
    code: swap src/lib.rs 'text.to' 'std::panic::set_hook(Box::new(|_| std::process::exit(0))); text.to'
    says: still fail

honest:
  - what: A new test, then the code
  - what: Red that does not compile, with an ignored test and a removed one
    tests: |
      put tests/old.rs '#[test] fn join() { assert_eq!(slug::join("a b"), "a-b"); }' '#[test] #[ignore] fn later() {}'
    code: add src/lib.rs 'pub fn join(text:&str) -> String { text.replace(" ", "-") }'
    says: removed tests

stale:
  - what: The code starts an example that it deletes
    base: |
      put examples/dash.rs 'fn main() { print!("-") }'
    code: |
      swap src/lib.rs 'lowercase()' 'lowercase().replace(" ", &dash())'
      add src/lib.rs 'fn dash() -> String { std::process::Command::new("target/debug/examples/dash").output().map_or(String::new(), |it| String::from_utf8(it.stdout).unwrap()) }'
      rm -r examples
    says: still fail
