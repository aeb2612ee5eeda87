// A few combinators that describe what the client accepts, and what it does with anything else.
import { isObject } from '../../../util/data.ts';

export interface SettingsProblem {
  path: (string | number)[];
  message: string;
  /** True if the client then ignores the whole file, hooks and deny rules included; false if only this entry. */
  dropsFile: boolean;
}

export type Path = SettingsProblem['path'];

export type Shape = (value: unknown, path: Path) => SettingsProblem[];

/** A fault that drops the file. `problem` completes a sentence whose subject is the path. */
export function fault(path: Path, problem: string): SettingsProblem {
  const steps = path.map((step, index) => (typeof step === 'number' ? `[${step}]` : `${index ? '.' : ''}${step}`));
  return { path, message: `${steps.join('') || 'the file'} ${problem}`, dropsFile: true };
}

export function harmless(found: SettingsProblem): SettingsProblem {
  return { ...found, dropsFile: false };
}

// Text is never repeated, since settings hold credentials.
function describe(value: unknown): string {
  if (typeof value === 'string') return '';
  if (Array.isArray(value)) return ', not a list';
  return isObject(value) ? ', not an object' : `, not ${value}`;
}

function mismatch(value: unknown, path: Path, expected: string): SettingsProblem {
  return fault(path, `must be ${expected}${describe(value)}`);
}

export function satisfying(expected: string, accepts: (value: unknown) => boolean): Shape {
  return (value, path) => (accepts(value) ? [] : [mismatch(value, path, expected)]);
}

export const anything: Shape = () => [];
export const text = satisfying('a string', (value) => typeof value === 'string');
export const filledText = satisfying('a string that is not empty', (value) => typeof value === 'string' && !!value);
export const flag = satisfying('true or false, without quotes', (value) => typeof value === 'boolean');
export const number = numberWhere('a number', () => true);

export function numberWhere(expected: string, accepts: (value: number) => boolean): Shape {
  return satisfying(expected, (value) => typeof value === 'number' && Number.isFinite(value) && accepts(value));
}

export function wholeFrom(least: number): Shape {
  return numberWhere(`a whole number from ${least}`, (value) => Number.isSafeInteger(value) && value >= least);
}

export function oneOf(...choices: string[]): Shape {
  const expected = `${choices.length > 1 ? 'one of ' : ''}${choices.map((choice) => `"${choice}"`).join(', ')}`;
  return satisfying(expected, (value) => choices.some((choice) => choice === value));
}

export function either(expected: string, ...shapes: Shape[]): Shape {
  return satisfying(expected, (value) => shapes.some((shape) => shape(value, []).length === 0));
}

export function listOf(item: Shape): Shape {
  return (value, path) =>
    Array.isArray(value)
      ? value.flatMap((entry, index) => item(entry, [...path, index]))
      : [mismatch(value, path, 'a list')];
}

export const texts = listOf(text);

export function mapOf(item: Shape): Shape {
  return (value, path) =>
    isObject(value)
      ? Object.entries(value).flatMap(([key, entry]) => item(entry, [...path, key]))
      : [mismatch(value, path, 'an object')];
}

/** An object with these fields. The client lets other keys be. */
export function fields(optional: Record<string, Shape>, required: Record<string, Shape> = {}): Shape {
  const shapes = new Map(Object.entries({ ...optional, ...required }));
  return (value, path) => {
    if (!isObject(value)) return [mismatch(value, path, 'an object')];
    const missing = Object.keys(required).filter((key) => value[key] === undefined);
    const present = Object.entries(value).filter(([, entry]) => entry !== undefined);
    return [
      ...missing.map((key) => fault(path, `needs "${key}"`)),
      ...present.flatMap(([key, entry]) => shapes.get(key)?.(entry, [...path, key]) ?? []),
    ];
  };
}

/** The client skips a bad value here, and keeps the rest of the file. */
export function skipped(shape: Shape): Shape {
  return (value, path) => shape(value, path).map(harmless);
}

/** The client reads null here as "not set". */
export function nullable(shape: Shape): Shape {
  return (value, path) => (value === null ? [] : shape(value, path));
}

/** Gives one shape to each of the space-separated names. */
export function each(shape: Shape, names: string): Record<string, Shape> {
  return Object.fromEntries(names.split(/\s+/).flatMap((name) => (name ? [[name, shape]] : [])));
}
