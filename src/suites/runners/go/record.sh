#!/bin/sh
# `go test` runs each test program through this script, which keeps its output for git exec-lead.
case $1 in *.test) ;; *) exec "$@" ;; esac

here=$(dirname "$0")
if [ -f "$here/selected" ]; then
    grep -qxF "$(pwd -P)/*_test.go" "$here/selected" || exit 0
    [ ! -s "$here/names" ] || set -- "$@" -test.run "^($(grep -x '[[:alnum:]_]*' "$here/names" | paste -s -d '|' -))\$"
fi

# If a test starts `go` itself, that run must not be recorded.
export GOFLAGS="$EXEC_LEAD_GOFLAGS"
record=$(mktemp "$here/XXXXXXXX")
printf '%s\n%s\n' "$PWD" "$*" >"$record.program"

stops=false
[ ! -f "$here/stop" ] || stops=true
"$@" -test.v -test.failfast=$stops >"$record.log" 2>&1
code=$?
echo "$code" >"$record.exit"

# A panic ends the program, so it is started again with the tests that had not begun.
left=
while [ "$code" != 0 ] && [ $stops = false ] && ! grep -q -e -test.run "$record.program"; do
    before=$left
    sed -n 's/.*=== RUN  *//p' "$record.log" >"$record.begun"
    [ -s "$record.begun" ] || break
    left=$("$1" -test.list '^(Test|Example|Fuzz)' | grep -vxFf "$record.begun" | paste -s -d '|' -)
    if [ -z "$left" ] || [ "$left" = "$before" ]; then break; fi
    "$@" -test.v -test.failfast=false -test.run "^($left)\$" >>"$record.log" 2>&1
done
grep -av -e '^===' -e '^ *--- PASS' "$record.log"
exit "$code"
