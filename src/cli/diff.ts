import { change, type PlacedChange } from '../analysis/diff/change.ts';
import { placedChanges } from '../analysis/diff/index.ts';
import { placeOf } from '../analysis/diff/place.ts';
import { changesComment, formatChanges, wideningAnnotation } from '../report/diff.ts';
import { count } from '../util/words.ts';
import { annotate } from './annotate.ts';
import { buildPolicy } from './build.ts';
import { type CommonOptions, type ExitStatus, print, printJson, stdoutPaint } from './io.ts';
import { policyAt } from './policy-at.ts';

export interface DiffOptions extends CommonOptions {
  markdown?: boolean;
  failOn?: 'widening';
}

export function run(options: DiffOptions, [ref = 'HEAD']: string[]): ExitStatus {
  const after = buildPolicy(options);
  if (after === undefined) return 2;
  const { before, isNew, uncommitted, uncommittedBases } = policyAt(after, ref);
  const bases = uncommittedBases.map((item) => ({
    direction: 'widening' as const,
    message: `the base ${item} cannot be read at ${ref}, so it may have been stricter`,
    ...placeOf((before ?? after).project, after.project, { path: ['extends'], item }),
  }));
  const files = uncommitted.flatMap((path) =>
    change('widening', `${path} may have changed: all or part of it is not in git at ${ref}, so it cannot be compared`),
  );
  const moved = isNew
    ? change('widening', `${after.source.file} is not in git at ${ref}, so if it was moved, what it lost is not listed`)
    : [];
  const known =
    before === undefined
      ? change('widening', `the policy at ${ref} does not compile without its bases, so nothing else is compared`)
      : placedChanges(before, after);
  const changes: PlacedChange[] = [...moved, ...bases, ...files, ...known];
  const widenings = changes.filter(({ direction }) => direction === 'widening');
  const hasFailed = options.failOn !== undefined && widenings.length > 0;
  if (options.json) printJson({ ref, changes });
  else if (options.format === 'github') {
    const severity = hasFailed ? 'error' : 'warning';
    annotate(widenings.map((widening) => wideningAnnotation(widening, severity, after.source.file)));
    print(`${count(widenings.length, 'widening')} among ${count(changes.length, 'change')}.`);
  } else print(options.markdown ? changesComment(changes, ref) : formatChanges(changes, ref, stdoutPaint()));
  return hasFailed ? 1 : 0;
}
