#!/bin/sh
# Written by `git exec-lead hooks install`. `git exec-lead hooks uninstall` puts back what was here.
hook='@HOOK@'
installed='@PROGRAM@'
folder=./$0
case $0 in /*) folder=$0 ;; esac
folder=${folder%/*}
kept=$folder/$hook.before-exec-lead
# Another hook may be a link to this file, meant for the one that was here.
called=${0##*/}
called=${called%%.*}

# Both this hook and the one before it need what git writes to them.
input=
links=
if [ "$called" != pre-commit ]; then
    input=$(cat)
fi
give_input() { [ -z "$input" ] || printf '%s\n' "$input"; }

# The hook that was here runs first, since it may change what is staged.
if [ -x "$kept" ]; then
    if grep -Eq 'basename|##\*/|argv\[0\]' "$kept"; then
        # It may go by its own name, so it runs under that name, among links to its neighbours.
        links=$(mktemp -d) || exit
        trap 'rm -rf "$links"' EXIT
        ln -s "$(cd "$folder" && pwd)"/* "$links"
        mv -f "$links/$hook.before-exec-lead" "$links/$called"
        kept=$links/$called
    fi
    give_input | "$kept" "$@" || exit
fi
[ "$called" = "$hook" ] || exit 0

# An editor may run git with a PATH of its own.
program=git-exec-lead
if ! command -v "$program" >/dev/null; then
    program=$installed
    if [ ! -x "$program" ]; then
        echo "warning: git-exec-lead is not installed, so its $hook hook checked nothing" >&2
        exit 0
    fi
fi
[ -n "$input$links" ] || exec "$program" hooks run "$hook" </dev/null
give_input | "$program" hooks run "$hook"
