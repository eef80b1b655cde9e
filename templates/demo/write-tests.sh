#!/bin/sh
# A scripted test author. A real member would read its task from the file $EXEC_LEAD_BRIEF.
set -eu

mkdir -p tests
case $EXEC_LEAD_TASK in
lower)
    cat <<'END'
. src/slug.sh
test "$(slug "Hello World")" = "hello-world"
END
    ;;
punctuation)
    cat <<'END'
. src/slug.sh
test "$(slug "Wait, what?!")" = "wait-what"
END
    ;;
minutes)
    cat <<'END'
. src/reading.sh
test "$(minutes "$(seq 201)")" = 2
END
    ;;
esac >"tests/$EXEC_LEAD_TASK.sh"
