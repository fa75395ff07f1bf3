# shellcheck shell=bash
# Prints the project's files that pass find's tests, each ending with a NUL.
sources() {
    find .ci common examples include layer scripts tests tools -name node_modules -prune -o \
        -type f \( "$@" \) -print0 | sort -z
}
