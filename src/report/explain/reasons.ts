// The lines of the policy behind one verdict: the steps of its trace, and whatever else of the user's sees the call.

import { matcherMatches, TOOL_EVENTS } from '../../clients/claude/facts/hooks.ts';
import { SETTINGS } from '../../clients/claude/facts/settings.ts';
import { entryNamesTool, WRITE_TOOLS } from '../../clients/claude/facts/tools.ts';
import { clientsOf } from '../../clients/index.ts';
import type { PolicyPath } from '../../diagnostics/types.ts';
import { coverageOf } from '../../engine/coverage.ts';
import { type Decision, decide, type Objection, objectionsIn, type Pass } from '../../engine/decide.ts';
import { checkApplies, toolListsOf } from '../../model/callers.ts';
import { checksAt } from '../../model/checks.ts';
import type { Definition } from '../../model/definitions.ts';
import type { Call, Environment } from '../../model/event.ts';
import type { Model } from '../../model/model.ts';
import type { Check } from '../../model/rules.ts';
import { selectorOf } from '../../model/selectors.ts';
import { pathOf } from '../../model/tool-rules/path.ts';
import { callerPath, grantPath } from '../../policy/walk.ts';
import { getAt, getOwn } from '../../util/data.ts';
import { conditionsText, failureText } from '../checks.ts';
import { handlerText, whenHookApplies } from '../hooks.ts';

/** A part of the policy that bears on a verdict. */
export interface Reason {
  path: PolicyPath;
  text: string;
}

function objectionReason({ project }: Model, { caller }: Call, { by: { kind, name }, rule = 0 }: Objection): Reason {
  switch (kind) {
    case 'native': {
      const inExtra = ['agents', caller, 'extra', name];
      const path = getAt(project.policy, inExtra) === undefined ? ['agents', caller, name] : inExtra;
      return { path, text: `the "${name}" of ${caller}` };
    }
    case 'gate':
      return { path: ['gates', name, 'match'], text: `the gate ${name}` };
    case 'check':
      return { path: ['checks', name], text: `the check ${name}` };
    case 'capability':
      return {
        path: ['capabilities', name, 'tools', rule],
        text: `${name} covers it, and ${caller} does not hold that`,
      };
  }
}

function passReason({ rules, project }: Model, { caller }: Call, { by: { kind, name }, because }: Pass): Reason {
  switch (kind) {
    case 'capability':
      if (because === 'excepted') return { path: ['capabilities', name, 'except'], text: `${name} excepts it` };
      if (because === 'allowed')
        return { path: [...callerPath(caller), 'allow'], text: `${caller} lacks ${name}, but is allowed this` };
      return { path: grantPath(project.policy, caller, name), text: `${caller} holds ${name}` };
    case 'gate':
      return { path: ['gates', name, 'match'], text: `the prompt passes the gate ${name}` };
    case 'check': {
      const { run, command, issue } = getOwn(rules.checks, name) ?? {};
      let text = `the check ${name} passes here`;
      if (issue) text = `the forge decides the check ${name}, and was not asked`;
      if (run || command) text = `the ${run ? 'script' : 'command'} of the check ${name} decides, and was not run`;
      return { path: ['checks', name], text };
    }
  }
}

export function reasonsFor(model: Model, call: Call, decision: Decision): Reason[] {
  const { verdict, trace } = decision;
  const passes = trace.filter((step) => step.effect === 'allow');
  if (verdict.effect === 'allow') return passes.map((step) => passReason(model, call, step));
  // A check's script was not run, and may still turn a question or a warning into a denial.
  const checks = verdict.effect === 'deny' ? [] : passes.filter(({ by }) => by.kind === 'check');
  const objections = objectionsIn(decision).map((objection) => objectionReason(model, call, objection));
  return [...objections, ...checks.map((step) => passReason(model, call, step))];
}

function checkReason({ project }: Model, [name, check]: [string, Check], start: string): Reason {
  const conditions = conditionsText(project, [name, check], (text) => `\`${text}\``);
  const text = `${start}, the check ${name} passes only if ${conditions}; otherwise ${failureText(check)}`;
  return { path: ['checks', name], text };
}

