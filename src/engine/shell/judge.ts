import { lineJudge } from './line.ts';
import * as parser from './parser.ts';
import type { JudgeLine } from './types.ts';

export const judgeLine: JudgeLine = lineJudge(() => parser);
