// The stdio transport. The library's own ends only the process that it started, and a wrapper such as npx or sh leaves
// the server itself behind. This one starts a process group, and ends all of it.
import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { type JSONRPCMessage, ReadBuffer, serializeMessage, type Transport } from '@modelcontextprotocol/client';
import type { CommandEndpoint } from '../types.ts';

const MAX_STDERR = 1 << 16;
const GRACE_MS = 500;
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

const running = new Set<ChildProcessWithoutNullStreams>();

function signalGroup(child: ChildProcessWithoutNullStreams, signal: NodeJS.Signals): void {
  try {
    if (child.pid !== undefined) process.kill(-child.pid, signal);
  } catch {
    // The group is gone, or the system has no groups.
    child.kill(signal);
  }
}

function killAll(): void {
  for (const child of running) signalGroup(child, 'SIGKILL');
}

// Ctrl-C does not reach another group.
process.once('exit', killAll);
for (const signal of SIGNALS) {
  process.once(signal, () => {
    killAll();
    process.kill(process.pid, signal);
  });
}

export interface ServerProcess extends Transport {
  /** The last `MAX_STDERR` characters. */
  stderr: string;
  /** How it ended, if it did so by itself: "exited with status 3". */
  ending?: string;
}

export function serverProcess({ command, args, env }: CommandEndpoint, cwd: string): ServerProcess {
  const buffer = new ReadBuffer();
  let child: ChildProcessWithoutNullStreams | undefined;
  let closed: Promise<unknown> | undefined;
  let stopping: Promise<void> | undefined;

  function read(chunk: Buffer): void {
    try {
      buffer.append(chunk);
    } catch {
      transport.ending = 'sent a message that is too large';
      transport.onclose?.();
      return;
    }
    for (;;) {
      try {
        const message = buffer.readMessage();
        if (message === null) return;
        transport.onmessage?.(message);
      } catch {
        // A line that is no message, such as a log entry, is skipped.
      }
    }
  }

  async function stop(started: ChildProcessWithoutNullStreams): Promise<void> {
    const closedOrLate = (): Promise<unknown> => Promise.race([closed, sleep(GRACE_MS, undefined, { ref: false })]);
    started.stdin.end();
    await closedOrLate();
    signalGroup(started, 'SIGTERM');
    await closedOrLate();
    signalGroup(started, 'SIGKILL');
    await closedOrLate();
    running.delete(started);
    for (const stream of [started.stdin, started.stdout, started.stderr]) stream.destroy();
    transport.onclose?.();
  }

  const transport: ServerProcess = {
    stderr: '',
    async start(): Promise<void> {
      const started = spawn(command, args, { cwd, env, detached: true });
      await once(started, 'spawn');
      child = started;
      running.add(started);
      closed = new Promise((resolve) => started.once('close', resolve));
      // Not 'close', which also waits for any child of the server that still has its output open.
      started.once('exit', (status, signal) => {
        if (stopping !== undefined) return;
        transport.ending = signal ? `was ended by ${signal}` : `exited with status ${status}`;
        stopping = stop(started);
      });
      // A write to a server that has exited fails, and its exit says why.
      started.stdin.on('error', () => {});
      started.stdout.on('data', read);
      started.stderr.setEncoding('utf8').on('data', (text: string) => {
        transport.stderr = (transport.stderr + text).slice(-MAX_STDERR);
      });
    },
    async send(message: JSONRPCMessage): Promise<void> {
      child?.stdin.write(serializeMessage(message));
    },
    async close(): Promise<void> {
      if (child !== undefined) stopping ??= stop(child);
      await stopping;
    },
  };
  return transport;
}
