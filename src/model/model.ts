import type { Project } from '../policy/project.ts';
import { buildRules } from './build.ts';
import type { Rules } from './types.ts';

/** A policy with every name resolved. Files, reports and verdicts are all made from this. */
export interface Model {
  project: Project;
  rules: Rules;
}

export function buildModel(project: Project): Model {
  return { project, rules: buildRules(project) };
}
