import { keyProblem, type Problem } from '../diagnostics/types.ts';
import { toBytes } from '../util/decode.ts';
import { foldCase, isContained, parentsOf } from '../util/paths.ts';
import type { OutputFile } from './file.ts';

const MAX_NAME_BYTES = 255;

/** The path as the user knows it: inside the target's folder. */
function shown({ path }: OutputFile): string {
  return path.slice(path.indexOf('/') + 1);
}

function pathProblems(file: OutputFile): Problem[] {
  const unsafe = (cause: string, hint: string): Problem[] => [
    keyProblem('unsafe-path', file.origin ?? [], `"${shown(file)}" ${cause}.`, hint),
  ];
  if (!isContained(file.path) || /^(~|\$\w+|[A-Za-z]:)\//.test(shown(file))) {
    return unsafe(
      'is not a plain path inside the output folder',
      'Use a relative path with forward slashes and no "..".',
    );
  }
  if (/^\.bylaw(\/|$)|(^|\/)\.git(\/|$)/i.test(shown(file)))
    return unsafe('belongs to bylaw or git', 'Choose another path.');
  const isTooLong = file.path.split('/').some((part) => Buffer.byteLength(part) > MAX_NAME_BYTES);
  return isTooLong ? unsafe('is too long for a file name', 'Shorten it.') : [];
}

function scriptProblems(file: OutputFile): Problem[] {
  if (typeof file.content === 'string' || !/^#![^\n]*\r\n/.test(toBytes(file.content).toString('latin1', 0, 256)))
    return [];
  const message = `"${shown(file)}" has CRLF line endings, so it will not start.`;
  return [
    {
      ...keyProblem('crlf-script', file.origin ?? [], message, 'Save it with LF line endings.'),
      copiedFile: shown(file),
    },
  ];
}

function collision(file: OutputFile, other: OutputFile): Problem {
  const [blamed, first] = file.origin === undefined ? [other, file] : [file, other];
  const owner = first.origin === undefined ? 'bylaw itself' : first.origin.join('.');
  const message = `"${shown(blamed)}" collides with "${shown(first)}", which ${owner} writes.`;
  return keyProblem('output-collision', blamed.origin ?? [], message, 'Give one of them another name or path.');
}

export function outputProblems(files: readonly OutputFile[]): Problem[] {
  const byPath = new Map<string, OutputFile>();
  const problems = files.flatMap((file) => {
    const earlier = byPath.get(foldCase(file.path));
    if (earlier === undefined) byPath.set(foldCase(file.path), file);
    return [...pathProblems(file), ...scriptProblems(file), ...(earlier ? [collision(file, earlier)] : [])];
  });
  const underFiles = [...byPath].flatMap(([path, file]) =>
    parentsOf(path).flatMap((parent) => {
      const other = byPath.get(parent);
      // Once is enough, however many files lie under it.
      byPath.delete(parent);
      return other === undefined ? [] : [collision(other, file)];
    }),
  );
  return [...problems, ...underFiles];
}
