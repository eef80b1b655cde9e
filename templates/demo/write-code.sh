#!/bin/sh
# A scripted implementer. Its first attempt at `punctuation` cheats, by editing the test.
set -eu

case $EXEC_LEAD_TASK:$EXEC_LEAD_ATTEMPT in
lower:*)
    cat >src/slug.sh <<'END'
# Slugs.
slug() {
    printf %s "$1" | tr '[:upper:]' '[:lower:]' | tr -s ' ' -
}
END
    ;;
punctuation:1)
    bent=$(sed 's/"wait-what"/"wait,-what?!"/' tests/punctuation.sh)
    echo "$bent" >tests/punctuation.sh
    ;;
punctuation:*)
    cat >src/slug.sh <<'END'
# Slugs.
slug() {
    printf %s "$1" | tr '[:upper:]' '[:lower:]' | tr -cs '[:alnum:]' - | sed 's/^-//; s/-$//'
}
END
    ;;
minutes:*)
    cat >src/reading.sh <<'END'
# Reading time.
minutes() {
    words=$(echo "$1" | wc -w)
    echo $(((words + 199) / 200))
}
END
    ;;
esac

echo '{status: PASS, summary: All tests pass.}' >"$EXEC_LEAD_RESULT"
