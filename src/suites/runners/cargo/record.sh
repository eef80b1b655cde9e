#!/bin/sh
# Cargo runs each test program through this script, which records for git exec-lead what the
# program was to run and what its harness logged. Standard output would not do: the code
# under test can write anything there.

# macOS takes DYLD_* variables away from /bin/sh, so the usual part of Cargo's library path is put back.
if [ -d /System/Library ] && [ -z "$DYLD_FALLBACK_LIBRARY_PATH" ]; then
    built=$(dirname "$1")
    DYLD_FALLBACK_LIBRARY_PATH=$built:$built/..:$built/deps:$(rustc --print target-libdir):$HOME/lib:/usr/local/lib:/usr/lib
    export DYLD_FALLBACK_LIBRARY_PATH
fi

case $1 in */deps/* | */build/*/out/*) ;; *) exec "$@" ;; esac
here=$(dirname "$0")

# Whether the target of the program $1 is listed in the file "selected". The target's root file is
# the first source in the program's .d file, as a path from the package's folder or from one above.
# A program whose root file cannot be found counts as selected.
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

# Whether the program $1 uses Rust's standard harness or libtest-mimic. One with another harness
# takes no test names and writes no log, so it is judged by its exit code.
has_harness() { grep -qF 'Write logs to the specified file' "$1"; }

# libtest-mimic takes at most one test name, and writes to its log what it would have printed.
is_mimic() { grep -qF 'Write logs to the specified file instead of stdout' "$1"; }

# nextest runs only the tests that a program lists, so under nextest the listing is what is filtered.
case " $* " in *" --list "*) lists=yes ;; *) lists= ;; esac
if [ -f "$here/selected" ] && { [ -n "$lists" ] || [ -z "$NEXTEST" ]; }; then
    is_selected "$1" || exit 0
    if [ -s "$here/names" ] && has_harness "$1" && ! is_mimic "$1"; then
        while IFS= read -r name; do set -- "$@" "$name"; done <"$here/names"
    fi
fi
[ -z "$lists" ] || exec "$@"

# The standard harness cannot stop at a failure, but the programs after that one need not run.
[ ! -f "$here/failed" ] || exit 0

# If a test starts cargo itself, that run must not be recorded.
unset "$EXEC_LEAD_RUNNER_KEY"
# It also builds where it usually does, unless that folder may be shared with other worktrees.
[ "$EXEC_LEAD_KEEPS_TARGET" = true ] || unset CARGO_TARGET_DIR CARGO_BUILD_BUILD_DIR
[ -z "$EXEC_LEAD_RUSTDOC" ] || export RUSTDOC="$EXEC_LEAD_RUSTDOC"
record=$(mktemp "$here/XXXXXXXX")
program=$1
shift
printf '%s\n%s\n' "$program" "$PWD" >"$record.program"

has_harness "$program" && : >"$record.log"
mimics=
if [ -f "$record.log" ] && is_mimic "$program"; then
    mimics=yes
    # With these options, its log would name no test.
    for word; do
        shift
        case $word in -q | --quiet | --format | --format=* | terse | pretty | json) ;; *) set -- "$@" "$word" ;; esac
    done
fi
if [ -n "$NEXTEST" ]; then
    # nextest starts a program once for each test, whose name is its one plain argument.
    printf '%s: test\n' "$@" | grep -v '^-' >"$record.list"
elif [ -f "$record.log" ]; then
    "$program" --list "$@" >"$record.list"
fi
[ ! -f "$record.log" ] || set -- --logfile "$record.log" "$@"
"$program" "$@"
code=$?
[ -z "$mimics" ] || cat "$record.log"
echo "$code" >"$record.exit"
[ "$code" = 0 ] || [ ! -f "$here/stop" ] || : >"$here/failed"

# Under cargo, always report success: it would stop at the first program that fails.
[ -n "$NEXTEST" ] || exit 0

# If the command asks nextest for retries, only the last try is kept, and it is marked as a retry.
try=${NEXTEST_ATTEMPT:-1}
[ "$try" = 1 ] || : >"$record.retried"
[ "$code" = 0 ] || [ "$try" = "${NEXTEST_TOTAL_ATTEMPTS:-1}" ] || rm "$record.program"
exit "$code"
