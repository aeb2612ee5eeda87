// Reads an installed folder as the client does: its hooks, its agents and its skills.
import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { readFrontmatter } from '../clients/claude/facts/frontmatter.ts';
import { findSettingsProblems } from '../clients/claude/facts/settings.ts';
import type { InstallKind } from '../output/hook-script.ts';
import { errorCode, isObject, type JsonObject } from '../util/data.ts';

/** The files of a folder, by paths with forward slashes. Only what is asked for is ever read. */
export interface Folder {
  read(path: string): Buffer | undefined;
  /** Every file below a subfolder. */
  list(subfolder: string): string[];
}

export interface Settings {
  path: string;
  value: JsonObject;
  /** Why the client ignores the whole file. */
  fault?: string;
}

export interface Definition {
  path: string;
  frontmatter: JsonObject;
}

export function folderAt(root: string): Folder {
  function list(inside: string, ancestors: readonly string[]): string[] {
    const path = join(root, inside);
    const stats = existsSync(path) ? statSync(path) : undefined;
    if (!stats?.isDirectory()) return stats?.isFile() ? [inside] : [];
    const real = realpathSync(path);
    if (ancestors.includes(real)) return [];
    return readdirSync(path)
      .sort()
      .flatMap((name) => list(`${inside}/${name}`, [...ancestors, real]));
  }
  return {
    list: (subfolder) => list(subfolder, []),
    read(path: string): Buffer | undefined {
      try {
        return readFileSync(join(root, path));
      } catch (error) {
        if (['ENOENT', 'ENOTDIR', 'EISDIR'].includes(errorCode(error) ?? '')) return undefined;
        throw error;
      }
    },
  };
}

export function textAt(folder: Folder, path: string): string | undefined {
  return folder
    .read(path)
    ?.toString()
    .replace(/^\ufeff/, '');
}

export function parseObject(text: string | undefined): JsonObject | undefined {
  try {
    const value: unknown = JSON.parse(text ?? '');
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** The file that registers the guards for the whole session. */
export function hooksFileOf(home: InstallKind): string {
  return home === 'plugin' ? 'hooks/hooks.json' : 'settings.json';
}

export function readSettings(folder: Folder, path: string): Settings {
  const value = parseObject(textAt(folder, path)?.trim() || '{}');
  if (value === undefined) return { path, value: {}, fault: 'it is not a JSON object' };
  return { path, value, fault: findSettingsProblems(value).find(({ dropsFile }) => dropsFile)?.message };
}

export function frontmatterAt(folder: Folder, path: string): JsonObject | undefined {
  return readFrontmatter(textAt(folder, path) ?? '')?.values;
}

export function readAgents(folder: Folder): Definition[] {
  return folder.list('agents').flatMap((path) => {
    const frontmatter = path.endsWith('.md') ? frontmatterAt(folder, path) : undefined;
    return typeof frontmatter?.name === 'string' ? [{ path, frontmatter }] : [];
  });
}
