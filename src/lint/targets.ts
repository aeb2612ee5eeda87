import { type Problem, problem } from '../diagnostics/types.ts';
import type { Rules } from '../rules/types.ts';
import { targetGaps } from '../targets/gaps.ts';
import type { LintContext } from './context.ts';
import { piAgentProblems } from './pi-agents.ts';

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
export function targetProblems({ project, policy }: LintContext, rules: Rules): Problem[] {
  const model = { project, rules };
  return [
    ...(policy.targets.includes('plugin') ? pluginNameProblems(policy.name) : []),
    ...(policy.targets.includes('pi') ? piAgentProblems(model) : []),
    ...targetGaps(model),
  ];
}
