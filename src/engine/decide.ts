import { allows } from '../clients/claude/facts/tools.ts';
import { capabilityFor } from '../model/allowances.ts';
import { checkApplies, gatesOf, holds, isOffered, ruleRefs, toolListsOf } from '../model/callers.ts';
import { MAX_TRIES, type When, whenOf } from '../model/checks.ts';
import { type Effect, strongest } from '../model/effects.ts';
import type { Call, Environment, PolicyEvent, Stop } from '../model/event.ts';
import { namedSkill, type Start, skillStart, startOf } from '../model/names.ts';
import { PatternTimeout } from '../model/regex.ts';
import type { Check, RuleRef, Rules } from '../model/rules.ts';
import { exceptsSandbox } from '../model/sandbox.ts';
import { getOwn } from '../util/data.ts';
import { checkFailure } from './checks.ts';
import { coverageOf } from './coverage.ts';
import { passesGate } from './gates.ts';
import { capabilityMessage, checkMessage, gateMessage, stopMessage, timeoutMessage, withPolicy } from './messages.ts';
import { sandboxAdvice } from './sandbox-advice.ts';

export interface Objection {
  effect: Effect;
  /** For `native`, the name is `tools` or `disallowedTools`. */
  by: { kind: 'capability' | 'check' | 'gate' | 'native'; name: string };
  /** The index of the entry of `tools` that covered the call. */
  rule?: number;
  message: string;
}

/** A rule that is about the event, and lets it through. */
export interface Pass {
  effect: 'allow';
  by: { kind: 'capability' | 'check' | 'gate'; name: string };
  /**
   * `held`: the caller holds the capability. `excepted`, `allowed` and `called`: the call is listed under `except`,
   * the caller's `allow` or the check's `called`. `passed`: the gate or check was passed.
   */
  because: 'held' | 'excepted' | 'allowed' | 'passed' | 'called';
}

export type Step = Objection | Pass;

export type Verdict = { effect: 'allow' } | Objection;

export interface Decision {
  verdict: Verdict;
  /** What each rule that is about the event said, in order, up to the first denial of a call. */
  trace: Step[];
}

export interface DecideOptions {
  /** Judge this rule alone. */
  only?: RuleRef;
  /** Leave `held`, `excepted` and `allowed` out of the trace, which spares the guard from matching a call that nothing can stop. */
  isBrief?: boolean;
}

interface Context extends DecideOptions {
  rules: Rules;
  environment: Environment;
}

/** A rule whose regex runs out of time objects, since it cannot tell whether it should. */
function withinDeadline(effect: Effect, by: Pass['by'], judge: () => Step[]): Step[] {
  try {
    return judge();
  } catch (error) {
    if (!(error instanceof PatternTimeout)) throw error;
    return [{ effect, by, message: timeoutMessage(effect, by.kind, by.name, error.message) }];
  }
}

function capabilitySteps({ rules, environment, isBrief }: Context, name: string, call: Call): Step[] {
  const capability = getOwn(rules.capabilities, name);
  if (capability === undefined) return [];
  const by = { kind: 'capability', name } as const;
  const isHeld = holds(rules, call.caller, name);
  const binding = capabilityFor(rules, call.caller, capability);
  const objections = withinDeadline(capability.effect, by, () => {
    const coverage = isHeld ? undefined : coverageOf(rules, binding, call, environment);
    if (coverage === undefined) return [];
    const cause = capabilityMessage(rules, [name, capability], call, coverage, environment);
    const message = exceptsSandbox(binding) ? cause + sandboxAdvice(rules, binding, call, environment) : cause;
    return [{ effect: capability.effect, by, rule: coverage.rule, message }];
  });
  if (objections.length > 0 || isBrief) return objections;
  // The rest only explains an allow, so a regex that runs out of time here is no objection.
  const passes = withinDeadline(capability.effect, by, () => {
    if (coverageOf(rules, { ...capability, except: [] }, call, environment) === undefined) return [];
    if (isHeld) return [{ effect: 'allow', by, because: 'held' }];
    const isAllowed = binding !== capability && coverageOf(rules, capability, call, environment) !== undefined;
    return [{ effect: 'allow', by, because: isAllowed ? 'allowed' : 'excepted' }];
  });
  return passes.filter(({ effect }) => effect === 'allow');
}

function checkSteps({ rules, environment }: Context, [name, check]: [string, Check], call: Call): Step[] {
  const by = { kind: 'check', name } as const;
  return withinDeadline(check.effect, by, () => {
    const coverage = coverageOf(rules, check, call, environment);
    if (coverage === undefined) return [];
    const failure = checkFailure(rules, [name, check], call, environment);
    if (failure === undefined) return [{ effect: 'allow', by, because: 'passed' }];
    return [{ effect: check.effect, by, rule: coverage.rule, message: checkMessage(name, check, failure, coverage) }];
  });
}

/** A line that cannot be judged is covered by a rule that stops it, but is no proof of a call. */
function calledSteps({ rules, environment }: Context, [name, { called }]: [string, Check], call: Call): Step[] {
  const by = { kind: 'check', name } as const;
  return withinDeadline('warn', by, () => {
    const coverage = called && coverageOf(rules, called, call, environment);
    return coverage === undefined || coverage.kind === 'unknown' ? [] : [{ effect: 'allow', by, because: 'called' }];
  });
}

