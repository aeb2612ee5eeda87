// The plan of layers: for each rule, the places in a target's files that enforce it.

import { startGates } from '../analysis/matrix.ts';
import { allowancesOf, capabilityFor } from '../model/allowances.ts';
import { ruleApplies, ruleRefs, toolListsOf } from '../model/callers.ts';
import { indirectTools } from '../model/indirect-calls.ts';
import type { Model } from '../model/model.ts';
import { skillStart } from '../model/names.ts';
import type { CallSelector, RuleRef, Rules } from '../model/rules.ts';
import { selectorOf } from '../model/selectors.ts';
import { isMcpRead } from '../model/tool-rules/group.ts';
import { coveredTools, matchesAllCalls, toolsOf } from '../model/tool-rules/index.ts';
import { getOwn, unique } from '../util/data.ts';

/** The tools of which a rule can stop some calls: those that match `globs` and not `except`. */
export interface ToolSet {
  globs: string[];
  except: string[];
}

/** An entry of the client's own deny rules, which bind every caller. */
export interface NativeDenial {
  /** The index in the capability's `tools` of the rule that it repeats. */
  rule: number;
  entry: string;
}

export interface RuleLayers {
  rule: RuleRef;
  tools: ToolSet;
  /** The tools whose calls the rule looks at once they have run. */
  finishedTools: ToolSet;
  judgesStops: boolean;
  /** The agents that the policy defines, and whose calls the rule can stop. */
  agents: string[];
  /** What the rule takes out of those agents' tools, as the client spells it. */
  stripped: string[];
  /** Those of `agents` whose own file must register the guard. */
  hookedAgents: string[];
  denials: NativeDenial[];
}

export interface LayerPlan {
  /** The frontmatter field that `stripped` goes into. */
  strippedField: string;
  /** The file that judges every rule for every caller, relative to the target's folder. */
  guardFile: string;
  /** The file that registers it for the whole session. Absent if the client finds it by its place. */
  registeredIn?: string;
  /** Only the rules that can stop something. With none, there is no guard. */
  rules: RuleLayers[];
}

function selectedTools({ tools, except = [] }: CallSelector): ToolSet {
  const isExcepted = (tool: string): boolean => except.some((rule) => matchesAllCalls(rule, tool));
  const globs = unique([...tools.flatMap(coveredTools), ...indirectTools({ tools, except })]).filter(
    (glob) => glob.includes('*') || !isExcepted(glob),
  );
  if (!globs.some((glob) => glob.includes('*'))) return { globs, except: [] };
  return { globs, except: except.filter((rule) => rule.kind === 'tool' || isMcpRead(rule)).flatMap(toolsOf) };
}

/** `layers.tools` for one caller, whose allowances may take whole tools out. */
export function toolsFor(rules: Rules, { rule, tools }: RuleLayers, caller: string): ToolSet {
  const capability = rule.kind === 'capability' ? getOwn(rules.capabilities, rule.name) : undefined;
  if (capability === undefined || allowancesOf(rules, caller).length === 0) return tools;
  return selectedTools(capabilityFor(rules, caller, capability));
}

function isGated(rules: Rules, caller: string | undefined): boolean {
  return caller !== undefined && startGates(rules, caller).length > 0;
}

/** The keys of `Rules.skills` that start an agent with a gate. */
export function gatedSkills(rules: Rules): string[] {
  return Object.keys(rules.skills).filter((skill) => isGated(rules, skillStart(rules, skill)?.caller));
}

function gatedTools(rules: Rules): ToolSet {
  if (!Object.keys(rules.callers).some((caller) => isGated(rules, caller))) return { globs: [], except: [] };
  return { globs: gatedSkills(rules).length > 0 ? ['Agent', 'Skill'] : ['Agent'], except: [] };
}

type JudgedEvents = Pick<RuleLayers, 'tools' | 'finishedTools' | 'judgesStops'>;

const NO_TOOLS: ToolSet = { globs: [], except: [] };
const NO_EVENTS: JudgedEvents = { tools: NO_TOOLS, finishedTools: NO_TOOLS, judgesStops: false };

function judgedEvents(rules: Rules, rule: RuleRef): JudgedEvents {
  if (rule.kind === 'gates') return { ...NO_EVENTS, tools: gatedTools(rules) };
  const check = rule.kind === 'check' ? getOwn(rules.checks, rule.name) : undefined;
  const tools = selectedTools(check?.called ?? selectorOf(rules, rule));
  if (check?.when === undefined) return { ...NO_EVENTS, tools };
  return { ...NO_EVENTS, finishedTools: tools, judgesStops: check.when === 'stop' };
}

/** The rules that can object to some event. A client's plan starts from these. */
export function activeRules({ rules }: Model): (JudgedEvents & Pick<RuleLayers, 'rule' | 'agents'>)[] {
  const [callers, agents] = [Object.keys(rules.callers), Object.keys(rules.native ?? {})];
  return ruleRefs(rules)
    .filter((rule) => callers.some((caller) => ruleApplies(rules, rule, caller)))
    .map((rule) => ({
      rule,
      ...judgedEvents(rules, rule),
      agents: agents.filter((agent) => ruleApplies(rules, rule, agent)),
    }))
    .filter(
      ({ tools, finishedTools, judgesStops }) => tools.globs.length + finishedTools.globs.length > 0 || judgesStops,
    );
}

/** The `disallowedTools` entries that the rule gives its agents. An allowance may leave one to some of them. */
export function strippedTools(
  { rules, stripped }: Model,
  { rule, agents }: Pick<RuleLayers, 'rule' | 'agents'>,
): string[] {
  const entries = rule.kind === 'capability' ? (getOwn(stripped, rule.name) ?? []) : [];
  return entries.filter((entry) => agents.some((agent) => toolListsOf(rules, agent)?.stripped.includes(entry)));
}
