// What the model reads when a rule objects.
import { RESOURCE_TOOLS, SHELL_TOOLS } from '../clients/claude/facts/tools.ts';
import type { Effect } from '../model/effects.ts';
import type { Call, Environment, Origin, Stop } from '../model/event.ts';
import { type Start, startOf } from '../model/names.ts';
import type { Capability, Check, Gate, Rules } from '../model/rules.ts';
import { hostOf } from '../model/tool-rules/domain.ts';
import { pathOf } from '../model/tool-rules/path.ts';
import { escapeDirectionMarks, oneLine } from '../util/escape.ts';
import { count, listWords, shorten } from '../util/words.ts';
import type { Coverage } from './coverage.ts';

function sentences(...parts: (string | undefined)[]): string {
  return escapeDirectionMarks(parts.flatMap((part) => part?.trim() || []).join(' '));
}

function quoted(text: string): string {
  return `\`${oneLine(shorten(text, 200))}\``;
}

/** The start of every message, which names the rule. */
export function messageStart(effect: Effect, kind: 'capability' | 'check' | 'gate', name: string): string {
  switch (effect) {
    case 'deny':
      return `Blocked by the bylaw ${kind} "${name}":`;
    case 'ask':
      return `The bylaw ${kind} "${name}" asks first:`;
    case 'warn':
      return `Warning from the bylaw ${kind} "${name}", which does not stop the call:`;
  }
}

const VERBS: Record<Effect, string> = { deny: 'may not', ask: 'wants to', warn: 'should not' };

function who({ caller, agentType }: Origin): string {
  if (caller === 'main') return 'the main session';
  return caller === 'others' ? (agentType ?? 'this agent') : caller;
}

/** What the call would do, to follow "may not". */
function callAction(rules: Rules, { input: patterns }: Capability, call: Call, environment: Environment): string {
  const { tool, input } = call;
  const start = startOf(rules, call);
  if (start !== undefined) return `start ${oneLine(shorten(start.name, 100))}`;
  if (tool === 'Skill' && typeof input.skill === 'string') return `use the skill ${quoted(input.skill)}`;
  if (patterns !== undefined && SHELL_TOOLS.includes(tool) && typeof input.command === 'string') {
    return `run ${quoted(input.command)}`;
  }
  if (Object.hasOwn(RESOURCE_TOOLS, tool)) {
    return `use ${tool} ${typeof input.server === 'string' ? `on ${quoted(input.server)}` : 'without naming a "server"'}`;
  }
  const object = tool === 'WebFetch' ? hostOf(input.url) : pathOf(call, environment);
  return object === undefined ? `use ${tool}` : `use ${tool} on ${quoted(object)}`;
}

function commandAction(command: string, detail: string | undefined): string {
  return `run ${quoted(command)}${detail === undefined ? '' : ` (${oneLine(shorten(detail, 300))})`}`;
}

/** The pattern and not the text that it matched, which may be the very secret that the rule looks for. */
function inputCondition({ input = {} }: Capability): string {
  const conditions = Object.entries(input).map(([field, pattern]) => `"${field}" matches /${pattern}/`);
  return conditions.length === 0 ? '' : `, because its ${oneLine(listWords(conditions))}`;
}

function howToName({ caller, agentType }: Call, capability: string): string | undefined {
  if (caller !== 'others' || agentType === undefined) return undefined;
  const entry = `${JSON.stringify(agentType)}: {external: true, can: [${capability}]}`;
  return `(The policy does not name this agent, so it holds only what "others" holds. The user can add ${entry} under "agents".)`;
}

export function capabilityMessage(
  rules: Rules,
  [name, capability]: [string, Capability],
  call: Call,
  coverage: Coverage,
  environment: Environment,
): string {
  const { effect, reason } = capability;
  let cause: string;
  if (coverage.kind === 'unknown') {
    cause = `this line cannot be judged, so it counts as covered for ${who(call)}. ${coverage.advice}`;
  } else {
    const action =
      coverage.kind === 'command'
        ? commandAction(coverage.command, coverage.detail)
        : callAction(rules, capability, coverage.call, environment);
    cause = `${who(call)} ${VERBS[effect]} ${action}${inputCondition(capability)}.`;
  }
  const naming = effect === 'deny' ? howToName(call, name) : undefined;
  return sentences(messageStart(effect, 'capability', name), cause, reason, naming);
}

/** A failure that ends with a program's output ends with a line break, which keeps the reason apart from that. */
function withReason(failure: string, reason = ''): string {
  return failure.endsWith('\n') ? failure + reason : `${failure} ${reason.trim()}`;
}

export function checkMessage(name: string, { effect, reason }: Check, failure: string, coverage: Coverage): string {
  const advice =
    coverage.kind === 'unknown' ? `The line is checked because it cannot be judged. ${coverage.advice}` : undefined;
  return sentences(messageStart(effect, 'check', name), withReason(failure, reason), advice);
}

/** How the warning starts that a parent gets about its agent. */
export function stoppedMessageStart(name: string): string {
  return `The bylaw check "${name}" failed, and`;
}

/** `used` is how often the check has sent the agent back. */
export function stopMessage(
  [name, { tries, reason }]: [string, Check],
  stop: Stop,
  { effect, used }: { effect: 'deny' | 'warn'; used: number },
  failure: string,
): string {
  if (effect === 'deny') {
    const state = `${who(stop)} may not finish yet (try ${used + 1} of ${tries}):`;
    return sentences(messageStart(effect, 'check', name), state, withReason(failure, reason));
  }
  const after = tries === undefined ? '' : ` after being sent back ${count(used, 'time')}`;
  return sentences(stoppedMessageStart(name), `${who(stop)} stopped anyway${after}:`, failure);
}

/** How the failure starts when a check's script or command gave no answer at all. */
export function notRunMessageStart(program: string): string {
  return `${program} could not be run`;
}

/** `text` is what the gate read: the `prompt` of an agent, or the `arguments` of a skill. */
export function gateMessage(name: string, { match, unless, reason }: Gate, start: Start, text: string): string {
  const patterns = match.map((pattern) => `/${pattern}/`);
  const ways = patterns.length > 0 ? [`match ${listWords(patterns, 'or')}`] : [];
  if (unless !== undefined) {
    const without = unless.noWord?.length ? ` without any of (${unless.noWord.join(', ')})` : '';
    ways.push(`have one of the words (${unless.anyWord.join(', ')})${without}`);
  }
  const demand = `to start ${start.name}, the ${text} must ${ways.join(', or ')}.`;
  return sentences(messageStart('deny', 'gate', name), demand, reason);
}

export function timeoutMessage(
  effect: Effect,
  kind: 'capability' | 'check' | 'gate',
  name: string,
  cause: string,
): string {
  const advice =
    'Try shorter text, and tell the user: a repeated group that can match in several ways needs rewriting.';
  return sentences(messageStart(effect, kind, name), oneLine(cause), advice);
}

/** A user's policy and a project's can both be installed, and each judges every call. */
export function withPolicy({ name, scope, isManaged }: Rules, message: string): string {
  return `${message} [${isManaged ? 'managed' : scope} policy "${name}"]`;
}
