#!/usr/bin/env bash
# Installs conda-forge's Gitea for the label tests, and prints the path of its binary.
# Usage: GITEA_BIN=$(.ci/install-gitea.sh) pnpm test test/forge
set -euo pipefail
cd "$(dirname "$0")/.."

version=1.25.5
prefix=$PWD/.cache/gitea-$version

if ! "$prefix/bin/gitea" --version >/dev/null 2>&1; then
  if ! command -v micromamba >/dev/null; then
    echo 'micromamba is not installed. Install it, or set GITEA_BIN to a Gitea binary of your own.' >&2
    exit 1
  fi
  rm -rf "$prefix"
  # Without its dependencies: the binary needs only the system's libc and git.
  micromamba create --yes --quiet --no-deps --prefix "$prefix" --override-channels --channel conda-forge \
    "gitea=$version" >&2
  "$prefix/bin/gitea" --version >&2
fi
echo "$prefix/bin/gitea"
