import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { cleanUp } from './clean-up.ts';
import { type ClientEvent, parseEvents } from './events.ts';
import { type McpCall, type StubServers, startMcpStubs } from './mcp-stub.ts';
import { type ModelRequest, startMockModel } from './mock-model.ts';
import { type ClaudeExit, type ClaudeOptions, runClaude } from './run-claude.ts';
import type { Scripts, Thread } from './steps.ts';
import { conversation, USER_ARGS, type User } from './user.ts';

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
   * Under `-p` the client refuses a tool that no rule allows, which looks like a working guard.
   * Unlike a rule in settings.json, these hold when that file is invalid.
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
  /** The event that lists the client's version, agents, skills and tools. */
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
