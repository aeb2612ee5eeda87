import { getOwn, isObject, type JsonObject } from '../../util/data.ts';
import type { LabelTransition } from '../schema.ts';
import { looseKey } from './result.ts';

export type Scalar = string | number;

function isFilled(value: unknown): value is Scalar {
  return typeof value === 'number' || (typeof value === 'string' && value !== '');
}

function valueAt(object: JsonObject, path: string): unknown {
  const step = (value: unknown, key: string): unknown => (isObject(value) ? getOwn(value, key) : undefined);
  return getOwn(object, path) ?? path.split('.').reduce(step, object);
}

/** The first value that one of the objects has: under the policy's name for it if it has one, else a usual name. */
export function findField(objects: readonly JsonObject[], usual: string[], override?: string): Scalar | undefined {
  const valuesIn = (object: JsonObject): unknown[] => {
    if (override !== undefined) return [valueAt(object, override)];
    const byKey = new Map(Object.entries(object).map(([key, value]) => [looseKey(key), value]));
    return usual.map((name) => byKey.get(looseKey(name)));
  };
  return objects.flatMap(valuesIn).find(isFilled);
}

/** Only from the input: a result may hold other people's text. Undefined if the input has no such field. */
export function bodyIn(input: JsonObject, { fields }: LabelTransition): string | undefined {
  const values = (fields?.body === undefined ? ['body', 'comment'] : [fields.body]).map((name) => valueAt(input, name));
  return values.find((value) => typeof value === 'string');
}
