import { spawn } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { cleanUp } from './clean-up.ts';

export interface ClaudeOptions {
  claudeBin: string;
  args: readonly string[];
  cwd: string;
  /** A scratch folder, which becomes HOME. */
  home: string;
  /** A scratch folder, which becomes CLAUDE_CONFIG_DIR. Claude Code writes into it. */
  configDir: string;
  /** Added to the environment, which inherits nothing from this process. */
  env?: Record<string, string>;
  timeoutMs?: number;
  /** Talks to Claude Code while it runs. Without it, Claude Code's input is empty. */
  converse?: (input: Writable, output: Readable) => void;
}

export interface ClaudeExit {
  exitCode: number | null;
  timedOut: boolean;
  stdout: string;
  stderr: string;
}

const DEFAULT_TIMEOUT_MS = 60_000;
const DRAIN_MS = 1000;

function environment({ home, configDir, env }: ClaudeOptions, tmp: string): Record<string, string> {
  return {
    PATH: [dirname(process.execPath), '/usr/bin', '/bin'].join(delimiter),
    HOME: home,
    TMPDIR: tmp,
    CLAUDE_CODE_TMPDIR: tmp,
    XDG_RUNTIME_DIR: tmp,
    CLAUDE_CONFIG_DIR: configDir,
    ANTHROPIC_API_KEY: 'dummy-key',
    // Port 0 cannot be listened on: a run without a mock model talks to no one.
    ANTHROPIC_BASE_URL: 'http://127.0.0.1:0',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    // Tool search would leave MCP tools and many built-in ones out of the request.
    ENABLE_TOOL_SEARCH: 'false',
    ...env,
  };
}

/** Runs Claude Code once. The file system is not isolated: scripted commands and writes really happen. */
export function runClaude(options: ClaudeOptions): Promise<ClaudeExit> {
  const tmp = join(options.home, 'tmp');
  mkdirSync(tmp, { recursive: true });
  const child = spawn(options.claudeBin, options.args, {
    cwd: options.cwd,
    env: environment(options, tmp),
  });
  const output = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr'] as const) {
    child[stream].setEncoding('utf8').on('data', (data: string) => {
      output[stream] += data;
    });
  }
  // A client that exits early closes its input, and its exit status tells why.
  child.stdin.on('error', () => {});
  if (options.converse === undefined) child.stdin.end();
  else options.converse(child.stdin, child.stdout);
  // Left behind, a client would go on calling a model that is gone. For one that has exited, this does nothing.
  const kill = cleanUp(() => child.kill('SIGKILL'));
  const deadline = setTimeout(kill, options.timeoutMs ?? DEFAULT_TIMEOUT_MS);
  child.on('exit', () => {
    clearTimeout(deadline);
    kill();
    // A process that Claude Code left behind could hold the pipes open for ever.
    setTimeout(() => {
      child.stdout.destroy();
      child.stderr.destroy();
    }, DRAIN_MS).unref();
  });
  return new Promise((resolve, reject) => {
    child.on('error', (error) => {
      clearTimeout(deadline);
      reject(error);
    });
    child.on('close', (exitCode) => resolve({ exitCode, timedOut: child.killed, ...output }));
  });
}
