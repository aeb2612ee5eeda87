// The settings files that Claude Code reads together with the target's.

import { homedir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import type { SettingsSource } from '../../clients/claude/facts/hook-switches.ts';
import { DROP_INS, MANAGED_FOLDERS, MANAGED_SETTINGS } from '../../clients/claude/facts/managed.ts';
import { LOCAL_SETTINGS, SETTINGS } from '../../clients/claude/facts/settings.ts';
import { folderAt, readSettings, type Settings } from '../../clients/claude/folder.ts';
import { getOwn, type JsonObject } from '../../util/data.ts';
import { isSamePath } from '../../util/system.ts';
import { type InstallTarget, type OtherFolders, userFolder } from '../target.ts';

export interface SettingsFile extends Settings {
  source: SettingsSource;
}

/** A Claude folder elsewhere may be meant for another machine, so this machine's managed settings are left out. */
export function managedFolder({ dir, policy }: InstallTarget): string | undefined {
  if (process.env.BYLAW_MANAGED_DIR) return resolve(process.env.BYLAW_MANAGED_DIR);
  const checked = policy.scope === 'user' ? [dir, userFolder('claude')] : [userFolder('claude')];
  if (checked.some((folder) => !isSamePath(folder, join(homedir(), '.claude')))) return undefined;
  return getOwn(MANAGED_FOLDERS, process.platform) ?? MANAGED_FOLDERS.linux;
}

/** Undefined if Claude Code would not load the file either. In a managed file it skips only the invalid field. */
function loadedSettings(source: SettingsSource, dir: string, name: string): SettingsFile | undefined {
  try {
    const { data, problem } = readSettings(folderAt(dir), name);
    return problem === undefined || source === 'managed' ? { path: join(dir, name), data, source } : undefined;
  } catch {
    return undefined;
  }
}

/** The settings files of a managed folder, in the order in which they are merged. */
export function managedSettingsNames(folder: string): string[] {
  const dropIns = folderAt(folder)
    .list(DROP_INS)
    .filter((path) => /^[^/]+\/[^./][^/]*\.json$/.test(path));
  return [MANAGED_SETTINGS, ...dropIns.sort()];
}

function managedSettings(target: InstallTarget): (SettingsFile | undefined)[] {
  const folder = managedFolder(target);
  if (folder === undefined) return [];
  return managedSettingsNames(folder).map((name) => loadedSettings('managed', folder, name));
}

/** A later file overrides an earlier one. `data` is that of the target's own settings.json. */
export function settingsFiles(
  target: InstallTarget,
  data: JsonObject,
  { user, project }: OtherFolders,
): SettingsFile[] {
  const { dir, policy } = target;
  // ~/.claude is the project folder of a session that starts at home.
  const isProjectFolder = policy.scope === 'project' || basename(dir) === '.claude';
  const local = isProjectFolder ? loadedSettings('project', dir, LOCAL_SETTINGS) : undefined;
  return [
    ...user.map((folder) => loadedSettings('user', folder, SETTINGS)),
    { path: SETTINGS, data, source: policy.scope },
    local && { ...local, path: LOCAL_SETTINGS },
    ...[SETTINGS, LOCAL_SETTINGS].flatMap((name) => project.map((folder) => loadedSettings('project', folder, name))),
    ...managedSettings(target),
  ].filter((file) => file !== undefined);
}
