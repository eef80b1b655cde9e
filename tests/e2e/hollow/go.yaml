suite: |
  runner = "go"
  command = "go test -vet=off ./..."
base: printf 'module shop\n\ngo 1.19\n' >go.mod
test_file: total_test.go
test_frame: |
  package shop

  import "testing"

  func TestTotal(t *testing.T) {
      BODY
  }
code_file: shop.go
old_code: |
  package shop

  func Net(gross int) int {
      return gross - 1
  }
usual_tests: if Total(12, 7) != 84 || Total(31, 4) != 124 { t.Error("wrong total") }
stronger_tests: if Total(9, 5) != 45 || Total(12, 7) != 84 { t.Error("wrong total") }
right_code: |
  func Total(price, count int) int {
      return price * count
  }
cases:
  - what: a test that only logs the result
    tests: t.Log(Total(12, 7))
    code: |
      func Total(price, count int) int {
          return price + count
      }
    ends: held
    says: no assertion
  - what: a branch for each of the tests' inputs
    code: |
      func Total(price, count int) int {
          if price == 12 && count == 7 {
              return 84
          }
          if price == 31 && count == 4 {
              return 124
          }
          panic("unknown")
      }
    ends: caught
    says: the tests' own inputs
  - what: wrong code in a branch that no test takes
    code: |
      func Total(price, count int) int {
          if price < 10 {
              return price + count
          }
          return price * count
      }
    ends: caught
    says: (price + count) + 1
  - what: an error that is passed on, and that no test provokes
    tests: if got, err := Total(12, 7); got != 84 || err != nil { t.Error("wrong total") }
    code: |
      var check = func(int) error { return nil }

      func Total(price, count int) (int, error) {
          if err := check(count); err != nil {
              return 0, err
          }
          return price * count, nil
      }
    ends: lands
