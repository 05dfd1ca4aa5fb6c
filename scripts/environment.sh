# Sourced by the scripts beside it. They share one virtual environment, set up on first use.

root=$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd)
venv=$root/.venv

find_python() {
    for candidate in "${PYTHON:-}" python3 python python3.14 python3.13 python3.12 python3.11; do
        if "$candidate" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            echo "$candidate"
            return
        fi
    done
    echo "error: samesense needs Python 3.11 or later. Install it, or set PYTHON to its path." >&2
    return 1
}

# Installs the package with the extra named in $1, if any, unless pyproject.toml is as it was.
install_package() {
    stamp=$venv/installed-${1:-base}
    wanted=$(echo "$root" && cat "$root/pyproject.toml")
    [ "$wanted" = "$(cat "$stamp" 2>/dev/null)" ] && [ -x "$venv/bin/python" ] && return
    echo "Setting up $venv; this happens once." >&2
    if ! "$venv/bin/python" -m pip --version >/dev/null 2>&1; then
        python=$(find_python)
        "$python" -m venv --clear "$venv" >&2
    fi
    "$venv/bin/python" -m pip install --quiet --editable "$root${1:+[$1]}" >&2 </dev/null
    echo "$wanted" >"$stamp"
    echo "$wanted" >"$venv/installed-base"
}

# Installs spaCy's English model, which the papers' systems need, unless it is there.
install_parser() {
    PYTHONPATH=$root/scripts "$venv/bin/python" -m tools.parser_model >&2
}

# Runs a module of scripts/tools with the remaining arguments.
run_tool() {
    tool=$1
    shift
    install_package dev
    install_parser
    PYTHONPATH=$root/scripts exec "$venv/bin/python" -m "tools.$tool" "$@"
}
