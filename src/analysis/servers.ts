// How far the rules guard each MCP server, who may call its tools, and how two locks differ.

import { mcpSpelling, PLUGIN_TOOL_PREFIX } from '../clients/claude/facts/tools.ts';
import { ruleApplies, ruleRefs } from '../model/callers.ts';
import { mayStop } from '../model/effects.ts';
import type { Model } from '../model/model.ts';
import type { CallSelector, RuleRef, Rules } from '../model/rules.ts';
import { allSelectors, allToolRules, selectorOf } from '../model/selectors.ts';
import { type KnownTool, splitKnownName } from '../model/servers.ts';
import { isMcpRead } from '../model/tool-rules/group.ts';
import { matchesAllCalls, matchesSomeCalls, rulesAbout, selectsSomeCalls, toolsOf } from '../model/tool-rules/index.ts';
import { unique } from '../util/data.ts';
import { canonical } from '../util/digest.ts';
import { mayOverlap } from '../util/stars.ts';
import { compareText } from '../util/words.ts';
import { accessTo, isGuarded } from './access.ts';
import { callerNames } from './matrix.ts';

export function usesMcpRead(rules: Rules, list: 'tools' | 'except'): boolean {
  return allSelectors(rules).some((selector) => selector[list]?.some(isMcpRead));
}

/** The names and globs in tool rules that spell out a server. */
export function namesInRules({ rules, servers }: Model): { server: string; name: string }[] {
  const names = allToolRules(rules).flatMap((rule) =>
    rule.kind === 'tool' && !rule.name.startsWith(PLUGIN_TOOL_PREFIX) ? [rule.name] : [],
  );
  return unique(names).flatMap((name) => {
    const server = splitKnownName(servers, name)?.server;
    return server === undefined || server.includes('*') ? [] : [{ server, name }];
  });
}

/** The keys of `servers`, and the servers that a tool rule spells out. Sorted. */
export function namedServers(model: Model): string[] {
  const inRules = namesInRules(model).map(({ server }) => server);
  return unique([...Object.keys(model.project.policy.servers).map(mcpSpelling), ...inRules]).sort(compareText);
}

export interface ServerGuard {
  server: string;
  /** `whole` if a rule also covers the tools that the server gains later. */
  guarded: 'whole' | 'part' | 'none';
  /** The first rule that can stop one of its calls. */
  rule?: Exclude<RuleRef, { kind: 'gates' }>;
  /** Its tools that may write, and that seem to be left open to everyone by mistake. */
  open: KnownTool[];
}

/** A list that is typed by hand has no hints, so there the name is all that tells. This never lets a call through. */
function mayWrite({ name, locked, isReadOnly }: KnownTool): boolean {
  return locked === undefined ? !/__(get|list|search|read)([_A-Z-]|$)/.test(name) : !isReadOnly;
}

/** Whether the rule stops the tool, or exempts it on purpose. A glob in `except` may not mean a tool that says it writes. */
function considers(selector: CallSelector, { name, locked }: KnownTool): boolean {
  if (!rulesAbout(selector.tools, name).some((rule) => matchesSomeCalls(rule, name))) return false;
  if (locked?.readOnlyHint !== false || selectsSomeCalls(selector, name)) return true;
  return rulesAbout(selector.except ?? [], name).some((rule) => rule.kind === 'tool' && rule.name === name);
}

/** Each server that the policy names or the lock has. */
export function serverGuards(model: Model): ServerGuard[] {
  const { rules, servers } = model;
  const names = unique([...namedServers(model), ...servers.keys()]).sort(compareText);
  if (names.length === 0) return [];
  const callers = Object.keys(rules.callers);
  const active = ruleRefs(rules).flatMap((rule) => {
    if (rule.kind === 'gates' || !callers.some((caller) => ruleApplies(rules, rule, caller))) return [];
    const selector = selectorOf(rules, rule);
    return mayStop(selector.effect) ? [{ rule, selector }] : [];
  });
  return names.map((server) => {
    const all = `mcp__${server}__*`;
    const about = active.filter(
      ({ selector: { tools, except = [] } }) =>
        tools.some((rule) => toolsOf(rule).some((glob) => mayOverlap(glob, all))) &&
        !except.some((rule) => matchesAllCalls(rule, all)),
    );
    if (about.length === 0) return { server, guarded: 'none', open: [] };
    const isWhole = about.some(
      ({ selector: { tools, input } }) => input === undefined && tools.some((rule) => matchesAllCalls(rule, all)),
    );
    const open = (servers.get(server) ?? []).filter(
      (tool) => mayWrite(tool) && !about.some(({ selector }) => considers(selector, tool)),
    );
    return { server, guarded: isWhole ? 'whole' : 'part', rule: about[0]?.rule, open };
  });
}

export interface ToolAccess {
  /** Those who may call it. */
  callers: string[];
  /** Those of `callers` on whose calls a rule has a condition: a question, a pattern on the input, or a check. */
  conditional: string[];
}

export function toolAccess(rules: Rules, tool: string): ToolAccess {
  const callers = callerNames(rules).filter((caller) => accessTo(rules, caller, tool) !== 'none');
  return { callers, conditional: callers.filter((caller) => isGuarded(rules, caller, tool)) };
}

/** A tool that the two locks do not have alike. */
export interface ToolChange {
  server: string;
  name: string;
  before?: KnownTool;
  after?: KnownTool;
}

function lockedTools({ servers }: Model, server: string): Map<string, KnownTool> {
  return new Map((servers.get(server) ?? []).flatMap((tool) => (tool.locked === undefined ? [] : [[tool.name, tool]])));
}

function meaningOf({ locked, isReadOnly }: KnownTool): string {
  return canonical({ ...locked, isReadOnly, fields: locked?.fields.toSorted(compareText) });
}

export function toolChanges(old: Model, now: Model): ToolChange[] {
  return unique([...old.servers.keys(), ...now.servers.keys()])
    .sort(compareText)
    .flatMap((server) => {
      const [was, is] = [lockedTools(old, server), lockedTools(now, server)];
      return unique([...was.keys(), ...is.keys()])
        .sort(compareText)
        .map((name) => ({ server, name, before: was.get(name), after: is.get(name) }))
        .filter(({ before, after }) => !before || !after || meaningOf(before) !== meaningOf(after));
    });
}
