// The entry point of shell.cjs. The parser and the lists of readers are files of their own, which most calls never load.
import { join } from 'node:path';
import type { JudgeLine } from '../../model/shell-line.ts';
import { lineJudge } from './line.ts';

function lazily<Exports extends object>(file: string): () => Exports {
  let loaded: Exports | undefined;
  return (): Exports => {
    const exports: Exports = loaded ?? require(join(__dirname, file));
    // A line that cannot be read may pass, so a damaged file must not look like one.
    if (Object.keys(exports).length === 0) throw new Error(`${file} is damaged`);
    loaded = exports;
    return exports;
  };
}

export const judgeLine: JudgeLine = lineJudge({ parser: lazily('parser.cjs'), readers: lazily('readers.cjs') });