/** The checks that look at the call once it has run. */
export function laterReasons(model: Model, call: Call, environment: Environment): Reason[] {
  const { rules } = model;
  return decide(rules, { ...call, kind: 'finished' }, environment).trace.flatMap(({ by: { name } }) => {
    const check = getOwn(rules.checks, name);
    if (check?.when === 'after') return checkReason(model, [name, check], 'after the call');
    return { path: ['checks', name, 'called'], text: `if it succeeds, it counts for the check ${name} at the stop` };
  });
}

export function stopReasons(model: Model, caller: string): Reason[] {
  return checksAt(model.rules, 'stop')
    .filter(([, check]) => checkApplies(check, caller))
    .map((check) => checkReason(model, check, 'at a stop'));
}

/** An agent that the policy does not name is one of `others`, and goes by the name that was asked about. */
function defines({ kind, name }: Definition, { caller, agentType }: Pick<Call, 'caller' | 'agentType'>): boolean {
  return kind === 'agent' && name === (caller === 'others' ? agentType : caller);
}

/** The copied files that define the caller, or replace the policy's own definition of it. */
export function copiesDefining({ rules, definitions }: Model, who: Pick<Call, 'caller' | 'agentType'>): Reason[] {
  return definitions
    .filter((definition) => definition.isCopy && defines(definition, who))
    .map(({ path, file, name }) => {
      const isReplaced = toolListsOf(rules, name) !== undefined;
      const effect = isReplaced ? `can replace ${name}, with none of its stripped tools` : `defines ${name}`;
      return { path, text: `the copied ${file} ${effect}; its own tool lists are not judged here` };
    });
}

function hooksOn({ project, hooks }: Model, call: Call): Reason[] {
  const reasons: Reason[] = [];
  for (const hook of hooks) {
    const { owner, event, matcher, source, file, path } = hook;
    if (!TOOL_EVENTS.includes(event) || !matcherMatches(matcher, call.tool)) continue;
    if (owner?.kind === 'agent' ? !defines(owner, call) : owner?.frontmatter.context === 'fork') continue;
    let text = `your ${event} hook ${handlerText(project, hook)}`;
    if (source === 'copy') text += `, in ${file}`;
    if (owner !== undefined && owner.kind !== 'agent') text += `, ${whenHookApplies(hook)}`;
    reasons.push({ path, text });
  }
  return reasons;
}

function permissionRulesOn({ settings }: Model, { tool }: Call): Reason[] {
  const reasons: Reason[] = [];
  for (const { value, path, file } of settings.filter(({ key }) => key === 'permissions')) {
    for (const list of ['deny', 'ask']) {
      const entries = getAt(value, [list]);
      for (const [index, entry] of Array.isArray(entries) ? entries.entries() : []) {
        if (typeof entry !== 'string' || !entryNamesTool(entry, tool)) continue;
        const text = `your ${list} rule ${entry}`;
        reasons.push(
          file === SETTINGS ? { path: [...path, list, index], text } : { path, text: `${text}, in ${file}` },
        );
      }
    }
  }
  return reasons;
}

/** On 2.1.358 the entry of `permissions.deny` that repeats a Read rule also stops the editing tools. */
function nativeReadRulesOn(model: Model, call: Call, environment: Environment): Reason[] {
  if (!WRITE_TOOLS.includes(call.tool)) return [];
  const read: Call = { ...call, tool: 'Read', input: { file_path: pathOf(call, environment) } };
  const reasons: Reason[] = [];
  for (const { rule, denials } of clientsOf(model).flatMap(([, client]) => client.plan(model).rules)) {
    if (rule.kind !== 'capability') continue;
    for (const { rule: index, entry } of denials) {
      const tools = selectorOf(model.rules, rule).tools.slice(index, index + 1);
      if (coverageOf(model.rules, { tools }, read, environment) === undefined) continue;
      const text = `bylaw writes ${entry} into permissions.deny, and Claude Code then refuses to write that file too`;
      reasons.push({ path: ['capabilities', rule.name, 'tools', index], text });
    }
  }
  return reasons;
}

/** What else sees the call. bylaw cannot predict what these decide. */
export function ownRulesFor(model: Model, call: Call, environment: Environment): Reason[] {
  return [
    ...copiesDefining(model, call),
    ...hooksOn(model, call),
    ...permissionRulesOn(model, call),
    ...nativeReadRulesOn(model, call, environment),
  ];
}
