# shellcheck shell=bash
# Sourced by the other scripts: the Debian 12 packages that each needs, and how to get them.
# shellcheck disable=SC2034

library_packages=(
    ocl-icd-opencl-dev opencl-clhpp-headers
    libpng-dev libgif-dev zlib1g-dev libzip-dev libmd-dev libopenexr-dev
    libcereal-dev libcli11-dev libfmt-dev nlohmann-json3-dev librandom123-dev libboost-dev
    libmpfr-dev libtomlplusplus-dev libcpp-httplib-dev libstb-dev
)
build_packages=(g++ cmake ninja-build ccache pkgconf fonts-dejavu-core "${library_packages[@]}")
windows_packages=(g++-mingw-w64-x86-64-posix libz-mingw-w64-dev dpkg-dev m4 make wine wine64)
arm64_packages=(g++-aarch64-linux-gnu qemu-user-static)
test_packages=(pocl-opencl-icd doctest-dev librapidcheck-dev python3-numpy python3-pil python3-scipy python3-mpmath
    python3-pytest python3-pandas python3-xarray)
lint_packages=(git libopenmpi-dev clang-format clang-tidy shellcheck flake8 mypy node-typescript eslint)
# The tests skip, saying so, what needs one of these and does not find it.
peer_packages=(golly ffmpeg libopenmpi-dev openmpi-bin chromium chromium-driver firefox-esr python3-selenium python3-numba
    python3-distributed python3-joblib oclgrind)

cross_cache=${XDG_CACHE_HOME:-$HOME/.cache}/lockstep-cross

as_root() {
    if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

# For each package: the project that it comes from, and a program or a header that shows it on any distribution.
declare -A equivalents=(
    [g++]='a C++20 compiler:c++' [cmake]='CMake 3.25:cmake' [ninja-build]='Ninja:ninja' [pkgconf]='pkg-config:pkg-config'
    [ocl-icd-opencl-dev]='an OpenCL loader and headers:CL/cl.h' [opencl-clhpp-headers]='OpenCL-CLHPP:CL/opencl.hpp'
    [libpng-dev]='libpng:png.h' [libgif-dev]='giflib:gif_lib.h' [zlib1g-dev]='zlib:zlib.h' [libzip-dev]='libzip:zip.h'
    [libmd-dev]='libmd:sha2.h' [libopenexr-dev]='OpenEXR 3:OpenEXR/ImfHeader.h' [libcereal-dev]='cereal:cereal/cereal.hpp'
    [libcli11-dev]='CLI11:CLI/CLI.hpp' [libfmt-dev]='fmt:fmt/core.h' [nlohmann-json3-dev]='nlohmann-json:nlohmann/json.hpp'
    [librandom123-dev]='Random123:Random123/philox.h' [libboost-dev]='Boost:boost/version.hpp' [libmpfr-dev]='MPFR:mpfr.h'
    [libtomlplusplus-dev]='toml++:toml++/toml.h' [libcpp-httplib-dev]='cpp-httplib:httplib.h'
    [libstb-dev]='stb:stb/stb_truetype.h' [fonts-dejavu-core]='the DejaVu fonts:DejaVuSansMono.ttf'
)

has_equivalent() {
    case $1 in
    *.ttf) [ -n "$(find /usr/share/fonts -name "$1" 2>/dev/null)" ] ;;
    *.h | *.hpp)
        command -v "${CXX:-c++}" >/dev/null || { [ -f "/usr/include/$1" ]; return; }
        printf '#if !__has_include(<%s>)\n#error\n#endif\n' "$1" | "${CXX:-c++}" -E -x c++ - >/dev/null 2>&1
        ;;
    c++) command -v "${CXX:-c++}" >/dev/null ;;
    *) command -v "$1" >/dev/null ;;
    esac
}

