import { lint } from './analysis/lint/index.ts';
import { targetFiles, targetProblems } from './clients/index.ts';
import { isError } from './diagnostics/catalogue.ts';
import { forgeProblems } from './forge/lint.ts';
import { buildModel, type Model } from './model/model.ts';
import { type OutputFile, plainFile } from './output/file.ts';
import { outputProblems } from './output/lint.ts';
import { topFiles } from './output/runtime-files.ts';
import { type Diagnosis, diagnose, withoutRepeats } from './policy/diagnose.ts';
import { loadPolicy } from './policy/load.ts';
import type { PolicySource, Project } from './policy/project.ts';
import { policyReport } from './report/policy-md/index.ts';
import { compareText } from './util/words.ts';

export interface Compiled extends Model {
  /** Sorted by path, relative to the output folder. */
  files: OutputFile[];
  locate: Project['locate'];
}

export interface Compilation extends Diagnosis {
  /** Absent if there is an error. */
  compiled?: Compiled;
}

/** The whole compiler. It is pure, so that `gen`, `gen --check`, `drift` and `apply` cannot disagree. */
export function compile(source: PolicySource): Compilation {
  const loaded = loadPolicy(source);
  const { project, dropped } = loaded;
  if (project === undefined) return diagnose(source.file, loaded, loaded.problems);

  const model = buildModel(project);
  const problems = [...loaded.problems, ...lint(model, dropped, [forgeProblems, targetProblems])];
  const files = [plainFile('POLICY.md', policyReport(model)), ...topFiles(model), ...targetFiles(model)];

  const diagnosis = diagnose(source.file, loaded, [...problems, ...withoutRepeats(outputProblems(files), problems)]);
  if (diagnosis.problems.some(isError)) return diagnosis;
  files.sort((left, right) => compareText(left.path, right.path));
  return { ...diagnosis, compiled: { ...model, files, locate: project.locate } };
}
