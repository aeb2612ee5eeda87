import { type Compiled, compile } from '../compile.ts';
import { isError } from '../diagnostics/catalogue.ts';
import { UserError } from '../diagnostics/user-error.ts';
import { NO_SUCH_FILE, type PolicySource } from '../policy/project.ts';
import { sourceAt } from '../policy/sources/git.ts';
import { type Build, printDiagnostics } from './build.ts';

/** What a policy that is new is compared with. */
function emptyPolicy({ project, source }: Build): PolicySource {
  const { version, name, scope, targets } = project.policy;
  return { ...source, read: () => NO_SUCH_FILE, bytes: Buffer.from(JSON.stringify({ version, name, scope, targets })) };
}

export interface OldPolicy {
  /** Absent if the policy does not compile without the bases that it had then. */
  before?: Compiled;
  /** Whether the commit has no file at the policy's path. `before` is then an empty policy. */
  isNew: boolean;
  /** The files that it reads and git does not have at that commit. */
  uncommitted: string[];
  /** The same for its entries of `extends`. */
  uncommittedBases: string[];
}

/** The policy as it was at a commit. */
export function policyAt(after: Build, ref: string): OldPolicy {
  const old = sourceAt(after.source, ref);
  const { compiled: before, diagnostics } = compile(old ?? emptyPolicy(after));
  const uncommittedBases = [...(old?.uncommittedBases ?? [])];
  if (before === undefined && uncommittedBases.length === 0) {
    printDiagnostics(diagnostics.filter(isError));
    throw new UserError(
      `The policy at ${ref} does not compile, so it has no effect to compare with.`,
      'Name a commit at which it did.',
    );
  }
  return { before, isNew: old === undefined, uncommitted: [...(old?.uncommitted ?? [])], uncommittedBases };
}