/** A check that has no tries left lets the agent stop, with a warning for its parent. */
function stopSteps({ rules, environment }: Context, [name, check]: [string, Check], stop: Stop): Step[] {
  const by = { kind: 'check', name } as const;
  const { sentBack, maxTries = MAX_TRIES } = stop;
  const used = sentBack?.filter((names) => names.includes(name)).length ?? 1;
  const hasTriesLeft = sentBack !== undefined && used < (check.tries ?? 0) && sentBack.length < maxTries;
  const effect = hasTriesLeft ? 'deny' : 'warn';
  return withinDeadline(effect, by, () => {
    const failure = checkFailure(rules, [name, check], stop, environment);
    if (failure === undefined) return [{ effect: 'allow', by, because: 'passed' }];
    return [{ effect, by, message: stopMessage([name, check], stop, { effect, used }, failure) }];
  });
}

/** Undefined unless the rule is a check of this caller's, and is judged at that time. */
function checkAt(rules: Rules, when: When, rule: RuleRef, caller: string): [string, Check] | undefined {
  if (rule.kind !== 'check') return undefined;
  const check = getOwn(rules.checks, rule.name);
  return check !== undefined && whenOf(check) === when && checkApplies(check, caller) ? [rule.name, check] : undefined;
}

/** One denial speaks for all the gates that fail, so that the next try can pass them all. */
function gateSteps({ rules, environment }: Context, start: Start | undefined, text: 'prompt' | 'arguments'): Step[] {
  if (start === undefined) return [];
  const steps: Step[] = [];
  let denial: Objection | undefined;
  for (const name of gatesOf(rules, start.caller)) {
    const gate = getOwn(rules.gates, name);
    const by = { kind: 'gate', name } as const;
    if (gate === undefined) continue;
    const [step] = withinDeadline('deny', by, () =>
      passesGate(gate, start.prompt, environment.matchesPattern)
        ? []
        : [{ effect: 'deny', by, message: gateMessage(name, gate, start, text) }],
    );
    if (step === undefined || step.effect === 'allow') steps.push({ effect: 'allow', by, because: 'passed' });
    else if (denial === undefined) denial = step;
    else denial.message += `\n${step.message}`;
  }
  return denial === undefined ? steps : [...steps, denial];
}

function callSteps(context: Context, rule: RuleRef, call: Call): Step[] {
  switch (rule.kind) {
    case 'capability':
      return capabilitySteps(context, rule.name, call);
    case 'check': {
      const check = checkAt(context.rules, 'before', rule, call.caller);
      return check ? checkSteps(context, check, call) : [];
    }
    case 'gates':
      return gateSteps(context, startOf(context.rules, call), call.tool === 'Skill' ? 'arguments' : 'prompt');
  }
}

function stepsOf(context: Context, rule: RuleRef, event: PolicyEvent): Step[] {
  const { rules } = context;
  switch (event.kind) {
    case 'call':
      return callSteps(context, rule, event);
    case 'command':
      // A typed command is the user's own act, not a call of the model's, so only gates apply to it.
      if (rule.kind !== 'gates') return [];
      return gateSteps(context, skillStart(rules, namedSkill(rules, event.name), event.args), 'arguments');
    case 'finished': {
      const call: Call = { ...event, kind: 'call' };
      const afterCall = checkAt(rules, 'after', rule, event.caller);
      if (afterCall) return checkSteps(context, afterCall, call);
      const atStop = checkAt(rules, 'stop', rule, event.caller);
      return atStop ? calledSteps(context, atStop, call) : [];
    }
    case 'stop': {
      const check = checkAt(rules, 'stop', rule, event.caller);
      return check ? stopSteps(context, check, event) : [];
    }
  }
}

function nativeObjection(rules: Rules, { caller, tool, isInline }: Call): Objection | undefined {
  if (isInline || isOffered(rules, caller, tool)) return undefined;
  const name = allows(toolListsOf(rules, caller)?.tools, tool) ? 'disallowedTools' : 'tools';
  const message = `Claude Code does not offer ${tool} to ${caller}, because of its "${name}" list.`;
  return { effect: 'deny', by: { kind: 'native', name }, message };
}

/** The only place where a verdict is made. A denial beats a question, and a question beats a warning. */
export function decide(
  rules: Rules,
  event: PolicyEvent,
  environment: Environment,
  options: DecideOptions = {},
): Decision {
  const context = { rules, environment, ...options };
  const { only } = options;
  const trace: Step[] = [];
  for (const rule of only === undefined ? ruleRefs(rules) : [only]) {
    for (const step of stepsOf(context, rule, event)) {
      trace.push(step.effect === 'allow' ? step : { ...step, message: withPolicy(rules, step.message) });
    }
    const last = trace.at(-1);
    // An agent that is sent back learns all that is wrong at once.
    if (last?.effect === 'deny' && event.kind !== 'stop') return { verdict: last, trace };
  }
  const native = only === undefined && event.kind === 'call' ? nativeObjection(rules, event) : undefined;
  if (native !== undefined) return { verdict: native, trace: [...trace, native] };
  return { verdict: strongest(trace) ?? { effect: 'allow' }, trace };
}

/** What a guard answers with and logs: every denial, or else the verdict and every warning. */
export function objectionsIn({ verdict, trace }: Decision): Objection[] {
  if (verdict.effect === 'allow') return [];
  if (verdict.effect === 'deny') return trace.filter((step): step is Objection => step.effect === 'deny');
  return [verdict, ...trace.filter((step): step is Objection => step.effect === 'warn' && step !== verdict)];
}

/** The text of the warnings among the objections, for the model. */
export function warningText(objections: readonly Pick<Objection, 'effect' | 'message'>[]): string | undefined {
  const warnings = objections.filter(({ effect }) => effect === 'warn');
  return warnings.length === 0 ? undefined : warnings.map(({ message }) => message).join('\n');
}
