import type { Build } from './build.ts';

/** One line on drift for the end of `gen`, or undefined if there is no Claude folder. */
export async function driftSummary(_build: Build): Promise<string | undefined> {
  return undefined;
}
