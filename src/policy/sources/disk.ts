import { closeSync, existsSync, openSync, readdirSync, readFileSync, readSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { UserError } from '../../diagnostics/user-error.ts';
import { causeOf } from '../../util/system.ts';
import { compareText } from '../../util/words.ts';
import { MAX_POLICY_BYTES } from '../limits.ts';
import type { InputFile, PolicySource } from '../project.ts';

export interface DiskSource extends PolicySource {
  /** Absolute paths of the policy and of its folder. */
  path: string;
  dir: string;
  /** The absolute path of every file and folder that was read, with symlinks unresolved. Complete once compiled. */
  inputs: Set<string>;
}

export const POLICY_NAMES = ['policy.yaml', 'policy.yml'];

/** Never part of a copied folder: they differ between machines, and would make `gen --check` fail. */
export const SKIPPED_NAMES = ['.git', '.DS_Store', '__pycache__'];

export function policyIn(folder: string): string | undefined {
  const [found, second] = POLICY_NAMES.map((name) => join(folder, name)).filter((path) => existsSync(path));
  if (second === undefined) return found;
  throw new UserError(`Both ${found} and ${second} exist.`, 'Remove one, or choose with --policy FILE.');
}

/** In this folder or above it, as far as the root of the checkout. */
function findPolicy(): string {
  for (let folder = process.cwd(); ; folder = dirname(folder)) {
    const found = policyIn(folder);
    if (found !== undefined) return relative('.', found);
    if (existsSync(join(folder, '.git')) || dirname(folder) === folder) {
      const hint =
        'Run "bylaw init" to start one or "bylaw import" to make one from your Claude folder, or pass --policy FILE.';
      throw new UserError('There is no policy.yaml in this folder or above it.', hint);
    }
  }
}

/** Stops just past the limit, so that a huge file or an endless pipe is refused at once. */
function readPolicyBytes(path: string): Uint8Array {
  const descriptor = openSync(path, 'r');
  try {
    const buffer = Buffer.allocUnsafe(MAX_POLICY_BYTES + 1);
    let size = 0;
    for (let got = 1; got > 0 && size < buffer.length; size += got)
      got = readSync(descriptor, buffer, size, buffer.length - size, null);
    return buffer.subarray(0, size);
  } finally {
    closeSync(descriptor);
  }
}

function readTree(path: string, inside: string, ancestors: readonly string[], inputs: Set<string>): InputFile[] {
  const fail = (cause: string): never => {
    throw new UserError(inside === '' ? cause : `${inside}: ${cause}`, '');
  };
  try {
    inputs.add(path);
    const stats = statSync(path);
    if (stats.isFile()) return [{ path: inside, bytes: readFileSync(path), executable: (stats.mode & 0o100) !== 0 }];
    if (!stats.isDirectory()) return fail('it is neither a file nor a folder');
    const real = realpathSync.native(path);
    if (ancestors.includes(real)) return fail('it links to a folder that holds it');
    return readdirSync(path)
      .filter((name) => !SKIPPED_NAMES.includes(name))
      .sort(compareText)
      .flatMap((name) =>
        readTree(join(path, name), inside === '' ? name : `${inside}/${name}`, [...ancestors, real], inputs),
      );
  } catch (error) {
    if (error instanceof UserError) throw error;
    return fail(causeOf(error));
  }
}

/** The policy that `--policy` names, or else the nearest one. */
export function openPolicy(given: string | undefined): DiskSource {
  const file = given === undefined ? findPolicy() : (policyIn(given) ?? given);
  const path = resolve(file);
  const dir = dirname(path);
  const inputs = new Set([path]);
  const read: PolicySource['read'] = (name) => {
    try {
      return readTree(resolve(dir, name), '', [], inputs);
    } catch (error) {
      return { unreadable: causeOf(error) };
    }
  };
  try {
    return { file, path, dir, inputs, read, bytes: readPolicyBytes(path) };
  } catch (error) {
    throw new UserError(
      `Cannot read ${file}: ${causeOf(error)}.`,
      'Check the path given to --policy, or run "bylaw init".',
    );
  }
}
