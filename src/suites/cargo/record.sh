#!/bin/sh
# Cargo runs each test program through this script, which records for git exec-lead what the
# program was to run and what its harness logged. Standard output would not do: the code
# under test can write anything there.
case $1 in */deps/* | */build/*/out/*) ;; *) exec "$@" ;; esac
here=$(dirname "$0")

# The root file of the program's target comes first in its dependency file, written from the
# package's folder or from one above.
is_selected() {
    first=$(sed -e 's/^[^:]*: //' -e 's/\([^\\]\) .*/\1/' -e 's/\\ / /g' -e q "$1.d") || return 0
    package=$(pwd -P)
    folder=$package
    while [ -n "$folder" ]; do
        case $folder/$first in "$package"/*) [ -f "$folder/$first" ] && break ;; esac
        folder=${folder%/*}
    done
    while IFS= read -r unit; do
        case $folder/$first in "$unit" | "$unit"/*) return 0 ;; esac
    done <"$here/selected"
    [ -z "$folder" ]
}

# A program with a harness of its own takes no names and has no log, and is judged by its exit code.
has_harness() { grep -qF 'Write logs to the specified file' "$1"; }

# nextest runs only what a program has listed, so for it the listing is the place to select.
case " $* " in *" --list "*) lists=yes ;; *) lists= ;; esac
if [ -f "$here/selected" ] && { [ -n "$lists" ] || [ -z "$NEXTEST" ]; }; then
    is_selected "$1" || exit 0
    if has_harness "$1"; then
        while IFS= read -r name; do set -- "$@" "$name"; done <"$here/names"
    fi
fi
[ -z "$lists" ] || exec "$@"

# A cargo that one of the tests starts is no part of this run.
unset "$EXEC_LEAD_RUNNER_KEY"
[ -z "$EXEC_LEAD_RUSTDOC" ] || export RUSTDOC="$EXEC_LEAD_RUSTDOC"
record=$(mktemp "$here/XXXXXXXX")
program=$1
shift
printf '%s\n%s\n' "$program" "$PWD" >"$record.program"

has_harness "$program" && : >"$record.log"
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
[ -n "$NEXTEST" ] || exit 0

# Where the command asks nextest for retries, the last try counts, and is marked as a later one.
try=${NEXTEST_ATTEMPT:-1}
[ "$try" = 1 ] || : >"$record.retried"
[ "$code" = 0 ] || [ "$try" = "${NEXTEST_TOTAL_ATTEMPTS:-1}" ] || rm "$record.program"
exit "$code"
