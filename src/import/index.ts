import { readdirSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { PLUGIN_HOOKS, PLUGIN_MANIFEST } from '../clients/claude/facts/settings.ts';
import { isPersonal, STATE_NAMES } from '../clients/claude/folder.ts';
import { type Diagnostic, diagnostic } from '../diagnostics/types.ts';
import { UserError } from '../diagnostics/user-error.ts';
import { jsonOf, readEntry } from '../install/entry.ts';
import { OWN_FOLDER, RECORD, recordSchema } from '../install/record.ts';
import { isInHooksFolder } from '../install/registered.ts';
import type { InstallKind } from '../output/hook-script.ts';
import { decodeText } from '../util/decode.ts';
import { maskSecrets } from '../util/secrets.ts';
import { causeOf, isSamePath } from '../util/system.ts';
import { compareText } from '../util/words.ts';
import { compileUntilStable, locateWarnings } from './compile-until-stable.ts';
import { readAgents, readSkills } from './definitions.ts';
import {
  COPIED_PLACES,
  filesAt,
  leaveOut,
  openFolder,
  PLACES,
  PRIVATE,
  placeOf,
  readFound,
  type SourceFolder,
} from './folder.ts';
import { hookCommandsOf, importHookScripts } from './hooks.ts';
import { policyNameFrom } from './name.ts';
import { isPlugin, readPlugin, remainingFiles } from './plugin.ts';
import { readSettings } from './settings.ts';
import { secretDiagnostics, WHOLE_FILE } from './source-text.ts';
import { type Suggestion, suggestCapabilities } from './suggestions.ts';
import type { Draft, FolderFile, InstallScope, LeftOut, Notes } from './types.ts';

export interface ImportRequest {
  /** The Claude folder, absolute. */
  dir: string;
  exclude: readonly string[];
  home: string;
  /** The folder that Claude Code uses for user scope. */
  userDir: string;
}

export interface Imported extends Notes {
  name: string;
  scope: InstallScope;
  isPlugin: boolean;
  /** The policy. */
  text: string;
  /** What the policy reads, with paths relative to it. */
  files: FolderFile[];
  /** The folders among those that it copies whole. */
  folders: string[];
  /** The folders that were read, with links resolved. */
  configuration: string[];
  counts: { agents: number; skills: number; hooks: number; settings: number; files: number };
  suggestions: Suggestion[];
}

function namesIn(dir: string): string[] {
  let names: string[];
  try {
    names = readdirSync(dir);
  } catch (error) {
    throw new UserError(`Cannot read ${dir}: ${causeOf(error)}.`, 'Name your Claude folder with --dir.');
  }
  if (names.some((name) => PLACES.includes(name)) || isPlugin(dir)) return names;
  const hint = names.includes('.claude')
    ? `Did you mean --dir ${join(dir, '.claude')}?`
    : 'Name your Claude folder with --dir, or start from nothing with "bylaw init".';
  throw new UserError(`${dir} has no agents, skills, commands, rules, hooks or settings.json.`, hint);
}

function kindOf(dir: string, userDirs: readonly string[]): InstallKind {
  if (userDirs.some((userDir) => isSamePath(userDir, dir))) return 'user';
  if (basename(dir) === '.claude') return 'project';
  return isPlugin(dir) ? 'plugin' : 'user';
}

/** The name of the policy that was applied to the folder, if any. */
function ownerOf(dir: string): string | undefined {
  return recordSchema.safeParse(jsonOf(readEntry(join(dir, RECORD)))).data?.policy;
}

/** Never the name of the folder's owner: two policies of one name would remove each other's files. */
function nameFor(dir: string, scope: InstallScope, owner: string | undefined): string {
  const name = scope === 'user' ? 'personal' : (policyNameFrom(basename(dirname(dir))) ?? 'project');
  return name === owner ? `${name}-imported` : name;
}

function generatedDiagnostics(owner: string | undefined, copies: readonly FolderFile[]): Diagnostic[] {
  const guard = copies.find(({ path }) => isInHooksFolder(path));
  if (guard === undefined && owner === undefined) return [];
  const message = [
    owner === undefined ? 'bylaw generated this folder.' : `The policy "${owner}" was applied to this folder.`,
    ...(guard ? ['Its guards are imported as plain hooks and files: they still apply, but are not capabilities.'] : []),
  ].join(' ');
  const takeOver = owner === undefined ? '' : ` If it is lost, delete ${RECORD}, so that the new one may be applied.`;
  const hint = `Keep that policy, and copy into it what you need from this one.${takeOver}`;
  return [diagnostic('generated-folder', guard?.path ?? RECORD, WHOLE_FILE, message, hint)];
}

function strayHooksDiagnostics(copies: readonly FolderFile[]): Diagnostic[] {
  if (!copies.some(({ path }) => path === PLUGIN_HOOKS)) return [];
  const message = 'Claude Code reads this file only in a plugin, so here its hooks do not run.';
  const hint = `Move them to "hooks" in the policy. If the folder is a plugin, add ${PLUGIN_MANIFEST} and import again.`;
  return [diagnostic('dead-hook', PLUGIN_HOOKS, WHOLE_FILE, message, hint)];
}

function listUnread(folder: SourceFolder, names: string[], files: FolderFile[]): void {
  const read = new Set([...PLACES, ...[...files, ...folder.notes.leftOut].map(({ path }) => placeOf(path))]);
  const taken = new Set([...folder.taken.values()].map(placeOf));
  for (const name of names.filter((one) => !read.has(one) && !taken.has(one))) {
    const isState = STATE_NAMES.includes(name) && name !== OWN_FOLDER;
    leaveOut(folder, name, isPersonal(name) || isState ? PRIVATE : 'not read');
  }
}

function maskAndSort(diagnostics: Diagnostic[]): Diagnostic[] {
  const masked = diagnostics.map(({ sourceLine, message, hint, ...rest }) => ({
    ...rest,
    sourceLine: maskSecrets(sourceLine),
    message: maskSecrets(message),
    hint: maskSecrets(hint),
  }));
  // Several hooks may run one broken script.
  return [...new Map(masked.map((one) => [JSON.stringify(one), one])).values()].sort(
    (left, right) => compareText(left.file, right.file) || left.line - right.line || left.column - right.column,
  );
}

function sortLeftOut(leftOut: LeftOut[], files: FolderFile[]): LeftOut[] {
  const imported = new Set(files.map(({ path }) => path));
  const byPath = new Map(leftOut.filter(({ path }) => !imported.has(path)).map((one) => [one.path, one]));
  return [...byPath.values()].sort((left, right) => compareText(left.path, right.path));
}

function filesOf({ definitions, copies }: Draft): FolderFile[] {
  return [...definitions.flatMap(({ file, supporting }) => [file, ...supporting]), ...copies];
}

function countsOf({ definitions, settings, copies }: Draft): Imported['counts'] {
  const agents = definitions.filter(({ section }) => section === 'agents').length;
  return {
    agents,
    skills: definitions.length - agents,
    hooks: settings ? hookCommandsOf(settings).filter(({ path }) => path[0] === 'hooks').length : 0,
    settings: Object.keys(settings?.values ?? {}).filter((key) => key !== 'hooks').length,
    files: definitions.reduce((sum, { supporting }) => sum + supporting.length, copies.length),
  };
}

/** Reads a Claude folder into a policy that compiles. It writes nothing and runs nothing. */
export function importFolder({ dir, exclude, home, userDir }: ImportRequest): Imported {
  const names = namesIn(dir);
  const notes: Notes = { diagnostics: [], leftOut: [] };
  const folder = openFolder(realpathSync.native(dir), exclude, notes);
  const kind = kindOf(dir, [userDir, join(home, '.claude')]);
  const scope = kind === 'project' ? 'project' : 'user';
  const plugin = kind === 'plugin' ? readPlugin(folder) : undefined;
  const owner = ownerOf(dir);
  const agents = readAgents(folder);
  const skills = readSkills(folder, plugin !== undefined);
  const copied = plugin
    ? remainingFiles(folder, names)
    : readFound(
        folder,
        COPIED_PLACES.flatMap((place) => filesAt(folder, place)),
      );
  const draft: Draft = {
    name: plugin?.name ?? nameFor(dir, scope, owner),
    scope,
    plugin: plugin?.fields,
    definitions: [...agents.definitions, ...skills.definitions],
    settings: plugin ? plugin.hooks : readSettings(folder),
    copies: [...copied, ...agents.copies, ...skills.copies],
  };
  const hooks = [...draft.definitions, ...(draft.settings ? [draft.settings] : [])].flatMap(hookCommandsOf);
  draft.copies = [...draft.copies, ...importHookScripts({ folder, kind, dir, home }, hooks, filesOf(draft))];

  const { text, files, folders, warnings } = compileUntilStable(draft, notes);
  const imported = filesOf(draft);
  listUnread(folder, names, imported);
  const diagnostics = maskAndSort([
    ...notes.diagnostics,
    ...locateWarnings(draft, warnings),
    ...imported.flatMap(({ path, bytes }) => secretDiagnostics(path, decodeText(bytes) ?? '')),
    ...generatedDiagnostics(owner, draft.copies),
    ...strayHooksDiagnostics(draft.copies),
  ]);
  return {
    name: draft.name,
    scope,
    isPlugin: plugin !== undefined,
    text,
    files,
    folders,
    configuration: [...folder.listed, ...PLACES.map((place) => join(folder.root, place))],
    counts: countsOf(draft),
    suggestions: suggestCapabilities(draft.definitions, warnings),
    diagnostics,
    leftOut: sortLeftOut(notes.leftOut, imported),
  };
}
