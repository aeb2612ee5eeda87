// Judges the calls in past transcripts under a policy. It runs nothing and writes nothing.
import type { Effect } from '../../model/effects.ts';
import { namedSkill, skillStart } from '../../model/names.ts';
import type { Rules } from '../../model/rules.ts';
import { memoize } from '../../util/data.ts';
import { sha256 } from '../../util/digest.ts';
import { isInside } from '../../util/paths.ts';
import { realPath } from '../../util/system.ts';
import { mostFirst, totalOf } from '../counts.ts';
import type { UnreadableList } from '../lines.ts';
import { findTranscripts } from './files.ts';
import { type Judged, replayerFor } from './judge.ts';
import { addDoubt, addToGroup, type DoubtCount, type Group } from './tally.ts';
import { type Recorded, transcriptReader } from './transcript.ts';
import { markUsed, usageAtStart } from './usage.ts';

export interface ReplayOptions {
  rules: Rules;
  /** An older policy. Only verdicts that differ from its own are then counted. */
  against?: Rules;
  paths: readonly string[];
  /** In milliseconds since the epoch. */
  since?: number;
  /** Leave out the sessions that were started outside this folder. */
  within?: string;
  /** Called after each file. */
  onProgress?(bytesRead: number, bytes: number): void;
}

export interface Replay {
  files: number;
  sessions: number;
  /** Sessions that `within` left out. */
  otherSessions: number;
  calls: number;
  /** Of the calls, by verdict. Under `against`, `allow` is those that are no longer objected to. */
  verdicts: Record<Effect | 'allow', number>;
  /** Typed commands that a gate would stop. They are not calls. */
  stoppedCommands: number;
  unreadable: UnreadableList;
  /** How many calls could not be judged. `doubts` says why. */
  unjudged: number;
  doubts: DoubtCount[];
  stopped: Group[];
  /** Under `against`: what the older policy objected to, with its effect and rule, and this one allows. */
  allowed: Group[];
  unused: { agent: string; capability: string }[];
  /** The callers of the policy that made no call. */
  idle: string[];
}

/** The API's ids are unique. A proxy or a scripted model may count from 1 in each session. */
const MIN_UNIQUE_ID = 20;

function identityOf({ id, event }: Recorded): string {
  if (id.length >= MIN_UNIQUE_ID) return id;
  const brief = (_key: string, value: unknown): unknown => (typeof value === 'string' ? value.slice(0, 10_000) : value);
  return sha256(JSON.stringify([id, event], brief));
}

/** A typed command matters only if it starts an agent, since only gates judge it. */
function isJudged(rules: Rules, { event }: Recorded): boolean {
  return event.kind === 'call' || skillStart(rules, namedSkill(rules, event.name)) !== undefined;
}

export function replay({ rules, against, paths, since, within, onProgress }: ReplayOptions): Replay {
  const unreadable: UnreadableList = { count: 0, first: [] };
  const replayer = replayerFor(rules);
  const oldReplayer = against && replayerFor(against);
  const [seen, sessions, otherSessions] = [new Set<string>(), new Set<string>(), new Set<string>()];
  const [stopped, allowed] = [new Map<string, Group>(), new Map<string, Group>()];
  const doubts = new Map<string, DoubtCount>();
  const usage = usageAtStart(rules);
  const totals = { calls: 0, stoppedCommands: 0, verdicts: { deny: 0, ask: 0, warn: 0, allow: 0 } };
  const isWithin = memoize((folder: string) => within === undefined || isInside(realPath(folder), realPath(within)));

  function countVerdict(now: Judged, before: Judged | undefined): void {
    const { event, objections } = now;
    const [verdict, oldVerdict] = [objections[0], before?.objections[0]];
    const effect = verdict?.effect ?? 'allow';
    const was = before && (oldVerdict?.effect ?? 'allow');
    if (was === effect) return;
    if (event.kind === 'call') totals.verdicts[effect] += 1;
    else if (verdict !== undefined) totals.stoppedCommands += 1;
    // Under `against` only the verdict is known to have changed, so the warnings beside it are left out.
    const shown = before === undefined ? objections : objections.slice(0, 1);
    for (const objection of shown) addToGroup(stopped, event, objection, was);
    if (verdict === undefined && oldVerdict !== undefined) addToGroup(allowed, event, oldVerdict);
  }

  function onEvent(recorded: Recorded): void {
    const { session, time, projectDir, event } = recorded;
    if (since !== undefined && time < since) return;
    if (!isJudged(rules, recorded) && !(against && isJudged(against, recorded))) return;
    if (projectDir !== undefined && !isWithin(projectDir)) {
      otherSessions.add(session);
      return;
    }
    sessions.add(session);
    const identity = identityOf(recorded);
    if (seen.has(identity)) return;
    seen.add(identity);
    if (event.kind === 'call') totals.calls += 1;
    const replayed = replayer.prepare(recorded);
    markUsed(rules, usage, replayed);
    const now = replayer.judge(replayed);
    const before = oldReplayer?.judge(oldReplayer.prepare(recorded));
    if ('doubt' in now) addDoubt(doubts, now.doubt);
    else if (before !== undefined && 'doubt' in before) addDoubt(doubts, before.doubt);
    else countVerdict(now, before);
  }

  const files = findTranscripts(paths, since, unreadable);
  const read = transcriptReader(unreadable, onEvent);
  const bytes = files.reduce((sum, file) => sum + file.bytes, 0);
  let bytesRead = 0;
  for (const file of files) {
    read(file);
    bytesRead += file.bytes;
    onProgress?.(bytesRead, bytes);
  }
  return {
    ...totals,
    files: files.length,
    sessions: sessions.size,
    otherSessions: otherSessions.size,
    unreadable,
    unjudged: totalOf([...doubts.values()]),
    doubts: mostFirst(doubts.values()),
    stopped: mostFirst(stopped.values()),
    allowed: mostFirst(allowed.values()),
    unused: [...usage.unused].flatMap(([agent, names]) => [...names].map((capability) => ({ agent, capability }))),
    idle: [...usage.idle],
  };
}
