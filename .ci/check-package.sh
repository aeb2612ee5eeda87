#!/usr/bin/env bash
# Packs bylaw, installs the tarball outside the checkout, locally and with -g, and takes the first steps with each.
set -euo pipefail
cd "$(dirname "$0")/.."

checkout=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export CLAUDE_CONFIG_DIR=$scratch/claude PI_CODING_AGENT_DIR=$scratch/pi

npm pack --silent --pack-destination "$scratch" >/dev/null
tarball=$(echo "$scratch"/bylaw-*.tgz)
diff <(tar -tzf "$tarball" | LC_ALL=C sort) - <<'FILES'
package/LICENSE
package/README.md
package/dist/THIRD-PARTY-NOTICES.txt
package/dist/bylaw.cjs
package/dist/cli.cjs
package/dist/mcp.cjs
package/package.json
FILES

first_steps() (
  cd "$(mktemp -d "$scratch/my project.XXXXXX")"
  "$1" init
  "$1" gen
  "$1" gen --check
  "$1" test
  echo '{"version": 1, "servers": {"notes": {}}}' >policy.yaml
  node -e 'console.log(JSON.stringify({mcpServers: {notes: {command: "node", args: process.argv.slice(1)}}}))' \
    "$checkout/test/servers/server.mjs" '{"tools": ["get_note"]}' >.mcp.json
  "$1" servers sync
)

npm install --silent --no-audit --no-fund --prefix "$scratch/local" "$tarball"
first_steps "$scratch/local/node_modules/.bin/bylaw"
npm install --silent --no-audit --no-fund --global --prefix "$scratch/global" "$tarball"
first_steps "$scratch/global/bin/bylaw"
