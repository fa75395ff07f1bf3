# shellcheck shell=bash
# glibc 2.17, the oldest that the library supports, from conda-forge.

# use_old_glibc PACKAGE TRIPLET sets `sysroot`, and `old_glibc` to CMake's options for building there.
use_old_glibc() {
    local prefix=$PWD/build-old-glibc/$1
    sysroot=$prefix/$2/sysroot
    if [[ ! -d $sysroot ]]; then
        command -v micromamba >/dev/null ||
            { echo "This check needs micromamba, to install glibc 2.17." >&2 && return 1; }
        micromamba create --yes --quiet --prefix "$prefix" --override-channels \
            --channel conda-forge "$1=2.17"
    fi
    ln -sfn /usr/include/CL "$sysroot/usr/include/CL"
    ln -sfn /usr/include/xxhash.h "$sysroot/usr/include/xxhash.h"
    # Debian's compilers look in some of their own folders before the sysroot's.
    # shellcheck disable=SC2034
    old_glibc=(-DCMAKE_SYSROOT="$sysroot" -DOPENCL_INCLUDE_DIR="$sysroot/usr/include"
        -DXXHASH_INCLUDE_DIR="$sysroot/usr/include"
        -DCMAKE_C_FLAGS="-isystem '$sysroot/usr/include' -B'$sysroot/usr/lib64' -B'$sysroot/lib64'")
}

# Fails with the symbols of these files that need a later glibc.
check_symbol_versions() {
    local symbols
    symbols=$(nm --dynamic --undefined-only --print-file-name "$@") || return
    ! grep @ <<<"$symbols" | grep -vE '@GLIBC_2\.([0-9]|1[0-7])(\.[0-9]+)?$'
}
