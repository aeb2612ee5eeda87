import type { PolicyPath, Problem } from '../diagnostics/types.ts';
import { isObject } from '../util/data.ts';
import { type Policy, policySchema } from './schema/policy.ts';
import { schemaProblems } from './schema-problems.ts';

export interface Validated {
  /** Without the parts that are at fault, so that the rest can be checked in the same run. */
  policy: Policy | undefined;
  problems: Problem[];
  /** The parts that were left out. */
  dropped: PolicyPath[];
}

const MAX_ROUNDS = 8;

/** Removes the nearest key at or above the path. Removing a list entry would shift the positions of the later ones. */
function drop(data: unknown, path: PolicyPath): PolicyPath {
  let parent = data;
  let found: { owner: Record<string, unknown>; key: string; depth: number } | undefined;
  for (const [index, step] of path.entries()) {
    if (Array.isArray(parent) && typeof step === 'number') parent = parent[step];
    else if (isObject(parent) && Object.hasOwn(parent, step)) {
      found = { owner: parent, key: String(step), depth: index + 1 };
      parent = parent[step];
    } else break;
  }
  if (found !== undefined) Reflect.deleteProperty(found.owner, found.key);
  return path.slice(0, found?.depth ?? 0);
}

function exists(data: unknown, path: PolicyPath): boolean {
  let value = data;
  for (const step of path) {
    if (typeof value !== 'object' || value === null || !Object.hasOwn(value, step)) return false;
    value = Reflect.get(value, step);
  }
  return true;
}

function parse(data: unknown): { policy?: Policy; problems: Problem[] } {
  const result = policySchema.safeParse(data, { reportInput: true, jitless: true });
  if (result.success) return { policy: result.data, problems: [] };
  return { problems: result.error.issues.flatMap((issue) => schemaProblems(issue)) };
}

export function validate(data: unknown): Validated {
  const { policy, problems } = parse(data);
  const dropped: PolicyPath[] = [];
  if (policy !== undefined || !isObject(data)) return { policy, problems, dropped };

  // Through JSON, so that values that aliases share become separate copies.
  const rest: unknown = JSON.parse(JSON.stringify({ ...data, version: 1 }));
  for (let round = 0; round < MAX_ROUNDS; round += 1) {
    const attempt = parse(rest);
    if (attempt.policy !== undefined) return { policy: attempt.policy, problems, dropped };
    for (const { path } of attempt.problems) {
      const isGone = !exists(rest, path.slice(0, -1));
      if (!isGone) dropped.push(drop(rest, path));
    }
  }
  return { policy: undefined, problems, dropped };
}
