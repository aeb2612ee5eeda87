// Capabilities, gates and checks, who holds them, and the policy's tests.

import { looseName } from '../../clients/claude/facts/agents.ts';
import { keyProblem, type PolicyPath, type Problem, problem } from '../../diagnostics/types.ts';
import { machineConditions } from '../../model/checks.ts';
import { isReserved } from '../../model/names.ts';
import type { PolicyTest } from '../../policy/schema/rules.ts';
import { callersOf, entriesAt } from '../../policy/walk.ts';
import { nearMiss, suggest } from '../../util/suggest.ts';
import type { LintContext } from './index.ts';
import { inputFieldProblems, regexProblems, selectorProblems } from './selectors.ts';
import { toolNameProblems } from './tools.ts';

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
      problems.push(
        problem(
          'missing-key',
          [...path, 'match'],
          `No prompt can pass the gate "${name}".`,
          'Give it "match" or "unless".',
        ),
      );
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

/** Any unnamed agent is one of `others`, so a typo would test the wrong caller and might pass. */
function testAgentProblems(
  { agents, definitions }: LintContext,
  path: PolicyPath,
  name: string | undefined,
): Problem[] {
  if (name === undefined || isReserved(name) || agents.has(name)) return [];
  const near = nearMiss(name, ['main', ...agents]);
  if (path.at(-1) === 'spawn' && near !== undefined && looseName(name) === looseName(near)) return [];
  // A plugin's agent has a prefix, and cannot be checked.
  if (name.includes(':') || definitions.some((one) => one.kind === 'agent' && one.name === name)) return [];
  const stranger = path.at(-1) === 'spawn' ? 'general-purpose' : 'others';
  const hint = suggest(
    name,
    ['main', ...agents],
    `Write "${stranger}", or add "${name}: {external: true}" under "agents".`,
  );
  return [problem('rule-matches-nothing', path, `The policy has no agent "${name}", so this tests "others".`, hint)];
}

function testToolProblems(context: LintContext, path: PolicyPath, tool: string | undefined): Problem[] {
  if (tool === undefined) return [];
  if (!/^[\w-]+$/.test(tool)) {
    return [
      problem('bad-value', path, `"${tool}" is a rule, not a tool.`, 'Name one tool, and put the rest under "input".'),
    ];
  }
  // A test may well ask about an MCP tool that the server gains later.
  return tool.startsWith('mcp__') && nearMiss(tool, context.tools) === undefined
    ? []
    : toolNameProblems(context, path, tool);
}

function testCallProblems(
  context: LintContext,
  path: PolicyPath,
  { tool, input = {} }: Partial<PolicyTest>,
): Problem[] {
  return [
    ...inputFieldProblems([...path, 'input'], input, tool === undefined ? [] : [tool]),
    ...testToolProblems(context, [...path, 'tool'], tool),
  ];
}

/** Such a test would pass with "allow", and show nothing. */
function unusedFailsProblems({ rules }: LintContext, path: PolicyPath, { fails = [] }: PolicyTest): Problem[] {
  if (fails.length === 0) return [];
  const used = Object.values(rules.checks).flatMap(machineConditions);
  const unused = fails.filter((condition) => !used.includes(condition));
  const hint = 'Name a condition of the check that this tests. A "run" script really runs, and takes no "fails".';
  return unused.map((condition) =>
    problem('rule-matches-nothing', [...path, 'fails'], `No check has the condition "${condition}".`, hint),
  );
}

/** The keys that do nothing in this kind of test, and where they belong. */
function misplacedKeys({ when, tool }: PolicyTest): [keys: (keyof PolicyTest)[], hint: string] {
  if (when === 'stop')
    return [['tool', 'input', 'spawn', 'prompt'], 'A stop is no call. List earlier calls under "called".'];
  const hint = '"input" goes with "tool", "prompt" with "spawn", and "called" with "when: stop".';
  return [[tool === undefined ? 'input' : 'prompt', 'called'], hint];
}

function oneTestProblems(context: LintContext, test: PolicyTest, path: PolicyPath): Problem[] {
  const { agent, tool, spawn, when, called = [] } = test;
  if (when !== 'stop' && (tool === undefined) === (spawn === undefined)) {
    const code = tool === undefined ? 'missing-key' : 'conflicting-keys';
    return [problem(code, path, 'A test needs either "tool" or "spawn".', 'Give it exactly one of the two.')];
  }
  const [keys, hint] = misplacedKeys(test);
  return [
    ...testCallProblems(context, path, test),
    ...called.flatMap((call, index) =>
      typeof call === 'string'
        ? testToolProblems(context, [...path, 'called', index], call)
        : testCallProblems(context, [...path, 'called', index], call),
    ),
    ...unusedFailsProblems(context, path, test),
    ...testAgentProblems(context, [...path, 'agent'], agent),
    ...testAgentProblems(context, [...path, 'spawn'], spawn),
    ...keys
      .filter((key) => test[key] !== undefined)
      .map((key) => keyProblem('conflicting-keys', [...path, key], `"${key}" does nothing in this test.`, hint)),
  ];
}

export function testProblems(context: LintContext): Problem[] {
  return context.policy.tests.flatMap((test, index) => oneTestProblems(context, test, ['tests', index]));
}
