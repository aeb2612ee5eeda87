import { existsSync, mkdirSync, mkdtempSync, renameSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { UserError } from '../../diagnostics/user-error.ts';
import type { OutputFile } from '../../output/file.ts';
import { unique } from '../../util/data.ts';
import { parentsOf } from '../../util/paths.ts';
import { causeOf } from '../../util/system.ts';
import type { Difference } from './compare.ts';

function writeTree(folder: string, files: readonly OutputFile[]): void {
  mkdirSync(folder);
  for (const parent of unique(files.flatMap(({ path }) => parentsOf(path)))) mkdirSync(`${folder}/${parent}`);
  for (const { path, content, mode } of files) writeFileSync(`${folder}/${path}`, content, { mode });
}

function removeEmptyFolders(folder: string, paths: readonly string[]): void {
  for (const parent of unique(paths.flatMap(parentsOf)).sort((left, right) => right.length - left.length)) {
    try {
      rmdirSync(join(folder, parent));
    } catch {
      // It holds other files.
    }
  }
}

/** Moves the old files out and the staged ones in, and moves everything back if a step fails. */
function swap(folder: string, stage: string, outgoing: readonly string[], incoming: readonly string[]): void {
  const moves: [string, string][] = [];
  const move = (from: string, to: string): void => {
    mkdirSync(dirname(to), { recursive: true });
    renameSync(from, to);
    moves.push([from, to]);
  };
  try {
    for (const [index, path] of outgoing.entries()) move(join(folder, path), join(stage, `old-${index}`));
    removeEmptyFolders(folder, outgoing);
    for (const path of incoming) move(join(stage, 'new', path), join(folder, path));
  } catch (error) {
    for (const [from, to] of moves.toReversed()) move(to, from);
    removeEmptyFolders(folder, incoming);
    throw error;
  }
}

/** Brings the output folder up to date, or leaves it as it was. Stray files stay. */
export function writeOutput(folder: string, differences: readonly Difference[]): void {
  const files = differences.flatMap((difference) => ('wanted' in difference ? [difference.wanted] : []));
  const outgoing = differences.filter(({ state }) => state !== 'missing' && state !== 'stray').map(({ path }) => path);
  if (files.length + outgoing.length === 0) return;
  let stage: string | undefined;
  try {
    const isNew = !existsSync(folder);
    mkdirSync(dirname(folder), { recursive: true });
    stage = mkdtempSync(join(isNew ? dirname(folder) : folder, '.bylaw-stage-'));
    writeTree(join(stage, 'new'), files);
    if (isNew) renameSync(join(stage, 'new'), folder);
    else
      swap(
        folder,
        stage,
        outgoing,
        files.map(({ path }) => path),
      );
  } catch (error) {
    throw new UserError(
      `Cannot write to ${folder}: ${causeOf(error)}.`,
      'It is as it was. Mend the cause and run gen again.',
    );
  } finally {
    if (stage !== undefined) rmSync(stage, { recursive: true, force: true });
  }
}
