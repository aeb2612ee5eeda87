// Runs a check's script or command, and says what went wrong.
import { type SpawnSyncOptionsWithStringEncoding, type SpawnSyncReturns, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { Question } from '../../model/event.ts';
import { errorCode, getAt, parseJson } from '../../util/data.ts';
import { oneLine } from '../../util/escape.ts';
import { shorten } from '../../util/words.ts';
import { notRunMessageStart } from '../messages.ts';
import { endProcessGroup, endProcessTree, HAS_PROCESS_GROUPS } from './end-processes.ts';

/** How much of the end of stdout, and of stderr, the model gets. */
const SHOWN_CHARACTERS = 2000;
const MAX_OUTPUT_MB = 64;

/**
 * Runs the command in $2, then ends what it left behind, which would keep the output open until the timeout.
 * The first line ends everything after $1 seconds, in case the guard itself has been killed by then.
 */
const WITH_CLEAN_UP = `(sleep "$1"; kill -KILL -$$) >/dev/null 2>&1 &
sh -c "$2"; status=$?
trap '' TERM; kill -TERM -$$ 2>/dev/null; exit $status`;

type Run = SpawnSyncReturns<string>;

function run([program = '', ...args]: string[], input: Buffer, cwd: string, ms: number, env = process.env): Run {
  // Node's types leave `detached` out for spawnSync, which honours it.
  const options: SpawnSyncOptionsWithStringEncoding & { detached: boolean } = {
    input,
    env,
    cwd: existsSync(cwd) ? cwd : undefined,
    detached: HAS_PROCESS_GROUPS,
    timeout: Math.max(1, Math.ceil(ms)),
    killSignal: 'SIGKILL',
    maxBuffer: MAX_OUTPUT_MB * 2 ** 20,
    encoding: 'utf8',
  };
  const result = spawnSync(program, args, options);
  // With a status, it is a child that kept the output open for too long.
  if (result.status === null || errorCode(result.error) === 'ETIMEDOUT') endProcessTree(result.pid);
  return result;
}

function endOf(output: string | null): string {
  const text = stripVTControlCharacters((output ?? '').trimEnd().slice(-10 * SHOWN_CHARACTERS)).trim();
  return text.length > SHOWN_CHARACTERS ? `…${text.slice(1 - SHOWN_CHARACTERS)}` : text;
}

/** The reason, if the output ends with an answer with which a hook of Claude Code's denies. `npm run` prints lines before it. */
function denialIn(stdout: string | null): string | undefined {
  const text = (stdout ?? '').trim();
  const answer = parseJson(text) ?? parseJson(text.slice(text.lastIndexOf('\n{') + 1));
  const field = (...path: string[]): unknown => getAt(answer, path);
  const isDenied = field('hookSpecificOutput', 'permissionDecision') === 'deny';
  if (!isDenied && field('decision') !== 'block') return undefined;
  const reason = isDenied ? field('hookSpecificOutput', 'permissionDecisionReason') : field('reason');
  return typeof reason === 'string' && reason.trim() !== '' ? endOf(reason) : 'it is denied.';
}

/** Why the program gave no exit status. */
function interruption(name: string, { error, signal }: Run, timeout: number): string {
  if (errorCode(error) === 'ETIMEDOUT') return `${name} did not finish within ${timeout} s.`;
  if (errorCode(error) === 'ENOBUFS') return `${name} printed more than ${MAX_OUTPUT_MB} MB, and was ended.`;
  return `${notRunMessageStart(name)} (${error?.message ?? `it was killed by ${signal}`}).`;
}

/** `folder` is the guard's, and the script runs in `cwd`. */
export function scriptFailure(
  { script, interpreter, timeout }: Question & { kind: 'script' },
  folder: string,
  payload: Buffer,
  cwd: string,
): string | undefined {
  const [name, path] = [basename(script), join(folder, script)];
  if (!existsSync(path)) throw new Error(`${path} is missing`);
  const result = run([...interpreter, path], payload, cwd, timeout * 1000);
  const { status, stdout, stderr } = result;
  if (status === null) return interruption(name, result, timeout);
  const denial = denialIn(stdout);
  // A script need not read its input, so a broken pipe is no failure.
  if (status === 0 && denial === undefined) return undefined;
  const said = denial ?? (endOf(stderr) || endOf(stdout));
  return said === '' ? `${name} exited with ${status}.` : `${name} says: ${said}`;
}

/** Runs the command once for each file, all within the one timeout, up to the first failure. */
export function commandFailure(
  { line, timeout, folder, files }: Question & { kind: 'command' },
  payload: Buffer,
): string | undefined {
  const name = `\`${shorten(oneLine(line), 200)}\``;
  const deadline = performance.now() + timeout * 1000;
  const words = HAS_PROCESS_GROUPS
    ? ['sh', '-c', WITH_CLEAN_UP, 'sh', String(Math.ceil(timeout) + 5), line]
    : ['sh', '-c', line];
  for (const file of files.length > 0 ? files : ['']) {
    const result = run(words, payload, folder, deadline - performance.now(), { ...process.env, BYLAW_FILE: file });
    endProcessGroup(result.pid);
    const { status, stdout, stderr } = result;
    const denial = denialIn(stdout);
    if (denial !== undefined) return `${name} says: ${denial}`;
    if (status === 0) continue;
    const forFile = line.includes('BYLAW_FILE') && file !== '' ? ` for ${oneLine(file)}` : '';
    const cause = status === null ? interruption(name, result, timeout) : `${name} exited with ${status}${forFile}.`;
    const output = [endOf(stdout), endOf(stderr)].filter((text) => text !== '').join('\n');
    return output === '' ? cause : `${cause} It printed:\n${output}\n`;
  }
  return undefined;
}
