// `judgeLine` for the CLI, which has the parser in its own bundle. Hooks use bundle.ts.
import type { JudgeLine } from '../../model/shell-line.ts';
import { lineJudge } from './line.ts';
import * as parser from './parser.ts';
import * as readers from './readers.ts';

export const judgeLine: JudgeLine = lineJudge({ parser: () => parser, readers: () => readers });
