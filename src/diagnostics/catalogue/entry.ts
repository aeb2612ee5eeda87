export interface Entry {
  severity: 'error' | 'warning';
  /** Markdown for docs/diagnostics.md. */
  meaning: string;
}

export function error(meaning: string): Entry {
  return { severity: 'error', meaning };
}

export function warning(meaning: string): Entry {
  return { severity: 'warning', meaning };
}
