// Makes changes to the policy's sources in memory, and compiles the result.
import { join, relative, resolve } from 'node:path';
import { type Compilation, type Compiled, compile } from '../compile.ts';
import { type Entry, type FileEntry, isSameEntry, NONE, readEntry } from '../install/entry.ts';
import { withRunBit } from '../install/files.ts';
import type { Step } from '../install/write.ts';
import type { InputFile, PolicySource } from '../policy/project.ts';
import type { DiskSource } from '../policy/sources/disk.ts';
import { groupBy, memoize } from '../util/data.ts';
import { decode, toBytes } from '../util/decode.ts';
import { isInside, withSlashes } from '../util/paths.ts';
import { findSecrets } from '../util/secrets.ts';
import { isExecutable, realPath } from '../util/system.ts';
import { compareText } from '../util/words.ts';
import type { Change, FileEdit } from './change.ts';
import { editedData, type KeyEdit } from './edit.ts';
import { editYaml } from './yaml-text.ts';

/** Why each of some changes cannot be made, as a sentence. */
export type Causes = Map<Change, string>;

export interface Failure {
  /** For the changes as a whole. */
  cause: string;
  /** Empty if it is not known which changes fail. */
  causes: Causes;
}

class CannotChange extends Error {}

/** Undefined if the action succeeds. */
function causeOfFailure(action: () => void): string | undefined {
  try {
    action();
    return undefined;
  } catch (error) {
    if (error instanceof CannotChange) return error.message;
    throw error;
  }
}

const BYTE_ORDER_MARK = '\ufeff';

/** In the encoding that `old` has, with its byte-order mark. */
function encodedLike(old: Buffer, text: string): Buffer {
  const start = old.toString('hex', 0, 3);
  if (start.startsWith('fffe')) return Buffer.from(BYTE_ORDER_MARK + text, 'utf16le');
  if (start.startsWith('feff')) return Buffer.from(BYTE_ORDER_MARK + text, 'utf16le').swap16();
  return Buffer.from(start === 'efbbbf' ? BYTE_ORDER_MARK + text : text);
}

function existingFile(entry: Entry, file: string): FileEntry {
  if (entry.kind !== 'file') throw new CannotChange(`${file} is not a file.`);
  return entry;
}

function entryAfter(edit: FileEdit, before: Entry): Entry {
  if (edit.kind === 'delete') return NONE;
  if (edit.kind === 'bytes' && edit.isNew) {
    const bytes = toBytes(edit.bytes);
    if (before.kind === 'file' && before.bytes.equals(bytes)) return before;
    if (before.kind !== 'none') throw new CannotChange(`It would go to ${edit.file}, which exists. Move that away.`);
    return { kind: 'file', bytes, mode: (edit.executable ? 0o777 : 0o666) & ~process.umask() };
  }
  const old = existingFile(before, edit.file);
  if (edit.kind === 'text') {
    const text = decode(old.bytes).includes('\r\n') ? edit.text.replace(/\r?\n/g, '\r\n') : edit.text;
    return { ...old, bytes: encodedLike(old.bytes, text) };
  }
  return { ...old, bytes: toBytes(edit.bytes), mode: withRunBit(old.mode, edit.executable) };
}

/** The file that a key is written in, and the edit with its path there. A key of a preset or a package is overridden. */
function placed({ project }: Compiled, edit: KeyEdit, namesFiles = false): { file: string; edit: KeyEdit } {
  const { file, path } = project.originOf(edit.path);
  const isWritable = file.kind === 'root' || (file.kind === 'local' && !namesFiles);
  if (isWritable && file.path !== undefined) return { file: file.path, edit: { ...edit, path } };
  if (edit.kind === 'remove' || edit.path.some((step) => typeof step === 'number'))
    throw new CannotChange(`It comes from ${file.name}, which pull never changes.`);
  return { file: project.fileName, edit };
}

function secretsIn(entry: Entry): string[] {
  return entry.kind === 'file' ? findSecrets(decode(entry.bytes)).map(([secret]) => secret) : [];
}

function refuseUnwritable(dir: string, path: string, entry: Entry): void {
  const folders = [path, relative(realPath(dir), realPath(join(dir, path)))].flatMap((one) => one.split(/[\\/]/));
  if (folders.includes('node_modules')) throw new CannotChange(`${path} is in a package, which pull never changes.`);
  if (entry.kind === 'file' && (entry.mode & 0o200) === 0) throw new CannotChange(`${path} is read-only.`);
}

