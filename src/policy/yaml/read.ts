// The bytes of one policy file to plain data with positions.
import { type FilePosition, type PolicyPath, type Problem, problem } from '../../diagnostics/types.ts';
import { decode, decodeText } from '../../util/decode.ts';
import { toLf } from '../../util/words.ts';
import { parseYaml } from './parse.ts';
import { locator, positionsIn } from './positions.ts';
import { type Aliased, toData } from './to-data.ts';

export interface YamlFile {
  /** Undefined if the file cannot be read as YAML. */
  data: unknown;
  /** Each has its `position`. */
  problems: Problem[];
  locate(path: PolicyPath, atKey?: boolean): FilePosition;
}

/** A file that has only problems. */
export function unreadableFile(file: string, text: string, problems: Problem[]): YamlFile {
  const positionAt = positionsIn(text);
  return {
    data: undefined,
    problems: positioned(file, text, problems),
    locate: () => ({ file, ...positionAt(0) }),
  };
}

function positioned(file: string, text: string, problems: Problem[]): Problem[] {
  const positionAt = positionsIn(text);
  return problems.map((found) => ({ ...found, position: { file, ...positionAt(...(found.range ?? [0])) } }));
}

/** Adds to `aliased` what the file's aliases expand to. */
export function readYaml(file: string, bytes: Uint8Array, aliased: Aliased): YamlFile {
  const decoded = decodeText(bytes);
  const text = toLf(decoded ?? decode(bytes));
  if (decoded === undefined) {
    const found = problem('bad-encoding', [], 'The policy is not UTF-8 text.', 'Save it as UTF-8.');
    return unreadableFile(file, text, [{ ...found, range: [Math.max(0, text.search(/[\0\ufffd]/))] }]);
  }

  const { document, problems: syntaxProblems } = parseYaml(text);
  if (document === undefined) return unreadableFile(file, text, syntaxProblems);
  const { data, targets, problems } = toData(document.contents, text, aliased);
  const locate = locator(document.contents, targets, positionsIn(text));
  return {
    data,
    problems: positioned(file, text, problems),
    locate: (path, atKey) => ({ file, ...locate(path, atKey) }),
  };
}
