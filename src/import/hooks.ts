// Finds the scripts that hooks run, imports them, and reports hooks that cannot work. Nothing is run here.

import { existsSync } from 'node:fs';
import { dirname, join, posix, relative } from 'node:path';
import { handlersIn } from '../clients/claude/facts/hooks.ts';
import { SETTINGS } from '../clients/claude/facts/settings.ts';
import { STATE_NAMES } from '../clients/claude/folder.ts';
import { type Diagnostic, diagnostic, type PolicyPath, type Position } from '../diagnostics/types.ts';
import { type Arg, literalArg, programName } from '../engine/shell/arg.ts';
import { readCommands } from '../engine/shell/commands.ts';
import * as parser from '../engine/shell/parser.ts';
import type { InstallKind } from '../output/hook-script.ts';
import { isObject } from '../util/data.ts';
import { decodeText } from '../util/decode.ts';
import { isInside, withSlashes } from '../util/paths.ts';
import { realPath } from '../util/system.ts';
import { filesAt, hasEntry, placeOf, readFound, SCRIPT_PLACES, type SourceFolder } from './folder.ts';
import { positionIn } from './source-text.ts';
import type { FolderFile, SourceValues } from './types.ts';

interface HookCommand {
  owner: SourceValues;
  /** Of `command`, in the owner's values. */
  path: PolicyPath;
  command: string;
  /** Present in the exec form, which no shell reads. */
  args?: string[];
}

interface ScriptUse {
  /** Where the path starts. A relative one is taken to start at the project. */
  base: 'config' | 'plugin' | 'home' | 'project' | 'root';
  path: string;
  /** It is the program itself, so it must be executable. */
  isDirect: boolean;
  /** The command tests for something first, so the script may be absent on purpose. */
  isOptional: boolean;
}

const INTERPRETER = /^((ba|z|da)?sh|node|python[\d.]*|uvx?|bunx?|deno|npx|tsx|ts-node|ruby|perl|pwsh|source|\.)$/;
const SCRIPT_NAME = /\.((ba|z)?sh|[cm]?[jt]s|py|rb|pl|ps1)$/;

/** The shell reader drops the text of a variable, so the known ones are replaced by placeholders first. */
const PLACEHOLDERS: [RegExp, ScriptUse['base']][] = [
  [/\$\{CLAUDE_CONFIG_DIR(:?-(\$HOME|\$\{HOME\}|~)\/\.claude)?\}|\$CLAUDE_CONFIG_DIR\b/g, 'config'],
  [/\$\{CLAUDE_PROJECT_DIR(:?-(\.|\$PWD))?\}|\$CLAUDE_PROJECT_DIR\b/g, 'project'],
  [/\$\{CLAUDE_PLUGIN_ROOT\}|\$CLAUDE_PLUGIN_ROOT\b/g, 'plugin'],
  [/\$\{HOME\}|\$HOME\b|(?<=^|\s)~(?=\/)/g, 'home'],
];

function withPlaceholders(text: string): string {
  return PLACEHOLDERS.reduce((result, [pattern, base]) => result.replace(pattern, `/%${base}%`), text);
}

function commandAt(owner: SourceValues, path: PolicyPath, handler: unknown): HookCommand[] {
  if (!isObject(handler) || typeof handler.command !== 'string') return [];
  const args = Array.isArray(handler.args)
    ? handler.args.map((arg) => (typeof arg === 'string' ? arg : ''))
    : undefined;
  return [{ owner, path: [...path, 'command'], command: handler.command, args }];
}

/** The commands of the hooks, the status line and the file suggestions. */
export function hookCommandsOf(owner: SourceValues): HookCommand[] {
  const { hooks, statusLine, fileSuggestion } = owner.values;
  const handlers = handlersIn(hooks).flatMap(({ path, handler }) => commandAt(owner, ['hooks', ...path], handler));
  return [
    ...handlers,
    ...commandAt(owner, ['statusLine'], statusLine),
    ...commandAt(owner, ['fileSuggestion'], fileSuggestion),
  ];
}

