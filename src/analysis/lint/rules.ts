import { type PolicyPath, type Problem, problem } from '../../diagnostics/types.ts';
import { isReserved } from '../../model/names.ts';
import { callersOf, entriesAt } from '../../policy/walk.ts';
import { suggest } from '../../util/suggest.ts';
import type { LintContext } from './index.ts';
import { regexProblems, selectorProblems } from './selectors.ts';

function capabilityProblems(context: LintContext): Problem[] {
  return Object.entries(context.policy.capabilities).flatMap(([name, capability]) => {
    const path = ['capabilities', name];
    const { gate } = capability;
    const problems = selectorProblems(context, path, capability);
    if (gate === undefined || context.gates.has(gate)) return problems;
    return [
      ...problems,
      problem('unknown-gate', [...path, 'gate'], `Unknown gate "${gate}".`, suggest(gate, [...context.gates])),
    ];
  });
}

function holderProblems({ policy, capabilities }: LintContext): Problem[] {
  return callersOf(policy).flatMap(({ path, value }) => {
    const can = entriesAt([...path, 'can'], value.can);
    const cannot = entriesAt([...path, 'cannot'], value.cannot);
    const unknown = [...can, ...cannot].filter((entry) => !capabilities.has(entry.value));
    const granted = new Set(can.map((entry) => entry.value));
    const both = cannot.filter((entry) => granted.has(entry.value));
    return [
      ...unknown.map((at) =>
        problem(
          'unknown-capability',
          at.path,
          `Unknown capability "${at.value}".`,
          suggest(at.value, [...capabilities]),
        ),
      ),
      ...both.map((at) =>
        problem('conflicting-keys', at.path, `"${at.value}" is under both "can" and "cannot".`, 'Remove one.'),
      ),
    ];
  });
}

function gateProblems({ policy }: LintContext): Problem[] {
  return Object.entries(policy.gates).flatMap(([name, { match = [], unless }]) => {
    const path = ['gates', name];
    const patterns = [match].flat();
    const problems = patterns.flatMap((pattern, index) =>
      regexProblems(Array.isArray(match) ? [...path, 'match', index] : [...path, 'match'], pattern),
    );
    if (patterns.length === 0 && !unless?.anyWord.length) {
      const message = `No prompt can pass the gate "${name}".`;
      problems.push(problem('missing-key', [...path, 'match'], message, 'Give it "match" or "unless".'));
    }
    return problems;
  });
}

/** For a list of callers, such as the `agents` of a check. The guard knows only the policy's names. */
export function callerListProblems(
  context: LintContext,
  path: PolicyPath,
  list: string | string[] | undefined,
): Problem[] {
  const entries = entriesAt(path, list);
  if (list !== undefined && entries.length === 0) {
    return [problem('bad-value', path, 'An empty list applies to nobody.', 'Remove the key to mean everyone.')];
  }
  const { agents } = context.policy;
  return entries
    .filter(({ value }) => !isReserved(value) && !Object.hasOwn(agents, value))
    .map(({ path: at, value }) => {
      const declare = `Add "${value}: {external: true}" under "agents", or write "others".`;
      return problem(
        'unknown-agent',
        at,
        `The policy names no agent "${value}".`,
        suggest(value, ['main', 'others', ...Object.keys(agents)], declare),
      );
    });
}

export function timeoutProblems(path: PolicyPath, timeout: number | undefined): Problem[] {
  if (timeout === undefined || timeout < 1000) return [];
  const message = `A timeout is in seconds, so this is ${Math.round(timeout / 60)} minutes.`;
  return [problem('timeout-in-ms', path, message, `Did you mean ${timeout / 1000}?`)];
}

export function ruleProblems(context: LintContext): Problem[] {
  return [...capabilityProblems(context), ...holderProblems(context), ...gateProblems(context)];
}
