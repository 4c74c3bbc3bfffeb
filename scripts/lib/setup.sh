# shellcheck shell=bash
# What the scripts share. Progress goes to standard error, so that results can be piped.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
NNFERRY_BUILD_DIR=$(realpath -m "${NNFERRY_BUILD_DIR:-$root/build}")
export NNFERRY_BUILD_DIR
venv=$root/.venv
# shellcheck disable=SC2034
seeds=$NNFERRY_BUILD_DIR/seeds

say() { echo "==> $*" >&2; }

die() {
  echo "${0##*/}: $*" >&2
  exit 1
}

# need_packages PURPOSE...: installs what packages.txt lists for them and this machine lacks.
need_packages() {
  local purpose package missing=()
  while read -r purpose package; do
    [[ " $* " == *" $purpose "* ]] || continue
    dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null |
      grep -x installed >/dev/null || missing+=("$package")
  done <"$root/scripts/packages.txt"
  ((${#missing[@]} > 0)) || return 0

  if ! command -v apt-get >/dev/null; then
    say "There is no apt-get here, so this assumes that you have: ${missing[*]}"
    return 0
  fi
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get --quiet --yes)
  if ((EUID != 0)); then
    command -v sudo >/dev/null || die "as root, first run: apt-get install ${missing[*]}"
    apt=(sudo "${apt[@]}")
  fi
  say "Installing Debian packages: ${missing[*]}"
  # One broken source fails the update, though the others may have all that we need.
  "${apt[@]}" update >&2 || true
  "${apt[@]}" install --no-install-recommends "${missing[@]}" >&2
}

# need_venv [FOLDER REQUIREMENTS]: makes a virtual environment, by default .venv, or makes it again if
# the requirements have changed. Needs the packages for "python".
# shellcheck disable=SC2120
need_venv() {
  local venv=${1:-$venv} requirements=$root/scripts/${2:-requirements.txt}
  if cmp -s "$requirements" "$venv/requirements.txt" && [[ -x $venv/bin/python ]]; then return 0; fi
  say "Installing the Python packages of ${requirements#"$root/"} into ${venv#"$root/"}"
  python3 -m venv --clear "$venv"
  "$venv/bin/python" -m pip install --quiet --disable-pip-version-check -r "$requirements" >&2
  cp "$requirements" "$venv/requirements.txt"
}

# build ON|OFF [CMAKE OPTION...]: with the C++ tests or without. $targets may name what to build.
build() {
  say "Building in $NNFERRY_BUILD_DIR"
  CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja} cmake -S "$root" -B "$NNFERRY_BUILD_DIR" \
    --log-level=WARNING -DNNFERRY_BUILD_TESTS="$1" -DNNFERRY_WERROR="${NNFERRY_WERROR:-OFF}" \
    "${@:2}" >&2
  # shellcheck disable=SC2086
  cmake --build "$NNFERRY_BUILD_DIR" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" \
    --target ${targets:-all} >&2
}
