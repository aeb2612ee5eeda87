// Who really made a call. On 2.1.358 a payload gives an in-process teammate's name as its type, and makes a teammate in
// a pane look like a main session. templates/teammate.sh.hbs reads the same signals, and a test compares the two.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isObject, type JsonObject, parseJson } from '../../../util/data.ts';
import { DEFAULT_AGENT } from './agents.ts';
import { agentIn, optionalText, type PayloadAgent } from './payload.ts';

/** A signal is missing, so the call may be anyone's. The message has its own advice. */
export class UnknownCaller extends Error {}

function readObject(path: string): JsonObject {
  const value = existsSync(path) ? parseJson(readFileSync(path, 'utf8')) : undefined;
  return isObject(value) ? value : {};
}

/** With a space after each argument. Empty if it cannot be read. */
function commandLineOf(pid = ''): string {
  if (!/^\d+$/.test(pid)) return '';
  const path = `/proc/${pid}/cmdline`;
  if (existsSync(path)) return readFileSync(path, 'utf8').replaceAll('\0', ' ');
  // Loaded late, like node:os below: each costs milliseconds that every judged call would pay.
  const { spawnSync }: typeof import('node:child_process') = require('node:child_process');
  return spawnSync('ps', ['-ww', '-o', 'args=', '-p', pid], { encoding: 'utf8' }).stdout?.replace(/\n$/, ' ') ?? '';
}

function paneTeammate({ agentType }: PayloadAgent, env: NodeJS.ProcessEnv): PayloadAgent | undefined {
  const line = commandLineOf(env.CLAUDE_PID);
  if (line === '' && (env.TMUX || env.ITERM_SESSION_ID)) {
    throw new UnknownCaller(
      'bylaw cannot tell this session from a teammate, because CLAUDE_PID names no process that it can read. Update Claude Code, or start it without CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS.',
    );
  }
  const at = line.indexOf(' --agent-id ');
  const flags = at === -1 ? '' : line.slice(at);
  // For a type that is missing or unknown, the payload has the `agent` setting instead.
  if (flags.includes(' --agent-type ')) {
    const isLoaded = agentType !== undefined && `${flags}--`.includes(` --agent-type ${agentType} --`);
    return { agentType: isLoaded ? agentType : undefined, isSubagent: true };
  }
  return flags.includes(' --team-name ') ? { agentType: DEFAULT_AGENT, isSubagent: true } : undefined;
}

function hasTeams(env: NodeJS.ProcessEnv): boolean {
  return !['', '0', 'false'].includes(env.CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS ?? '');
}

/** The id of the lead's session, if this session is a teammate in a pane. */
export function leadSession(env: NodeJS.ProcessEnv): string | undefined {
  if (!hasTeams(env)) return undefined;
  return / --agent-id .* --parent-session-id (\S+)/.exec(commandLineOf(env.CLAUDE_PID))?.[1];
}

/** The team's file is documented, so it is what confirms that a teammate was started with no type. */
function memberType(team: unknown, name: string | undefined, env: NodeJS.ProcessEnv): string | undefined {
  const { homedir }: typeof import('node:os') = require('node:os');
  const configDir = env.CLAUDE_CONFIG_DIR || join(homedir(), '.claude');
  const { members } = readObject(join(configDir, 'teams', String(team), 'config.json'));
  const member = Array.isArray(members) ? members.filter(isObject).find((entry) => entry.name === name) : undefined;
  return member && (optionalText(member, 'agentType') || DEFAULT_AGENT);
}

function inProcessTeammate(payload: JsonObject, env: NodeJS.ProcessEnv): PayloadAgent | undefined {
  const [id = '', name] = [optionalText(payload, 'agent_id'), optionalText(payload, 'agent_type')];
  const session = (optionalText(payload, 'transcript_path') ?? '').replace(/\.jsonl$/, '');
  const meta = readObject(`${session}/subagents/agent-${id}.meta.json`);
  // Neither sign is documented, so either is enough to distrust the name.
  if (meta.taskKind !== 'in_process_teammate' && !id.startsWith(`a${name}-`)) return undefined;
  const agentType = optionalText(meta, 'spawnedAgentType') || memberType(meta.teamName, name, env);
  if (agentType === undefined) {
    throw new UnknownCaller(
      'bylaw cannot find the type of this teammate in the files of Claude Code. Finish, and ask the lead to start the agent again without a "name".',
    );
  }
  return { agentType, isSubagent: true };
}

/** Who made the call. A teammate counts as a subagent of its type. */
export function callingAgent(payload: JsonObject, env: NodeJS.ProcessEnv): PayloadAgent {
  const sent = agentIn(payload);
  if (!hasTeams(env)) return sent;
  return (sent.isSubagent ? inProcessTeammate(payload, env) : paneTeammate(sent, env)) ?? sent;
}
