#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the autograder's image.
set -euo pipefail
cd "$(dirname "$0")"

suits() {
  "$1" -c 'import ensurepip, sys; v = sys.version_info; sys.exit(v < (3, 11) or v.releaselevel != "final")' 2> /dev/null
}

if suits python3; then
  python3 -m venv venv
else
  # Ubuntu 22.04 has Python 3.10, and its python3.11 is a release candidate. uv fetches a release,
  # and leaves the system's Python, which Gradescope itself needs, as it is.
  python3 -m pip --version > /dev/null 2>&1 || {
    apt-get update
    DEBIAN_FRONTEND=noninteractive apt-get install -y python3-pip
  }
  python3 -m pip install --target tools uv
  UV_PYTHON_INSTALL_DIR=$PWD/python tools/bin/uv venv --seed --python 3.12 venv
fi
venv/bin/python -m pip install './@WHEEL@' -r requirements.txt
