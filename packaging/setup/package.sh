# shellcheck shell=sh disable=SC2154 # The caller sets $root, the checkout.
# The archive with the static binary, and the licence notices of all that is linked into it.

# notices_of LIBRARY prints the licence files of the system package that the library came in.
notices_of() {
    library=$(readlink -f "$(${CC:-cc} -print-file-name="$1")")
    if owner=$(dpkg-query --search "$library" 2>/dev/null); then
        notice=/usr/share/doc/${owner%%:*}/copyright
        echo "$notice"
        # Debian's notices refer to the long licences instead of quoting them.
        grep -o '/usr/share/common-licenses/[A-Za-z0-9.-]*[A-Za-z0-9]' "$notice" | sort -u
    elif has rpm; then
        rpm --query --licensefiles --file "$library" | grep '^/'
    fi
}

add_system_notices() {
    for part in glibc:libc.a gcc-runtime:libstdc++.a ncurses:libncursesw.a sqlite:libsqlite3.a \
        zlib:libz.a zstd:libzstd.a otf2:libotf2.a; do
        [ ! -d "$1/${part%:*}" ] || continue # built from source, which gave its notice
        mkdir -p "$1/${part%:*}"
        notices_of "${part#*:}" | xargs -r cp -L -t "$1/${part%:*}"
        [ -n "$(ls "$1/${part%:*}")" ] ||
            say "no licence notice found for ${part%:*}: add it before you pass the archive on"
    done
}

make_package() {
    work=$root/build/package
    build "$work" -DPRENTICE_STATIC=ON \
        -DPRENTICE_CJSON_SOURCE="${PRENTICE_CJSON_SOURCE:-$(debian_source cjson)}" \
        -DPRENTICE_LIBXML2_SOURCE="${PRENTICE_LIBXML2_SOURCE:-$(debian_source libxml2)}"
    version=$(sed -n 's/^CMAKE_PROJECT_VERSION:STATIC=//p' "$work/CMakeCache.txt")
    tree=prentice-$version-linux-$(uname -m)
    rm -rf "${work:?}/$tree"
    cmake --install "$work" --strip --prefix "$work/$tree" >/dev/null
    add_system_notices "$work/$tree/share/licenses/prentice"
    tar -czf "$root/build/$tree.tar.gz" --owner=0 --group=0 --mode=go=u-w -C "$work" "$tree"
    echo "$root/build/$tree.tar.gz"
}
