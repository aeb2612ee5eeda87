// What `pull` makes of each edit in the installed folder: a change to the sources, or a reason to leave it.
import type { Compiled } from '../compile.ts';
import type { PolicyPath } from '../diagnostics/types.ts';
import { listSome } from '../util/words.ts';
import type { KeyEdit } from './edit.ts';
import type { Output } from './output.ts';

/** `file` is relative to the policy. */
export type FileEdit =
  /** It is saved with the encoding and line endings that the file has. */
  | { kind: 'text'; file: string; text: string }
  | { kind: 'bytes'; file: string; bytes: Uint8Array; executable: boolean; isNew?: boolean }
  | { kind: 'delete'; file: string };

export interface Change {
  /** In the Claude folder. */
  path: string;
  /** What of that file changed, such as "the prompt". */
  summary: string;
  /** For an agent or a skill: the key of the frontmatter, or `BODY`. */
  part?: string;
  /** By their paths in the merged policy. */
  keys?: KeyEdit[];
  /** The keys name files relative to the policy, so they must not go into a base. */
  namesFiles?: boolean;
  files?: FileEdit[];
  /** Whether the changed policy has the edit. */
  isCarried(output: Output): boolean;
  /** Whether the part also got another file's edit, through a source that the two share. */
  hasOtherEdit?(output: Output): boolean;
}

export interface Refusal {
  path: string;
  /** After a conflict, nothing of that file is pulled. */
  reason: 'generated' | 'conflict' | 'unsupported';
  message: string;
}

export type Outcome = Change | Refusal;

export function isRefusal(outcome: Outcome): outcome is Refusal {
  return 'reason' in outcome;
}

export function conflict(path: string, what: string): Refusal {
  const message = `${what} changed both here and in the policy since the last apply. Make the two agree, and pull again.`;
  return { path, reason: 'conflict', message };
}

export function unsupported(path: string, message: string): Refusal {
  return { path, reason: 'unsupported', message };
}

/** Such as "capabilities.merge (policy.yaml:12)". */
export function placeIn({ locate }: Compiled, origin: PolicyPath): string {
  const { file, line } = locate(origin, true);
  return `${origin.join('.')} (${file}:${line})`;
}

/** `origins` are the parts of the policy that generate it. With none, it comes from all the rules together. */
export function generated(compiled: Compiled, path: string, what: string, origins: readonly PolicyPath[]): Refusal {
  const source = listSome(
    origins.map((origin) => placeIn(compiled, origin)),
    4,
  );
  const message = `${what} is generated from ${source || "the policy's rules"}. Make the change there.`;
  return { path, reason: 'generated', message };
}
