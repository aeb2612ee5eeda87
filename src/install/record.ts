// The record of the last apply. It travels through git and may have been edited, so all of it is validated.

import { join } from 'node:path';
import * as z from 'zod/mini';
import { isPrivate } from '../clients/claude/folder.ts';
import { CLIENT_NAMES } from '../clients/targets.ts';
import { UserError } from '../diagnostics/user-error.ts';
import { withoutCrlf } from '../util/crlf.ts';
import { isObject } from '../util/data.ts';
import { sha256 } from '../util/digest.ts';
import { foldCase, isContained } from '../util/paths.ts';
import { type Entry, type FileEntry, isLink, jsonOf, readEntry } from './entry.ts';
import { GUARD, isRuleScript } from './registered.ts';

export const OWN_FOLDER = '.bylaw';
export const RECORD = `${OWN_FOLDER}/state.json`;

export function isOwnable(path: string): boolean {
  return isContained(path) && !isPrivate(path) && foldCase(path).split('/')[0] !== OWN_FOLDER;
}

const hash = z.string().check(z.regex(/^[0-9a-f]{64}$/));
const keys = z.array(z.string()).check(z.minLength(1));
const mark = z.optional(z.literal(true));

const ownedFile = z.object({
  path: z.string().check(z.refine(isOwnable)),
  sha256: hash,
  meaning: z.optional(hash),
  parts: z.optional(z.record(z.string(), z.string())),
  executable: mark,
  adopted: mark,
  /** A rule's script that release 0.1.0 registered. */
  registered: mark,
});

/** Values are kept only as hashes, since settings contain secrets. */
const ownedSetting = z.object({
  kind: z.enum(['key', 'entry', 'handler', 'container']),
  at: keys,
  sha256: hash,
  /** For a handler: the hash of what makes it the same handler after an edit. */
  identity: z.optional(hash),
  adopted: mark,
});

export const recordSchema = z.object({
  version: z.literal(1),
  policy: z.string(),
  target: z.enum(CLIENT_NAMES),
  files: z.array(ownedFile),
  settings: z.array(ownedSetting),
  /** The user's lists and objects that were empty until we added to them, and stay when we leave. */
  keep: z.array(keys),
});

export type OwnedFile = z.output<typeof ownedFile>;
export type OwnedSetting = z.output<typeof ownedSetting>;
export type ApplyRecord = z.output<typeof recordSchema>;

/** git's core.autocrlf may have converted the file since. */
export function hasRecordedBytes({ bytes }: FileEntry, record: OwnedFile): boolean {
  return [bytes, withoutCrlf(bytes)].some((form) => sha256(form) === record.sha256);
}

/** Release 0.1.0 had no guard.sh, and registered the script of each rule. */
export function ownedFiles({ files }: ApplyRecord): OwnedFile[] {
  if (files.some(({ path }) => path === GUARD)) return files;
  return files.map((file) => (isRuleScript(file.path) ? { ...file, registered: true } : file));
}

/** The record is absent if it is lost or damaged. Then only what bylaw can recognise by itself counts as ours. */
export function readRecord(dir: string): { entry: Entry; record?: ApplyRecord } {
  const path = join(dir, RECORD);
  const entry = readEntry(path);
  const data = jsonOf(entry);
  if (isObject(data) && typeof data.version === 'number' && data.version > 1) {
    throw new UserError(
      `${path} has format version ${data.version}, so a newer bylaw wrote it.`,
      'Update bylaw. This release reads version 1.',
    );
  }
  const record = recordSchema.safeParse(data).data;
  // Writing a new record through a link would overwrite whatever the link points to.
  if (record === undefined && (isLink(path) || entry.kind === 'folder' || entry.kind === 'other')) {
    throw new UserError(
      `${path} is not bylaw's record, but a link or a folder.`,
      'Remove it. "bylaw apply" writes a new one.',
    );
  }
  return { entry, record };
}
