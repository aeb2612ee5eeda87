import type { Case } from '../../policy/schema/forge.ts';
import { ownLines, plainLine } from './markdown.ts';

/** The case whose line stands last in the body. */
export function chosenCase(cases: readonly Case[], body: string): Case | undefined {
  const byLine = new Map(cases.map((entry) => [plainLine(entry.line), entry]));
  return ownLines(body)
    .map((line) => byLine.get(plainLine(line)))
    .findLast((entry) => entry !== undefined);
}

function words(line: string): string {
  return `${(line.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).join(' ')} `;
}

/** Whether a line starts as a case does, but for letter case or punctuation. Its author meant a label to move. */
export function hasNearMiss(cases: readonly Case[], body: string): boolean {
  const starts = cases.map(({ line }) => words(line)).filter((start) => start !== ' ');
  return ownLines(body)
    .filter((line) => !/^\s*[`"'“~]/.test(plainLine(line)))
    .some((line) => starts.some((start) => words(line).startsWith(start)));
}

/** How agents are told to write a case's line. */
export function headingFor({ line }: Case): string {
  return `### ${plainLine(line)}`;
}