function refuseSecrets({ before, after }: Step): void {
  const known = new Set(secretsIn(before));
  if (secretsIn(after).some((secret) => !known.has(secret)))
    throw new CannotChange(
      'It contains what looks like a secret. Use an environment variable, or copy the edit by hand.',
    );
}

function fileStep(dir: string, edit: FileEdit): Step {
  const path = withSlashes(relative(dir, resolve(dir, edit.file)));
  const before = readEntry(join(dir, path));
  const step = { path, before, after: entryAfter(edit, before) };
  if (!isSameEntry(before, step.after)) refuseUnwritable(dir, path, before);
  refuseSecrets(step);
  return step;
}

function policyStep(path: string, entry: Entry, edits: readonly KeyEdit[]): Step {
  const before = existingFile(entry, path);
  const text = editYaml(decode(before.bytes), (data) => editedData(data, edits));
  if (text === undefined)
    throw new CannotChange(`${path} shares that value through a YAML anchor. Make this change by hand.`);
  const step = { path, before, after: { ...before, bytes: encodedLike(before.bytes, text) } };
  refuseSecrets(step);
  return step;
}

/** The files to write, relative to the policy: first those that the policy files name. */
export function stepsFor(compiled: Compiled, { dir }: DiskSource, changes: readonly Change[]): Step[] | Failure {
  const files = new Map<string, { step: Step; change: Change }>();
  const keys: { file: string; edit: KeyEdit }[] = [];
  const policyEntry = memoize((path: string): Entry => {
    const entry = readEntry(join(dir, path));
    refuseUnwritable(dir, path, entry);
    return entry;
  });
  const add = (change: Change): void => {
    const edits = (change.keys ?? []).map((edit) => placed(compiled, edit, change.namesFiles));
    for (const { file } of edits) policyEntry(file);
    const steps = (change.files ?? []).map((edit) => fileStep(dir, edit));
    const places = new Map(steps.map((step) => [realPath(join(dir, step.path)), step]));
    for (const [place, { after }] of places) {
      const other = files.get(place);
      if (other !== undefined && !isSameEntry(other.step.after, after))
        throw new CannotChange(`It has the same source as ${other.change.path}, whose edit is different.`);
    }
    for (const [place, step] of places) files.set(place, { step, change });
    keys.push(...edits);
  };

  const causes: Causes = new Map();
  for (const change of changes) {
    const cause = causeOfFailure(() => add(change));
    if (cause !== undefined) causes.set(change, cause);
  }
  const steps = [...files.values()].map(({ step }) => step);
  const cause =
    [...causes.values()][0] ??
    causeOfFailure(() => {
      for (const [path, group] of groupBy(keys, ({ file }) => file)) {
        const edits = group.map(({ edit }) => edit);
        steps.push(policyStep(path, policyEntry(path), edits));
      }
    });
  return cause === undefined ? steps.filter(({ before, after }) => !isSameEntry(before, after)) : { cause, causes };
}

function inputOf(path: string, entry: Entry): InputFile[] {
  return entry.kind === 'file' ? [{ path, bytes: entry.bytes, executable: isExecutable(entry) }] : [];
}

/** Compiles the policy as if the steps were taken. */
export function compileAfter(source: DiskSource, steps: readonly Step[]): Compilation {
  const locate = (...parts: string[]): string => realPath(resolve(source.dir, ...parts));
  const byPlace = new Map(steps.map((step) => [locate(step.path), step]));
  const additions = [...byPlace].filter(([, { before }]) => before.kind === 'none');
  const bytesAt = (path: string): Uint8Array | undefined =>
    inputOf('', byPlace.get(locate(path))?.after ?? NONE)[0]?.bytes;

  const read: PolicySource['read'] = (name) => {
    const [found, place] = [source.read(name), locate(name)];
    const added = additions
      .filter(([location]) => isInside(location, place))
      .flatMap(([location, { after }]) => inputOf(withSlashes(relative(place, location)), after));
    if ('unreadable' in found) return added.length > 0 ? added : found;
    const kept = found.flatMap((file) => {
      const step = byPlace.get(locate(name, file.path));
      return step === undefined ? [file] : inputOf(file.path, step.after);
    });
    return [...kept, ...added].sort((left, right) => compareText(left.path, right.path));
  };
  const readBase: PolicySource['readBase'] = (request) => {
    const found = source.readBase(request);
    return 'unreadable' in found ? found : { ...found, bytes: bytesAt(found.path) ?? found.bytes };
  };
  return compile({ file: source.file, bytes: bytesAt(source.path) ?? source.bytes, read, readBase });
}
