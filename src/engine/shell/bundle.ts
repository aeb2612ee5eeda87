// The entry point of shell.cjs. The parser is a file of its own, which a plain line never loads.
import { join } from 'node:path';
import type { JudgeLine } from '../../model/shell-line.ts';
import type { Parser } from './commands.ts';
import { lineJudge } from './line.ts';

let parser: Parser | undefined;

function loadParser(): Parser {
  const loaded: Parser = parser ?? require(join(__dirname, 'parser.cjs'));
  parser = loaded;
  return loaded;
}

export const judgeLine: JudgeLine = lineJudge(loadParser);
