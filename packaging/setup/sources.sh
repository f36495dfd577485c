# shellcheck shell=sh disable=SC2154 # The caller sets $root, the checkout.
# Debian's source packages carry its security fixes, and need no network but the machine's own
# mirror. They are fetched with private package lists, so neither root nor a deb-src line is needed.

private_apt() {
    apt-get -qq -o Dir::Etc::SourceList="$sources/apt/sources.list" \
        -o Dir::Etc::SourceParts=/dev/null -o Dir::State::Lists="$sources/apt/lists" \
        -o Dir::Cache="$sources/apt" -o APT::Sandbox::User="$(id -un)" "$@" >&2
}

fetch_source_lists() {
    [ ! -f "$sources/apt/fetched" ] || return 0
    mkdir -p "$sources/apt/lists/partial"
    # shellcheck disable=SC2016 # apt-get fills these in.
    apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' \
        'Origin: Debian' 'Component: main' | sort -u >"$sources/apt/sources.list"
    [ -s "$sources/apt/sources.list" ] && private_apt update && touch "$sources/apt/fetched"
}

# debian_source PACKAGE prints the directory of its patched source, or nothing if there is none.
debian_source() (
    sources=$root/build/sources
    if [ ! -d "$sources/$1" ]; then
        has apt-get && has dpkg-source && fetch_source_lists && cd "$sources/apt" &&
            private_apt source --download-only "$1" &&
            dpkg-source --no-check -x "$1"_*.dsc "$sources/$1" >/dev/null || return 0
    fi
    echo "$sources/$1"
)
