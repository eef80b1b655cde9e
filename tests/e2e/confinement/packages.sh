#!/bin/sh
# Publishes a small package for each package manager in $SIDE, installs them all, or uses them.
# No step asks the network.
export GOPROXY="file://$SIDE/go" GONOSUMDB=example.invalid GOFLAGS=-mod=mod
export npm_config_offline=true npm_config_update_notifier=false PIP_NO_INDEX=1 UV_OFFLINE=1

wheel() {
    mkdir -p "wheel/$1-1.dist-info" && cd wheel || exit
    echo 'def main(): print("ok")' >"$1.py"
    printf 'Metadata-Version: 2.1\nName: %s\nVersion: 1\n' "$1" >"$1-1.dist-info/METADATA"
    printf 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n' >"$1-1.dist-info/WHEEL"
    printf '[console_scripts]\n%s = %s:main\n' "$1" "$1" >"$1-1.dist-info/entry_points.txt"
    : >"$1-1.dist-info/RECORD"
    python3 -m zipfile -c "../$1-1-py3-none-any.whl" "$1.py" "$1-1.dist-info"
    cd ..
}

publish() {
    wheel by_pip
    wheel by_uv

    cargo new --quiet by_cargo
    git -C by_cargo add --all && git -C by_cargo commit --quiet --message Publish

    mkdir package && echo '{"name": "by_npm", "version": "1.0.0"}' >package/package.json
    : >package/index.js && tar -czf by_npm.tgz package

    module=example.invalid/by_go
    mkdir -p "$module@v1.0.0" "go/$module/@v"
    echo "module $module" | tee "$module@v1.0.0/go.mod" >"go/$module/@v/v1.0.0.mod"
    printf 'package main\nfunc main() {}\n' >"$module@v1.0.0/main.go"
    echo '{"Version": "v1.0.0"}' >"go/$module/@v/v1.0.0.info"
    echo v1.0.0 >"go/$module/@v/list"
    python3 -c 'import sys, zipfile
with zipfile.ZipFile(sys.argv[1], "w") as packed:
    for file in sys.argv[2:]: packed.write(file)' "go/$module/@v/v1.0.0.zip" "$module@v1.0.0"/*
}

install() {
    pip install "$SIDE/by_pip-1-py3-none-any.whl"
    uv pip install "$SIDE/by_uv-1-py3-none-any.whl"
    cargo install --debug --git "file://$SIDE/by_cargo"
    go install example.invalid/by_go@v1.0.0
    mkdir -p made && cd made && echo '{}' >package.json && npm install "$SIDE/by_npm.tgz"
}

use() {
    by_pip
    by_uv
    by_cargo
    by_go
    cd made && node -e 'require("by_npm")'
}

"$1"
