#!/usr/bin/env bash
# Installs a bubblewrap for the sandbox tests under .cache/, and prints the path of its binary.
# `new` is conda-forge's, which has overlays. `old` is the one that Debian 12 was released with, which has none.
# Usage: BYLAW_BWRAP=$(.ci/install-bubblewrap.sh new) BYLAW_OLD_BWRAP=$(.ci/install-bubblewrap.sh old) pnpm test test/sandbox
set -euo pipefail
cd "$(dirname "$0")/.."

install_new() {
  # Without its dependencies: the binary needs only the system's libc and libcap.
  micromamba create --yes --quiet --no-deps --prefix "$prefix" --override-channels --channel conda-forge \
    "bubblewrap=$version"
}

install_old() {
  apt-get update -qq
  local revision
  revision=$(apt-cache madison bubblewrap | awk -v start="$version-" 'index($3, start) == 1 && !seen++ { print $3 }')
  if [ -z "$revision" ]; then
    echo "apt has no bubblewrap $version. Set BYLAW_OLD_BWRAP to a bwrap binary without overlays." >&2
    exit 1
  fi
  mkdir -p "$prefix"
  (cd "$prefix" && apt-get download -qq -o APT::Sandbox::User="$(id -un)" "bubblewrap=$revision" && dpkg --extract ./*.deb .)
  ln -s usr/bin "$prefix/bin"
}

case ${1-} in
  new) version=0.11.1 ;;
  old) version=0.8.0 ;;
  *)
    echo 'Usage: .ci/install-bubblewrap.sh new|old' >&2
    exit 2
    ;;
esac
prefix=$PWD/.cache/bubblewrap-$version

if ! "$prefix/bin/bwrap" --version >/dev/null 2>&1; then
  rm -rf "$prefix"
  if [ "$1" = new ]; then install_new >&2; else install_old >&2; fi
  "$prefix/bin/bwrap" --version >&2
fi
echo "$prefix/bin/bwrap"
