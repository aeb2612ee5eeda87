// Makes probes on Claude Code, many to a session and a few sessions at once.

import { availableParallelism } from 'node:os';
import pMap from 'p-map';
import { UserError } from '../../diagnostics/user-error.ts';
import type { OutputFile } from '../../output/file.ts';
import { mapValues } from '../../util/data.ts';
import { shorten } from '../../util/words.ts';
import { runScenario, type StubTool } from '../harness/index.ts';
import type { Probe } from '../probe.ts';
import { PLACEHOLDER, PLAIN_INPUTS } from '../samples.ts';
import type { VerifyTarget } from '../target.ts';
import { withWorkspace } from '../workspace.ts';
import { type Turn, turnsFor } from './plan.ts';
import { type Observation, scriptSession } from './scripted-session.ts';
import { installStubs } from './stubs.ts';

/** One Claude Code, and the files that it runs with. */
export interface SessionConfig {
  claudeBin: string;
  target: VerifyTarget;
  files: OutputFile[];
}

interface SessionRun {
  observations: Map<Probe, Observation>;
  version: string;
}

const MAX_SESSIONS_AT_ONCE = 4;
const MAX_IN_SESSION = 200;
const START_MS = 60_000;
const PROBE_MS = 3000;

function runSession(config: SessionConfig, turns: readonly Turn[], onProbe: () => void): Promise<SessionRun> {
  const { claudeBin, target, files } = config;
  const probes = turns.flatMap((turn) => turn.probes);
  return withWorkspace(target.installKind, files, async (workspace) => {
    const { servers, ...scenario } = installStubs(workspace, target, probes);
    const { observations, onServerCall, user, nextStep } = scriptSession(target, workspace, turns, onProbe);
    const stub: StubTool = () => {
      onServerCall();
      return { text: 'ok' };
    };
    const mcpServers = mapValues(servers, (names) => Object.fromEntries(names.map((name) => [name, stub])));
    const timeoutMs = START_MS + PROBE_MS * probes.length;
    const run = await runScenario({ ...scenario, claudeBin, mcpServers, user, nextStep, timeoutMs });
    // A session that ends early makes no more calls, which must not look like denials.
    if (run.exitCode !== 0 || run.init === undefined || observations.size < probes.length) {
      const how = run.timedOut ? 'did not finish in time' : `ended early, with status ${run.exitCode}`;
      throw new UserError(
        `${claudeBin} ${how}. ${shorten(run.stderr.trim(), 500)}`.trim(),
        'Check that it is Claude Code, and that it starts without your environment variables. --claude names another.',
      );
    }
    return { observations, version: String(run.init.claude_code_version) };
  });
}

export async function runProbes(
  config: SessionConfig,
  probes: readonly Probe[],
  onProbe: () => void,
): Promise<Map<Probe, Observation>> {
  const workers = Math.min(availableParallelism(), MAX_SESSIONS_AT_ONCE);
  const turns = turnsFor(config.target, probes);
  // A session takes as long to start as about twenty probes take.
  const amount = Math.max(Math.min(workers, Math.ceil(probes.length / 20)), Math.ceil(probes.length / MAX_IN_SESSION));
  const sessions = Array.from({ length: amount }, (_, at) => turns.filter((_turn, index) => index % amount === at));
  const runs = await pMap(
    sessions.filter((session) => session.length > 0),
    (session) => runSession(config, session, onProbe),
    { concurrency: workers },
  );
  return new Map(runs.flatMap(({ observations }) => [...observations]));
}

/**
 * Shows with harmless calls that this Claude Code uses the stub shell, and stops at the permission prompt
 * when it is refused, before any call from the policy relies on that. Returns its version.
 */
export async function preflight(control: SessionConfig): Promise<string> {
  const probe = (tool: string, input = {}): Probe => ({
    agent: 'main',
    tool,
    input: { ...PLAIN_INPUTS[tool], ...input },
  });
  const run = probe('Bash');
  const refused = [probe('Bash', { command: 'pwd' }), probe('Write', { file_path: `${PLACEHOLDER}-held.txt` })];
  const { observations, version } = await runSession(control, [{ prompt: 'Go', probes: [run, ...refused] }], () => {});
  const isRefused = (made: Probe): boolean =>
    observations.get(made)?.prompted === true && observations.get(made)?.isError === true;
  if (observations.get(run)?.tookEffect && refused.every(isRefused)) return version;
  throw new UserError(
    `Claude Code ${version} did not use verify's stub shell and permission prompt, so no call from the policy was tried.`,
    'Update Claude Code, or check whether managed settings override permission rules. "bylaw test" runs without Claude Code.',
  );
}
