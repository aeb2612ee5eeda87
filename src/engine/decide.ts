import { allows } from '../clients/claude/facts/tools.ts';
import { holds, isOffered, startOf } from '../model/names.ts';
import type { Call, Check, Effect, Environment, Gate, Guard, Objection, Rules, Verdict } from '../model/types.ts';
import { getOwn } from '../util/data.ts';
import { listWords } from '../util/words.ts';
import { type Coverage, coverageOf } from './coverage.ts';
import { gatesOf, passesGate } from './gates.ts';
import { pathOf } from './paths.ts';

function sentences(...parts: (string | undefined)[]): string {
  return parts.flatMap((part) => part?.trim() || []).join(' ');
}

function opening(effect: Effect, kind: string, name: string): string {
  return effect === 'ask' ? `The bylaw ${kind} "${name}" asks first:` : `Blocked by the bylaw ${kind} "${name}":`;
}

function who({ caller, agentType }: Call): string {
  if (caller === 'main') return 'the main session';
  return caller === 'others' ? (agentType ?? 'this agent') : caller;
}

function refusal(effect: Effect, call: Call, { action, advice }: Coverage): string {
  if (advice !== undefined) return `this line cannot be judged, so it counts as covered for ${who(call)}. ${advice}`;
  return `${who(call)} ${effect === 'ask' ? 'wants to' : 'may not'} ${action}.`;
}

function howToName({ caller, agentType }: Call, capability: string): string | undefined {
  if (caller !== 'others' || agentType === undefined) return undefined;
  const entry = `${JSON.stringify(agentType)}: {external: true, can: [${capability}]}`;
  return `(The policy does not name this agent, so it holds only what "others" holds. The user can add ${entry} under "agents".)`;
}

function capabilityObjection(rules: Rules, name: string, call: Call, environment: Environment): Objection | undefined {
  const capability = getOwn(rules.capabilities, name);
  if (capability === undefined || holds(rules, call.caller, name)) return undefined;
  const coverage = coverageOf(rules, capability, call, environment);
  if (coverage === undefined) return undefined;
  const { effect, reason } = capability;
  const naming = effect === 'deny' ? howToName(call, name) : undefined;
  const message = sentences(opening(effect, 'capability', name), refusal(effect, call, coverage), reason, naming);
  return { effect, by: { kind: 'capability', name }, rule: coverage.rule, message };
}

function branchFault({ branch, notBranch }: Check, call: Call, environment: Environment): string | undefined {
  if (branch === undefined && notBranch === undefined) return undefined;
  const checkout = environment.checkoutOf(pathOf(call, environment) ?? call.cwd);
  if (checkout === undefined) return undefined;
  const current = checkout.branch;
  if (branch !== undefined && (current === undefined || !new RegExp(branch).test(current))) {
    return `the branch must match /${branch}/, and ${current === undefined ? 'HEAD is detached' : `it is "${current}"`}.`;
  }
  const isRefused = notBranch !== undefined && current !== undefined && new RegExp(notBranch).test(current);
  return isRefused ? `the branch must not match /${notBranch}/, and it is "${current}".` : undefined;
}

export function checkApplies({ agents }: Check, caller: string): boolean {
  return agents === undefined || agents.includes(caller);
}

function checkObjection(rules: Rules, name: string, call: Call, environment: Environment): Objection | undefined {
  const check = getOwn(rules.checks, name);
  if (check === undefined || !checkApplies(check, call.caller)) return undefined;
  const coverage = coverageOf(rules, check, call, environment);
  if (coverage === undefined) return undefined;
  const fault = branchFault(check, call, environment) ?? (check.run && environment.runCheck(check.run));
  if (fault === undefined) return undefined;
  const { effect, reason } = check;
  const unjudged = coverage.advice && `The line is checked because it cannot be judged. ${coverage.advice}`;
  const message = sentences(opening(effect, 'check', name), fault, reason, unjudged);
  return { effect, by: { kind: 'check', name }, rule: coverage.rule, message };
}

function gateDemand({ match, unless }: Gate): string {
  const ways =
    match.length > 0
      ? [
          `match ${listWords(
            match.map((pattern) => `/${pattern}/`),
            'or',
          )}`,
        ]
      : [];
  if (unless !== undefined) {
    const without = unless.noWord?.length ? ` without any of (${unless.noWord.join(', ')})` : '';
    ways.push(`have one of the words (${unless.anyWord.join(', ')})${without}`);
  }
  return ways.join(', or ');
}

function gateObjection(rules: Rules, call: Call): Objection | undefined {
  const start = startOf(rules, call);
  if (start === undefined) return undefined;
  const subject = call.tool === 'Skill' ? 'arguments' : 'prompt';
  const failures = gatesOf(rules, start.caller).flatMap((name) => {
    const gate = getOwn(rules.gates, name);
    if (gate === undefined || passesGate(gate, start.prompt)) return [];
    const demand = `to start ${start.name}, the ${subject} must ${gateDemand(gate)}.`;
    return [{ name, message: sentences(opening('deny', 'gate', name), demand, gate.reason) }];
  });
  const message = failures.map((failure) => failure.message).join('\n');
  return failures[0] && { effect: 'deny', by: { kind: 'gate', name: failures[0].name }, message };
}

function nativeObjection(rules: Rules, { caller, tool, via }: Call): Objection | undefined {
  if (via !== undefined || isOffered(rules, caller, tool)) return undefined;
  const name = allows(getOwn(rules.native ?? {}, caller)?.tools, tool) ? 'disallowedTools' : 'tools';
  const message = `The client does not offer ${tool} to ${caller}, because of its "${name}" list.`;
  return { effect: 'deny', by: { kind: 'native', name }, message };
}

function objectionOf(rules: Rules, guard: Guard, call: Call, environment: Environment): Objection | undefined {
  if (guard.kind === 'gates') return gateObjection(rules, call);
  // A typed command is the user's own act, not a call of the model's, so only gates apply to it.
  if (call.via === 'slash') return undefined;
  return (guard.kind === 'check' ? checkObjection : capabilityObjection)(rules, guard.name, call, environment);
}

/** The only place where a verdict is made. With `only`, the verdict of that one guard. A denial beats a question. */
export function decide(rules: Rules, call: Call, environment: Environment, only?: Guard): Verdict {
  if (only !== undefined) return objectionOf(rules, only, call, environment) ?? { effect: 'allow' };
  const guards: Guard[] = [
    ...Object.keys(rules.capabilities).map((name): Guard => ({ kind: 'capability', name })),
    { kind: 'gates' },
    ...Object.keys(rules.checks).map((name): Guard => ({ kind: 'check', name })),
  ];
  let question: Objection | undefined;
  for (const guard of guards) {
    const objection = objectionOf(rules, guard, call, environment);
    if (objection?.effect === 'deny') return objection;
    question ??= objection;
  }
  return nativeObjection(rules, call) ?? question ?? { effect: 'allow' };
}
