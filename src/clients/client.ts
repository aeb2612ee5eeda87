// What each target provides, and helpers for saying what it cannot do.
import type { Code } from '../diagnostics/catalogue.ts';
import { keyProblem, type PolicyPath, type Problem } from '../diagnostics/types.ts';
import type { Model } from '../model/model.ts';
import type { OutputFile } from '../output/file.ts';
import type { JsonObject } from '../util/data.ts';
import type { LayerPlan } from './layers.ts';

export interface Client {
  /** Which layer enforces which rule. `files` follows it, and POLICY.md shows it. */
  plan(model: Model): LayerPlan;
  /** With paths relative to the target's folder. */
  files(model: Model): OutputFile[];
  /** What the client would refuse, or would run otherwise than the policy says. */
  errors(model: Model): Problem[];
  /**
   * What the policy says and this target cannot do. Each is a warning of `gen` and a line of POLICY.md,
   * which `silence` does not reach, so each message is a sentence without Markdown that stands alone.
   */
  limits(model: Model): Problem[];
}

/** A warning at the key of a frontmatter field, which may stand under `extra`. */
export function fieldWarning(
  code: Code,
  [section, name, { extra = {} }]: [section: string, name: string, entry: { extra?: JsonObject }],
  field: string,
  message: string,
  hint: string,
): Problem {
  const path: PolicyPath = Object.hasOwn(extra, field) ? [section, name, 'extra', field] : [section, name, field];
  return keyProblem(code, path, message, hint);
}

export function orSilence(advice: string, code: Code): string {
  return `${advice}, or add "silence: [${code}]".`;
}
