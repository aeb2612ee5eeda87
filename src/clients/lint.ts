import type { LintContext } from '../analysis/lint/context.ts';
import { type Problem, problem } from '../diagnostics/types.ts';
import { targetGaps } from './gaps.ts';
import { piAgentProblems } from './pi/lint.ts';

/** What `claude plugin validate` of 2.1.358 refuses as the name of a plugin or of its marketplace. */
const RESERVED_NAME =
  /^(claude|anthropics?)(-|$)|^cc-plugin-|official-(claude|anthropic)|(claude|anthropic)-official|^(inline|builtin|skills-dir)$/;

function pluginNameProblems(name: string): Problem[] {
  const refuse = (fault: string, hint: string): Problem[] => [
    problem('bad-name', ['name'], `"${name}" cannot name a plugin: ${fault}.`, hint),
  ];
  if (!/^[a-z0-9]+(-[a-z0-9]+)*$/.test(name)) {
    return refuse('it is not kebab-case', 'Use lower-case letters, digits and "-", as in "team-policy".');
  }
  return RESERVED_NAME.test(name) ? refuse('the client reserves it', 'Name it after your team or project.') : [];
}

/** What the plugin and pi targets refuse, or cannot enforce. */
export function targetProblems(model: LintContext): Problem[] {
  const { policy } = model;
  return [
    ...(policy.targets.includes('plugin') ? pluginNameProblems(policy.name) : []),
    ...(policy.targets.includes('pi') ? piAgentProblems(model) : []),
    ...targetGaps(model),
  ];
}
