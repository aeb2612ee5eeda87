// Settings that Claude Code accepts without a word, and that do nothing.
import { keyProblem, type PolicyPath, type Problem, problem } from '../../diagnostics/types.ts';
import type { Setting } from '../../model/settings.ts';
import { getAt, getOwn, isObject } from '../../util/data.ts';
import { nearMiss } from '../../util/suggest.ts';
import type { LintContext } from './index.ts';

const RULE_LISTS = ['allow', 'ask', 'deny'];

/** The tools whose own name matches nothing in a rule with a path, and the tool whose rule covers them. */
const PATH_RULE_TOOLS: Record<string, string> = {
  Write: 'Edit',
  MultiEdit: 'Edit',
  NotebookEdit: 'Edit',
  Glob: 'Read',
  Grep: 'Read',
};

const SYSTEM_PATH = /^\/(home|Users|root|etc|tmp|var|usr|opt|private)\//;

/** Why a rule of `permissions` never matches what it seems to, and the rule that would. */
function deadRule({ tools }: LintContext, rule: string): { cause: string; meant: string } | undefined {
  const [, tool = '', content] = /^(\w+)(?:\((.+)\))?$/s.exec(rule) ?? [];
  const isKnown = tools.has(tool) || tool === 'Task' || tool.startsWith('mcp__');
  const near = isKnown ? undefined : nearMiss(tool, tools);
  if (near !== undefined) return { cause: `it has no tool "${tool}"`, meant: rule.replace(tool, near) };
  // `Tool(field:value)` is another kind of rule, and `*` is the whole tool.
  if (content === undefined || content === '*' || /^\w{2,}:/.test(content)) return undefined;
  const covering = getOwn(PATH_RULE_TOOLS, tool);
  if (covering !== undefined) {
    return { cause: 'it checks paths only against Edit and Read rules', meant: `${covering}(${content})` };
  }
  if (tool !== 'Edit' && tool !== 'Read') return undefined;
  if (SYSTEM_PATH.test(content)) return { cause: 'an absolute path starts with //', meant: `${tool}(/${content})` };
  const inHome = /^\$(?:HOME|\{HOME\})(\/.*)/s.exec(content)?.[1];
  return inHome === undefined ? undefined : { cause: 'it expands no variable', meant: `${tool}(~${inHome})` };
}

/** A copied file has no positions in the policy. */
function placeIn({ path, file }: Setting, inner: PolicyPath): Pick<Problem, 'path' | 'copiedFile'> {
  return path[0] === 'files' ? { path, copiedFile: file } : { path: [...path, ...inner] };
}

function permissionProblems(context: LintContext, setting: Setting): Problem[] {
  const { value } = setting;
  const problems: Problem[] = [];
  for (const key of Object.keys(isObject(value) ? value : {})) {
    const near = nearMiss(key, RULE_LISTS);
    if (near === undefined) continue;
    const message = `Claude Code ignores "${key}" in "permissions".`;
    problems.push({
      ...keyProblem('unknown-setting', [], message, `Did you mean "${near}"?`),
      ...placeIn(setting, [key]),
    });
  }
  for (const list of RULE_LISTS) {
    const rules = getAt(value, [list]);
    for (const [index, rule] of Array.isArray(rules) ? rules.entries() : []) {
      const dead = typeof rule === 'string' ? deadRule(context, rule) : undefined;
      // Beside the rule that works, it is only redundant.
      if (dead === undefined || [rules].flat().includes(dead.meant)) continue;
      const message = `"${rule}" has no effect in Claude Code, since ${dead.cause}.`;
      problems.push({
        ...problem('dead-permission', [], message, `Write "${dead.meant}".`),
        ...placeIn(setting, [list, index]),
      });
    }
  }
  return problems;
}

/** What people put at the top of settings.json, and where Claude Code looks for it. */
const PLACES: Record<string, string> = {
  mcpServers: `Define servers in the project's .mcp.json, or with "claude mcp add".`,
  allow: 'Move it into "permissions".',
  ask: 'Move it into "permissions".',
  deny: 'Move it into "permissions".',
  defaultMode: 'Move it into "permissions".',
  additionalDirectories: 'Move it into "permissions".',
  allowedTools: 'Move the rules to "permissions.allow".',
  disallowedTools: 'Move the rules to "permissions.deny".',
};

export function deadSettingProblems(context: LintContext): Problem[] {
  return context.settings.flatMap((setting) => {
    if (setting.key === 'permissions') return permissionProblems(context, setting);
    const hint = getOwn(PLACES, setting.key);
    if (hint === undefined) return [];
    const message = `Claude Code does not read "${setting.key}" at the top of ${setting.file}.`;
    return [{ ...keyProblem('misplaced-setting', [], message, hint), ...placeIn(setting, []) }];
  });
}
