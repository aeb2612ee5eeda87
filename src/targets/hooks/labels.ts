import type { Model, OutputFile } from '../output.ts';
import type { HookScript } from './types.ts';

export function labelScripts(_model: Model): HookScript[] {
  return [];
}

/** What the label scripts need beside them. */
export function labelFiles(_model: Model): OutputFile[] {
  return [];
}

/** The generated section for the prompt of an agent, or of a skill wired to it. Empty if it can move no label. */
export function labelSection(_model: Model, _agent: string): string {
  return '';
}
