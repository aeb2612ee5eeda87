import { canonicalTool, mcpSpelling, splitMcpName } from '../../clients/claude/facts/tools.ts';
import { type Problem, problem } from '../../diagnostics/types.ts';
import { type At, entriesAt } from '../../policy/walk.ts';
import type { LintContext } from './context.ts';
import { toolNameProblems } from './tool-names.ts';

function bracketProblem({ path, value }: At<string>, tool: string, grants: boolean): Problem {
  if (grants && canonicalTool(tool) === 'Agent') {
    const hint = 'To limit whom it starts, use a capability with "tools: [group:spawn]" and "except: [Agent(name)]".';
    return problem('agent-list-ignored', path, `"${value}" limits only a main session that runs as this agent.`, hint);
  }
  const message = `The client reads "${value}" as plain ${tool}, and ${grants ? 'grants' : 'strips'} all of it.`;
  const rule = grants
    ? `"tools: [${tool === 'Bash' ? 'group:shell' : tool}]" and "except: [${value}]"`
    : `"tools: [${value}]"`;
  return problem('scoped-native-tool', path, message, `Define a capability with ${rule} instead.`);
}

/** One entry of a list that grants or strips tools by exact name. */
export function nativeEntryProblems(context: LintContext, entry: At<string>, grants: boolean): Problem[] {
  const { path, value } = entry;
  const scoped = /^([\w-]+)\(/.exec(value)?.[1];
  if (scoped !== undefined) return [bracketProblem(entry, scoped, grants)];
  if (value.startsWith('group:')) {
    return [
      problem(
        'unknown-tool',
        path,
        `The client does not know "${value}".`,
        'Groups work only in capabilities and checks.',
      ),
    ];
  }
  const mcp = splitMcpName(value);
  if (value === (grants ? '*' : 'mcp__*')) return [];
  if (value.includes('*') && (mcp?.tool !== '*' || mcp.server.includes('*'))) {
    const hint = 'Name each tool or a whole server, or use a capability, where globs work.';
    return [problem('dead-tool-pattern', path, `The client silently ignores "${value}" in this list.`, hint)];
  }
  const name = value.replace(/__\*$/, '');
  if (mcp !== undefined && mcpSpelling(name) !== name) {
    return [problem('unknown-tool', path, `No tool can be called "${value}".`, `Did you mean "${mcpSpelling(name)}"?`)];
  }
  return toolNameProblems(context, path, name);
}

export function nativeListProblems(context: LintContext): Problem[] {
  const { agents, skills } = context.policy;
  const check = (entries: At<string>[], grants: boolean): Problem[] =>
    entries.flatMap((entry) => nativeEntryProblems(context, entry, grants));
  return [
    ...Object.entries(agents).flatMap(([name, { tools, disallowedTools }]) => [
      ...check(entriesAt(['agents', name, 'tools'], tools), true),
      ...check(entriesAt(['agents', name, 'disallowedTools'], disallowedTools), false),
    ]),
    ...Object.entries(skills).flatMap(([name, skill]) => [
      ...check(entriesAt(['skills', name, 'disallowed-tools'], skill['disallowed-tools']), false),
      // These are permission rules, where brackets do work.
      ...entriesAt(['skills', name, 'allowed-tools'], skill['allowed-tools']).flatMap(({ path, value }) =>
        toolNameProblems(context, path, value.replace(/\(.*/s, '')),
      ),
    ]),
  ];
}
