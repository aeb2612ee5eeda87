// The policy's `tests`.
import { looseName } from '../../clients/claude/facts/agents.ts';
import { keyProblem, type PolicyPath, type Problem, problem } from '../../diagnostics/types.ts';
import { machineConditions } from '../../model/checks.ts';
import { isReserved } from '../../model/names.ts';
import type { PolicyTest } from '../../policy/schema/rules.ts';
import { nearMiss, suggest } from '../../util/suggest.ts';
import type { LintContext } from './index.ts';
import { inputFieldProblems } from './selectors.ts';
import { toolNameProblems } from './tools.ts';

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
