// The files that a record lists and the policy no longer wants. The record alone is not enough to delete one.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { SETTINGS } from '../clients/claude/folder.ts';
import { NOTICE_START } from '../output/file.ts';
import { GUARD_SCRIPT, HOOKS_FOLDER } from '../output/hook-script.ts';
import { escapeRegex } from '../util/escape.ts';
import { realPath } from '../util/system.ts';
import { type FileEntry, isLink, readEntry } from './entry.ts';
import { hasRecordedContent, leadsToPrivate } from './files.ts';
import { ADOPTED_NOTE, type Finding } from './finding.ts';
import { writtenBehindLinks } from './journal.ts';
import { isMarkdown } from './meaning.ts';
import type { OwnedFile } from './record.ts';
import type { Site } from './site.ts';

export interface Orphan {
  /** It is `unmanaged` if the file stays. */
  finding: Finding;
  /** Set if it stays ours, to be removed once nothing uses it. */
  record?: OwnedFile;
}

/** Whether some command in `text` names the installed file. */
export function mentions(text: string, path: string): boolean {
  return text.includes(path) && new RegExp(`/${escapeRegex(path)}(?![\\w./-])`).test(text);
}

/** Whether `isUsed` holds for the file, or for a generated script that needs it. */
export function isNeeded(path: string, paths: readonly string[], isUsed: (path: string) => boolean): boolean {
  const isScript = (other: string): boolean => other.startsWith(`${HOOKS_FOLDER}/`) && other.endsWith('.sh');
  const isSupport =
    path.startsWith(`${HOOKS_FOLDER}/`) && (!isScript(path) || path === `${HOOKS_FOLDER}/${GUARD_SCRIPT}`);
  // A command that names an agent's file is no reason to keep the agent.
  return (!isMarkdown(path) && isUsed(path)) || (isSupport && paths.filter(isScript).some(isUsed));
}

export function isBehindLink(dir: string, path: string): boolean {
  return realPath(dirname(join(dir, path))) !== dirname(join(realPath(dir), path));
}

/** `commands` is the text of every hook that stays registered. */
export function findOrphans(site: Site, owned: ReadonlyMap<string, OwnedFile[]>, commands: string): Orphan[] {
  const { dir, files, inputs } = site;
  const wanted = new Set([...files.map(({ path }) => path), ...(site.settings ? [SETTINGS] : [])]);
  const present = [...owned].flatMap(([path, records]) => {
    const found = wanted.has(path) ? undefined : readEntry(join(dir, path));
    return found?.kind === 'file' && !leadsToPrivate(dir, path) ? [{ path, records, found }] : [];
  });
  if (present.length === 0) return [];

  const wantedPlaces = new Set(
    [...wanted]
      .map((path) => join(dir, path))
      .filter(existsSync)
      .map((path) => realPath(path)),
  );
  const inputPlaces = new Set([...inputs].map((path) => realPath(path)));
  const linked = writtenBehindLinks(dir);
  const paths = present.map(({ path }) => path);

  const judge = (path: string, records: OwnedFile[], found: FileEntry): Orphan[] => {
    const place = realPath(join(dir, path));
    const stays = (reason: string, record?: OwnedFile): Orphan[] => [
      {
        finding: { path, state: 'unmanaged', message: `The policy no longer has it, but ${reason}`, isWarning: true },
        record,
      },
    ];
    // On a disk that ignores case, the old spelling of a name is the wanted file.
    if (wantedPlaces.has(place) && !isLink(join(dir, path))) return [];
    if (inputPlaces.has(place)) return stays('reads it as a source, so it stays.');
    if (isBehindLink(dir, path) && !linked.has(place) && !found.bytes.includes(NOTICE_START))
      return stays(
        `it lies behind a symbolic link, at ${place}, and bylaw is not known to have written it, so it stays.`,
      );
    if (isNeeded(path, paths, (used) => mentions(commands, used)))
      return stays('a command in settings.json still needs it, so it stays.', records[0]);
    if (!records.some((record) => hasRecordedContent(site, found, record)))
      return [{ finding: { path, state: 'edited', message: 'Was changed here, and the policy no longer has it.' } }];
    const message = `The policy no longer has it.${records[0]?.adopted ? ADOPTED_NOTE : ''}`;
    return [{ finding: { path, state: 'orphaned', message } }];
  };
  return present.flatMap(({ path, records, found }) => judge(path, records, found));
}
