// Turns a drift scan into steps, in an order that leaves a working folder after each of them.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { claudeFolderPath, DROP_IN } from '../clients/claude/facts/managed.ts';
import { SETTINGS } from '../clients/claude/facts/settings.ts';
import { jsonText } from '../output/file.ts';
import { unique } from '../util/data.ts';
import { toBytes } from '../util/decode.ts';
import { canonical, sha256 } from '../util/digest.ts';
import { parentsOf } from '../util/paths.ts';
import { isExecutable } from '../util/system.ts';
import { type Entry, type FileEntry, NONE, readEntry } from './entry.ts';
import { hasRightMode, isBehindLink, type WantedFile, withRunBit } from './files.ts';
import { isChange } from './finding.ts';
import { isDefinition, partsOf, wantedDigest, wantedMeaning } from './meaning.ts';
import { type ApplyRecord, type OwnedFile, RECORD } from './record.ts';
import { GUARD } from './registered.ts';
import type { DriftScan } from './scan.ts';
import { printSettings } from './settings/print.ts';
import type { Step } from './write.ts';

export interface Plan {
  steps: Step[];
  record: ApplyRecord;
}

/**
 * What is used comes before what uses it: libraries, the bundle that loads them, the rules, the guard, scripts, agents,
 * the skills that name agents, and the drop-in.
 */
function rank(step: Step): number {
  const path = claudeFolderPath(step.path);
  if (path === DROP_IN) return 7;
  if (isDefinition(path)) return path.startsWith('agents/') ? 5 : 6;
  if (path.includes('/bylaw/checks/')) return 0;
  if (path.endsWith('/bylaw/guard.cjs')) return 1;
  if (path.endsWith('/bylaw/rules.json')) return 2;
  if (path === GUARD) return 3;
  return path.endsWith('.sh') || (path.startsWith('extensions/') && /\.[jt]s$/.test(path)) ? 4 : 0;
}

/** A file that exists keeps its mode. */
function replacement(found: Entry, content: string | Uint8Array, newMode: number): FileEntry {
  return { kind: 'file', bytes: toBytes(content), mode: found.kind === 'file' ? found.mode : newMode };
}

function writeStep({ file, found, isSameContent }: WantedFile, umask: number): Step {
  const { path, content, mode } = file;
  if (found.kind !== 'file') return { path, before: NONE, after: replacement(NONE, content, mode & ~umask) };
  const after = replacement(found, isSameContent ? found.bytes : content, mode);
  if (!hasRightMode(path, found, isExecutable(file))) after.mode = withRunBit(found.mode, isExecutable(file));
  return { path, before: found, after };
}

/** Removes files, then each folder that they or those already `gone` leave empty. Of a link, only the link goes. */
function removalSteps(dir: string, paths: readonly string[], gone: readonly string[]): Step[] {
  const step = (path: string): Step => ({ path, before: readEntry(join(dir, path), false), after: NONE });
  const folders = unique([...paths, ...gone].flatMap(parentsOf))
    .sort()
    .reverse()
    .map(step);
  return [
    ...paths.map(step).sort((left, right) => rank(right) - rank(left)),
    ...folders.filter(({ before }) => before.kind === 'folder'),
  ];
}

function nextRecord({ target, files, orphans, owned, settings }: DriftScan): ApplyRecord {
  const wanted = files.map(({ file, found, isSameContent }): OwnedFile => {
    const { path, content } = file;
    const [previous] = owned.get(path) ?? [];
    const hash = sha256(content);
    const isAdopted = previous === undefined ? isSameContent && found.kind === 'file' : previous.adopted;
    const same = previous?.sha256 === hash ? previous : undefined;
    const hasParts = target.client === 'claude' && isDefinition(path) && file.origin?.[0] !== 'files';
    return {
      path,
      sha256: hash,
      meaning: same ? same.meaning : wantedDigest(target.client, file),
      parts: hasParts ? (same?.parts ?? partsOf(wantedMeaning(target.client, file))) : undefined,
      executable: isExecutable(file) || undefined,
      adopted: isAdopted || undefined,
      registered: previous?.registered,
    };
  });
  return {
    version: 1,
    policy: target.policy.name,
    target: target.client,
    files: [...wanted, ...orphans.map(({ record }) => record).filter((record) => record !== undefined)],
    ...(settings?.ownership ?? { settings: [], keep: [] }),
  };
}

/** Undefined if the record stays as it is. */
export function recordStep({ record: old, recordEntry }: DriftScan, record: ApplyRecord): Step | undefined {
  if (canonical(record) === canonical(old)) return undefined;
  return {
    path: RECORD,
    before: recordEntry,
    after: replacement(recordEntry, jsonText(record), 0o644 & ~process.umask()),
  };
}

export function plan(scan: DriftScan): Plan {
  const { target, files, orphans, owned, settings } = scan;
  const umask = process.umask();
  const writes = files
    .filter(({ finding }) => finding !== undefined)
    .map((file) => writeStep(file, umask))
    .sort((left, right) => rank(left) - rank(right));
  const written = new Set(writes.map(({ path }) => path));
  const parents = new Set([...written].flatMap(parentsOf));

  // A file that becomes a folder, or the reverse, has to go first.
  const removed = orphans.filter(({ finding }) => isChange(finding)).map(({ finding }) => finding.path);
  const isInTheWay = (path: string): boolean =>
    parents.has(path) || parentsOf(path).some((above) => written.has(above));
  const remove = (paths: string[], gone: string[] = []): Step[] =>
    removalSteps(target.dir, paths, gone).filter(({ path, before }) => before.kind !== 'folder' || !parents.has(path));
  const early = removed.filter(isInTheWay);
  const folders = [...parents]
    .filter((path) => early.includes(path) || !existsSync(join(target.dir, path)))
    .sort()
    .map((path): Step => ({ path, before: NONE, after: { kind: 'folder', mode: 0o777 & ~umask } }));

  const steps = [...remove(early), ...folders, ...writes];
  if (settings !== undefined && settings.differences.length > 0) {
    const after = replacement(settings.found, printSettings(settings.merged), 0o644 & ~umask);
    steps.push({ path: SETTINGS, before: settings.found, after });
  }
  const gone = [...owned.keys()].filter(
    (path) =>
      !written.has(path) && !isInTheWay(path) && !existsSync(join(target.dir, path)) && !isBehindLink(target.dir, path),
  );
  steps.push(
    ...remove(
      removed.filter((path) => !isInTheWay(path)),
      gone,
    ),
  );
  const record = nextRecord(scan);
  const last = recordStep(scan, record);
  return { steps: last === undefined ? steps : [...steps, last], record };
}
