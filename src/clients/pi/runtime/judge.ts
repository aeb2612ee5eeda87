import { homedir } from 'node:os';
import { join, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { decide, type Objection, objectionsIn } from '../../../engine/decide.ts';
import { installedEnvironment, readInstalled } from '../../../engine/machine/environment.ts';
import { userConfigDir } from '../../../engine/machine/home.ts';
import { GUARD_FAILURE, record } from '../../../history/log/record.ts';
import type { Logged } from '../../../history/log/write.ts';
import { alwaysStops, strongest } from '../../../model/effects.ts';
import type { Call, Environment } from '../../../model/event.ts';
import { callerOf } from '../../../model/names.ts';
import type { Rules } from '../../../model/rules.ts';
import { isObject } from '../../../util/data.ts';
import { foldCase } from '../../../util/paths.ts';
import { realPath } from '../../../util/system.ts';
import { ruleNameOf } from '../facts/tools.ts';
import type { Installation, ToolCallEvent } from './host.ts';
import { definitionOf, whyUnguarded } from './subagents.ts';

/** The file that pi's tools take a `path` to mean. */
function absolutePath(path: unknown, cwd: string): string {
  if (typeof path !== 'string') throw new Error('the call names no path');
  const plain = path.replace(/[\u00a0\u2000-\u200a\u202f\u205f\u3000]/g, ' ').replace(/^@/, '');
  return resolve(cwd, plain.startsWith('file://') ? fileURLToPath(plain) : plain.replace(/^~(?=$|[/\\])/, homedir));
}

/** A call of pi's as the Claude Code calls that would do the same. One `edit` may contain several. */
function callsFor({ toolName, input }: ToolCallEvent, cwd: string): Pick<Call, 'tool' | 'input'>[] {
  const tool = ruleNameOf(toolName);
  const { path, edits, ...rest } = input;
  switch (toolName) {
    case 'read':
    case 'write':
      return [{ tool, input: { ...rest, file_path: absolutePath(path, cwd) } }];
    case 'edit': {
      const file_path = absolutePath(path, cwd);
      // pi has by now turned every other form of the input into this list.
      if (!Array.isArray(edits) || !edits.every(isObject)) throw new Error('the call has no list of edits');
      return edits.map(({ oldText, newText }) => ({
        tool,
        input: { file_path, old_string: oldText, new_string: newText },
      }));
    }
    case 'grep':
    case 'find':
    case 'ls':
      return [{ tool, input: { ...rest, path: absolutePath(path ?? '.', cwd) } }];
    case 'steer_subagent':
      return [{ tool, input: { to: input.agent_id, message: input.message } }];
    case 'Agent':
      // With `resume`, the prompt goes to an agent that has already passed its gates, whatever type the call names.
      return [
        input.resume ? { tool: 'SendMessage', input: { to: input.resume, message: input.prompt } } : { tool, input },
      ];
    default:
      return [{ tool, input }];
  }
}

/** `$CONFIG` is pi's folder for a path inside it, and else the Claude folder, so that a rule protects both. */
function configDirFor({ scope }: Rules, { input }: Call, { host }: Installation): string {
  const isUser = scope === 'user';
  const piFolder = isUser ? host.getAgentDir() : join(process.cwd(), '.pi');
  const path = input.file_path ?? input.path;
  const spellings = (given: string): string[] => [given, realPath(given)].map((form) => foldCase(form + sep));
  const isInside =
    typeof path === 'string' &&
    spellings(path).some((form) => spellings(piFolder).some((folder) => form.startsWith(folder)));
  if (isInside) return piFolder;
  return isUser ? userConfigDir() : join(process.cwd(), '.claude');
}

/** What Claude Code would send, so that one script serves a check in both clients. */
function payloadOf({ agentType, tool, input, cwd }: Call): Buffer {
  const payload = { cwd, agent_type: agentType, hook_event_name: 'PreToolUse', tool_name: tool, tool_input: input };
  return Buffer.from(`${JSON.stringify(payload)}\n`);
}

function environmentFor(rules: Rules, call: Call, installation: Installation): Environment {
  const configDir = configDirFor(rules, call, installation);
  const parts = { configDir, projectDir: process.cwd(), cwd: call.cwd, payload: payloadOf(call) };
  return installedEnvironment(installation.folder, parts);
}

type PiObjection = Pick<Objection, 'message'> & Logged['objections'][number];

function objectionsToCall(rules: Rules, sent: Call, installation: Installation): PiObjection[] {
  const started = sent.tool === 'Agent' ? definitionOf(sent.input.subagent_type, installation.host) : undefined;
  const call = started ? { ...sent, input: { ...sent.input, subagent_type: started.name } } : sent;
  const objections = objectionsIn(decide(rules, call, environmentFor(rules, call, installation), { isBrief: true }));
  if (objections.some(({ effect }) => alwaysStops(effect))) return objections;
  const unguarded = started && whyUnguarded(rules, started, call, installation);
  return unguarded
    ? [{ effect: 'deny', by: { kind: 'guard', name: 'unguarded-agent' }, message: unguarded }]
    : objections;
}

/** What the rules have against a call by this agent, or by the main session: one denial, or a question and warnings. Logs them. */
export function objectionsTo(
  event: ToolCallEvent,
  { agentType, cwd, session }: Pick<Call, 'agentType' | 'cwd'> & Pick<Logged, 'session'>,
  installation: Installation,
): PiObjection[] {
  const rules = readInstalled<Rules>(installation.folder, 'rules.json');
  const caller = callerOf(rules, agentType, agentType !== undefined);
  let call: Call = { kind: 'call', caller, agentType, cwd, tool: ruleNameOf(event.toolName), input: event.input };
  const log = (objections: Logged['objections']): void =>
    record(installation.folder, rules, { event: call, session, objections });
  const found: PiObjection[] = [];
  try {
    for (const part of callsFor(event, cwd)) {
      call = { ...call, ...part };
      found.push(...objectionsToCall(rules, call, installation));
      if (found.some(({ effect }) => alwaysStops(effect))) break;
    }
  } catch (error) {
    log([GUARD_FAILURE]);
    throw error;
  }
  const verdict = strongest(found);
  if (verdict === undefined) return [];
  // Each part of an edit draws the same warnings.
  const byMessage = new Map(found.map((objection) => [objection.message, objection]));
  const warnings = [...byMessage.values()].filter(
    ({ effect, message }) => effect === 'warn' && message !== verdict.message,
  );
  const objections = alwaysStops(verdict.effect) ? [verdict] : [verdict, ...warnings];
  log(objections);
  return objections;
}
