# shellcheck shell=bash
# What .ci/run and .ci/full share: the packages, and running each stage against the clock.

# With CI set, warnings are errors, and a test fails if a tool that it needs is missing.
export CI=true
# shellcheck source=tools/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../tools/setup.sh"
cd "$root" || exit

stage_times=()
trap 'printf "%s\n" "" "${stage_times[@]}"; printf "%5d s  in all\n" "$SECONDS"' EXIT

# stage NAME COMMAND...
stage() {
  local start=$SECONDS
  echo "== $1"
  "${@:2}"
  stage_times+=("$(printf '%5d s  %s' $((SECONDS - start)) "$1")")
  echo "== $1 took $((SECONDS - start)) s"
}

stage packages install_packages "${build_packages[@]}" "${test_packages[@]}" "${optional_packages[@]}"
stage build build all
