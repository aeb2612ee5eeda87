import { groupBy } from '../util/data.ts';

/** In the order of the report. */
const STATES = ['missing', 'stale', 'orphaned', 'edited', 'conflict', 'ineffective', 'unmanaged'] as const;

export type State = (typeof STATES)[number];

/** One line of a drift report. */
export interface Finding {
  /** Relative to the target's folder, or absolute if it lies elsewhere. */
  path: string;
  /** A JSON pointer, for a part of a settings file. */
  pointer?: string;
  state: State;
  /** Absent if the state says it all. */
  message?: string;
  /** Something unmanaged that is shown without being asked for. */
  isWarning?: boolean;
  /** `apply` refuses, even with `--force`. */
  isFatal?: boolean;
  /** The two sides of a diff, free of the secrets in settings. */
  contents?: { found: string | Uint8Array; wanted: string | Uint8Array };
}

export function fatalConflict(path: string, message: string): Finding {
  return { path, state: 'conflict', message, isFatal: true };
}

export function ineffective(path: string, message: string, pointer?: string): Finding {
  return { path, pointer, state: 'ineffective', message };
}

export function warning(path: string, message: string, pointer?: string): Finding {
  return { path, pointer, state: 'unmanaged', message, isWarning: true };
}

/** Whether fixing it would overwrite the user's work. */
export function needsForce({ state }: Pick<Finding, 'state'>): boolean {
  return state === 'edited' || state === 'conflict';
}

export function stopsApply(finding: Finding, force = false): boolean {
  return finding.isFatal === true || (needsForce(finding) && !force);
}

export function isDrift({ state }: Finding): boolean {
  return state !== 'unmanaged';
}

/** Whether `apply` has to change something for it. */
export function isChange({ state }: Finding): boolean {
  return state !== 'unmanaged' && state !== 'ineffective';
}

export function pointerTo(path: readonly (string | number)[]): string {
  return path.map((step) => `/${String(step).replaceAll('~', '~0').replaceAll('/', '~1')}`).join('');
}

export const ADOPTED_NOTE = ' It was there before bylaw managed it.';

/** The states that occur, in the order of the report. */
export function byState(findings: readonly Finding[]): [State, Finding[]][] {
  return [...groupBy(findings, ({ state }) => state)].sort(
    ([left], [right]) => STATES.indexOf(left) - STATES.indexOf(right),
  );
}

/** "3 missing, 1 edited". */
export function countStates(findings: readonly Finding[]): string {
  return byState(findings)
    .map(([state, group]) => `${group.length} ${state}`)
    .join(', ');
}
