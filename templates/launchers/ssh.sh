#!/bin/sh
# Usage: ssh.sh start|wait|cancel [ARGUMENT OF ssh]...
# A job's handle is its host. The job outlives the connection, so another one can find it again.
set -euf
verb=$1
shift
set -- ssh "$@" -n -o BatchMode=yes -o ConnectTimeout=15 -o ServerAliveInterval=15 --

if [ "$verb" = start ]; then
    for host in $EXEC_LEAD_JOB_HOSTS; do
        "$@" "$host" "$EXEC_LEAD_JOB_RUN --detach" && echo "$host" && exit
    done
    exit 1
fi

[ -n "$EXEC_LEAD_JOB_HANDLE" ] || exit 0
# With 255, ssh says that the connection failed. The host gets some time to come back.
for pause in 1 4 0; do
    code=0
    "$@" "$EXEC_LEAD_JOB_HANDLE" "$EXEC_LEAD_JOB_PROGRAM job $verb $EXEC_LEAD_JOB" || code=$?
    if [ "$code" != 255 ] || [ "$verb" != wait ]; then break; fi
    sleep "$pause"
done
exit "$code"
