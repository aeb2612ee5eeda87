// The record after a pull. What was pulled counts as applied, so that `apply` may replace it and a second pull starts from it.
import { join } from 'node:path';
import { hasRepeatedKey, splitFrontmatter } from '../clients/claude/facts/frontmatter.ts';
import { SETTINGS } from '../clients/claude/facts/settings.ts';
import { folderAt, readSettings } from '../clients/claude/folder.ts';
import { type FileEntry, readEntry } from '../install/entry.ts';
import { isDefinition, meaningDigest, meaningOf, type Parts, partsOf } from '../install/meaning.ts';
import type { ApplyRecord, OwnedFile, OwnedSetting } from '../install/record.ts';
import type { DriftScan } from '../install/scan.ts';
import { distinct, unitsOf } from '../install/settings/units.ts';
import { getOwn, groupBy } from '../util/data.ts';
import { decodeUtf8 } from '../util/decode.ts';
import { sha256 } from '../util/digest.ts';
import { isExecutable } from '../util/system.ts';
import type { Change } from './change.ts';
import type { EditedFile } from './find.ts';
import { hashesIn, type Output } from './output.ts';

export interface Pulled {
  scan: DriftScan;
  edited: readonly EditedFile[];
  changes: readonly Change[];
  /** The files with an edit that was not pulled. */
  refused: ReadonlySet<string>;
  output: Output;
}

function asInstalled(path: string, found: FileEntry): OwnedFile {
  const { bytes } = found;
  return {
    path,
    sha256: sha256(bytes),
    meaning: meaningDigest('claude', path, bytes),
    executable: isExecutable(found) || undefined,
  };
}

function partsAfter(path: string, applied: Parts, changes: readonly Change[], output: Output): Parts {
  const wanted = partsOf(meaningOf('claude', path, output.folder.read(path) ?? ''));
  // A part that is still behind the policy must not be pulled again, which would revert the other edit.
  const pulled = new Set(changes.filter(({ hasOtherEdit }) => !hasOtherEdit?.(output)).map(({ part }) => part));
  const parts = Object.entries({ ...applied, ...wanted }).flatMap(([part]) => {
    const hash = getOwn(pulled.has(part) ? wanted : applied, part);
    return hash === undefined ? [] : [[part, hash]];
  });
  return Object.fromEntries(parts);
}

function filesAfter({ scan, edited, changes, refused, output }: Pulled): OwnedFile[] {
  const files = new Map(scan.record?.files.map((file) => [file.path, file]));
  const changesOf = groupBy(changes, ({ path }) => path);
  for (const { path, found, parts: applied } of edited) {
    const old = files.get(path);
    const parts = applied && partsAfter(path, applied, changesOf.get(path) ?? [], output);
    if (!refused.has(path)) files.set(path, { adopted: old ? old.adopted : true, ...asInstalled(path, found), parts });
    else if (old !== undefined && changesOf.has(path)) files.set(path, { ...old, parts });
  }
  const known = new Set([SETTINGS, ...scan.files.map(({ file }) => file.path)]);
  for (const { path } of changes) {
    if (!output.files.has(path)) files.delete(path);
    const found = known.has(path) ? undefined : readEntry(join(scan.target.dir, path));
    if (found?.kind === 'file') files.set(path, { ...asInstalled(path, found), adopted: true });
  }
  return [...files.values()];
}

function settingsAfter({ scan: { record, target }, output }: Pulled): OwnedSetting[] {
  const [before, after] = [hashesIn(target.settings ?? {}), output.settingHashes];
  const installed = hashesIn(readSettings(folderAt(target.dir), SETTINGS).data);
  const kept = (record?.settings ?? []).filter(
    ({ sha256: hash }) => !before.has(hash) || after.has(hash) || installed.has(hash),
  );
  const added = unitsOf(output.settings)
    .filter((unit) => !before.has(unit.sha256) && installed.has(unit.sha256))
    .map(({ kind, at, sha256: hash, identity }) => ({ kind, at, sha256: hash, identity }));
  return distinct([...kept, ...added]);
}

/**
 * A comment in frontmatter is never pulled, nor is the earlier value of a repeated key.
 * Any line with a "#" counts, which errs towards keeping the file.
 */
function hasUnreadText({ path, found }: EditedFile, output: Output): boolean {
  if (!isDefinition(path)) return false;
  const wanted = decodeUtf8(output.folder.read(path) ?? Buffer.alloc(0));
  const yaml = splitFrontmatter(decodeUtf8(found.bytes))?.yaml ?? '';
  if (!wanted.includes(yaml) && hasRepeatedKey(yaml)) return true;
  return yaml.split('\n').some((line) => line.includes('#') && !wanted.includes(line.trim()));
}

/** The edited files of which the policy now has everything, so that `undo` may replace them. */
export function whollyPulled({ edited, refused, output }: Pulled): Map<string, FileEntry> {
  const files = edited.filter((file) => !refused.has(file.path) && !hasUnreadText(file, output));
  return new Map(files.map(({ path, found }) => [path, found]));
}

export function recordAfter(pulled: Pulled): ApplyRecord {
  const { record, target } = pulled.scan;
  return {
    version: 1,
    policy: target.policy.name,
    target: target.client,
    files: filesAfter(pulled),
    settings: settingsAfter(pulled),
    keep: record?.keep ?? [],
  };
}
