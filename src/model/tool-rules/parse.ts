// Apart from index.ts, so that the guard's bundle carries no parser.
import { canonicalTool } from '../../clients/claude/facts/tools.ts';
import { suggest } from '../../util/suggest.ts';
import { parseAgent, parseSkill } from './agent-and-skill.ts';
import { parseCommand, parseInspect } from './command.ts';
import { parseDomain } from './domain.ts';
import { GROUPS, parseGroup } from './group.ts';
import type { ParsedRule, ToolRule } from './index.ts';
import { type BadRule, badRule, type RuleText } from './kind.ts';
import { parsePath } from './path.ts';
import { parseName } from './tool.ts';

/** Each gives undefined for text that is not in its syntax. */
const PARSERS: Record<ToolRule['kind'], (rule: RuleText) => ParsedRule | BadRule | undefined> = {
  tool: parseName,
  group: parseGroup,
  inspect: parseInspect,
  command: parseCommand,
  path: parsePath,
  agent: parseAgent,
  skill: parseSkill,
  domain: parseDomain,
};

function unknownRule({ text, tool }: RuleText): BadRule {
  if (tool === undefined) {
    const groups = [...GROUPS, 'inspect', 'forge-read'].map((name) => `group:${name}`);
    return badRule(`Unknown group "${text}".`, suggest(text, groups));
  }
  const forms = 'Only Bash, Edit, Write, Read, Agent, Skill and WebFetch take brackets. For other tools, use "input".';
  const hint = suggest(tool, ['Bash', 'Edit', 'Read', 'Agent', 'Skill', 'WebFetch'], forms);
  return badRule(`"${tool}" takes no brackets.`, hint);
}

export function parseToolRule(text: string): ToolRule | BadRule {
  const [, name, inner = ''] = /^([\w-]+)\((.*)\)$/s.exec(text) ?? [];
  const given = { text, tool: name && canonicalTool(name), argument: inner.trim() };
  if (name !== undefined && given.argument === '') {
    return badRule(`"${text}" has empty brackets.`, `Write ${name} alone to cover every call.`);
  }
  for (const parse of Object.values(PARSERS)) {
    const rule = parse(given);
    if (rule !== undefined) return rule.kind === 'bad' ? rule : { text, ...rule };
  }
  return unknownRule(given);
}
