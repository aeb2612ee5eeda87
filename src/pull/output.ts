// What a policy gives for the Claude folder, indexed once for all the changes that look at it.
import { SETTINGS } from '../clients/claude/facts/settings.ts';
import { type Folder, folderOf, readSettings } from '../clients/claude/folder.ts';
import type { Compiled } from '../compile.ts';
import { unitsOf } from '../install/settings/units.ts';
import { filesIn, type OutputFile } from '../output/file.ts';
import type { JsonObject } from '../util/data.ts';

export interface Output {
  compiled: Compiled;
  folder: Folder;
  files: Map<string, OutputFile>;
  settings: JsonObject;
  settingHashes: Set<string>;
}

export function hashesIn(settings: unknown): Set<string> {
  return new Set(unitsOf(settings).map(({ sha256 }) => sha256));
}

export function outputOf(compiled: Compiled): Output {
  const files = filesIn('claude', compiled.files);
  const folder = folderOf(files);
  const settings = readSettings(folder, SETTINGS).data;
  return {
    compiled,
    folder,
    files: new Map(files.map((file) => [file.path, file])),
    settings,
    settingHashes: hashesIn(settings),
  };
}
