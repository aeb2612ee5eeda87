import * as z from 'zod/mini';
import { readFlag } from '../../clients/claude/facts/frontmatter.ts';

/** For the `keys` of each "unrecognized_keys" issue, the keys that the mapping does have. zod does not report them. */
export const knownKeys = new WeakMap<string[], string[]>();

/** A mapping that refuses unknown keys. */
export function mapping<Shape extends z.core.$ZodLooseShape>(shape: Shape): z.ZodMiniObject<Shape, z.core.$strict> {
  return z.strictObject(shape, {
    error: (issue): undefined => {
      if (issue.code === 'unrecognized_keys') knownKeys.set(issue.keys, Object.keys(shape));
    },
  });
}

export const descriptions = z.registry<{ description: string }>();

/** What a transform accepts in addition to its schema, for editors: JSON Schema cannot be derived from a function. */
export const alsoAccepted = new Map<z.core.$ZodType, z.core.JSONSchema.BaseSchema>();

export function required<Schema extends z.ZodMiniType>(schema: Schema, description: string): Schema {
  const copy = schema.clone();
  descriptions.add<z.ZodMiniType>(copy, { description });
  return copy;
}

export function optional<Schema extends z.ZodMiniType>(schema: Schema, description: string): z.ZodMiniOptional<Schema> {
  const field = z.optional(schema);
  descriptions.add<z.ZodMiniType>(field, { description });
  return field;
}

/** A key with nothing under it reads as null in YAML. For a section, that means empty. */
export function orEmpty<Value>(schema: z.ZodMiniType<Value>, empty: object): z.ZodMiniType<Value> {
  const filled = z.transform((value: unknown): unknown => value ?? structuredClone(empty));
  const lenient = z.pipe(filled, schema);
  alsoAccepted.set(lenient, { type: 'null' });
  return lenient;
}

/** A section that may be absent or empty. */
export function section<Value>(schema: z.ZodMiniType<Value>, empty: object, description: string): z.ZodMiniType<Value> {
  return required(z.prefault(orEmpty(schema, empty), empty), description);
}

export function named<Schema extends z.ZodMiniType>(schema: Schema): z.ZodMiniRecord<z.ZodMiniString<string>, Schema> {
  return z.record(z.string(), schema);
}

export const filledString = z.string().check(z.regex(/\S/, 'must not be blank'));
export const strings = z.array(filledString);
export const anyMapping = named(z.unknown());

/** Kept in the form given, since native lists are written as given. */
export const stringOrList = z.union([z.string(), strings]);

/** YAML 1.2 reads `yes` as text, and people mean true by it. These are a skill's words, without the digits. */
function fromFlagWord(value: unknown): unknown {
  return typeof value === 'string' && /\D/.test(value) ? (readFlag('skills', value) ?? value) : value;
}

export const flag = z.pipe(z.transform(fromFlagWord), z.boolean());

alsoAccepted.set(flag, { enum: ['yes', 'no', 'on', 'off'] });

export const seconds = z.number().check(z.positive());

const textPart = z.union([
  z.string(),
  mapping({
    file: required(filledString, 'A path relative to the policy.'),
    verbatim: optional(flag, 'Keep CRLF line endings and a byte-order mark, which are otherwise dropped.'),
  }),
]);

export const text = z.union([...textPart.def.options, z.array(textPart)]);

export type Text = z.output<typeof text>;
