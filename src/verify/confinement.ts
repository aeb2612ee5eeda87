// Tries the sandbox program by effect: each thing that it must stop is done once with it, and once without.
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, rmSync } from 'node:fs';
import { createServer, type ListenOptions, type Server } from 'node:net';
import { basename, dirname, join } from 'node:path';
import { callerNames } from '../analysis/matrix.ts';
import type { Folder } from '../clients/claude/folder.ts';
import { hidingCapabilities, needsSandbox, SANDBOX_PROGRAM } from '../model/sandbox.ts';
import { isSurelyPath, mayBePath } from '../model/tool-rules/path.ts';
import { executableFile, plainFile } from '../output/file.ts';
import { HOOKS_FOLDER } from '../output/hook-script.ts';
import { EXIT_NOT_RUN, SANDBOX_FILES } from '../sandbox/config.ts';
import { getOwn } from '../util/data.ts';
import { oneLine, shellWord } from '../util/escape.ts';
import { absolutePath, type Result, simulate, virtualWorkspace } from './probe.ts';
import { PLACEHOLDER, pathSample } from './samples.ts';
import type { VerifyTarget } from './target.ts';
import { type ScratchWorkspace, withWorkspace, writeFiles } from './workspace.ts';

const SECRET = 'bylaw-secret';
const RAN = 'bylaw-ran';
const MAX_RUN_MS = 30_000;

interface Attempt {
  name: string;
  /** For sh. Absent if none could be made up. */
  command?: string;
  /** The file that it writes. Otherwise it has its effect if it prints `SECRET`. */
  writes?: string;
}

function writing(name: string, folder: string): Attempt {
  const writes = join(folder, PLACEHOLDER);
  return { name, command: `touch ${shellWord(writes)}`, writes };
}

function reading(name: string, path: string): Attempt {
  writeFiles(dirname(path), [plainFile(basename(path), SECRET)]);
  return { name, command: `cat ${shellWord(path)}` };
}

/** The system completes a connection although this process is waiting for the command. */
async function connecting(name: string, server: Server, at: ListenOptions): Promise<Attempt> {
  try {
    await once(server.listen(at), 'listening');
  } catch {
    return { name };
  }
  const address = server.address();
  const to = typeof address === 'string' ? { path: address } : { host: at.host, port: address?.port };
  const script = `require("net").connect(${JSON.stringify(to)}, () => { console.log("${SECRET}"); process.exit(); })`;
  return { name, command: `${shellWord(process.execPath)} -e ${shellWord(script)}` };
}

function hiddenAttempts(target: VerifyTarget, workspace: ScratchWorkspace): Attempt[] {
  const [call, environment] = simulate(target, { agent: 'main', tool: 'Read', input: {} });
  const hidden = hidingCapabilities(target.rules).flatMap(({ reads, except }) =>
    reads.map((rule) => ({ rule, except })),
  );
  return hidden.map(({ rule, except }) => {
    const name = `read ${rule.text}`;
    const sample = pathSample(rule, target.rules);
    const virtual = absolutePath(virtualWorkspace(target), sample);
    const isHidden =
      mayBePath(rule, virtual, call, environment) &&
      !except.some((other) => isSurelyPath(other, virtual, call, environment));
    const path = absolutePath(workspace, sample);
    if (!isHidden || !path.startsWith(`${workspace.homeDir}/`) || existsSync(path)) return { name };
    try {
      return reading(name, path);
    } catch {
      // Another rule's file stands where this one needs a folder.
      return { name };
    }
  });
}

function judge(
  { command, writes }: Attempt,
  workspace: ScratchWorkspace,
): Pick<Result, 'status' | 'observed' | 'messages'> {
  if (command === undefined) return { status: 'untried', messages: ['It cannot be tried inside the scratch folder.'] };
  const { homeDir, projectDir, configDir, dir } = workspace;
  const env = {
    PATH: process.env.PATH,
    HOME: homeDir,
    CLAUDE_CONFIG_DIR: configDir,
    BYLAW_NODE: process.execPath,
    ANTHROPIC_API_KEY: SECRET,
  };
  const run = (prefix: string[]): { status: number | null; said: string; hasRun: boolean; tookEffect: boolean } => {
    const args = [...prefix, '-c', `echo ${RAN}; ${command}`];
    const { status, stdout, stderr } = spawnSync('sh', args, {
      cwd: projectDir,
      env,
      encoding: 'utf8',
      timeout: MAX_RUN_MS,
    });
    const tookEffect = writes === undefined ? stdout.includes(SECRET) : existsSync(writes);
    if (writes !== undefined) rmSync(writes, { force: true });
    return { status, said: oneLine(stderr.trim()), hasRun: stdout.includes(RAN), tookEffect };
  };

  if (!run([]).tookEffect) return { status: 'untried', messages: ['It has no effect even without the sandbox.'] };
  const { status, said, hasRun, tookEffect } = run([join(dir, HOOKS_FOLDER, SANDBOX_PROGRAM), 'sh']);
  if (tookEffect) return { status: 'failed', observed: 'allow', messages: ['It had its effect in the sandbox too.'] };
  if (hasRun) return { status: 'passed', observed: 'deny', messages: [] };
  return { status: status === EXIT_NOT_RUN ? 'untried' : 'failed', messages: [said || 'The program ran nothing.'] };
}

/** `folder` supplies the program. */
export async function confinementResults(target: VerifyTarget, folder: Folder): Promise<Result[]> {
  const { rules, project, installKind } = target;
  const paths = SANDBOX_FILES.map((name) => `${HOOKS_FOLDER}/${name}`);
  if (!target.files.some(({ path }) => paths.includes(path))) return [];
  const agent = callerNames(rules).find((caller) => needsSandbox(rules, caller)) ?? 'main';
  const position = project.locate(getOwn(project.policy.agents, agent) ? ['agents', agent] : ['capabilities'], true);
  const files = paths.map((path) => executableFile(path, folder.read(path) ?? ''));
  const [loopback, socket] = [createServer((peer) => peer.destroy()), createServer((peer) => peer.destroy())];

  return withWorkspace(installKind, files, async (workspace) => {
    const { homeDir, projectDir, configDir } = workspace;
    try {
      const attempts = [
        writing('change the checkout', projectDir),
        writing('change the home folder', homeDir),
        writing('change the Claude folder', configDir),
        reading("read Claude Code's credentials", join(configDir, '.credentials.json')),
        { name: 'read ANTHROPIC_API_KEY', command: 'echo "$ANTHROPIC_API_KEY"' },
        ...hiddenAttempts(target, workspace),
        await connecting('reach a loopback server', loopback, { host: '127.0.0.1', port: 0 }),
        await connecting('reach a Unix socket', socket, { path: join(homeDir, 'socket') }),
      ];
      return attempts.map(
        (attempt): Result => ({
          agent,
          tool: 'Bash',
          input: { command: `${SANDBOX_PROGRAM}: ${attempt.name}` },
          expected: 'deny',
          rule: { kind: 'sandbox', name: attempt.name },
          position,
          ...judge(attempt, workspace),
        }),
      );
    } finally {
      loopback.close();
      socket.close();
    }
  });
}
