# shellcheck shell=sh disable=SC2154 # The caller sets $root, the checkout.
# Messages and builds. Progress goes to standard error, which leaves standard output to prentice.

say() {
    printf 'setup: %s\n' "$*" >&2
}

die() {
    say "$@"
    exit 1
}

has() {
    command -v "$1" >/dev/null
}

# A login node has many cores, and many users.
job_count() {
    cores=$(OMP_NUM_THREADS='' nproc)
    echo $((cores < 8 ? cores : 8))
}

# build DIRECTORY [CMAKE_OPTION...]
build() {
    directory=$1
    shift
    if [ -t 2 ]; then progress=ON; else progress=OFF; fi
    say "building in $directory"
    cmake -S "$root" -B "$directory" --log-level=WARNING -DCMAKE_BUILD_TYPE=Release \
        -DCMAKE_RULE_MESSAGES=$progress "$@" >&2
    cmake --build "$directory" --parallel "$(job_count)" >&2
}
