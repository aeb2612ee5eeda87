// Positions and diagnostics in the user's own files.
import { isMap, isNode, isScalar, type Node, type Pair, visit } from 'yaml';
import { type Diagnostic, diagnostic, type Position } from '../diagnostics/types.ts';
import { NOTICE_START } from '../output/file.ts';
import { parseYaml } from '../policy/yaml/parse.ts';
import { type Locate, locator, positionsIn } from '../policy/yaml/positions.ts';
import { keyText, toData } from '../policy/yaml/to-data.ts';
import { oneLine } from '../util/escape.ts';
import { findSecrets } from '../util/secrets.ts';

export interface SourceText {
  path: string;
  locate: Locate;
  /** What parsing silently drops: values cut by a comment, and repeated keys. */
  losses: Diagnostic[];
  /** The lines of the comments at or inside each top-level key. Those that belong to none are under ''. */
  comments: Map<string, string[]>;
}

/** With LF line endings, so that an excerpt shows no CR. Lines and columns stay the same. */
export function withLf(text: string): string {
  return text.replaceAll('\r\n', '\n');
}

export function positionIn(text: string, offset = 0, end?: number): Position {
  return positionsIn(withLf(text))(withLf(text.slice(0, offset)).length, end && withLf(text.slice(0, end)).length);
}

/** The position of a warning that is about no one line. */
export const WHOLE_FILE: Position = positionIn('');

function linesOf(comment: string | null | undefined): string[] {
  return (comment ?? '')
    .split('\n')
    .map((line) => oneLine(line.replace(/\s+/g, ' ')))
    .filter((line) => line !== '' && !line.startsWith(NOTICE_START));
}

function commentsIn(root: Node): string[] {
  const lines: string[] = [];
  visit(root, {
    Node(_key, { commentBefore, comment }): void {
      lines.push(...linesOf(commentBefore), ...linesOf(comment));
    },
  });
  return lines;
}

/** `yaml` is the part of `text` that Claude Code reads, perhaps repaired, on the same lines. JSON is YAML too. */
export function sourceText(path: string, text: string, yaml: string): SourceText {
  const parsed = withLf(yaml);
  const lines = withLf(text).split('\n', parsed.split('\n').length);
  const inYaml = positionsIn(parsed);
  const positionAt = (offset: number, end?: number): Position => {
    const position = inYaml(offset, end);
    return { ...position, sourceLine: lines[position.line - 1] ?? '' };
  };
  const { document } = parseYaml(parsed);
  const root = document?.contents ?? null;
  const { targets, problems } = toData(root, parsed);
  const losses: Diagnostic[] = [];
  for (const { code, range, message, hint } of problems) {
    if (range === undefined) continue;
    if (code === 'cut-by-comment') losses.push(diagnostic(code, path, positionAt(...range), message, hint));
    if (code === 'duplicate-key') {
      const overridden = `${message} Claude Code keeps only the last, and so does the policy.`;
      const restore = 'Add the earlier value to the policy if you need it.';
      losses.push(diagnostic('overridden-key', path, positionAt(...range), overridden, restore));
    }
  }
  const pairs: Pair[] = isMap(root) ? root.items : [];
  const comments = new Map([
    ['', [document?.commentBefore, root?.commentBefore, root?.comment, document?.comment].flatMap(linesOf)],
    ...pairs.map(({ key, value }): [string, string[]] => [
      isScalar(key) ? keyText(key) : '',
      [key, value].filter(isNode).flatMap(commentsIn),
    ]),
  ]);
  return { path, locate: locator(root, targets, positionAt), losses, comments };
}

/** Well inside the policy's own limit, since a value sits a few levels down in it. */
const MAX_VALUE_DEPTH = 48;

export function isTooDeep(value: unknown, levelsLeft: number = MAX_VALUE_DEPTH): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levelsLeft === 0 || Object.values(value).some((inner) => isTooDeep(inner, levelsLeft - 1));
}

const MAX_SECRETS_PER_FILE = 5;

export function secretDiagnostics(path: string, text: string): Diagnostic[] {
  const shown = withLf(text);
  const positionAt = positionsIn(shown);
  const message = 'This looks like a secret, and it was imported.';
  const hint = 'Before you commit, replace it with an environment variable, or import again with --exclude.';
  return findSecrets(shown)
    .slice(0, MAX_SECRETS_PER_FILE)
    .map(({ 0: match, index }) =>
      diagnostic('possible-secret', path, positionAt(index, index + match.length), message, hint),
    );
}
