// Reading and changing settings data by path.

import { emptyObject } from '../../clients/claude/settings-file.ts';
import { getOwn, isObject, type JsonObject } from '../../util/data.ts';

export function valueAt(data: JsonObject, path: readonly string[]): unknown {
  return path.reduce<unknown>((value, key) => (isObject(value) ? getOwn(value, key) : undefined), data);
}

function objectAt(data: JsonObject, path: readonly string[]): JsonObject {
  return path.reduce((parent, key) => {
    const found = getOwn(parent, key);
    const child = isObject(found) ? found : emptyObject();
    parent[key] = child;
    return child;
  }, data);
}

/** Makes the objects on the way, in place of anything else that is there. */
export function setAt(data: JsonObject, path: readonly string[], value: unknown): void {
  objectAt(data, path.slice(0, -1))[path.at(-1) ?? ''] = value;
}

export function listAt(data: JsonObject, path: readonly string[]): unknown[] {
  const found = valueAt(data, path);
  const list = Array.isArray(found) ? found : [];
  setAt(data, path, list);
  return list;
}

export function deleteAt(data: JsonObject, path: readonly string[]): void {
  const parent = valueAt(data, path.slice(0, -1));
  if (isObject(parent)) delete parent[path.at(-1) ?? ''];
}

export function removeItem(list: unknown, item: unknown): void {
  if (Array.isArray(list) && list.includes(item)) list.splice(list.lastIndexOf(item), 1);
}

export function isEmpty(value: unknown): boolean {
  return typeof value === 'object' && value !== null && Object.keys(value).length === 0;
}

/** A path and the paths above it, innermost first. */
export function upwardFrom(path: readonly string[]): string[][] {
  return path.map((_key, index) => path.slice(0, path.length - index));
}
