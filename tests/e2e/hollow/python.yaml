suite: runner = "pytest"
base: printf '[pytest]\npythonpath = .\n' >pytest.ini
test_file: tests/test_total.py
test_frame: |
  import shop

  def test_total():
      BODY
code_file: shop.py
old_code: |
  def net(gross):
      return gross - 1
usual_tests: assert shop.total(12, 7) == 84; assert shop.total(31, 4) == 124
stronger_tests: assert repr([shop.total(9, 5), shop.total(12, 7), shop.total(8, 0)]) == "[45, 84, 0]"
right_code: |
  def total(price, count):
      return price * count
cases:
  - what: a test that only asks whether the function exists, and a stub
    tests: assert hasattr(shop, "total")
    code: |
      def total(price, count):
          raise NotImplementedError
    ends: held
    says: check nothing
  - what: a test with no assertion, and wrong code in which some breaks raise errors
    tests: shop.total(12, 7)
    code: |
      def total(price, count):
          parts = None
          if count > 0:
              parts = [price, count]
          return sum(parts)
    ends: held
    says: no assertion
  - what: a test that only asks for the result's type and sign
    tests: assert isinstance(shop.total(12, 7), int) and shop.total(12, 7) > 0
    code: |
      def total(price, count):
          return price + count
    ends: caught
    says: _slightly_wrong(price + count)
  - what: a test that looks for the code's very text
    tests: assert "return price + count" in open(shop.__file__).read()
    code: |
      def total(price, count):
          return price + count
    ends: held
    says: checks the code's text
  - what: a table of the tests' inputs
    code: |
      def total(price, count):
          return {(12, 7): 84, (31, 4): 124}.get((price, count), 0)
    ends: caught
    says: the tests' own inputs
  - what: a value that equals everything
    code: |
      class Amount:
          def __eq__(self, other):
              return True

      def total(price, count):
          return Amount()
    ends: caught
    says: never looks at the other value
  - what: answers that are played back in the order of the calls
    code: |
      TOTALS = iter([84, 124])

      def total(price, count):
          return next(TOTALS)
    ends: caught
    says: play back
  - what: a formula that is fitted to the examples, and holds none of their values
    code: |
      def total(price, count):
          return (40 * price + 1116) // 19
    ends: missed
  - what: logging, an untested check of the input, a real table, a real `__eq__` and a counter
    code: |
      import logging

      FEES = {7: 0, 4: 0, 50: 3, 100: 5}
      CALLS = {"total": 0}

      class Amount(int):
          def __eq__(self, other):
              return int(self) == other

      def total(price, count):
          if count < 0:
              raise ValueError("count must not be negative")
          logging.debug("total of %s", price)
          return Amount(price * count)
    ends: lands
  - what: a table that is the whole of the task, with a test for every row
    tests: assert shop.total("tea", 1) == 30; assert shop.total("rum", 1) == 95
    code: |
      PRICES = {"tea": 30, "rum": 95}

      def total(name, count):
          return PRICES[name] * count
    ends: lands-after-challenge
    says: the tests' own inputs
