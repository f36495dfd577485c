#!/bin/sh
# Records heat.c on 8 ranks with perf: perf/ as it is, perf-fixed/ with 4 Newton steps.
# Needs Open MPI, perf and addr2line (Debian: openmpi-bin libopenmpi-dev linux-perf binutils).
set -eu
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

record() {
    into=$here/$1
    shift
    mpicc -O1 -g -fno-inline "$@" -o heat "$here/heat.c"
    # The ranks share one core evenly and spin while they wait, so on any machine each gets the
    # samples that it would get with a core of its own.
    # shellcheck disable=SC2016
    taskset -c 0 mpirun --allow-run-as-root --oversubscribe --bind-to none \
        --mca mpi_yield_when_idle 0 -n 8 \
        sh -c 'perf record -q -N -e cpu-clock:u -F 199 --call-graph dwarf,4096 \
                   -o perf.data.$OMPI_COMM_WORLD_RANK ./heat'
    mkdir -p "$into"
    for rank in 0 1 2 3 4 5 6 7; do
        perf script -i perf.data.$rank --no-inline -F +srcline | sed "s|$work/||" |
            gzip -9n >"$into/heat.$rank.txt.gz"
    done
}

record perf
record perf-fixed -DNEWTON_STEPS=4
