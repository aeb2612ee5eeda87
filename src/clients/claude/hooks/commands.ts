import { HOOKS_FOLDER, type HookScript, type InstallKind } from '../../../output/hook-script.ts';
import { REPAIR_ADVICE } from '../../../output/protocol.ts';
import { escapeInDoubleQuotes, shellQuote } from '../../../util/escape.ts';

/** Shell text that sets $f to the file at `path` in the installed folder. */
function find(home: InstallKind, path: string): string {
  const escaped = escapeInDoubleQuotes(path);
  if (home === 'user') return `f="\${CLAUDE_CONFIG_DIR:-$HOME/.claude}/${escaped}"`;
  if (home === 'plugin') return `f="\${CLAUDE_PLUGIN_ROOT}/${escaped}"`;
  // The client may have been started in a subfolder. The search stops below $HOME, whose .claude is another policy's.
  const climb = 'case "${d%/*}" in "$d"|"$HOME") break;; esac; d="${d%/*}"';
  return `d="$CLAUDE_PROJECT_DIR"; until f="$d/.claude/${escaped}"; [ -f "$f" ]; do ${climb}; done`;
}

/** Scripts go through `sh`, so that a lost run bit changes nothing. Any failure of a guard becomes exit 2. */
export function hookCommand(home: InstallKind, { fileName, guard }: HookScript): string {
  const found = find(home, `${HOOKS_FOLDER}/${fileName}`);
  if (guard === undefined) return `${found}; sh "$f" || exit 1`;
  return `${found}; [ -s "$f" ] || { echo "Blocked because $f is missing. ${REPAIR_ADVICE}" >&2; exit 2; }; sh "$f" || exit 2`;
}

/** The command for one of the user's own scripts, whose exit status reaches the client unchanged. */
export function scriptCommand(
  home: InstallKind,
  path: string,
  interpreter: readonly string[],
  args: readonly string[],
): string {
  const word = (text: string): string => (/^[\w./=-]+$/.test(text) ? text : shellQuote(text));
  return `${find(home, path)}; ${[...interpreter.map(word), '"$f"', ...args.map(word)].join(' ')}`;
}
