# shellcheck shell=bash
# What tools/start, tools/test and CI share: installing packages, and building.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# The last one is not for the build, but for `compile`.
build_packages=(g++ make cmake ccache ocl-icd-opencl-dev opencl-clhpp-headers pocl-opencl-icd
  libcli11-dev libfmt-dev nlohmann-json3-dev libtomlplusplus-dev libxxhash-dev libpng-dev libhwloc-dev
  doctest-dev binutils)
# shellcheck disable=SC2034
test_packages=(procps python3-venv)
# These are for `tune` under mpirun, and for testing the pages and `record`. A test that
# needs a missing one is skipped and says so, except in CI, where it fails.
# shellcheck disable=SC2034
optional_packages=(libopenmpi-dev openmpi-bin man-db chromium fonts-dejavu-core
  ffmpeg python3-pyopencl)

# Installs those of the named packages that are missing.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "There is no apt-get here, so nothing is installed. On Debian this needs: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package; do
    [[ $(dpkg-query -W -f '${Status}' "$package" 2>/dev/null) == *"ok installed"* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}" >&2
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "That needs root, and there is no sudo. As root, run: apt-get install ${missing[*]}" >&2
      exit 6
    fi
    as_root=(sudo)
  fi
  # A stale index of some other source is no reason to stop.
  "${as_root[@]}" apt-get update -qq >&2 || true
  quietly "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y --no-install-recommends "${missing[@]}"
}

# Installs tools of LLVM, such as clang, in the version that the installed PoCL was built with. PoCL
# cannot load the bitcode of a newer one.
install_llvm() {
  local version
  # shellcheck disable=SC2016  # dpkg-query expands it
  version=$(dpkg-query -W -f '${Depends}' 'libpocl*' 2>/dev/null | grep -om1 'libllvm[0-9]*') || true
  version=${version%%$'\n'*}
  install_packages "${@/%/${version/libllvm/-}}"
}

# Shows a command's output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1) && return
  printf '%s\nThis failed: %s\n' "$output" "$*" >&2
  exit 6
}

# python_environment FOLDER PIP_ARGUMENT...
python_environment() {
  [[ -x $1/bin/pip ]] || quietly python3 -m venv "$1"
  quietly "$1/bin/pip" install --disable-pip-version-check --no-compile "${@:2}"
}

# conda_environment NAME MICROMAMBA_ARGUMENT... makes build/runtimes/NAME from conda-forge's packages.
conda_environment() {
  [[ ! -d $root/build/runtimes/$1 ]] || return 0
  if ! command -v micromamba >/dev/null; then
    echo "$1 is installed by micromamba, which is not on PATH; install it" >&2
    exit 6
  fi
  quietly micromamba create --yes --prefix "$root/build/runtimes/$1" --override-channels --channel conda-forge "${@:2}"
}

# Brings a target up to date. Standard output stays clean, for `tools/start ... --json -`.
build() {
  install_packages "${build_packages[@]}"
  install_llvm clang
  [[ -x $root/build/cldyno ]] || echo "Building cldyno, which takes a minute or two" >&2
  if [[ -n ${CI:-} ]]; then
    quietly cmake -S "$root" --preset ci
  elif [[ ! -f $root/build/cmake_install.cmake ]]; then
    quietly cmake -S "$root" --preset default
  fi
  quietly cmake --build "$root/build" --parallel "$(nproc)" --target "$1"
}
