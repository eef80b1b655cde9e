#!/bin/sh
# Usage: slurm.sh start|wait|cancel [ARGUMENT OF sbatch]...
# A job is known by its name alone, so it is found even if the lead died before `start` answered.
set -eu
verb=$1
shift

case $verb in
start)
    # The lead sends a lost job again itself, under a new name.
    exec sbatch --parsable --job-name="$EXEC_LEAD_JOB" --no-requeue --chdir=/ --output=/dev/null \
        "$@" --wrap="exec $EXEC_LEAD_JOB_RUN"
    ;;
wait)
    # Slurm cannot wake another process, so this asks, and ever less often. While the controller
    # does not answer, the job is taken to be going on.
    asked=0
    until found=$(squeue --noheader --all --me --name="$EXEC_LEAD_JOB" --format=%i) && [ -z "$found" ]; do
        asked=$((asked + 1))
        sleep $((asked < 100 ? 1 + asked / 10 : 10))
    done
    squeue --noheader --all --me --states=all --name="$EXEC_LEAD_JOB" --format='job %i is %T on %N'
    ;;
cancel)
    exec scancel --user="$(id -un)" --name="$EXEC_LEAD_JOB"
    ;;
esac
