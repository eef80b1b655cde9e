#!/bin/sh
# Runs each script in tests/ as one test, and writes a JUnit report for the lead.
status=0
echo '<testsuite>' >"$EXEC_LEAD_JUNIT"
for test in tests/*.sh; do
    [ -f "$test" ] || continue
    failure=
    if ! sh -ex "$test"; then
        failure='<failure/>'
        status=1
    fi
    echo "<testcase name=\"$test\" file=\"$test\">$failure</testcase>" >>"$EXEC_LEAD_JUNIT"
done
echo '</testsuite>' >>"$EXEC_LEAD_JUNIT"
exit $status
