import { closeSync, existsSync, openSync, readSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { UserError } from '../../diagnostics/user-error.ts';
import { errorCode } from '../../util/data.ts';
import { causeOf } from '../../util/system.ts';
import { DISK, type FileTree, JUNK_NAMES, type WalkEntry, walkFolder } from '../../util/walk-folder.ts';
import { type InputFile, MAX_POLICY_BYTES, NO_SUCH_FILE, type PolicySource } from '../project.ts';
import { diskWithoutAutocrlf } from './autocrlf.ts';
import { readBaseIn } from './base.ts';

export interface DiskSource extends PolicySource {
  /** Absolute paths of the policy and of its folder. */
  path: string;
  dir: string;
  /** The absolute path of every file and folder that was read, with symlinks unresolved. Complete once compiled. */
  inputs: Set<string>;
}

export const POLICY_NAMES = ['policy.yaml', 'policy.yml'];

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
function readPolicyBytes(path: string): Buffer {
  const descriptor = openSync(path, 'r');
  try {
    const buffer = Buffer.allocUnsafe(MAX_POLICY_BYTES + 1);
    let size = 0;
    while (size < buffer.length) {
      const added = readSync(descriptor, buffer, size, buffer.length - size, null);
      if (added === 0) break;
      size += added;
    }
    return buffer.subarray(0, size);
  } finally {
    closeSync(descriptor);
  }
}

function whyUnreadable(entry: WalkEntry): string | undefined {
  switch (entry.kind) {
    case 'file':
    case 'folder':
      return undefined;
    case 'link':
    case 'other':
      return 'it is neither a file nor a folder';
    case 'loop':
      return 'it links to a folder that contains it';
    case 'too-many-links':
      return 'too many links lead to it';
    case 'error':
      return causeOf(entry.error);
  }
}

/** A file, or all files in a folder. `inputs` collects the absolute path of each file and folder. */
export function readInput(tree: FileTree, location: string, inputs?: Set<string>): ReturnType<PolicySource['read']> {
  const files: InputFile[] = [];
  let current = '';
  try {
    inputs?.add(location);
    const { kind, executable } = tree.stat(location);
    if (kind === 'file') return [{ path: '', bytes: tree.read(location), executable }];
    // Junk files would make `gen --check` fail on the next machine.
    walkFolder(location, '', { tree, skip: (_path, name) => JUNK_NAMES.includes(name) }, (entry) => {
      current = entry.path;
      inputs?.add(join(location, current));
      const cause = whyUnreadable(entry);
      if (cause !== undefined) throw new Error(cause);
      if (entry.kind === 'file')
        files.push({ path: current, bytes: tree.read(entry.real), executable: tree.stat(entry.real).executable });
    });
    return files;
  } catch (error) {
    if (current !== '') return { unreadable: `${current}: ${causeOf(error)}` };
    return errorCode(error) === 'ENOENT' ? NO_SUCH_FILE : { unreadable: causeOf(error) };
  }
}

/** The policy that `--policy` names, or else the nearest one. */
export function openPolicy(given: string | undefined): DiskSource {
  const file = given === undefined ? findPolicy() : (policyIn(given) ?? given);
  const path = resolve(file);
  const dir = dirname(path);
  const inputs = new Set([path]);
  const tree = diskWithoutAutocrlf(dir);
  const read: PolicySource['read'] = (name) => readInput(tree, resolve(dir, name), inputs);
  const baseTree: FileTree = {
    ...DISK,
    read(location: string): Buffer {
      inputs.add(location);
      return readPolicyBytes(location);
    },
  };
  const readBase: PolicySource['readBase'] = (request) =>
    readBaseIn(baseTree, dir, request, (location) => join(dirname(file), relative(dir, location)));
  try {
    return { file, path, dir, inputs, read, readBase, bytes: readPolicyBytes(path) };
  } catch (error) {
    throw new UserError(
      `Cannot read ${file}: ${causeOf(error)}.`,
      'Check the path given to --policy, or run "bylaw init".',
    );
  }
}