function pathIn({ kind, text }: Arg): Pick<ScriptUse, 'base' | 'path'> | undefined {
  const placeholder = PLACEHOLDERS.find(([, base]) => text.startsWith(`/%${base}%/`))?.[1];
  const path = placeholder === undefined ? text : text.slice(`/%${placeholder}%/`.length);
  // Any other variable makes the path unknown, which is not the same as missing.
  if (kind !== 'literal' || /[$%]/.test(path)) return undefined;
  if (placeholder !== undefined) return { base: placeholder, path };
  if (text.startsWith('/')) return { base: 'root', path };
  return /^(\.\/)?\.claude\//.test(text) ? { base: 'project', path } : undefined;
}

function isInterpreter(program: Arg | undefined): boolean {
  return program !== undefined && INTERPRETER.test(programName(program));
}

function scriptsRunBy({ command, args }: HookCommand): ScriptUse[] {
  // Each command as typed, and then without each of its wrappers in turn.
  const commands =
    args === undefined
      ? readCommands(withPlaceholders(command), () => parser).commands.map(({ forms }) =>
          forms.map((form) => form.args),
        )
      : [[[command, ...args].map((word) => literalArg(withPlaceholders(word)))]];
  const isOptional = /(^|[\s;&|(!])(test|\[\[?|command -v|which) /.test(command);
  const uses: ScriptUse[] = [];
  for (const forms of commands) {
    const interpreted = forms.find(([program]) => isInterpreter(program));
    const script = interpreted ? interpreted.find(({ text }) => SCRIPT_NAME.test(text)) : forms.at(-1)?.[0];
    const place = script && pathIn(script);
    if (place !== undefined) uses.push({ ...place, isDirect: interpreted === undefined, isOptional });
  }
  return uses;
}

interface ImportContext {
  folder: SourceFolder;
  kind: InstallKind;
  /** The Claude folder as it was given, absolute. */
  dir: string;
  home: string;
}

/** `inside` is a path in the Claude folder. `onDisk` is absent if it depends on where Claude Code is started. */
interface Resolved {
  inside?: string;
  onDisk?: string;
}

const INPUT_VARIABLE =
  /(?:\$\{?|environ(?:\.get\(|\[)["']|getenv\(["']|process\.env\.)((?:CLAUDE_)?TOOL_(?:INPUT|NAME|OUTPUT|RESULT)\w*|CLAUDE_FILE_PATHS?)\b/;

function resolveScript({ folder, kind, dir, home }: ImportContext, { base, path }: ScriptUse): Resolved {
  const within = (inside: string, isCertain: boolean): Resolved => {
    const normal = posix.normalize(inside);
    return { inside: normal.startsWith('../') ? undefined : normal, onDisk: isCertain ? join(dir, normal) : undefined };
  };
  const [, underClaude] = /^\.claude\/(.+)/s.exec(posix.normalize(path)) ?? [];
  if (base === 'config') return kind === 'user' ? within(path, true) : {};
  if (base === 'plugin') return kind === 'plugin' ? within(path, true) : {};
  if (base === 'project') {
    if (underClaude !== undefined && kind !== 'plugin') return within(underClaude, kind === 'project');
    return kind === 'project' ? { onDisk: join(dirname(dir), path) } : {};
  }
  if (base === 'home' && underClaude !== undefined && kind === 'user') return within(underClaude, true);
  const onDisk = base === 'home' ? join(home, path) : path;
  const root = [dir, folder.root].find((candidate) => isInside(onDisk, candidate));
  return root === undefined ? { onDisk } : within(withSlashes(relative(root, onDisk)), true);
}

/** A variable that Claude Code never sets, and that the text does not set either. */
function unsetInput(text: string): { name: string; offset: number } | undefined {
  const match = INPUT_VARIABLE.exec(text);
  const name = match?.[1];
  if (name === undefined || new RegExp(`\\b${name}=|\\bread\\b.{0,200} ${name}\\b`).test(text)) return undefined;
  // A script that also reads stdin has the variable only as a fallback.
  return /stdin|\$\(cat\)/i.test(text) ? undefined : { name, offset: match?.index ?? 0 };
}

function inputDiagnostic(path: string, position: Position, name: string): Diagnostic {
  const message = `Claude Code never sets ${name}, so this hook does not see the call.`;
  const hint = 'Read the JSON on stdin, such as with: jq -r .tool_input.file_path';
  return diagnostic('input-from-environment', path, position, message, hint);
}

function importScript({ folder }: ImportContext, path: string, files: Map<string, FolderFile>): void {
  const place = placeOf(path);
  const isNeverImported = [...STATE_NAMES, 'plugins', 'skills', SETTINGS].includes(place) || path.endsWith('.md');
  if (files.has(path) || isNeverImported || !hasEntry(join(folder.root, path))) return;
  const isNewPlace = SCRIPT_PLACES.includes(place) && !folder.listed.has(realPath(join(folder.root, place)));
  const libraries = isNewPlace ? filesAt(folder, place, true) : [];
  const script = libraries.some((found) => found.path === path) ? [] : filesAt(folder, path, true);
  const found = [...libraries, ...script.filter((one) => one.path === path)];
  for (const file of readFound(folder, found)) files.set(file.path, file);
}

/** Imports a script that a hook runs, and says why it cannot work, if so. */
function checkScript(
  context: ImportContext,
  hook: HookCommand,
  use: ScriptUse,
  files: Map<string, FolderFile>,
): Diagnostic | undefined {
  const { path: file, locate } = hook.owner.source;
  const { inside, onDisk } = resolveScript(context, use);
  if (inside !== undefined) importScript(context, inside, files);
  if (hook.args !== undefined && use.base === 'home') {
    const message = 'With "args" no shell reads the command, so "~" and $HOME are not expanded.';
    return diagnostic('dead-hook', file, locate(hook.path), message, 'Write it as one "command" without "args".');
  }
  if (onDisk !== undefined && !use.isOptional && !existsSync(onDisk)) {
    const message = `This runs ${inside ?? onDisk}, which is not there.`;
    return diagnostic('missing-script', file, locate(hook.path), message, 'Add the script, or remove the hook.');
  }
  const script = inside === undefined ? undefined : files.get(inside);
  if (script === undefined) return undefined;
  if (use.isDirect && !script.executable && process.platform !== 'win32') {
    const message = `${script.path} is not executable, so this hook fails, and blocks nothing.`;
    const hint = 'Run "chmod +x" on it and on its copy beside the policy.';
    return diagnostic('dead-hook', file, locate(hook.path), message, hint);
  }
  const text = decodeText(script.bytes) ?? '';
  const unset = unsetInput(text);
  if (unset === undefined || hook.command.includes(`${unset.name}=`)) return undefined;
  return inputDiagnostic(script.path, positionIn(text, unset.offset), unset.name);
}

/** Returns the scripts that are not yet among `imported`. */
export function importHookScripts(context: ImportContext, hooks: HookCommand[], imported: FolderFile[]): FolderFile[] {
  const files = new Map(imported.map((file) => [file.path, file]));
  const known = files.size;
  const { diagnostics } = context.folder.notes;
  for (const hook of hooks) {
    for (const use of scriptsRunBy(hook)) {
      const found = checkScript(context, hook, use, files);
      if (found !== undefined) diagnostics.push(found);
    }
    const { path, locate } = hook.owner.source;
    const unset = unsetInput(hook.command);
    if (unset !== undefined) diagnostics.push(inputDiagnostic(path, locate(hook.path), unset.name));
  }
  return [...files.values()].slice(known);
}
