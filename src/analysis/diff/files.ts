import { posix } from 'node:path';
import { SETTINGS } from '../../clients/claude/facts/settings.ts';
import { type Copy, copiesOf } from '../../model/copies.ts';
import type { Model } from '../../model/model.ts';
import { getOwn } from '../../util/data.ts';
import { toBytes } from '../../util/decode.ts';
import { type Change, change, type Pair, pairUp } from './change.ts';
import type { Comparison } from './comparison.ts';
import { at } from './place.ts';
import { settingsFiles } from './settings.ts';

/** Text for the model or for people, and pictures. Any other file may be a script, its library or its data. */
const DOCUMENTS = [
  /^(agents|commands|docs|output-styles|rules|skills)\/.*\.md$/s,
  /^[^/]+\.md$/,
  /(^|\/)(README|LICEN[CS]E|CHANGELOG|NOTICE)(\.(md|txt))?$/,
  /\.(png|jpe?g|gif|webp|ico|pdf)$/i,
  /^keybindings\.json$/,
];

/** `commands` is the text of every hook. A hook may run a file whatever its name. */
function isDocument({ path, executable }: Copy, commands: string): boolean {
  return !executable && !commands.includes(path) && DOCUMENTS.some((pattern) => pattern.test(path));
}

/** Every copied file but the definitions and settings, which are compared field by field. */
function copiedFiles({ project, definitions, copies }: Model, settings: string[]): Copy[] {
  const supporting = definitions.flatMap(({ kind, name, file, path, isCopy }) => {
    const source = kind === 'skill' && !isCopy ? getOwn(project.policy.skills, name)?.files : undefined;
    return source === undefined ? [] : copiesOf(project, source, posix.dirname(file), path);
  });
  const compared = new Set([...settings, ...definitions.map(({ file }) => file)]);
  return [...copies, ...supporting].filter(({ path }) => !compared.has(path));
}

function skillFolder(path: string): string {
  return /^skills\/[^/]+\//.exec(path)?.[0] ?? '';
}

/** The old files by the path that they should have now: a skill takes its files along when it is renamed or removed. */
function expectedFiles({ before, after, skills }: Comparison, settings: string[]): Map<string, Copy> {
  const usedByHooks = new Set(JSON.stringify(after.hooks.map(({ handler }) => handler)).match(/skills\/[^/"]+\//g));
  const moves = new Map<string, string | undefined>();
  for (const pair of skills.values()) {
    const folder = skillFolder(pair.before?.file ?? '');
    if (folder !== '' && !usedByHooks.has(folder)) moves.set(folder, pair.after && skillFolder(pair.after.file));
  }
  const files = new Map<string, Copy>();
  for (const copy of copiedFiles(before, settings)) {
    const folder = skillFolder(copy.path);
    const moved = moves.has(folder) ? moves.get(folder) : folder;
    if (moved !== undefined) files.set(moved + copy.path.slice(folder.length), copy);
  }
  return files;
}

export function fileChanges(comparison: Comparison): Change[] {
  const { before, after } = comparison;
  const settings = settingsFiles(before, after).filter((file) => file !== SETTINGS);
  const commands = JSON.stringify([...before.hooks, ...after.hooks].map(({ handler }) => handler));
  const files = new Map(copiedFiles(after, settings).map((copy) => [copy.path, copy]));
  function changesOf({ name, before: old, after: now }: Pair<Copy>): Change[] {
    const direction = [old, now].every((copy) => copy === undefined || isDocument(copy, commands))
      ? 'other'
      : 'widening';
    if (old === undefined) return change(direction, `new file ${name}`);
    if (now === undefined) return change(direction, `${name} is gone`);
    if (!toBytes(old.bytes).equals(now.bytes)) return change(direction, `${name} changed`);
    if (old.executable === now.executable) return [];
    return change(direction, `${name} is ${now.executable ? 'now' : 'no longer'} executable`);
  }
  return pairUp(expectedFiles(comparison, settings), files, []).flatMap((pair) =>
    at((pair.after ?? pair.before)?.origin ?? [], changesOf(pair)),
  );
}
