// What a policy would have said of one recorded event, if the transcript settles that.
import { isAbsolute, join, sep } from 'node:path';
import { coverageOf } from '../../engine/coverage.ts';
import { decide, type Objection, objectionsIn } from '../../engine/decide.ts';
import { machineEnvironment, userConfigDir } from '../../engine/machine/environment.ts';
import { judgeLine } from '../../engine/shell/judge.ts';
import { isStronger } from '../../model/effects.ts';
import type { Environment, Origin, PolicyEvent } from '../../model/event.ts';
import { callerOf, startOf } from '../../model/names.ts';
import type { Capability, Rules } from '../../model/rules.ts';
import { errorMessage, getOwn, mapValues } from '../../util/data.ts';
import type { Recorded } from './transcript.ts';

/** Why the transcript does not settle a verdict. */
export interface Doubt {
  cause: 'check' | 'caller' | 'folder' | 'failure';
  /** The check's name, or what failed. */
  detail?: string;
}

/** Stands for a caller that the transcript does not name. */
export const UNKNOWN_AGENT = '(unknown)';

export interface Judged {
  event: PolicyEvent;
  /** The verdict first. Empty if the event is allowed. */
  objections: Objection[];
}

export type Judgement = Judged | { doubt: Doubt };

export interface Judge {
  /** Undefined if the transcript does not say who made the call. */
  callerOf(recorded: Recorded): string | undefined;
  judge(recorded: Recorded): Judgement;
  /** Whether the call may have needed the capability. */
  mayNeed(recorded: Recorded, capability: Capability): boolean;
}

class FolderUnknown extends Error {}

const MAX_REMEMBERED = 20_000;

/** Calls name the same few paths again and again, and asking the disk is most of the cost of a path rule. */
function remembering<Value>(ask: (path: string) => Value): (path: string) => Value {
  const answers = new Map<string, { value: Value }>();
  return (path) => {
    if (answers.size > MAX_REMEMBERED) answers.clear();
    const answer = answers.get(path) ?? { value: ask(path) };
    answers.set(path, answer);
    return answer.value;
  };
}

/** This machine's links and checkouts as they are now, since no transcript has those of its time. */
function pastEnvironment(): Environment {
  const machine = machineEnvironment({ configDir: userConfigDir(), runCheck: () => undefined, judgeLine });
  return {
    ...machine,
    realPath: remembering(machine.realPath),
    checkoutOf: remembering((path) => {
      // Claude Code removes its worktrees, and the checkout around one must not be taken for it.
      const worktree = /^.*[/\\]\.claude[/\\]worktrees[/\\][^/\\]+/.exec(path)?.[0];
      return worktree === undefined ? machine.checkoutOf(path) : { root: worktree, isWorktree: true };
    }),
  };
}

function originOf(rules: Rules, { author }: Recorded): Pick<Origin, 'caller' | 'agentType'> | undefined {
  switch (author.kind) {
    case 'session':
    case 'subagent':
      return { caller: callerOf(rules, author.agentType, author.kind === 'subagent'), agentType: author.agentType };
    case 'started': {
      const start = startOf(rules, author.by);
      return start && { caller: start.caller, agentType: start.name };
    }
    case 'unknown':
      return undefined;
  }
}

/**
 * A transcript's `gitBranch` lags, and is the parent's in a worktree, and a script's answer of that time is lost.
 * Without their conditions the checks all pass, and the trace still shows which ones the call would have met.
 */
function withoutConditions(rules: Rules): Rules {
  const checks = mapValues(rules.checks, (check) => ({
    ...check,
    branch: undefined,
    notBranch: undefined,
    run: undefined,
  }));
  return { ...rules, checks };
}

function judgeEvent(rules: Rules, event: PolicyEvent, environment: Environment): Judgement {
  const decision = decide(rules, event, environment, { isBrief: true });
  const open = decision.trace.find(({ by }) => {
    const check = by.kind === 'check' ? getOwn(rules.checks, by.name) : undefined;
    return check !== undefined && isStronger(check.effect, decision.verdict.effect);
  });
  if (open !== undefined) return { doubt: { cause: 'check', detail: open.by.name } };
  return { event, objections: objectionsIn(decision) };
}

function verdictKey(judgement: Judgement): string {
  return JSON.stringify('doubt' in judgement ? judgement : judgement.objections.map(({ effect, by }) => [effect, by]));
}

/** A verdict that is the same for every caller needs none. */
function judgeForAnyone(rules: Rules, eventOf: (caller: string) => PolicyEvent, environment: Environment): Judgement {
  const first = judgeEvent(rules, { ...eventOf('others'), agentType: UNKNOWN_AGENT }, environment);
  const isAgreed = Object.keys(rules.callers).every(
    (caller) => verdictKey(judgeEvent(rules, eventOf(caller), environment)) === verdictKey(first),
  );
  return isAgreed ? first : { doubt: { cause: 'caller' } };
}

export function judgeFor(policy: Rules): Judge {
  const rules = withoutConditions(policy);
  const past = pastEnvironment();

  function placeOf({ cwd, projectDir }: Recorded): { cwd: string; environment: Environment } {
    if (cwd === undefined || !isAbsolute(cwd)) {
      const unknown = (): never => {
        throw new FolderUnknown();
      };
      return { cwd: sep, environment: { ...past, realPath: unknown, checkoutOf: unknown } };
    }
    const configDir = rules.scope === 'user' ? past.configDir : join(projectDir ?? cwd, '.claude');
    return { cwd, environment: { ...past, configDir, projectDir } };
  }

  return {
    callerOf: (recorded) => originOf(rules, recorded)?.caller,
    judge(recorded): Judgement {
      const { cwd, environment } = placeOf(recorded);
      const origin = originOf(rules, recorded);
      try {
        if (origin !== undefined) return judgeEvent(rules, { ...recorded.event, ...origin, cwd }, environment);
        return judgeForAnyone(rules, (caller) => ({ ...recorded.event, caller, cwd }), environment);
      } catch (error) {
        if (error instanceof FolderUnknown) return { doubt: { cause: 'folder' } };
        return { doubt: { cause: 'failure', detail: errorMessage(error) } };
      }
    },
    mayNeed(recorded, capability): boolean {
      if (recorded.event.kind !== 'call') return false;
      const { cwd, environment } = placeOf(recorded);
      try {
        return coverageOf(rules, capability, { ...recorded.event, caller: 'others', cwd }, environment) !== undefined;
      } catch {
        return true;
      }
    },
  };
}
