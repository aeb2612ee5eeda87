// Positions in the user's own files.
import { isMap, isNode, isScalar, type Node, type Pair, visit } from 'yaml';
import { CATALOGUE, type Code } from '../diagnostics/catalogue.ts';
import type { Diagnostic, Position } from '../diagnostics/types.ts';
import { NOTICE_START } from '../output/file.ts';
import { parseYaml } from '../policy/yaml/parse.ts';
import { type Locate, locator, positionsIn } from '../policy/yaml/positions.ts';
import { keyText, toData } from '../policy/yaml/to-data.ts';
import { oneLine } from '../util/escape.ts';

export interface SourceText {
  path: string;
  locate: Locate;
  /** What the text loses without a word: values cut by a comment, and repeated keys. */
  losses: Diagnostic[];
  /** The lines of the comments at or inside each top-level key. Those that belong to none are under ''. */
  comments: Map<string, string[]>;
}

export function finding(code: Code, file: string, position: Position, message: string, hint: string): Diagnostic {
  return { severity: CATALOGUE[code].severity, code, file, ...position, message, hint };
}

/** Without what a terminal would show as noise. Lines and columns stay as an editor counts them. */
export function asShown(text: string): string {
  return text.replace(/^\ufeff/, '').replaceAll('\r\n', '\n');
}

export function positionIn(text: string, offset = 0, end?: number): Position {
  return positionsIn(asShown(text))(asShown(text.slice(0, offset)).length, end && asShown(text.slice(0, end)).length);
}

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

/** `yaml` is the part of `text` that the client reads, perhaps mended, on the same lines. JSON is YAML too. */
export function sourceText(path: string, text: string, yaml: string): SourceText {
  const parsed = asShown(yaml);
  const lines = asShown(text).split('\n', parsed.split('\n').length);
  const inYaml = positionsIn(parsed);
  const positionAt = (offset: number, end?: number): Position => {
    const position = inYaml(offset, end);
    return { ...position, sourceLine: lines[position.line - 1] ?? '' };
  };
  const { document } = parseYaml(parsed);
  const root = document?.contents ?? null;
  const { targets, problems } = toData(root, parsed);
  const losses = problems.flatMap(({ code, offset, end, message, hint }) => {
    const position = positionAt(offset, end);
    if (code === 'cut-by-comment') return [finding(code, path, position, message, hint)];
    if (code !== 'duplicate-key') return [];
    const told = `${message} The client keeps only the last, and so does the policy.`;
    return [finding('overridden-key', path, position, told, 'Add to the policy what the earlier one held.')];
  });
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
