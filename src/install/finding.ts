/** In the order of the report. */
export const STATES = ['missing', 'stale', 'orphaned', 'edited', 'conflict', 'ineffective', 'unmanaged'] as const;

export type State = (typeof STATES)[number];

export interface Finding {
  /** Relative to the client's folder, or absolute if it lies elsewhere. */
  path: string;
  /** A JSON pointer, for a part of a settings file. */
  pointer?: string;
  state: State;
  message: string;
  /** Something unmanaged that is shown without being asked for. */
  isWarning?: boolean;
  /** `apply` refuses, even with `--force`. */
  isFatal?: boolean;
  /** The two sides of a diff, free of the secrets in settings. */
  sides?: { found: string | Uint8Array; wanted: string | Uint8Array };
}

/** Whether putting it right would overwrite somebody's work. */
export function needsForce({ state }: Pick<Finding, 'state'>): boolean {
  return state === 'edited' || state === 'conflict';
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

export const ADOPTED_NOTE = ' It was there before bylaw took it over.';
