// Runs one session of Claude Code with a scripted model, stub MCP servers and, if wanted, a scripted user.

import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';
import { isObject, parseJson } from '../../util/data.ts';
import { cleanUp } from './clean-up.ts';
import { type McpCall, type StubServers, startMcpStubs } from './mcp-stub.ts';
import { type ModelRequest, type Scripts, startMockModel, type Thread } from './mock-model.ts';
import { type ClaudeExit, type ClaudeOptions, runClaude } from './run-claude.ts';

/** One line of Claude Code's stream-json output. */
export interface ClientEvent {
  type: string;
  subtype?: string;
  [field: string]: unknown;
}

function isClientEvent(value: unknown): value is ClientEvent {
  return isObject(value) && typeof value.type === 'string';
}

/** Skips what is not JSON, such as the unfinished last line after a timeout. */
function parseEvents(stdout: string): ClientEvent[] {
  return stdout.split('\n').map(parseJson).filter(isClientEvent);
}

export interface PermissionRequest {
  /** The `id` of the recorded call. */
  callId: string;
  /** Set if a hook answered `ask`. */
  hookReason?: string;
}

export interface User {
  /** The next prompt, given how Claude Code answered the last. Undefined ends the session. */
  type(lastAnswer: string | undefined): string | undefined;
  permit(request: PermissionRequest): boolean;
}

/** A scripted user speaks the protocol of the Agent SDK. */
const USER_ARGS = ['--input-format', 'stream-json', '--permission-prompt-tool', 'stdio'];

function conversation(user: User): (input: Writable, output: Readable) => void {
  return (input, output) => {
    const send = (message: object): boolean => input.write(`${JSON.stringify(message)}\n`);

    function prompt(lastAnswer?: string): void {
      const content = user.type(lastAnswer);
      if (content === undefined) input.end();
      else send({ type: 'user', message: { role: 'user', content } });
    }

    createInterface({ input: output }).on('line', (line) => {
      const [event] = parseEvents(line);
      if (event?.type === 'result') prompt(String(event.result ?? ''));
      if (event?.type !== 'control_request' || !isObject(event.request)) return;
      const { tool_use_id, hook_asked, hook_ask_reason, input: updatedInput } = event.request;
      const hookReason = hook_asked ? String(hook_ask_reason ?? '') : undefined;
      const response = user.permit({ callId: String(tool_use_id), hookReason })
        ? { behavior: 'allow', updatedInput }
        : { behavior: 'deny', message: 'The scripted user said no.' };
      send({ type: 'control_response', response: { subtype: 'success', request_id: event.request_id, response } });
    });
    prompt();
  };
}

export interface Scenario extends Scripts, Pick<ClaudeOptions, 'claudeBin' | 'configDir' | 'env' | 'timeoutMs'> {
  projectDir: string;
  /** By default a scratch folder that is removed afterwards. */
  home?: string;
  mcpServers?: StubServers;
  /** What the user types; may be `/skill arguments`. */
  prompt?: string;
  /** Instead of `prompt`: types several prompts, and answers the permission prompts. */
  user?: User;
  /**
   * Under `-p` Claude Code refuses a tool that no rule allows, which looks like a working guard.
   * Unlike a rule in settings.json, these still apply when that file is invalid.
   */
  allowedTools?: readonly string[];
  permissionMode?: string;
  extraArgs?: readonly string[];
}

export interface ScenarioRun extends Omit<ClaudeExit, 'stdout'> {
  /** Absent if the prompt was blocked, or was a slash command for a forked skill. */
  main: Thread | undefined;
  subagents: Thread[];
  mcpCalls: McpCall[];
  requests: ModelRequest[];
  /** The event that lists Claude Code's version, agents, skills and tools. */
  init: ClientEvent | undefined;
  events: ClientEvent[];
  ms: number;
}

function clientArgs(scenario: Scenario, mcpConfig: string): string[] {
  const { prompt = 'go', permissionMode = 'default', allowedTools = [], extraArgs = [] } = scenario;
  return [
    ...['-p', '--output-format', 'stream-json', '--verbose'],
    ...['--mcp-config', mcpConfig, '--permission-mode', permissionMode],
    ...(allowedTools.length > 0 ? ['--allowedTools', ...allowedTools] : []),
    ...extraArgs,
    ...(scenario.user === undefined ? ['--', prompt] : USER_ARGS),
  ];
}

/** Runs `claude -p` once against a scripted model and stub MCP servers. Rejects if a step or a stub tool threw. */
export async function runScenario(scenario: Scenario): Promise<ScenarioRun> {
  const [model, stubs] = await Promise.all([startMockModel(scenario), startMcpStubs(scenario.mcpServers ?? {})]);
  let scratch: string | undefined;
  const removeScratch = cleanUp(() => scratch && rmSync(scratch, { recursive: true, force: true, maxRetries: 3 }));
  try {
    scratch = mkdtempSync(join(tmpdir(), 'bylaw-'));
    const mcpConfig = join(scratch, 'mcp.json');
    writeFileSync(mcpConfig, JSON.stringify({ mcpServers: stubs.config }));
    const started = Date.now();
    const { stdout, ...exit } = await runClaude({
      ...scenario,
      args: clientArgs(scenario, mcpConfig),
      converse: scenario.user && conversation(scenario.user),
      cwd: scenario.projectDir,
      home: scenario.home ?? join(scratch, 'home'),
      env: { ...scenario.env, ANTHROPIC_BASE_URL: model.url },
    });
    const errors = [...model.errors, ...stubs.errors];
    if (errors.length > 0) throw errors[0];
    const events = parseEvents(stdout);
    return {
      ...exit,
      main: model.threads.find((thread) => thread.id === 'main'),
      subagents: model.threads.filter((thread) => thread.id !== 'main'),
      mcpCalls: stubs.calls,
      requests: model.requests,
      init: events.find((event) => event.subtype === 'init'),
      events,
      ms: Date.now() - started,
    };
  } finally {
    model.close();
    stubs.close();
    removeScratch();
  }
}
