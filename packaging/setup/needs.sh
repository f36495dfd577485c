# shellcheck shell=sh disable=SC2154 # The caller sets $root, the checkout.
# Finds which rows of needs.txt this machine lacks, and installs them or names their packages.
# Things are probed for, not looked up by package, so that modules and private builds count.

is_present() {
    name=${1#*:}
    case $1 in
    program:*) has "$name" ;;
    module:*) pkg-config --exists "$name" ;;
    library:*) [ -f "$(${CC:-cc} -print-file-name="$name")" ] ;;
    compiler) echo '#include <stdio.h>' | ${CC:-cc} -E - ;;
    fuzzer) find "$(clang -print-resource-dir)/" -name 'libclang_rt.fuzzer*' | grep . ;;
    esac >/dev/null 2>&1
}

# missing_rows PURPOSE... prints "need apt dnf zypper" for each thing that is absent.
missing_rows() {
    while read -r purpose need probe apt dnf zypper; do
        case " $* " in
        *" $purpose "*) is_present "$probe" || echo "$need $apt $dnf $zypper" ;;
        esac
    done <"$root/packaging/setup/needs.txt"
}

required() {
    awk 'NF && $1 !~ /\?$/'
}

optional() {
    awk '$1 ~ /\?$/'
}

# field need|apt-get|dnf|zypper prints that column of the rows on standard input, as one line.
field() {
    case $1 in
    need) column=1 ;;
    apt-get) column=2 ;;
    dnf) column=3 ;;
    zypper) column=4 ;;
    esac
    cut -d ' ' -f "$column" | tr , '\n' | grep -vx -e - | sort -u | xargs
}

as_root() {
    if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

# A password is asked for only from an administrator: login nodes report the others' attempts.
can_be_root() {
    [ "$(id -u)" -ne 0 ] || return 0
    has sudo || return 1
    if [ -t 0 ] && id -Gn | grep -qwE 'sudo|wheel'; then
        sudo -v
    else
        sudo -n -l "$manager" >/dev/null 2>&1
    fi
}

install_packages() {
    say "installing $*"
    case $manager in
    apt-get)
        as_root env DEBIAN_FRONTEND=noninteractive \
            apt-get install -qq -y --no-install-recommends "$@"
        ;;
    dnf) as_root dnf install -q -y "$@" ;;
    zypper) as_root zypper --quiet --non-interactive install --no-recommends "$@" ;;
    esac </dev/null >&2
}

# Optional packages go one by one, as a single unknown name would stop them all.
install_missing() {
    manager=$(for name in apt-get dnf zypper; do has $name && echo $name; done | head -n 1)
    [ -n "$manager" ] && [ -n "$(missing_rows "$@" | field "$manager")" ] && can_be_root || return 0
    if [ "$manager" = apt-get ]; then
        as_root apt-get update -qq >&2 || say "going on with the package lists at hand"
    fi
    wanted=$(missing_rows "$@" | required | field "$manager")
    # shellcheck disable=SC2086 # A list of names.
    [ -z "$wanted" ] || install_packages $wanted || return 0
    for package in $(missing_rows "$@" | optional | field "$manager"); do
        install_packages "$package" || say "going on without $package"
    done
}

# advise ROWS SYSTEM MANAGER
advise() {
    packaged=$(echo "$1" | field "$3")
    unpackaged=$(echo "$1" | while read -r row; do
        [ -n "$(echo "$row" | field "$3")" ] || echo "$row"
    done | field need)
    printf '  %-7s %s\n' "$2:" \
        "${packaged:+$3 install $packaged }${unpackaged:+(build from source: $unpackaged)}" >&2
}

# provide PURPOSE... returns only if all that those purposes require is there.
provide() {
    install_missing "$@"
    lacking=$(missing_rows "$@" | required)
    [ -n "$lacking" ] || return 0
    say "missing: $(echo "$lacking" | field need). Load modules that give them, or have root run:"
    advise "$lacking" Debian apt-get
    advise "$lacking" RHEL dnf
    advise "$lacking" SLES zypper
    exit 1
}
