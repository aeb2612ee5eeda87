import { looseName } from '../../clients/claude/facts/agents.ts';
import { keyProblem, type PolicyPath, type Problem, problem } from '../../diagnostics/types.ts';
import { isReserved } from '../../model/names.ts';
import type { PolicyTest } from '../../policy/schema/rules.ts';
import { nearMiss } from '../../util/suggest.ts';
import type { LintContext } from './context.ts';
import { inputFieldProblems } from './scopes.ts';
import { toolNameProblems } from './tool-names.ts';

/** Any unnamed agent is one of `others`, so a typo would test the wrong caller and might pass. */
function agentProblems({ agents }: LintContext, path: PolicyPath, name: string | undefined): Problem[] {
  const near =
    name === undefined || isReserved(name) || agents.has(name) ? undefined : nearMiss(name, ['main', ...agents]);
  if (name === undefined || near === undefined) return [];
  if (path.at(-1) === 'spawn' && looseName(name) === looseName(near)) return [];
  return [
    problem(
      'rule-matches-nothing',
      path,
      `The policy has no agent "${name}", so this tests "others".`,
      `Did you mean "${near}"?`,
    ),
  ];
}

function toolProblems(context: LintContext, path: PolicyPath, tool: string | undefined): Problem[] {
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

function entryProblems(context: LintContext, test: PolicyTest, path: PolicyPath): Problem[] {
  const { agent, tool, spawn } = test;
  if ((tool === undefined) === (spawn === undefined)) {
    const code = tool === undefined ? 'missing-key' : 'conflicting-keys';
    return [problem(code, path, 'A test needs either "tool" or "spawn".', 'Give it exactly one of the two.')];
  }
  const misplaced = tool === undefined ? 'input' : 'prompt';
  const hint = '"input" goes with "tool", and "prompt" with "spawn".';
  return [
    ...(test[misplaced] === undefined
      ? []
      : [keyProblem('conflicting-keys', [...path, misplaced], `"${misplaced}" does nothing in this test.`, hint)]),
    ...inputFieldProblems([...path, 'input'], test.input ?? {}, tool === undefined ? [] : [tool]),
    ...toolProblems(context, [...path, 'tool'], tool),
    ...agentProblems(context, [...path, 'agent'], agent),
    ...agentProblems(context, [...path, 'spawn'], spawn),
  ];
}

export function testProblems(context: LintContext): Problem[] {
  return context.policy.tests.flatMap((test, index) => entryProblems(context, test, ['tests', index]));
}
