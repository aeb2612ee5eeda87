// The entry point of parser.cjs, and the only place that takes code from unbash.
export { forEachChild, parse } from 'unbash';

export type Parser = Pick<typeof import('unbash'), 'forEachChild' | 'parse'>;
