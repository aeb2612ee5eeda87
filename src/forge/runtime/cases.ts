import type { Case } from '../schema.ts';
import { ownLines, plainLine } from './markdown.ts';

function words(line: string): string {
  return `${(line.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).join(' ')} `;
}

/** The cases that a line starts like, but for letter case or punctuation. Only the longest likeness counts. */
function resembled(cases: readonly Case[], line: string): Case[] {
  if (/^\s*[`"'“~]/.test(plainLine(line))) return [];
  const said = words(line);
  const alike = cases.filter((entry) => words(entry.line) !== ' ' && said.startsWith(words(entry.line)));
  const longest = Math.max(...alike.map((entry) => words(entry.line).length));
  return alike.filter((entry) => words(entry.line).length === longest);
}

/** The case whose line stands last in the body. There is none if the author then nearly wrote another. */
export function chosenCase(cases: readonly Case[], body: string): Case | undefined {
  const byLine = new Map(cases.map((entry) => [plainLine(entry.line), entry]));
  let chosen: Case | undefined;
  for (const line of ownLines(body)) {
    const isRetracted = resembled(cases, line).some((entry) => entry !== chosen);
    chosen = byLine.get(plainLine(line)) ?? (isRetracted ? undefined : chosen);
  }
  return chosen;
}

/** Whether a line starts as a case does. Its author meant a label to move. */
export function hasNearMiss(cases: readonly Case[], body: string): boolean {
  return ownLines(body).some((line) => resembled(cases, line).length > 0);
}

/** How agents are told to write a case's line. */
export function headingFor({ line }: Case): string {
  return `### ${plainLine(line)}`;
}
