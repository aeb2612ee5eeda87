// The pinned Claude Code in a terminal. Teammates exist only there, so it runs in a tmux server of its own.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, vi } from 'vitest';
import { cleanUp } from '../../src/verify/harness/clean-up.ts';
import { type Scripts, startMockModel, type Thread, threadId } from '../../src/verify/harness/mock-model.ts';
import { runClaude } from '../../src/verify/harness/run-claude.ts';
import { assertIsolated, type ClientFolders, claudeBin, describeClient } from './client.ts';

const hasTmux = spawnSync('tmux', ['-V']).status === 0;
if (!hasTmux) console.warn('The tests of the interactive client are SKIPPED. They need tmux.');

/** `describe` for tests that start the interactive client. */
export const describeInteractive = hasTmux ? describeClient : describe.skip;

export interface InteractiveSession extends Scripts, ClientFolders {
  args: string[];
  env?: Record<string, string>;
  /** Starts the lead, in place of the pinned binary. A teammate in a pane does not go through it. */
  claudeBin?: string;
  /** The session ends when this holds. `heard` is the main session's latest request. */
  until(threads: Thread[], heard: string): boolean;
  timeoutMs?: number;
}

/** A teammate in a pane is a session of its own, whose requests look like the main session's. */
function threadBySession(): typeof threadId {
  let lead: unknown;
  return (headers, body) => {
    const id = threadId(headers, body);
    if (id !== 'main') return id;
    const session = headers['x-claude-code-session-id'];
    lead ??= session;
    return session === lead ? id : String(session);
  };
}

/** Types "go" into a trusted project, and gives the conversations with the model. */
export async function runInteractive(session: InteractiveSession): Promise<Thread[]> {
  assertIsolated();
  const { home, configDir, projectDir, args, until, timeoutMs = 100_000 } = session;
  const answered = {
    hasCompletedOnboarding: true,
    theme: 'dark',
    customApiKeyResponses: { approved: ['dummy-key'], rejected: [] },
    projects: { [projectDir]: { hasTrustDialogAccepted: true } },
  };
  writeFileSync(join(configDir, '.claude.json'), JSON.stringify(answered));
  const model = await startMockModel(session, threadBySession());
  const sockets = mkdtempSync(join(tmpdir(), 'tmux-'));
  const server = ['-S', join(sockets, 'socket'), '-f', '/dev/null'];
  const tmux = (...words: string[]) => spawnSync('tmux', [...server, ...words], { encoding: 'utf8' }).stdout;
  const heard = () => JSON.stringify(model.requests.findLast(({ thread }) => thread === 'main')?.body.messages ?? []);
  const stop = cleanUp(() => tmux('kill-server'));
  try {
    // The server hands its cleared environment to every pane, and the client starts its own binary in a new one.
    await runClaude({
      claudeBin: 'tmux',
      args: [
        ...server,
        'new-session',
        '-d',
        '-x',
        '200',
        '-y',
        '100',
        session.claudeBin ?? claudeBin,
        ...args,
        '--',
        'go',
      ],
      cwd: projectDir,
      home,
      configDir,
      env: { SHELL: '/bin/sh', LANG: 'C.UTF-8', TMUX_TMPDIR: sockets, ANTHROPIC_BASE_URL: model.url, ...session.env },
    });
    await vi
      .waitUntil(() => model.errors.length > 0 || until(model.threads, heard()), { timeout: timeoutMs })
      .catch(() => {
        const panes = tmux('list-panes', '-a', '-F', '#{pane_id}').trim().split('\n');
        const screens = panes.map((pane) => tmux('capture-pane', '-p', '-t', pane).replace(/\n+/g, '\n'));
        const calls = model.threads.map(({ key, calls }) => JSON.stringify({ key, calls }));
        throw new Error(['The session did not get to its end.', ...calls, ...screens].join('\n'));
      });
    if (model.errors.length > 0) throw model.errors[0];
    return model.threads;
  } finally {
    stop();
    model.close();
  }
}
