# shellcheck shell=bash
# Sourced by the other scripts: the Debian 12 packages that each needs, and how to get them.
# shellcheck disable=SC2034

build_packages=(
    g++ cmake ninja-build ccache
    ocl-icd-opencl-dev opencl-clhpp-headers
    libpng-dev libgif-dev zlib1g-dev libzip-dev libmd-dev libopenexr-dev
    libcereal-dev libcli11-dev libfmt-dev nlohmann-json3-dev librandom123-dev libboost-dev
    libmpfr-dev libtomlplusplus-dev libcpp-httplib-dev libstb-dev fonts-dejavu-core pkgconf
)
test_packages=(pocl-opencl-icd doctest-dev librapidcheck-dev python3-numpy python3-pil python3-scipy python3-mpmath
    python3-pytest python3-pandas python3-xarray)
lint_packages=(git libopenmpi-dev clang-format clang-tidy shellcheck flake8 mypy node-typescript eslint)
# The tests skip, saying so, what needs one of these and does not find it.
peer_packages=(golly ffmpeg libopenmpi-dev openmpi-bin chromium chromium-driver firefox-esr python3-selenium python3-numba
    python3-distributed python3-joblib oclgrind)

as_root() {
    if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

# Installs those of the named packages that are missing.
need_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "note: this system has no apt-get, so it must already have the equivalents of: $*" >&2
        return
    fi
    local package missing=()
    for package in "$@"; do
        dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    echo "Installing missing packages with apt-get: ${missing[*]}" >&2
    as_root apt-get update -qq </dev/null >&2
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends -o Dpkg::Use-Pty=0 "${missing[@]}" </dev/null >&2
}

# Debian has no driver for Firefox. tests/program/browser.py finds this one, from conda-forge.
need_geckodriver() {
    local folder=${LOCKSTEP_VENDORS:-${XDG_CACHE_HOME:-$HOME/.cache}/lockstep-vendors}/geckodriver
    if command -v geckodriver >/dev/null || [ -x "$folder/bin/geckodriver" ]; then return; fi
    micromamba create --quiet --yes --prefix "$folder" --channel conda-forge geckodriver >&2
}

# Most of the tests' time is PoCL's compiler, so all of them share what it has built. As with ccache, so do all clones.
share_pocl_cache() {
    export POCL_CACHE_DIR=${XDG_CACHE_HOME:-$HOME/.cache}/lockstep-tests/pocl
    mkdir -p "$POCL_CACHE_DIR"
}

# Configures build/PRESET. Further arguments go to CMake.
configure() {
    local root preset=$1
    root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
    shift
    export CCACHE_BASEDIR=$root  # lets clones share the compiler cache
    cmake -S "$root" --preset "$preset" --log-level=WARNING -DCMAKE_CXX_COMPILER_LAUNCHER="$(command -v ccache)" "$@" >/dev/null
}
