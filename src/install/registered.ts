// Which installed files the registered hooks need.

import { LOCAL_SETTINGS, SETTINGS } from '../clients/claude/facts/settings.ts';
import { type Folder, folderAt, frontmatterAt, textAt } from '../clients/claude/folder.ts';
import { GUARD_SCRIPT, HOOKS_FOLDER, isGuardScript } from '../output/hook-script.ts';
import { escapeRegex } from '../util/escape.ts';
import { isDefinition, isMarkdown } from './meaning.ts';

export const GUARD = `${HOOKS_FOLDER}/${GUARD_SCRIPT}`;
export const RULES = `${HOOKS_FOLDER}/rules.json`;

export function isInHooksFolder(path: string): boolean {
  return path.startsWith(`${HOOKS_FOLDER}/`);
}

/** Undefined for a path outside the folder of bylaw's hooks. */
function nameInHooks(path: string): string | undefined {
  return isInHooksFolder(path) ? path.slice(HOOKS_FOLDER.length + 1) : undefined;
}

/** A script that judges one rule through the guard. */
export function isRuleScript(path: string): boolean {
  return path !== GUARD && isGuardScript(nameInHooks(path) ?? '');
}

/** The guard's scripts, bundles and rules, and the checks' scripts. They work only as a set. */
export function isGuardFile(path: string): boolean {
  const name = nameInHooks(path) ?? '';
  return isGuardScript(name) || path === RULES || /^(?!labels)[^/]+\.cjs$|^\.gitattributes$|^checks\//.test(name);
}

/** Whether some command in `text` names the installed file. */
export function mentions(text: string, path: string): boolean {
  return text.includes(path) && new RegExp(`/${escapeRegex(path)}(?![\\w./-])`).test(text);
}

/** The scripts of the guard that the commands in `text` name. */
export function guardScriptsIn(text: string): string[] {
  const paths = text.match(new RegExp(`${HOOKS_FOLDER}/[^/"'\\s\\\\]+\\.sh`, 'g')) ?? [];
  return paths.filter(isGuardFile);
}

/** Whether a hook runs the file, or runs a generated script among `paths` that loads it. */
export function isNeeded(path: string, paths: readonly string[], isUsed: (path: string) => boolean): boolean {
  const isScript = (other: string): boolean => isInHooksFolder(other) && other.endsWith('.sh');
  const isSupport = isInHooksFolder(path) && !/^[^/]+\.sh$/.test(nameInHooks(path) ?? '');
  // A command that names an agent's file is no reason to keep the agent.
  return (!isMarkdown(path) && isUsed(path)) || ((isSupport || path === GUARD) && paths.filter(isScript).some(isUsed));
}

function generatedHooksIn(folder: Folder, path: string): string {
  try {
    const text = textAt(folder, path) ?? '';
    if (!text.includes(HOOKS_FOLDER)) return '';
    return JSON.stringify((isMarkdown(path) ? frontmatterAt(folder, path) : JSON.parse(text))?.hooks ?? {});
  } catch {
    // Claude Code cannot load the file either.
    return '';
  }
}

/** The text of the hooks in each settings file, agent, skill and command that names a generated script. */
export function registeredHooks(dir: string, except?: ReadonlySet<string>): string {
  const folder = folderAt(dir);
  const definitions = ['agents', 'skills', 'commands'].flatMap((name) => folder.list(name)).filter(isDefinition);
  return [SETTINGS, LOCAL_SETTINGS, ...definitions]
    .filter((path) => !except?.has(path))
    .map((path) => generatedHooksIn(folder, path))
    .join('');
}
