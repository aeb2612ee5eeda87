// The rules that bind every caller, in the words of `permissions.deny`. Those need no hook, and see `@file` too.

import { mayShareCalls } from '../../analysis/overlap.ts';
import { allowancesOn } from '../../model/allowances.ts';
import { holds } from '../../model/callers.ts';
import type { Capability, RuleRef, Rules } from '../../model/rules.ts';
import { deniesWhateverInput } from '../../model/selectors.ts';
import { matchesAllCalls, type ToolRule, toolsOf } from '../../model/tool-rules/index.ts';
import { globOf, type PathRule } from '../../model/tool-rules/path.ts';
import { getOwn } from '../../util/data.ts';
import type { NativeDenial } from '../layers.ts';

/** How Claude Code starts such a path. It has no form for the root of a checkout or for the Claude folder. */
const PATH_STARTS: Record<PathRule['base'], string | undefined> = {
  absolute: '//',
  home: '~/',
  config: undefined,
  checkout: undefined,
};

/** Its globs are those of .gitignore, which agree with ours on `*` and `**` alone. */
const PORTABLE_GLOB = /^[\p{L}\p{N}_.*@/-]+$/u;

function pathEntries(rule: PathRule & ToolRule): string[] {
  const { access, base } = rule;
  const start = PATH_STARTS[base];
  const glob = globOf(rule)
    .replace(/^(\/\/|~\/)/, '')
    .replace(/\/$/, '/**');
  if (start === undefined || !PORTABLE_GLOB.test(glob) || /(^|\/)\.{0,2}(\/|$)/.test(glob)) return [];
  // A `Write(path)` rule never matches, and `Edit(path)` covers every editing tool.
  return [`${access === 'read' ? 'Read' : 'Edit'}(${start}${glob})`];
}

function toolEntry(tool: string, { tools }: Capability): string | undefined {
  const isCovered = (other: string): boolean => tools.some((rule) => matchesAllCalls(rule, other));
  // On 2.1.358 denying Read also stops Write and Edit, denying Bash also removes Monitor, and MultiEdit is no tool.
  if (tool === 'Read' || tool === 'MultiEdit' || (tool === 'Bash' && !isCovered('Monitor'))) return undefined;
  return tool.includes('*') && !tool.startsWith('mcp__') ? undefined : tool;
}

function entriesOf(rule: ToolRule, capability: Capability): string[] {
  const isExcepted = (tool: string): boolean =>
    (capability.except ?? []).some((other) => mayShareCalls(rule, other, tool));
  switch (rule.kind) {
    case 'tool':
    case 'group': {
      const whole = toolsOf(rule).filter((tool) => matchesAllCalls(rule, tool) && !isExcepted(tool));
      return whole
        .filter((tool) => tool !== 'Bash' || !isExcepted('Monitor'))
        .flatMap((tool) => toolEntry(tool, capability) ?? []);
    }
    case 'path':
      return toolsOf(rule).some(isExcepted) ? [] : pathEntries(rule);
    case 'domain':
      return isExcepted('WebFetch') || rule.host.includes('*') ? [] : [`WebFetch(domain:${rule.host})`];
    // Claude Code matches a command's text and not its words, and its rules on agents and skills miss forks and aliases.
    case 'command':
    case 'commandOnPath':
    case 'push':
    case 'inspect':
    case 'sandboxed':
    case 'agent':
    case 'skill':
      return [];
  }
}

/** Empty unless the rule is a capability that denies, whatever the input, and that nobody holds. */
export function nativeDenials(rules: Rules, rule: RuleRef): NativeDenial[] {
  if (rule.kind !== 'capability') return [];
  const capability = getOwn(rules.capabilities, rule.name);
  if (capability === undefined || !deniesWhateverInput(capability)) return [];
  const callers = Object.keys(rules.callers);
  if (callers.some((caller) => holds(rules, caller, rule.name))) return [];
  const except = [
    ...(capability.except ?? []),
    ...callers.flatMap((caller) => allowancesOn(rules, caller, capability)),
  ];
  return capability.tools.flatMap((toolRule, index) =>
    entriesOf(toolRule, { ...capability, except }).map((entry) => ({ rule: index, entry })),
  );
}
