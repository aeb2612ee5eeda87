// Makes probes on the real client, many to a session and a few sessions at once.
import { availableParallelism } from 'node:os';
import { UserError } from '../../diagnostics/user-error.ts';
import type { OutputFile } from '../../output/file.ts';
import { mapValues } from '../../util/data.ts';
import { shorten } from '../../util/words.ts';
import { runScenario, type StubTool } from '../harness/index.ts';
import type { Probe } from '../probe.ts';
import { withStage } from '../stage.ts';
import type { Subject } from '../subject.ts';
import { direct, type Sighting } from './director.ts';
import { needsOf } from './needs.ts';
import { setUp } from './props.ts';
import { type Turn, turnsFor } from './turns.ts';

/** One configuration of one client. */
export interface Setting {
  claudeBin: string;
  subject: Subject;
  files: OutputFile[];
}

export interface SessionRun {
  sightings: Map<Probe, Sighting>;
  version: string;
}

const MAX_SESSIONS_AT_ONCE = 4;
const MAX_IN_SESSION = 200;
const START_MS = 60_000;
const PROBE_MS = 3000;

export function runSession(setting: Setting, turns: readonly Turn[], onProbe: () => void): Promise<SessionRun> {
  const { claudeBin, subject, files } = setting;
  const probes = turns.flatMap((turn) => turn.probes);
  return withStage(subject.home, files, async (stage) => {
    const { servers, ...scenario } = setUp(stage, needsOf(subject, probes));
    const { sightings, served, user, improvise } = direct(subject, stage, turns, onProbe);
    const stub: StubTool = () => {
      served();
      return { text: 'ok' };
    };
    const mcpServers = mapValues(servers, (names) => Object.fromEntries(names.map((name) => [name, stub])));
    const timeoutMs = START_MS + PROBE_MS * probes.length;
    const run = await runScenario({ ...scenario, claudeBin, mcpServers, user, improvise, timeoutMs });
    // A client that stops makes no more calls, which must not pass for guards that hold.
    if (run.exitCode !== 0 || run.init === undefined || sightings.size < probes.length) {
      const how = run.timedOut ? 'did not finish in time' : `ended early, with status ${run.exitCode}`;
      throw new UserError(
        `${claudeBin} ${how}. ${shorten(run.stderr.trim(), 500)}`.trim(),
        'Check that it is Claude Code, and that it starts without your environment variables. --claude names another.',
      );
    }
    return { sightings, version: String(run.init.claude_code_version) };
  });
}

export async function runProbes(
  setting: Setting,
  probes: readonly Probe[],
  onProbe: () => void,
): Promise<Map<Probe, Sighting>> {
  const workers = Math.min(availableParallelism(), MAX_SESSIONS_AT_ONCE);
  const turns = turnsFor(setting.subject, probes);
  // A session takes as long to start as about twenty probes take.
  const amount = Math.max(Math.min(workers, Math.ceil(probes.length / 20)), Math.ceil(probes.length / MAX_IN_SESSION));
  const sessions = Array.from({ length: amount }, (_, at) => turns.filter((_turn, index) => index % amount === at));
  const waiting = sessions.filter((session) => session.length > 0);
  const sightings = new Map<Probe, Sighting>();

  async function work(): Promise<void> {
    for (let session = waiting.shift(); session !== undefined; session = waiting.shift()) {
      const run = await runSession(setting, session, onProbe).catch((error: unknown) => {
        waiting.length = 0;
        throw error;
      });
      for (const [probe, sighting] of run.sightings) sightings.set(probe, sighting);
    }
  }
  await Promise.all(Array.from({ length: workers }, work));
  return sightings;
}
