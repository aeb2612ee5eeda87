// Edits to the data of a policy file.
import type { PolicyPath } from '../diagnostics/types.ts';
import { getAt, isObject } from '../util/data.ts';

export type KeyEdit =
  | { kind: 'set'; path: PolicyPath; value: unknown }
  /** `path` is the list, which may not exist yet. */
  | { kind: 'append'; path: PolicyPath; value: unknown }
  | { kind: 'remove'; path: PolicyPath };

/** Undefined removes the key. */
export function editAt(path: PolicyPath, value: unknown): KeyEdit {
  return value === undefined ? { kind: 'remove', path } : { kind: 'set', path, value };
}

/** Stands in for a removed value until all edits are made, so that the indexes in their paths stay right. */
const REMOVED = Symbol('removed');

/** Copies what lies on the path, since an alias shares its value with its anchor. */
function withValue(data: unknown, [step, ...rest]: PolicyPath, value: unknown): unknown {
  if (step === undefined) return value;
  const inner = withValue(getAt(data, [step]), rest, value);
  if (Array.isArray(data)) return data.map((item, index) => (index === step ? inner : item));
  return { ...(isObject(data) ? data : {}), [step]: inner };
}

function withEdit(data: unknown, edit: KeyEdit): unknown {
  const old = getAt(data, edit.path);
  if (edit.kind === 'set') return withValue(data, edit.path, edit.value);
  if (edit.kind === 'append') return withValue(data, edit.path, [...(Array.isArray(old) ? old : []), edit.value]);
  return old === undefined ? data : withValue(data, edit.path, REMOVED);
}

/** A list or mapping that loses its last member goes too, and so does a group of hooks that loses its handlers. */
function withoutRemoved(value: unknown, path: PolicyPath): unknown {
  if (!isObject(value) && !Array.isArray(value)) return value;
  const members = Object.entries(value).map(([key, member]) => ({
    key,
    member: withoutRemoved(member, [...path, key]),
  }));
  const kept = members.filter(({ member }) => member !== REMOVED);
  const isEntry = path.length === 2 && (path[0] === 'agents' || path[0] === 'skills');
  if (kept.length === 0 && members.length > 0 && !isEntry) return REMOVED;
  if (Array.isArray(value)) return kept.map(({ member }) => member);
  const isGroup = path.at(-3) === 'hooks' && Array.isArray(value.hooks);
  if (isGroup && !kept.some(({ key }) => key === 'hooks')) return REMOVED;
  return Object.fromEntries(kept.map(({ key, member }) => [key, member]));
}

export function editedData(data: unknown, edits: readonly KeyEdit[]): unknown {
  return withoutRemoved(edits.reduce(withEdit, data), []);
}
