// Decides which problems the user sees, and gives each its position.
import { isError } from '../diagnostics/catalogue.ts';
import { type Diagnostic, diagnostic, type Problem } from '../diagnostics/types.ts';
import { getOwn } from '../util/data.ts';
import { compareText } from '../util/words.ts';
import type { Loaded } from './load.ts';
import type { Policy } from './schema/policy.ts';
import { withQuotingHint } from './yaml/quoting.ts';

export interface Diagnosis {
  /** Those of the policy's own file first, each file in the order of its lines. */
  diagnostics: Diagnostic[];
  /** The same list with policy paths in place of positions. */
  problems: Problem[];
}

function isSilenced(policy: Policy | undefined, problem: Problem): boolean {
  if (policy === undefined || isError(problem)) return false;
  if (policy.silence.includes(problem.code)) return true;
  const [section, name] = problem.path;
  if (section !== 'agents' && section !== 'skills') return false;
  return getOwn<{ silence?: string[] }>(policy[section], String(name))?.silence?.includes(problem.code) ?? false;
}

/** Diagnostics end up in CI logs, so a line that contains a secret is shown only up to it. */
function hideSecrets(diagnostics: Diagnostic[]): Diagnostic[] {
  const secretColumns = new Map<string, number>();
  for (const { code, file, line, column } of diagnostics) {
    const key = `${line}:${file}`;
    if (code === 'secret-in-policy' && !secretColumns.has(key)) secretColumns.set(key, column);
  }
  return diagnostics.map((found) => {
    const column = secretColumns.get(`${found.line}:${found.file}`);
    return column === undefined ? found : { ...found, sourceLine: `${found.sourceLine.slice(0, column - 1)}(hidden)` };
  });
}

/** Drops the output problems of an entry whose bad name or path is among `reported` already. */
export function withoutRepeats(outputProblems: Problem[], reported: Problem[]): Problem[] {
  const entryOf = ({ path }: Problem): string => path.slice(0, 2).join('\n');
  const badNames = reported.filter(({ code }) => ['bad-name', 'name-collision', 'unsafe-path'].includes(code));
  const entries = new Set(badNames.map(entryOf));
  return outputProblems.filter((problem) => !entries.has(entryOf(problem)));
}

export function diagnose(file: string, { project, positionOf }: Loaded, problems: Problem[]): Diagnosis {
  // A problem in an anchor or in a copied folder is found once for each use, and reported once.
  const distinct = new Map<string, { problem: Problem; located: Diagnostic }>();
  for (const problem of problems) {
    if (isSilenced(project?.policy, problem)) continue;
    const { code, message, hint } = problem;
    const position = positionOf(problem);
    const located = withQuotingHint(diagnostic(code, position.file, position, message, hint));
    const key = `${located.file}:${located.line}:${located.column}:${code}:${code === 'unsafe-path' ? '' : message}`;
    if (!distinct.has(key)) distinct.set(key, { problem, located });
  }
  const baseName = (found: Diagnostic): string => (found.file === file ? '' : found.file);
  const sorted = [...distinct.values()].sort(
    ({ located: left }, { located: right }) =>
      compareText(baseName(left), baseName(right)) || left.line - right.line || left.column - right.column,
  );
  return {
    diagnostics: hideSecrets(sorted.map(({ located }) => located)),
    problems: sorted.map(({ problem }) => problem),
  };
}
