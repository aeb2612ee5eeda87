// Finds the changes that work. One counts only if the policy compiles with it, and then has the edit.
import type { Compiled } from '../compile.ts';
import { isError } from '../diagnostics/catalogue.ts';
import type { Problem } from '../diagnostics/types.ts';
import type { Step } from '../install/write.ts';
import type { DiskSource } from '../policy/sources/disk.ts';
import { type Change, type Refusal, unsupported } from './change.ts';
import { type Output, outputOf } from './output.ts';
import { type Causes, compileAfter, type Failure, stepsFor } from './sources.ts';

export type Build = Compiled & { source: DiskSource };

export interface Trial {
  changes: Change[];
  /** Relative to the policy. */
  steps: Step[];
  output: Output;
}

function errorCause({ message, hint }: Problem): string {
  return `With it, the policy has an error. ${message} ${hint}`;
}

/** The changes that set a value in which there is an error. */
function causesOfErrors(changes: readonly Change[], errors: readonly Problem[]): Causes {
  const setBy = new Map<string, Change>();
  for (const change of changes) {
    for (const { kind, path } of change.keys ?? []) if (kind === 'set') setBy.set(JSON.stringify(path), change);
  }
  const causes: Causes = new Map();
  for (const error of errors) {
    for (let length = error.path.length; length > 0; length -= 1) {
      const change = setBy.get(JSON.stringify(error.path.slice(0, length)));
      if (change !== undefined && !causes.has(change)) causes.set(change, errorCause(error));
    }
  }
  return causes;
}

function tryChanges(build: Build, changes: Change[]): Trial | Failure {
  const steps = stepsFor(build, build.source, changes);
  if ('cause' in steps) return steps;
  const { compiled, problems } = compileAfter(build.source, steps);
  if (compiled === undefined) {
    const errors = problems.filter(isError);
    return { cause: errors.slice(0, 1).map(errorCause).join(''), causes: causesOfErrors(changes, errors) };
  }
  const output = outputOf(compiled);
  const missed = changes.filter(({ isCarried }) => !isCarried(output));
  if (missed.length === 0) return { changes, steps, output };
  const cause = 'The policy would still give something else. Make this change by hand.';
  return { cause, causes: new Map(missed.map((change) => [change, cause])) };
}

/** Adds to `trial` the changes that work, and to `refusals` the rest. */
export function withWorking(build: Build, trial: Trial, changes: Change[], refusals: Refusal[]): Trial {
  if (changes.length === 0) return trial;
  const result = tryChanges(build, [...trial.changes, ...changes]);
  if (!('cause' in result)) return result;

  const rest: Change[] = [];
  for (const change of changes) {
    const cause = result.causes.get(change) ?? (changes.length === 1 ? result.cause : undefined);
    if (cause === undefined) rest.push(change);
    else refusals.push(unsupported(change.path, `Cannot pull this (${change.summary}). ${cause}`));
  }
  if (rest.length < changes.length) return withWorking(build, trial, rest, refusals);
  // Each try compiles the policy, so halving is only for a failure that points to no change.
  const half = Math.ceil(changes.length / 2);
  const first = withWorking(build, trial, changes.slice(0, half), refusals);
  return withWorking(build, first, changes.slice(half), refusals);
}
