# shellcheck shell=bash
# What scripts/demo, scripts/test and .ci/run share. They source it from the project's root.

# Prints the packages in scripts/packages that a purpose needs: build, driver, test or ci.
wanted_packages() {
    local list
    for list in scripts/packages/*.txt; do
        case "$1:${list##*/}" in
        build:build-* | driver:driver.txt) ;;
        build:* | driver:* | test:ci-*) continue ;;
        esac
        awk '{ sub(/#.*/, "") } NF { print $1 }' "$list"
    done | sort -u
}

is_optional_and_unavailable() {
    grep -q "^$1 optional" scripts/packages/*.txt && [[ -z $(apt-cache madison "$1") ]]
}

missing_packages() {
    local package
    for package in $(wanted_packages "$1"); do
        [[ $(dpkg-query -W -f '${db:Status-Abbrev}' "$package" 2>/dev/null) == *[ih]i\ * ]] ||
            is_optional_and_unavailable "$package" || echo "$package"
    done
}

install_packages() {
    local missing as_root=()
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian or Ubuntu, so nothing is installed. You need the like of:"
        wanted_packages "$1" | xargs
        return
    fi
    mapfile -t missing < <(missing_packages "$1")
    ((${#missing[@]})) || return 0

    echo "Installing the missing packages: ${missing[*]}"
    if ((EUID != 0)); then
        if ! command -v sudo >/dev/null; then
            echo "That needs root, and there is no sudo. As root, run:" >&2
            echo "    apt-get install ${missing[*]}" >&2
            return 1
        fi
        as_root=(sudo)
    fi
    # One broken source must not stop the packages that come from the others.
    "${as_root[@]}" apt-get -qq update || true
    mapfile -t missing < <(missing_packages "$1") # an optional one may be known only now
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 \
        -o Dpkg::Use-Pty=0 install --no-install-recommends "${missing[@]}" >/dev/null
}

# configure DIRECTORY [CMAKE_OPTION...]. A directory that exists keeps its generator.
configure() {
    CMAKE_GENERATOR=Ninja cmake -S . -B "$@" --log-level=WARNING >/dev/null
}

# compile DIRECTORY [TARGET...]
compile() {
    echo "Building in $1/"
    local directory=$1
    shift
    local build=(cmake --build "$directory" --parallel "$(nproc)" ${1:+--target} "$@")
    # On a terminal the progress takes one line, but in a log it would take hundreds.
    if [[ -t 1 ]]; then
        "${build[@]}"
    else
        "${build[@]}" | { grep -vE '^(\[[0-9]+/[0-9]+\]|\[ *[0-9]+%\]|ninja: no work)' || true; }
    fi
}

# run_tests DIRECTORY [CTEST_OPTION...]. Tests often sleep, so one more runs than there are processors.
run_tests() {
    ctest --output-on-failure --no-tests=error --parallel $(($(nproc) + 1)) --test-dir "$@"
}
