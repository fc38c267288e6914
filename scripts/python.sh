#!/bin/sh
# Runs Python with the packages of $REQUIREMENTS, by default those of the AXI test, which it first
# installs in $ENVIRONMENT if need be.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
wanted=$root/${REQUIREMENTS:-tests/axi/requirements.txt}
environment=$root/${ENVIRONMENT:-target/python}

if ! cmp -s "$wanted" "$environment/installed"; then
    echo "Installing $wanted into $environment" >&2
    # Debian ships Python without the part that makes environments.
    python3 -c 'import ensurepip' 2> /dev/null || sh "$root/scripts/install-tools.sh" python3-venv >&2
    python3 -m venv --clear "$environment"
    "$environment/bin/pip" install --quiet --requirement "$wanted"
    cp "$wanted" "$environment/installed"
fi
PYTHONDONTWRITEBYTECODE=1 exec "$environment/bin/python" "$@"
