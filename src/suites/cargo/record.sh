#!/bin/sh
# Cargo runs each test program through this script, which records for git exec-lead what the
# program was to run and what its harness logged. Standard output would not do: the code
# under test can write anything there.
case $1 in */deps/* | */build/*/out/*) ;; *) exec "$@" ;; esac
case " $* " in *" --list "*) exec "$@" ;; esac

# A cargo that one of the tests starts is no part of this run.
unset "$EXEC_LEAD_RUNNER_KEY"
record=$(mktemp "$(dirname "$0")/XXXXXXXX")
program=$1
shift
printf '%s\n%s\n' "$program" "$PWD" >"$record.program"

# A program with a harness of its own has no log, and is judged by its exit code.
grep -qF 'Write logs to the specified file' "$program" && : >"$record.log"
if [ -n "$NEXTEST" ]; then
    # nextest starts a program once for each test, whose name is its one plain argument.
    printf '%s: test\n' "$@" | grep -v '^-' >"$record.list"
elif [ -f "$record.log" ]; then
    "$program" --list "$@" >"$record.list"
fi
[ ! -f "$record.log" ] || set -- --logfile "$record.log" "$@"
"$program" "$@"
code=$?
echo "$code" >"$record.exit"

# Cargo would stop at the first program that fails.
[ -z "$NEXTEST" ] || exit "$code"
