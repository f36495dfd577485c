# Bash completion for prentice. It needs nothing from the bash-completion package.
# tests/unit/cli/manual_test.c makes the marked block from the option table.

_prentice() {
    local current=${COMP_WORDS[COMP_CWORD]} option=${COMP_WORDS[COMP_CWORD - 1]} kind=file words=

    # Bash splits --view=flat into three words.
    if [[ $current == = ]]; then
        current=
    elif [[ $option == = ]]; then
        option=${COMP_WORDS[COMP_CWORD - 2]}
    fi

    # BEGIN options
    local options=(
        --view --export --output --width --short-names --chart
        --waiting --metric --derive --columns --stat --ranks
        --threads --by --time --focus --focus-path --hide
        --fold-mpi --fold-runtime --raw --peak-gflops --peak-bandwidth --function
        --file --path --path-id --line --counter --sort
        --filter --smart-case --limit --depth --toggle --threshold
        --group-by --skip-zero --by-host --work --whole-file --baseline
        --fail-over --weak --exe --format --as-ranks --source-dir
        --theme --ascii --mouse --help --version
    )
    case $option in
    --view) kind=word words='overview flat tree ranks source callers flame counters tables timeline traffic findings roofline diff scaling metrics callees' ;;
    --export) kind=word words='text csv json markdown folded' ;;
    -o | --output) kind=file ;;
    --width) kind=word ;;
    --chart) kind=word words='none rank sorted histogram heat' ;;
    --metric) kind=word ;;
    --derive) kind=word ;;
    --columns) kind=word ;;
    --stat) kind=word words='mean sum min max' ;;
    --ranks) kind=word ;;
    --threads) kind=word ;;
    --by) kind=word words='rank thread' ;;
    --time) kind=word ;;
    --focus) kind=word ;;
    --focus-path) kind=word ;;
    --hide) kind=word ;;
    --peak-gflops) kind=word ;;
    --peak-bandwidth) kind=word ;;
    --function) kind=word ;;
    --file) kind=word ;;
    --path) kind=word ;;
    --path-id) kind=word ;;
    --line) kind=word ;;
    --counter) kind=word ;;
    --sort) kind=word ;;
    --filter) kind=word ;;
    --limit) kind=word ;;
    --depth) kind=word ;;
    --toggle) kind=word ;;
    --threshold) kind=word ;;
    --group-by) kind=word words='function group module file' ;;
    --work) kind=word words='auto all gpu host' ;;
    --baseline) kind=file ;;
    --fail-over) kind=word ;;
    --exe) kind=file ;;
    --format) kind=word words='craypat cube otf2 perf gprof nsys map vtune advisor aps itac pstats hpctoolkit tau caliper chrome rocprof darshan mpip stat callgrind perf-report ncu likwid perf-stat strace perflib backtrace folded' ;;
    --source-dir) kind=directory ;;
    --theme) kind=file ;;
    esac
    # END options

    if [[ $kind == file && $current == -* ]]; then
        kind=word words=${options[*]}
    fi
    if [[ $kind == word ]]; then
        mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
    else
        compopt -o filenames 2>/dev/null
        mapfile -t COMPREPLY < <(compgen -A "$kind" -- "$current")
    fi
}

complete -F _prentice prentice
