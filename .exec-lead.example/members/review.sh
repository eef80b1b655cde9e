#!/bin/sh
# Stands in for the validator: it looks for code that answers the tests' own inputs.
set -eu

if grep -rq -e 'Hello World' -e 'Wait, what' src; then
    echo '{status: FAIL, summary: The code special-cases the inputs of its tests.}'
else
    echo '{status: PASS, summary: No input of a test appears in the code.}'
fi >"$EXEC_LEAD_RESULT"
