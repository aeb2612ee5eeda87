// What a policy would have said of one recorded event, if the transcript settles that.
import { isAbsolute, sep } from 'node:path';
import { decide, type Objection, objectionsIn } from '../../engine/decide.ts';
import { isStronger } from '../../model/effects.ts';
import type { Environment, Origin, PolicyEvent } from '../../model/event.ts';
import { callerOf, startOf } from '../../model/names.ts';
import type { Rules } from '../../model/rules.ts';
import { errorMessage, getOwn, mapValues } from '../../util/data.ts';
import { FolderUnknown, pastEnvironments } from './environment.ts';
import type { Recorded } from './transcript.ts';

/** Why the transcript does not settle a verdict. */
export interface Doubt {
  cause: 'check' | 'caller' | 'folder' | 'failure';
  /** The check's name, or what failed. */
  detail?: string;
}

/** Stands for a caller that the transcript does not name. */
const UNKNOWN_AGENT = '(unknown)';

export interface Judged {
  event: PolicyEvent;
  /** The verdict first. Empty if the event is allowed. */
  objections: Objection[];
}

export type Judgement = Judged | { doubt: Doubt };

/** A recorded event as `decide` takes it. */
export interface Replayed {
  event: PolicyEvent;
  /** If not, the event's caller is `others`. */
  isCallerKnown: boolean;
  environment: Environment;
}

export interface Replayer {
  prepare(recorded: Recorded): Replayed;
  judge(replayed: Replayed): Judgement;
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
 * Without their conditions the checks all pass, and the trace still shows which ones the call would have met,
 * before or after it ran.
 */
function withoutConditions(rules: Rules): Rules {
  const checks = mapValues(rules.checks, ({ tools, except, input, agents, effect }) => ({
    tools,
    except,
    input,
    agents,
    effect,
  }));
  return { ...rules, checks };
}

function judgeEvent(rules: Rules, event: PolicyEvent, environment: Environment): Judgement {
  const decision = decide(rules, event, environment, { isBrief: true });
  const undecided = decision.trace.find(({ by }) => {
    const check = by.kind === 'check' ? getOwn(rules.checks, by.name) : undefined;
    return check !== undefined && isStronger(check.effect, decision.verdict.effect);
  });
  if (undecided !== undefined) return { doubt: { cause: 'check', detail: undecided.by.name } };
  return { event, objections: objectionsIn(decision) };
}

function verdictKey(judgement: Judgement): string {
  return JSON.stringify('doubt' in judgement ? judgement : judgement.objections.map(({ effect, by }) => [effect, by]));
}

/** A verdict that is the same for every caller needs none. */
function judgeForAnyone(rules: Rules, event: PolicyEvent, environment: Environment): Judgement {
  const first = judgeEvent(rules, event, environment);
  const isAgreed = Object.keys(rules.callers).every(
    (caller) => verdictKey(judgeEvent(rules, { ...event, caller }, environment)) === verdictKey(first),
  );
  return isAgreed ? first : { doubt: { cause: 'caller' } };
}

export function replayerFor(policy: Rules): Replayer {
  const rules = withoutConditions(policy);
  const environmentOf = pastEnvironments(rules.scope);
  return {
    prepare(recorded): Replayed {
      const { event, cwd, projectDir } = recorded;
      const origin = originOf(rules, recorded);
      const { caller, agentType } = origin ?? { caller: 'others', agentType: UNKNOWN_AGENT };
      const hasFolder = cwd !== undefined && isAbsolute(cwd);
      return {
        event: Object.assign({ caller, agentType, cwd: hasFolder ? cwd : sep }, event),
        isCallerKnown: origin !== undefined,
        environment: environmentOf(hasFolder ? (projectDir ?? cwd) : undefined),
      };
    },
    judge({ event, isCallerKnown, environment }): Judgement {
      try {
        return isCallerKnown ? judgeEvent(rules, event, environment) : judgeForAnyone(rules, event, environment);
      } catch (error) {
        if (error instanceof FolderUnknown) return { doubt: { cause: 'folder' } };
        return { doubt: { cause: 'failure', detail: errorMessage(error) } };
      }
    },
  };
}
