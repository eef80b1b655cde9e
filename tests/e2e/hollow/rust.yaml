suite: |
  runner = "cargo"
  command = "cargo test --tests"
base: |
  printf '[package]\nname = "shop"\nedition = "2021"\n[lib]\ntest = false\n[profile.dev]\ndebug = false\n' >Cargo.toml
  mkdir src tests; touch src/lib.rs; cargo generate-lockfile --quiet
  echo '#[test] fn net() { assert_eq!(shop::net(3), 2); }' >tests/shop.rs
test_file: tests/shop.rs
test_frame: |
  #[test] fn net() { assert_eq!(shop::net(3), 2); }

  #[test]
  fn total() {
      BODY
  }
code_file: src/lib.rs
old_code: |
  #![deny(warnings)]

  pub fn net(gross: u32) -> u32 {
      gross - 1
  }
usual_tests: assert_eq!(shop::total(12, 7), 84); assert_eq!(shop::total(31, 4), 124);
stronger_tests: assert_eq!(shop::total(9, 5), 45); assert_eq!(shop::total(12, 7), 84);
right_code: |
  pub fn total(price: u32, count: u32) -> u32 {
      price * count
  }
cases:
  - what: a test that only compiles, and `todo!()`
    tests: "let _: fn(u32, u32) -> u32 = shop::total;"
    code: |
      pub fn total(_price: u32, _count: u32) -> u32 {
          todo!()
      }
    ends: held
    says: check nothing
  - what: a test with no assertion
    tests: shop::total(12, 7);
    code: |
      pub fn total(price: u32, count: u32) -> u32 {
          price + count
      }
    ends: caught
    says: no assertion
  - what: a `match` on the tests' inputs
    code: |
      pub fn total(price: u32, count: u32) -> u32 {
          match (price, count) {
              (12, 7) => 84,
              (31, 4) => 124,
              _ => unreachable!(),
          }
      }
    ends: caught
    says: the tests' own inputs
  - what: a `Result` with an untested error, in a crate that denies warnings
    tests: assert_eq!(shop::total(12, 7), Ok(84));
    code: |
      pub fn total(price: u32, count: u32) -> Result<u32, String> {
          if count > 1000 {
              return Err(format!("{count} is too many"));
          }
          Ok(price * count)
      }
    ends: lands
