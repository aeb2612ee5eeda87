import { changesBetween } from '../analysis/diff/index.ts';
import { compile } from '../compile.ts';
import { UserError } from '../diagnostics/user-error.ts';
import type { PolicySource } from '../policy/project.ts';
import { sourceAt } from '../policy/sources/git.ts';
import { changesComment, formatChanges } from '../report/diff.ts';
import { type Build, buildPolicy, printDiagnostics } from './build.ts';
import { type CommonOptions, type ExitStatus, print, printJson, stdoutPaint } from './io.ts';

export interface DiffOptions extends CommonOptions {
  markdown?: boolean;
}

/** What a policy that is new is compared with. */
function emptyPolicy({ project, source }: Build): PolicySource {
  const { version, name, scope, targets } = project.policy;
  return { ...source, bytes: Buffer.from(JSON.stringify({ version, name, scope, targets })) };
}

export function run(options: DiffOptions, [ref = 'HEAD']: string[]): ExitStatus {
  const after = buildPolicy(options);
  if (after === undefined) return 2;
  const old = sourceAt(after.source, ref);
  const { compiled: before, diagnostics } = compile(old ?? emptyPolicy(after));
  if (before === undefined) {
    printDiagnostics(diagnostics.filter(({ severity }) => severity === 'error'));
    throw new UserError(
      `The policy at ${ref} does not compile, so it has no effect to compare with.`,
      'Name a commit at which it did.',
    );
  }
  const unknown = [...(old?.uncommitted ?? [])].map((path) => ({
    direction: 'widening' as const,
    message: `${path} may have changed: all or part of it is not in git at ${ref}, so it cannot be compared`,
  }));
  const changes = [...unknown, ...changesBetween(before, after)];
  if (options.json) printJson({ ref, changes });
  else print(options.markdown ? changesComment(changes, ref) : formatChanges(changes, ref, stdoutPaint()));
  return 0;
}
