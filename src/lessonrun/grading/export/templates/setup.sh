#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the autograder's image.
set -euo pipefail
cd "$(dirname "$0")"

suits() { "$1" -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' 2> /dev/null; }

python=python3
if ! suits $python; then
  apt-get update
  export DEBIAN_FRONTEND=noninteractive
  apt-get install -y python3-venv
  suits $python || { python=python3.11 && apt-get install -y python3.11 python3.11-venv; }
fi
$python -m venv venv
venv/bin/python -m pip install ./lessonrun-*.whl -r requirements.txt
