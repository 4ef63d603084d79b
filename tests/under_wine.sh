#!/usr/bin/env bash
# Runs the main job on Windows CPython under Wine, with the wheels pinned in requirements.txt.
# Any arguments go to that Python instead: `tests/under_wine.sh app.py run table.csv`.
# It needs x86-64 Linux, and installs into .venv/wine; remove that folder to start afresh.
set -euo pipefail
cd "$(dirname "$0")/.."
root=$PWD/.venv/wine
version=3.11

need() {
    command -v "$1" >/dev/null || { echo "$1 is missing: install $2." >&2; exit 1; }
}
need wine "Wine (on Debian, the packages wine and wine64)"
need micromamba "it to fetch conda-forge's Python for Windows"
need ld "binutils"

create() {
    micromamba create --yes --quiet --override-channels --channel conda-forge "$@"
}

export WINEPREFIX="$root/prefix" WINEPATH="Z:$root/python/Library/bin" WINEDEBUG=-all
# NumPy needs Microsoft's C runtime, which comes with Python. The others would open dialogs.
export WINEDLLOVERRIDES="ucrtbase=n,b;winedbg.exe,mscoree,mshtml=d"

if [ ! -e "$root/has-python" ]; then
    echo "Installing Python for Windows in .venv/wine; this takes a minute the first time."
    rm -rf "$root"
    create --prefix "$root/tools" uv "python=$version"
    create --prefix "$root/python" --platform win-64 "python=$version"
    rm -rf "$root/python/lib" # micromamba puts pip there, and to Windows it is the same name as Lib
    # Wheels written in Rust take random bytes from a library that Wine 8.0 lacks.
    echo "EXPORTS ProcessPrng = advapi32.SystemFunction036" >"$root/random.def"
    ld -m i386pep --shared --entry 0 "$root/random.def" -o "$root/python/bcryptprimitives.dll"
    wine winecfg -v win10
    touch "$root/has-python"
fi

# Unlike pip, uv reads the requirements' markers as Windows would.
"$root/tools/bin/uv" pip sync requirements.txt --quiet --python "$root/tools/bin/python" \
    --python-platform windows --only-binary :all: --target "$root/python/Lib/site-packages"

[ $# -gt 0 ] || set -- -m tests.main_job
# Under Wine, Python cannot start with its output sent to a file, so it always gets a pipe.
wine "$root/python/python.exe" "$@" 2>&1 | cat
