// The entry point of shell.cjs. The parser and the lists of readers are files of their own, which most calls never load.
import { join } from 'node:path';
import type { JudgeLine } from '../../model/shell-line.ts';
import { lineJudge } from './line.ts';

function lazily<Exports>(file: string): () => Exports {
  let loaded: Exports | undefined;
  return (): Exports => {
    const exports: Exports = loaded ?? require(join(__dirname, file));
    loaded = exports;
    return exports;
  };
}

export const judgeLine: JudgeLine = lineJudge({ parser: lazily('parser.cjs'), readers: lazily('readers.cjs') });
