#!/bin/sh
# `go test` runs each test program through this script, which keeps its output for git exec-lead.
case $1 in *.test) ;; *) exec "$@" ;; esac

# A `go` that one of the tests starts is no part of this run.
export GOFLAGS="$EXEC_LEAD_GOFLAGS"
record=$(mktemp "$(dirname "$0")/XXXXXXXX")
printf '%s\n%s\n' "$PWD" "$*" >"$record.program"
mark=$(printf '\026')

"$@" -test.v=test2json -test.failfast=false >"$record.log" 2>&1
code=$?

# A panic ends the program, so it is started again without the tests that had begun.
begun=
while [ "$code" != 0 ] && ! grep -q "^$mark--- PASS: $EXEC_LEAD_CANARY" "$record.log"; do
    before=$begun
    begun=$(sed -n "s/^$mark=== RUN  *\([^/]*\)\$/\1/p" "$record.log" | paste -s -d '|' -)
    [ "$begun" != "$before" ] || break
    "$@" -test.v=test2json -test.failfast=false -test.skip="^($begun)\$" >>"$record.log" 2>&1
done
echo "$code" >"$record.exit"
grep -av -e "^$mark===" -e "^$mark *--- PASS" "$record.log" | tr -d "$mark"
exit "$code"
