# shellcheck shell=bash
# Sourced by the scripts in ci/: the working folder, headings, and getting packages.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# shellcheck disable=SC2034 # used by the scripts that source this
{
    readonly I386=i686-linux-gnu
    readonly COMMAND_PACKAGES=(libclang-dev libjansson-dev libgmp-dev)
    readonly INSTALLED_PACKAGES=("${COMMAND_PACKAGES[@]}" g++ cmake pkg-config man-db libmd-dev libuv1-dev)
}

heading() {
    printf '\n=== %s\n' "$*"
}

build() {
    make --silent --no-print-directory --jobs="$(nproc)" "$@"
}

# need PACKAGE...: installs those that are missing, and says so. Without the right to install, it
# prints the one command that would, and fails.
need() {
    local package missing=() as_root=()
    if ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian or Ubuntu, so nothing is installed. Needed: the equivalents of $*"
        return
    fi
    for package in $(printf '%s\n' "$@" | sort -u); do
        [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) =~ (^|$'\n')installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0

    if ((EUID != 0)); then
        as_root=(sudo)
        if ! command -v sudo >/dev/null || ! { sudo -n true || sudo -v; } 2>/dev/null; then
            echo "Some packages are missing. Have this run as root, then try again:" >&2
            echo "    apt-get update && apt-get install --no-install-recommends ${missing[*]}" >&2
            return 1
        fi
    fi
    echo "Installing the missing packages: ${missing[*]}"
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --yes --no-remove --no-install-recommends "${missing[@]}" >/dev/null
}

# need_for_targets [TRIPLE or PACKAGE]...: what building the library takes, here and for each
# TRIPLE, and each PACKAGE, all in one installation.
need_for_targets() {
    local name packages=(make gcc libc6-dev libatomic-ops-dev)
    for name; do
        if [[ $name == *-linux-gnu* && $name != g++-* ]]; then
            mapfile -t -O ${#packages[@]} packages < <(ci/targets packages "$name" | tr ' ' '\n')
        else
            packages+=("$name")
        fi
    done
    need "${packages[@]}"
}

# fetch_cmocka TRIPLE: unpacks the target's cmocka under build/. It uses package lists of its own,
# so it needs no root and adds no architecture to dpkg.
fetch_cmocka() (
    local folder=$PWD/build/cmocka/$1 arch package options
    [[ ! -e $folder/lib/libcmocka.so ]] || return 0
    arch=$(ci/targets arch "$1")
    echo "Fetching cmocka for $arch into build/cmocka/$1"
    options=(-qq "-oAPT::Architecture=$arch" "-oAPT::Architectures=$arch" "-oDir::Cache=$folder/apt"
        "-oDir::State::Lists=$folder/apt/lists" -oDir::State::status=/dev/null
        "-oAPT::Sandbox::User=$(id -un)" -oAPT::Update::Post-Invoke= -oDebug::NoLocking=true)
    mkdir -p "$folder/apt/lists/partial" "$folder/lib" "$folder/include"
    cd "$folder/apt" || return
    apt-get "${options[@]}" update && apt-get "${options[@]}" download libcmocka0 libcmocka-dev || return
    for package in ./*.deb; do
        dpkg-deb -x "$package" . || return
    done
    cp usr/include/cmocka.h ../include && cp -P usr/lib/*/libcmocka.so* ../lib && rm -rf "$folder/apt"
)
