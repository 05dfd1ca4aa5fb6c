# Sourced by the scripts beside it. They share one virtual environment, set up on first use.

root=$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd)
venv=$root/.venv

# Packages are installed uncompiled. Python must keep each module's bytecode from its first import.
unset PYTHONDONTWRITEBYTECODE

# The first Python that every dependency has a release for. Keep it in step with pyproject.toml.
find_python() {
    supported='import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15))'
    for candidate in "${PYTHON:-}" python3 python python3.13 python3.12 python3.11 python3.14; do
        if "$candidate" -c "$supported" 2>/dev/null; then
            echo "$candidate"
            return
        fi
    done
    echo "error: samesense needs Python 3.11 to 3.14. Install one, or set PYTHON to its path." >&2
    return 1
}

# Installs the package with the extra named in $1, if any, unless nothing has changed since.
install_package() {
    stamp=$venv/installed-${1:-base}
    wanted=$(echo "$root" && cat "$root/pyproject.toml" "$root/constraints.txt" | cksum)
    [ "$wanted" = "$(cat "$stamp" 2>/dev/null)" ] && [ -x "$venv/bin/python" ] && return
    echo "Setting up $venv; this happens once." >&2
    python=$(find_python)
    "$python" -P "$root/scripts/tools/install.py" "${1:-}" >&2 </dev/null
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