# Where apt cannot install them, this ends the script with a list of the packages that are missing.
require_equivalents() {
    local package sign missing=() unknown=()
    for package in "$@"; do
        sign=${equivalents[$package]:-}
        if [ -z "$sign" ]; then
            [ "$package" = ccache ] || unknown+=("$package")  # ccache only saves time
        elif ! has_equivalent "${sign#*:}"; then
            missing+=("${sign%:*}: ${sign#*:} was not found (Debian's $package)")
        fi
    done
    [ ${#unknown[@]} -eq 0 ] || echo "note: this system has no apt-get, so it must have its own: ${unknown[*]}" >&2
    [ ${#missing[@]} -gt 0 ] || return 0
    echo "error: install these with your package manager, or take a download that needs no compiler (README.md):" >&2
    printf '  %s\n' "${missing[@]}" >&2
    exit 2
}

# Installs those of the named packages that are missing.
need_packages() {
    if ! command -v apt-get >/dev/null; then
        require_equivalents "$@"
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

# conda_environment FOLDER PACKAGE...
conda_environment() {
    local folder=$1
    shift
    [ "$(cat "$folder/.installed" 2>/dev/null)" != "$*" ] || return 0
    if ! command -v micromamba >/dev/null; then
        echo "error: $* comes from conda-forge; install micromamba, and run this again" >&2
        exit 2
    fi
    echo "Installing $* into $folder" >&2
    rm -rf "$folder"
    micromamba create --quiet --yes --prefix "$folder" --channel conda-forge "$@" >&2
    echo "$*" >"$folder/.installed"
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

# Configures build/windows, once its libraries are built. Arguments go to CMake.
configure_windows() {
    local libraries
    need_packages "${build_packages[@]}" "${windows_packages[@]}" doctest-dev
    libraries=$("$(dirname "${BASH_SOURCE[0]}")/cross/libraries" windows)
    configure windows -DCMAKE_PREFIX_PATH="$libraries" "$@"
}

# Runs a command that starts Wine. Debian's has no preloader, so once in some 2,000 starts a random heap lies on an
# address that Windows fixes, and the program ends with status 1. Some containers forbid setarch.
with_fixed_addresses() {
    if setarch -R true 2>/dev/null; then setarch -R "$@"; else "$@"; fi
}

# Starts a Wine of the tests' own, which stays for a minute after its last program. Its services must not start within
# a test, whose pipes they would keep open.
start_wine() {
    export WINEPREFIX=$cross_cache/wine WINEDEBUG=-all WINEDLLOVERRIDES='mshtml=;winemenubuilder.exe=;winedbg.exe=' LC_ALL=C.UTF-8
    mkdir -p "$WINEPREFIX"
    {
        wineserver --persistent=60 || true
        WINEDLLOVERRIDES="$WINEDLLOVERRIDES;mscoree=" with_fixed_addresses wineboot
    } </dev/null >/dev/null 2>&1
}

# copy_notices FOLDER PACKAGE...    the terms of these packages, and of all that is compiled into Lockstep from headers
copy_notices() {
    local folder=$1 package
    shift
    mkdir -p "$folder"
    for package in "$@" fonts-dejavu-core opencl-clhpp-headers opencl-c-headers libcereal-dev libcli11-dev libfmt-dev \
        nlohmann-json3-dev librandom123-dev libboost1.74-dev libtomlplusplus-dev libstb-dev; do
        cp -L "/usr/share/doc/$package/copyright" "$folder/${package}_$(dpkg-query -W -f '${Version}' "$package" | sed 's/.*://').txt"
    done
    for package in Apache-2.0 GPL-2 GPL-3 LGPL-2.1 LGPL-3; do cp "/usr/share/common-licenses/$package" "$folder/$package.txt"; done
    cp "$(dirname "${BASH_SOURCE[0]}")/cross/NOTICES.txt" "$folder/README.txt"
}

need_windows_python() {
    conda_environment "$cross_cache/python" --platform win-64 python=3.11 numpy pytest pip
    export LOCKSTEP_WINDOWS_PYTHON=$cross_cache/python
}
