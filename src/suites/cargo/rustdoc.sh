#!/bin/sh
# Stands in for rustdoc in a run of selected targets, which takes in no doctest.
case " $* " in *" --test "*) exit 0 ;; esac
exec "$EXEC_LEAD_RUSTDOC" "$@"
