# Sourced by ./run. Everything here reports on standard error and does nothing the second time.

# FIELDWALK_BPY picks another Blender release ("newest", or "5.3.1"), in its own environment.
venv="$root/.venv${FIELDWALK_BPY:+-bpy-$FIELDWALK_BPY}"

fail() { echo "run: $*" >&2; exit 2; }

# Prints a Python that bpy has wheels for. The default python3 is often older.
find_python() {
  local candidate
  for candidate in python3.13 "${PYENV_ROOT:-$HOME/.pyenv}"/versions/3.13*/bin/python python3; do
    if "$candidate" -c 'import sys; sys.exit(sys.version_info[:2] != (3, 13))' 2>/dev/null; then
      echo "$candidate"
      return
    fi
  done
  command -v uv >/dev/null && uv python install 3.13 >&2 && uv python find 3.13 && return
  fail "Python 3.13 was not found. Install it with 'uv python install 3.13', 'pyenv install 3.13' or 'brew install python@3.13'."
}

# Installs Debian packages where that needs no password; elsewhere names the command.
install_packages() {
  if [ "$(id -u)" = 0 ] && command -v apt-get >/dev/null; then
    echo "run: installing $*" >&2
    apt-get update -qq >&2
    DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "$@" >/dev/null
  elif [ "$(uname)" = Darwin ]; then
    fail "missing: $*. Install a compiler with 'xcode-select --install' and Node with 'brew install node'."
  else
    fail "system packages are missing. On Debian or Ubuntu: sudo apt-get install $*"
  fi
}

# What `import bpy` links to, and what EEVEE loads to draw with no GPU.
set_up_libraries() {
  [ "$(uname)" = Linux ] || return 0
  local known pair missing=()
  known=$(PATH="$PATH:/sbin:/usr/sbin" ldconfig -p 2>/dev/null) || return 0
  for pair in libGL.so.1=libgl1 libX11.so.6=libx11-6 libXext.so.6=libxext6 \
    libXfixes.so.3=libxfixes3 libXi.so.6=libxi6 libXrender.so.1=libxrender1 \
    libxkbcommon.so.0=libxkbcommon0 libSM.so.6=libsm6 libICE.so.6=libice6; do
    [[ $known == *"${pair%=*}"* ]] || missing+=("${pair#*=}")
  done
  [[ $known == *libEGL.so.1* ]] || missing+=(libegl1 libegl-mesa0 libgl1-mesa-dri)
  [ ${#missing[@]} = 0 ] || install_packages "${missing[@]}"
}

# set_up_python [dev]
set_up_python() {
  local extra=${1:-} wanted stamp
  wanted=$(cat "$root/pyproject.toml" "$root/constraints.txt" | cksum)
  set_up_libraries
  for stamp in "$venv/installed-dev" "$venv/installed-$extra"; do
    [ "$(cat "$stamp" 2>/dev/null)" != "$wanted" ] || return 0
  done

  echo "run: installing into $venv" >&2
  if [ ! -x "$venv/bin/pip" ]; then
    local python
    python=$(find_python)
    "$python" -m venv "$venv" >&2
  fi
  [ -z "$extra" ] || command -v c++ >/dev/null || install_packages g++
  case "${FIELDWALK_BPY:-}" in
    "") cat "$root/constraints.txt" ;;
    newest) grep -v '^bpy==' "$root/constraints.txt" ;;
    *) sed "s/^bpy==.*/bpy==$FIELDWALK_BPY/" "$root/constraints.txt" ;;
  esac >"$venv/constraints.txt"
  "$venv/bin/pip" install -q -c "$venv/constraints.txt" -e "$root${extra:+[$extra]}" >&2
  rm -f "$venv/installed-$extra" # It may be a hard link, in a copy of the environment.
  echo "$wanted" >"$venv/installed-$extra"
}

set_up_tests() {
  set_up_python dev
  local tools="$root/tests/node"
  cmp -s "$tools/package.json" "$tools/node_modules/.installed" && return
  command -v npm >/dev/null || install_packages nodejs npm
  (cd "$tools" && npm install --silent --no-package-lock --no-audit --no-fund >&2)
  cp "$tools/package.json" "$tools/node_modules/.installed"
}
