// The entry point of stop.cjs: what the stop checks remember of one agent, and the note for its parent.
// A record is only ever appended to, so calls that finish at the same time need no lock.
import { appendFileSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { prepareStateFile, stateFile } from '../../../engine/machine/state-folder.ts';
import { isInBackground, readResult, reportsFailure } from '../../../forge/runtime/result.ts';
import type { Stop } from '../../../model/event.ts';
import type { Rules } from '../../../model/rules.ts';
import { getAt, type JsonObject, parseJson } from '../../../util/data.ts';
import { digest } from '../../../util/digest.ts';
import { leadSession } from '../facts/teammates.ts';

/** One line of a record. The first two name checks. */
type Entry = { called: string[] } | { sentBack: string[] } | { isNewStop: true; type: unknown };

type StopHistory = Pick<Stop, 'called' | 'sentBack' | 'maxTries'>;

export interface AgentRecord {
  /** Whether the payload's stop is that of a helper of Claude Code's, under the type that the session runs as. */
  isSessionHelper(): boolean;
  /** Notes that the payload's call was one that these checks ask for, if it has really succeeded. */
  addCalled(checks: string[]): void;
  /** For the payload's stop. */
  history(): StopHistory;
  addSentBack(checks: string[]): void;
  /** Leaves the text for tell-parent.sh, or takes an earlier one back. It does nothing for a caller without a parent. */
  setNote(text: string | undefined): void;
}

/** Claude Code 2.1.358 also reports success for a call that goes on in the background, and for an error in plain text. */
function hasSucceeded({ tool_name: tool, tool_input: input, tool_response: response }: JsonObject): boolean {
  if (String(tool).startsWith('mcp__')) {
    const body = getAt(input, ['body']);
    const result = readResult(response, 'issue', typeof body === 'string' ? body : undefined);
    return !isInBackground(result) && !reportsFailure(result);
  }
  // `returnCodeInterpretation` comes with exit 1 of a line that ends in grep, diff or test, whichever command failed.
  const signs = ['backgroundTaskId', 'interrupted', 'returnCodeInterpretation'];
  return tool !== 'Monitor' && !signs.some((sign) => getAt(response, [sign]));
}

/** The user's own number of blocks after which Claude Code overrides one. */
function blockCap(): number | undefined {
  const cap = Number(process.env.CLAUDE_CODE_STOP_HOOK_BLOCK_CAP);
  return cap >= 1 ? cap : undefined;
}

function namesAt(entry: unknown, key: string): string[] | undefined {
  const names = getAt(entry, [key]);
  return Array.isArray(names) ? names.map(String) : undefined;
}

function readEntries(file: string): unknown[] {
  try {
    return readFileSync(file, 'utf8').split('\n').map(parseJson);
  } catch {
    return [];
  }
}

/** tell-parent.sh finds the ids of a note in its name. */
function namePart(id: unknown): string {
  return typeof id === 'string' && /^[\w-]{1,80}$/.test(id) ? id : digest(id ?? null);
}

/** The parent's session and the agent that stops. Undefined if there is no parent. */
function noteIds({ hook_event_name: event, session_id: session, agent_id: agent }: JsonObject): unknown[] | undefined {
  if (event === 'SubagentStop') return [session, agent];
  const lead = leadSession(process.env);
  return lead === undefined ? undefined : [lead, session];
}

export function agentRecord(configDir: string, rules: Rules, payload: JsonObject): AgentRecord {
  // A user's policy and a project's may both judge the agent.
  const policy = digest([rules.scope, rules.name, rules.isManaged]);
  const nameOf = (ids: unknown[]): string => [...ids, policy].map(namePart).join('.');
  const name = nameOf([payload.session_id, payload.agent_id ?? 'main']);

  /** Returns whether it could. */
  function append(entry: Entry): boolean {
    try {
      appendFileSync(prepareStateFile(configDir, `${name}.jsonl`), `\n${JSON.stringify(entry)}\n`, { mode: 0o600 });
      return true;
    } catch {
      return false;
    }
  }

  return {
    isSessionHelper(): boolean {
      const { hook_event_name: event, agent_transcript_path: transcript, agent_type: type } = payload;
      if (event !== 'SubagentStop' || typeof transcript !== 'string') return false;
      // On 2.1.358 a real agent has the second file from its start. That is undocumented, so it is not the only sign.
      if (existsSync(transcript) || existsSync(transcript.replace(/\.jsonl$/, '.meta.json'))) return false;
      const session = readEntries(stateFile(configDir, `${nameOf([payload.session_id, 'main'])}.jsonl`));
      return session.some((entry) => getAt(entry, ['type']) === type);
    },
    addCalled(called): void {
      if (hasSucceeded(payload)) append({ called });
    },
    history(): StopHistory {
      // On 2.1.358 this stays true after a block until the agent has stopped, whatever it calls in between.
      const wasSentBack = payload.stop_hook_active === true;
      const isWritable = append(wasSentBack ? { called: [] } : { isNewStop: true, type: payload.agent_type });
      const entries = readEntries(stateFile(configDir, `${name}.jsonl`));
      const called = entries.flatMap((entry) => namesAt(entry, 'called') ?? []);
      if (!wasSentBack) return { called, sentBack: [] };
      if (!isWritable) return { called, sentBack: undefined };
      const recent = entries.slice(entries.findLastIndex((entry) => getAt(entry, ['isNewStop'])) + 1);
      const sentBack = recent.map((entry) => namesAt(entry, 'sentBack')).filter((names) => names !== undefined);
      return { called, sentBack, maxTries: blockCap() };
    },
    addSentBack(sentBack): void {
      append({ sentBack });
    },
    setNote(text): void {
      const ids = noteIds(payload);
      if (ids === undefined) return;
      const note = `${nameOf(ids)}.note`;
      try {
        if (text === undefined) rmSync(stateFile(configDir, note), { force: true });
        // Without its quotes, as the script puts it into a JSON string.
        else writeFileSync(prepareStateFile(configDir, note), JSON.stringify(text).slice(1, -1), { mode: 0o600 });
      } catch {
        // The agent must be able to stop all the same.
      }
    },
  };
}
