// Apart from index.ts, so that the guard's bundle carries no parser.
import { canonicalTool } from '../../clients/claude/facts/tools.ts';
import { suggest } from '../../util/suggest.ts';
import { parseAgent, parseSkill } from './agent-and-skill.ts';
import { parseCommand, parseInspect } from './command.ts';
import type { CommandOnPathRule } from './command-on-path.ts';
import { parseDomain } from './domain.ts';
import { GROUPS, parseGroup } from './group.ts';
import type { ParsedRule, ToolRule } from './index.ts';
import { type BadRule, badRule, type RuleText } from './kind.ts';
import { parsePath } from './path.ts';
import { parsePush } from './push.ts';
import { parseSandboxed } from './sandboxed.ts';
import { parseName } from './tool.ts';

const AND_HINT = 'Join one command and one path, such as Bash(rm *) and Edit(docs/**), in one item of a list.';

function parseCommandOnPath({ text }: RuleText): CommandOnPathRule | BadRule | undefined {
  if (text === 'and') return badRule('"and" stands alone here.', AND_HINT);
  const texts = text.split(/(?<=\))\s+and\s+(?=(?:Bash|Edit|Write|Read|Push)\()/);
  if (texts.length === 1) return undefined;
  const parts = texts.map(parseToolRule);
  // In `Bash(grep "f() and Read(x)")` the word is inside the quotes.
  if (parts[0]?.kind === 'bad') return undefined;
  const command = parts.find((part) => part.kind === 'command');
  const path = parts.find((part) => part.kind === 'path');
  if (command && path && parts.length === 2) return { kind: 'commandOnPath', command, path };
  return parts.find((part) => part.kind === 'bad') ?? badRule('"and" cannot join these rules.', AND_HINT);
}

/** Each gives undefined for text that is not in its syntax. */
const PARSERS: Record<ToolRule['kind'], (rule: RuleText) => ParsedRule | BadRule | undefined> = {
  // First, since the others would take the whole text.
  commandOnPath: parseCommandOnPath,
  tool: parseName,
  group: parseGroup,
  inspect: parseInspect,
  sandboxed: parseSandboxed,
  command: parseCommand,
  path: parsePath,
  push: parsePush,
  agent: parseAgent,
  skill: parseSkill,
  domain: parseDomain,
};

function unknownRule({ text, tool }: RuleText): BadRule {
  if (tool === undefined) {
    const groups = [...GROUPS, 'inspect', 'forge-read', 'sandboxed'].map((name) => `group:${name}`);
    return badRule(`Unknown group "${text}".`, suggest(text, groups));
  }
  const forms =
    'Only Bash, Edit, Write, Read, Push, Agent, Skill and WebFetch take brackets. For other tools, use "input".';
  const hint = suggest(tool, ['Bash', 'Edit', 'Read', 'Push', 'Agent', 'Skill', 'WebFetch'], forms);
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
