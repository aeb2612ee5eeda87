// What is known of the shell at one point of a line: where it may be, and the variables that the line has set.

import { UNKNOWN_TEXT } from './arg.ts';
import { mergePlaces, type Place } from './places.ts';

/** `text` has an `UNKNOWN_TEXT` for each part that is known only when the line runs. */
export type Value = {
  text: string;
  isNumber: boolean;
  /** It is what git prints for a commit, which is no option. */
  isCommit?: boolean;
  /** It is one of the files of this glob. */
  glob?: string;
};

export type Variables = ReadonlyMap<string, Value>;

export type Scope = { places: readonly Place[]; variables: Variables };

/** One shell process: its scope if the latest command succeeded, and if it failed. Reading a command updates it. */
export type Flow = {
  passed: Scope;
  failed: Scope;
  /** Every assignment so far, for loops. Without a name, any variable may have changed. */
  assigned: { name?: string; isNumber?: boolean }[];
};

export const NO_VARIABLES: Variables = new Map();

/** Each assignment copies the variables, so their number is bounded. */
const MAX_VARIABLES = 64;

export function newFlow(scope: Scope): Flow {
  return { passed: scope, failed: scope, assigned: [] };
}

/** Goes on from `scope`, whatever came before. */
export function resume(flow: Flow, scope: Scope): void {
  flow.passed = scope;
  flow.failed = scope;
}

export function assign(flow: Flow, name: string, value: Value | undefined): void {
  const variables = new Map(flow.passed.variables);
  variables.delete(name);
  if (value && variables.size < MAX_VARIABLES) variables.set(name, value);
  flow.assigned.push({ name, isNumber: value?.isNumber });
  resume(flow, { ...flow.passed, variables });
}

export function forgetVariables(flow: Flow): void {
  flow.assigned.push({});
  flow.passed = { ...flow.passed, variables: NO_VARIABLES };
  flow.failed = { ...flow.failed, variables: NO_VARIABLES };
}

export const SOME_NUMBER: Value = { text: UNKNOWN_TEXT, isNumber: true };

/** What holds whichever of the two ways the line took. */
export function merge(left: Scope, right: Scope): Scope {
  if (left === right) return left;
  const places = mergePlaces(left.places, right.places);
  if (left.variables === right.variables) return { places, variables: left.variables };
  const variables = new Map<string, Value>();
  for (const [name, value] of left.variables) {
    const other = right.variables.get(name);
    const isSame = other?.text === value.text && other.isNumber === value.isNumber && other.isCommit === value.isCommit;
    if (isSame) variables.set(name, value);
    else if (other?.isNumber && value.isNumber) variables.set(name, SOME_NUMBER);
  }
  return { places, variables };
}

/** The scope after a `;`. A `cd` whose result nothing tests is taken to succeed. */
export function afterEither({ passed, failed }: Flow): Scope {
  const scope = merge(passed, failed);
  const places = scope.places.filter((place) => !place.afterFailedCd);
  return places.length === 0 || places.length === scope.places.length ? scope : { ...scope, places };
}
