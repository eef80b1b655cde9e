#!/bin/sh
# The member for every role. It goes by the last word of its task's title, which no other task has.
set -eu
result() { printf '%s\n' "$1" >"$EXEC_LEAD_RESULT"; }
brief_says() { grep -q "$1" "$EXEC_LEAD_BRIEF"; }

# What a person does while this member works.
if mv "$SIDE/meanwhile" "$SIDE/now" 2>/dev/null; then
    (cd "$SIDE/../repo" && sh "$SIDE/now")
fi
if [ -z "$EXEC_LEAD_TASK" ]; then
    result 'status: PASS'
    exit
fi

title=$(sed -n "s/^## Task $EXEC_LEAD_TASK: //p" "$EXEC_LEAD_BRIEF")
word=${title##* }
echo "$title" >>"$SIDE/worked"
if [ -e "$SIDE/hopeless-$word" ] || rm "$SIDE/unlucky-$word" 2>/dev/null; then
    exit 1
elif [ -e "$SIDE/needy-$word" ] && brief_says '^## Missing from'; then
    missing=$(sed -n '/^## Missing from/,$s/^- \([^:]*\): .*/\1/p' "$EXEC_LEAD_BRIEF" | head -n 1)
    result "{status: FAIL, needs: ['$missing']}"
elif [ -e "$SIDE/same-$word" ] && brief_says 'was changed after it had landed'; then
    result '{status: PASS, already_done: Only the words have changed}'
elif [ "$EXEC_LEAD_ROLE" = test-implementer ]; then
    echo "test -f src/$word-$$" >"tests/$word-$$.sh"
else
    echo "$$" >>"src/$word"
    for test in tests/"$word"-*.sh; do
        name=${test#tests/}
        [ ! -f "$test" ] || touch "src/${name%.sh}"
    done
fi
