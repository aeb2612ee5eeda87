import { posix } from 'node:path';
import { decodeText, toBytes } from '../util/decode.ts';
import type { Project } from './project.ts';

export interface Script {
  fileName: string;
  content: string | Uint8Array;
  /** The program and options that run it, so that it still runs when it is not executable. Empty for a binary. */
  interpreter: string[];
}

const BY_EXTENSION: [RegExp, string][] = [
  [/\.[cm]?js$/, 'node'],
  [/\.py$/, 'python3'],
  [/\.rb$/, 'ruby'],
  [/\.pl$/, 'perl'],
  [/\.bash$/, 'bash'],
];

function interpreterOf(fileName: string, firstLine: string): string[] {
  const words = /^#!(.*\S)/.exec(firstLine)?.[1]?.trim().split(/\s+/);
  if (words === undefined) return [BY_EXTENSION.find(([pattern]) => pattern.test(fileName))?.[1] ?? 'sh'];
  const [program, ...rest] = words.filter((word, index) => index !== 1 || word !== '-S');
  const isPlainEnv = program?.endsWith('/env') && /^\w[^=]*$/.test(rest[0] ?? '');
  return isPlainEnv ? rest : words;
}

/** A user's `script` or `run` file, without the CRLF endings or byte-order mark that would keep it from starting. */
export function scriptAt(project: Project, path: string): Script {
  const fileName = path.replace(/^.*\//s, '');
  const bytes = project.files.get(path)?.[0]?.bytes ?? new Uint8Array();
  const text = decodeText(bytes);
  if (text !== undefined) {
    // A lone CR is the script's own data, as in `tr -d` or a pattern.
    return { fileName, content: text.replaceAll('\r\n', '\n'), interpreter: interpreterOf(fileName, text) };
  }
  const start = toBytes(bytes).toString('latin1', 0, 256);
  return { fileName, content: bytes, interpreter: start.startsWith('#!') ? interpreterOf(fileName, start) : [] };
}

/** The entry of `files` that copies a script, and so keeps it beside its libraries. `inside` is empty for a single file. */
export function copyContaining(
  { policy }: Project,
  script: string,
): { destination: string; source: string; inside: string } | undefined {
  return Object.entries(policy.files)
    .map(([destination, source]) => ({
      destination,
      source,
      inside: posix.relative(posix.join('/policy', source), posix.join('/policy', script)),
    }))
    .find(({ inside }) => !inside.startsWith('..'));
}
