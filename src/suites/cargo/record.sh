#!/bin/sh
# Cargo runs each test program through this script, which records for git exec-lead what the
# program was to run and what its harness logged. Standard output would not do: the code
# under test can write anything there.
case $1 in */deps/* | */build/*/out/*) ;; *) exec "$@" ;; esac
case " $* " in *" --list "*) exec "$@" ;; esac

# A cargo that one of the tests starts is no part of this run.
unset "$EXEC_LEAD_RUNNER_KEY"
record="$(dirname "$0")/$$"
program=$1
shift
printf '%s\n%s\n' "$program" "$PWD" >"$record.program"

if [ -n "$NEXTEST" ]; then
    printf '%s: test\n' "$2" >"$record.list"
elif grep -qF 'Write logs to the specified file' "$program"; then
    "$program" --list "$@" >"$record.list"
fi
if [ -f "$record.list" ] && { [ -z "$NEXTEST" ] || grep -qF 'Write logs to the specified file' "$program"; }; then
    : >"$record.log"
    set -- --logfile "$record.log" "$@"
fi
"$program" "$@"
code=$?
echo "$code" >"$record.exit"

# Cargo would stop at the first program that fails.
[ -z "$NEXTEST" ] || exit "$code"
