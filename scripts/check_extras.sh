#!/usr/bin/env bash
# Check that every pair of the extras for users can be installed together. It resolves them, and installs nothing.
set -euo pipefail
cd "$(dirname "$0")/.."

read -ra extras < <(python -c '
import tomllib
extras = tomllib.load(open("pyproject.toml", "rb"))["project"]["optional-dependencies"]
print(*(name for name in extras if name not in ("test", "dev")))')

for ((i = 0; i < ${#extras[@]}; i++)); do
    for other in "${extras[@]:i+1}"; do
        echo "Resolving .[${extras[i]},$other]"
        uv pip compile --quiet --extra "${extras[i]}" --extra "$other" pyproject.toml > /dev/null
    done
done
