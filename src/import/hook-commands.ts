// Finds the commands in hooks, and the scripts that they run. Nothing is run here.
import type { PolicyPath } from '../diagnostics/types.ts';
import { type Arg, literalArg, programName } from '../engine/shell/arg.ts';
import { readCommands } from '../engine/shell/commands.ts';
import * as parser from '../engine/shell/parser.ts';
import { isObject } from '../util/data.ts';
import type { Values } from './types.ts';

export interface HookCommand {
  owner: Values;
  /** Of `command`, in the owner's values. */
  path: PolicyPath;
  command: string;
  /** Present in the exec form, which no shell reads. */
  args?: string[];
}

export interface ScriptUse {
  /** Where the path starts. A relative one is taken to start at the project. */
  base: 'config' | 'home' | 'project' | 'root';
  path: string;
  /** It is the program itself, so it needs its run bit. */
  isDirect: boolean;
  /** The command tests for something first, so the script may be absent on purpose. */
  isOptional: boolean;
}

const INTERPRETER = /^((ba|z|da)?sh|node|python[\d.]*|uvx?|bunx?|deno|npx|tsx|ts-node|ruby|perl|pwsh|source|\.)$/;
const SCRIPT_NAME = /\.((ba|z)?sh|[cm]?[jt]s|py|rb|pl|ps1)$/;

/** The shell reader leaves a hole for a variable, so the known ones become marks that it keeps. */
const MARKS: [RegExp, ScriptUse['base']][] = [
  [/\$\{CLAUDE_CONFIG_DIR(:?-(\$HOME|\$\{HOME\}|~)\/\.claude)?\}|\$CLAUDE_CONFIG_DIR\b/g, 'config'],
  [/\$\{CLAUDE_PROJECT_DIR(:?-(\.|\$PWD))?\}|\$CLAUDE_PROJECT_DIR\b/g, 'project'],
  [/\$\{HOME\}|\$HOME\b|(?<=^|\s)~(?=\/)/g, 'home'],
];

function marked(text: string): string {
  return MARKS.reduce((result, [pattern, base]) => result.replace(pattern, `/%${base}%`), text);
}

function commandAt(owner: Values, path: PolicyPath, handler: unknown): HookCommand[] {
  if (!isObject(handler) || typeof handler.command !== 'string') return [];
  const args = Array.isArray(handler.args)
    ? handler.args.map((arg) => (typeof arg === 'string' ? arg : ''))
    : undefined;
  return [{ owner, path: [...path, 'command'], command: handler.command, args }];
}

function itemsOf(value: unknown): [number, unknown][] {
  return Array.isArray(value) ? [...value.entries()] : [];
}

/** Those of the hooks, and of the two settings that run a script for the display. */
export function hookCommandsOf(owner: Values): HookCommand[] {
  const { hooks, statusLine, fileSuggestion } = owner.values;
  const handlers = Object.entries(isObject(hooks) ? hooks : {}).flatMap(([event, groups]) =>
    itemsOf(groups).flatMap(([index, group]) =>
      itemsOf(isObject(group) && group.hooks).flatMap(([at, handler]) =>
        commandAt(owner, ['hooks', event, index, 'hooks', at], handler),
      ),
    ),
  );
  return [
    ...handlers,
    ...commandAt(owner, ['statusLine'], statusLine),
    ...commandAt(owner, ['fileSuggestion'], fileSuggestion),
  ];
}

function located({ kind, text }: Arg): Pick<ScriptUse, 'base' | 'path'> | undefined {
  const mark = MARKS.find(([, base]) => text.startsWith(`/%${base}%/`))?.[1];
  const path = mark === undefined ? text : text.slice(`/%${mark}%/`.length);
  // Any other variable makes the path unknown, which is not the same as missing.
  if (kind !== 'literal' || /[$%]/.test(path)) return undefined;
  if (mark !== undefined) return { base: mark, path };
  if (text.startsWith('/')) return { base: 'root', path };
  return /^(\.\/)?\.claude\//.test(text) ? { base: 'project', path } : undefined;
}

function isInterpreter(program: Arg | undefined): boolean {
  return program !== undefined && INTERPRETER.test(programName(program));
}

export function scriptsRunBy({ command, args }: HookCommand): ScriptUse[] {
  // Each command as typed, and then with one wrapper after another peeled off.
  const commands =
    args === undefined
      ? readCommands(marked(command), () => parser).commands.map(({ forms }) => forms.map((form) => form.args))
      : [[[command, ...args].map((word) => literalArg(marked(word)))]];
  const isOptional = /(^|[\s;&|(!])(test|\[\[?|command -v|which) /.test(command);
  return commands.flatMap((forms) => {
    const interpreted = forms.find(([program]) => isInterpreter(program));
    const script = interpreted ? interpreted.find(({ text }) => SCRIPT_NAME.test(text)) : forms.at(-1)?.[0];
    const place = script && located(script);
    return place ? [{ ...place, isDirect: interpreted === undefined, isOptional }] : [];
  });
}
