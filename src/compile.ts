import { lint } from './analysis/lint/index.ts';
import { targetFiles } from './clients/index.ts';
import { targetProblems } from './clients/lint.ts';
import { CATALOGUE, isError } from './diagnostics/catalogue.ts';
import type { Diagnostic, Problem } from './diagnostics/types.ts';
import { forgeProblems } from './forge/lint.ts';
import { buildModel, type Model } from './model/model.ts';
import { type OutputFile, plainFile } from './output/file.ts';
import { outputProblems } from './output/lint.ts';
import { loadPolicy } from './policy/load.ts';
import type { PolicySource } from './policy/project.ts';
import type { Policy } from './policy/schema/policy.ts';
import type { Locate } from './policy/yaml/positions.ts';
import { policyReport } from './report/policy-md/index.ts';
import { getOwn } from './util/data.ts';
import { compareText } from './util/words.ts';

export interface Compiled extends Model {
  /** Sorted by path, relative to the output folder. */
  files: OutputFile[];
  locate: Locate;
}

export interface Compilation {
  /** In the order of the file. */
  diagnostics: Diagnostic[];
  /** Absent if there is an error. */
  compiled?: Compiled;
}

function isSilenced(policy: Policy | undefined, problem: Pick<Problem, 'code'> & Partial<Problem>): boolean {
  const [section, name] = problem.path ?? [];
  if (policy === undefined || isError(problem)) return false;
  const entry =
    section === 'agents' || section === 'skills'
      ? getOwn<{ silence?: string[] }>(policy[section], String(name))
      : undefined;
  return [...policy.silence, ...(entry?.silence ?? [])].includes(problem.code);
}

/** One fault in an anchor or in a copied folder would otherwise be told once for each use. */
function distinct(diagnostics: Diagnostic[]): Diagnostic[] {
  const key = ({ line, column, code, message }: Diagnostic): string =>
    `${line}:${column}:${code}:${code === 'unsafe-path' ? '' : message}`;
  return [...new Map(diagnostics.toReversed().map((diagnostic) => [key(diagnostic), diagnostic])).values()].reverse();
}

/** Diagnostics end up in CI logs, so a line that holds a secret is shown only up to it. */
function withoutSecrets(diagnostics: Diagnostic[]): Diagnostic[] {
  const secrets = new Map(
    diagnostics
      .filter(({ code }) => code === 'secret-in-policy')
      .toReversed()
      .map(({ line, column }) => [line, column]),
  );
  return diagnostics.map((diagnostic) => {
    const column = secrets.get(diagnostic.line);
    return column === undefined
      ? diagnostic
      : { ...diagnostic, sourceLine: `${diagnostic.sourceLine.slice(0, column - 1)}(hidden)` };
  });
}

/** The whole compiler. It is pure, so that `gen`, `gen --check`, `drift` and `apply` cannot disagree. */
export function compile(source: PolicySource): Compilation {
  const { project, locate, dropped, ...loaded } = loadPolicy(source);
  let problems = loaded.problems;
  let compiled: Compiled | undefined;
  if (project !== undefined) {
    const model = buildModel(project);
    problems = [...problems, ...lint(model, dropped, [forgeProblems, targetProblems])];
    const files = [plainFile('POLICY.md', policyReport(model)), ...targetFiles(model)];
    // A bad name or path would be told again as a bad output.
    const blamed = new Set(
      problems
        .filter(({ code }) => /^(bad-name|name-collision|unsafe-path)$/.test(code))
        .map(({ path }) => path.slice(0, 2).join('\n')),
    );
    problems = [...problems, ...outputProblems(files).filter(({ path }) => !blamed.has(path.slice(0, 2).join('\n')))];
    compiled = { ...model, locate, files: files.sort((left, right) => compareText(left.path, right.path)) };
  }
  const located = problems
    .filter((problem) => !isSilenced(project?.policy, problem))
    .map(({ code, path, atKey, message, hint }) => ({
      severity: CATALOGUE[code].severity,
      code,
      file: source.file,
      ...locate(path, atKey),
      message,
      hint,
    }));
  const unsilenced = loaded.diagnostics.filter((diagnostic) => !isSilenced(project?.policy, diagnostic));
  const diagnostics = distinct([...unsilenced, ...located]).sort(
    (left, right) => left.line - right.line || left.column - right.column,
  );
  return { diagnostics: withoutSecrets(diagnostics), compiled: diagnostics.some(isError) ? undefined : compiled };
}
