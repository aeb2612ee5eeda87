import { changesBetween } from '../analysis/diff/index.ts';
import { changesComment, formatChanges } from '../report/diff.ts';
import { buildPolicy } from './build.ts';
import { type CommonOptions, type ExitStatus, print, printJson, stdoutPaint } from './io.ts';
import { policyAt } from './policy-at.ts';

export interface DiffOptions extends CommonOptions {
  markdown?: boolean;
}

export function run(options: DiffOptions, [ref = 'HEAD']: string[]): ExitStatus {
  const after = buildPolicy(options);
  if (after === undefined) return 2;
  const { before, uncommitted } = policyAt(after, ref);
  const unknown = uncommitted.map((path) => ({
    direction: 'widening' as const,
    message: `${path} may have changed: all or part of it is not in git at ${ref}, so it cannot be compared`,
  }));
  const changes = [...unknown, ...changesBetween(before, after)];
  if (options.json) printJson({ ref, changes });
  else print(options.markdown ? changesComment(changes, ref) : formatChanges(changes, ref, stdoutPaint()));
  return 0;
}
