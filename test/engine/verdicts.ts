import { decide } from '../../src/engine/decide.ts';
import { machineEnvironment } from '../../src/engine/machine/environment.ts';
import { judgeLine } from '../../src/engine/shell/judge.ts';
import { callerOf } from '../../src/model/names.ts';
import { compiled } from '../support/project.ts';

/** `decide` for a policy on this machine: (agent type or 'main', tool, input) to the verdict. */
export function judge(policy, { cwd = '/nowhere', ...environment } = {}) {
  const { rules } = compiled({ version: 1, ...policy });
  const machine = {
    ...machineEnvironment({ configDir: '/nowhere/config', runCheck: () => undefined, judgeLine }),
    ...environment,
  };
  return (agent, tool, input = {}, more = {}) => {
    const agentType = agent === 'main' ? undefined : agent;
    return decide(
      rules,
      { kind: 'call', caller: callerOf(rules, agentType, agent !== 'main'), agentType, tool, input, cwd, ...more },
      machine,
    ).verdict;
  };
}

/** Whether one capability, which nobody holds, covers a call. */
export function covers(capability, environment = {}, rest = {}) {
  const verdict = judge({ capabilities: { rule: { holders: 'none', ...capability } }, ...rest }, environment);
  return (tool, input = {}) => verdict('main', tool, input).effect !== 'allow';
}
