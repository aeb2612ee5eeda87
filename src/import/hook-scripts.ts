// Brings along the scripts that hooks run, and finds the hooks that cannot work.

import { existsSync } from 'node:fs';
import { dirname, join, posix, relative, sep } from 'node:path';
import { STATE_NAMES } from '../clients/claude/folder.ts';
import type { Code } from '../diagnostics/catalogue.ts';
import type { Diagnostic, Position } from '../diagnostics/types.ts';
import { decodeText } from '../util/decode.ts';
import { isInside } from '../util/paths.ts';
import { realPath } from '../util/system.ts';
import { type Folder, filesAt, hasEntry, readFound } from './folder.ts';
import { type HookCommand, type ScriptUse, scriptsRunBy } from './hook-commands.ts';
import { placeOf, SCRIPT_PLACES } from './places.ts';
import { finding, positionIn } from './source-text.ts';
import type { FolderFile, InstallScope } from './types.ts';

export interface Surroundings {
  folder: Folder;
  scope: InstallScope;
  /** The Claude folder as it was given, absolute. */
  dir: string;
  home: string;
}

/** `inside` is a path in the Claude folder. `onDisk` is absent if it depends on where the client is started. */
interface Resolved {
  inside?: string;
  onDisk?: string;
}

const INPUT_VARIABLE =
  /(?:\$\{?|environ(?:\.get\(|\[)["']|getenv\(["']|process\.env\.)((?:CLAUDE_)?TOOL_(?:INPUT|NAME|OUTPUT|RESULT)\w*|CLAUDE_FILE_PATHS?)\b/;

function resolveScript({ folder, scope, dir, home }: Surroundings, { base, path }: ScriptUse): Resolved {
  const within = (inside: string, isCertain: boolean): Resolved => {
    const normal = posix.normalize(inside);
    return { inside: normal.startsWith('../') ? undefined : normal, onDisk: isCertain ? join(dir, normal) : undefined };
  };
  const [, underClaude] = /^\.claude\/(.+)/s.exec(posix.normalize(path)) ?? [];
  if (base === 'config') return scope === 'user' ? within(path, true) : {};
  if (base === 'project') {
    if (underClaude !== undefined) return within(underClaude, scope === 'project');
    return scope === 'project' ? { onDisk: join(dirname(dir), path) } : {};
  }
  if (base === 'home' && underClaude !== undefined && scope === 'user') return within(underClaude, true);
  const onDisk = base === 'home' ? join(home, path) : path;
  const root = [dir, folder.root].find((candidate) => isInside(onDisk, candidate));
  return root === undefined ? { onDisk } : within(relative(root, onDisk).replaceAll(sep, '/'), true);
}

/** A variable that the client never sets, and that the text does not set either. */
function unsetInput(text: string): { name: string; offset: number } | undefined {
  const match = INPUT_VARIABLE.exec(text);
  const name = match?.[1];
  if (name === undefined || new RegExp(`\\b${name}=|\\bread\\b.{0,200} ${name}\\b`).test(text)) return undefined;
  // A script that also reads stdin has the variable only as a fallback.
  return /stdin|\$\(cat\)/i.test(text) ? undefined : { name, offset: match?.index ?? 0 };
}

function inputFinding(path: string, position: Position, name: string): Diagnostic {
  const message = `The client never sets ${name}, so this hook does not see the call.`;
  const hint = 'Read the JSON on stdin, such as with: jq -r .tool_input.file_path';
  return finding('input-from-environment', path, position, message, hint);
}

function fetchScript({ folder }: Surroundings, path: string, files: Map<string, FolderFile>): void {
  const place = placeOf(path);
  const isOffLimits = [...STATE_NAMES, 'plugins', 'skills', 'settings.json'].includes(place) || path.endsWith('.md');
  if (files.has(path) || isOffLimits || !hasEntry(join(folder.root, path))) return;
  const isNewPlace = SCRIPT_PLACES.includes(place) && !folder.visits.has(realPath(join(folder.root, place)));
  const libraries = isNewPlace ? filesAt(folder, place, true) : [];
  const script = libraries.some((found) => found.path === path) ? [] : filesAt(folder, path, true);
  const found = [...libraries, ...script.filter((one) => one.path === path)];
  for (const file of readFound(folder, found)) files.set(file.path, file);
}

function commandFindings(around: Surroundings, hook: HookCommand, files: Map<string, FolderFile>): Diagnostic[] {
  const { path: file, locate } = hook.owner.source;
  const atCommand = (code: Code, message: string, hint: string): Diagnostic[] => [
    finding(code, file, locate(hook.path), message, hint),
  ];
  const uses = scriptsRunBy(hook);
  const input = unsetInput(hook.command);
  const scripts = uses.flatMap((use) => {
    const { inside, onDisk } = resolveScript(around, use);
    if (inside !== undefined) fetchScript(around, inside, files);
    if (hook.args !== undefined && use.base === 'home') {
      const message = 'With "args" no shell reads the command, so "~" and $HOME are not expanded.';
      return atCommand('dead-hook', message, 'Write it as one "command" without "args".');
    }
    if (onDisk !== undefined && !use.isOptional && !existsSync(onDisk)) {
      const message = `This runs ${inside ?? onDisk}, which is not there.`;
      return atCommand('missing-script', message, 'Add the script, or remove the hook.');
    }
    const script = inside === undefined ? undefined : files.get(inside);
    if (script === undefined) return [];
    if (use.isDirect && !script.executable && process.platform !== 'win32') {
      const message = `${script.path} has no run bit, so this hook fails, and blocks nothing.`;
      return atCommand('dead-hook', message, 'Run "chmod +x" on it and on its copy beside the policy.');
    }
    const text = decodeText(script.bytes) ?? '';
    const unset = unsetInput(text);
    const isSetByHook = unset !== undefined && hook.command.includes(`${unset.name}=`);
    return unset && !isSetByHook ? [inputFinding(script.path, positionIn(text, unset.offset), unset.name)] : [];
  });
  return [...scripts, ...(input ? [inputFinding(file, locate(hook.path), input.name)] : [])];
}

/** Returns the scripts that are not yet among `imported`. */
export function followHooks(around: Surroundings, hooks: HookCommand[], imported: FolderFile[]): FolderFile[] {
  const files = new Map(imported.map((file) => [file.path, file]));
  const known = files.size;
  for (const hook of hooks) around.folder.notes.diagnostics.push(...commandFindings(around, hook, files));
  return [...files.values()].slice(known);
}
