# What tools/run, tools/test and tools/lint share. They source it from the top of the checkout.

build=${ONNXRW_BUILD:-build}
PATH=$PWD/.venv/bin:$PATH
export ORT_DISABLE_TELEMETRY=1

install_build_tools() {
    tools/install-packages gcc libc6-dev meson ninja-build pkgconf python3 libprotobuf-c-dev protobuf-c-compiler \
        libyaml-dev zlib1g-dev "$@"
}

install_python_tools() {
    cmp -s tests/requirements.txt .venv/requirements.txt && return
    echo "Installing into .venv with pip:" $(grep -v '^#' tests/requirements.txt) >&2
    tools/install-packages python3-venv
    python3 -m venv .venv
    .venv/bin/pip install --quiet --disable-pip-version-check --requirement tests/requirements.txt
    cp tests/requirements.txt .venv/requirements.txt
}

install_runtimes() {
    cmp -s tests/requirements-runtimes.txt .venv/requirements-runtimes.txt && return
    echo "Installing into .venv with pip:" $(grep -v '^#' tests/requirements-runtimes.txt) >&2
    .venv/bin/pip install --quiet --disable-pip-version-check --no-deps --requirement tests/requirements-runtimes.txt
    cp tests/requirements-runtimes.txt .venv/requirements-runtimes.txt
}

# The arguments are options for meson.
configure() {
    if [ -f "$build/build.ninja" ]; then
        meson setup --reconfigure "$build" "$@"
    else
        meson setup "$build" "$@"
    fi
}

# Shows what a command printed only if it fails.
quietly() {
    log=$("$@" 2>&1 </dev/null) || {
        printf '%s\n' "$log" | grep -v '^\[[0-9]*/[0-9]*\]' >&2
        exit 2
    }
}
