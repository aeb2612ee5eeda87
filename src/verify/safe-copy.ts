// Copies from a folder only what decides a call. Every key is taken by name, so nothing that Claude Code
// would run or send is copied by default: no hook of the user's, server, helper or prompt, and no
// variable but those that switch hooks off.

import { HOOK_SWITCHES } from '../clients/claude/facts/hook-switches.ts';
import { findHooksProblems, LOCAL_SETTINGS, PLUGIN_MANIFEST } from '../clients/claude/facts/settings.ts';
import { mcpSpelling } from '../clients/claude/facts/tools.ts';
import { type Folder, folderOf, frontmatterAt, readAgents, readSettings, textAt } from '../clients/claude/folder.ts';
import { RULES } from '../install/registered.ts';
import { setAt } from '../install/settings/units.ts';
import { kindAt } from '../model/definitions.ts';
import { namedSkill } from '../model/names.ts';
import { jsonText, type OutputFile, plainFile } from '../output/file.ts';
import { yamlEntries } from '../output/frontmatter.ts';
import { HOOKS_FOLDER, type InstallKind } from '../output/hook-script.ts';
import { inlineServers, toolListIn } from '../policy/walk.ts';
import { getAt, isObject, type JsonObject, parseJson } from '../util/data.ts';
import { registeredGuards } from './guards.ts';
import { withStandIns } from './stand-ins.ts';
import { hooksFileOf, isOwnAgent, type VerifyTarget } from './target.ts';
import { FAILING_PREFIX, readRules } from './workspace.ts';

const HANDLER_KEYS = ['type', 'command', 'args', 'if', 'timeout', 'once', 'onFailure', 'async', 'asyncRewake'];
const AGENT_KEYS = ['name', 'description', 'tools', 'disallowedTools', 'memory'];
const SKILL_KEYS = ['name', 'description', 'context', 'agent', 'disable-model-invocation', 'user-invocable'];
const GUARD_FILE = /^hooks\/bylaw\/((guard|tell-parent|(block|check)-[^/]+)\.sh|[^/]+\.cjs)$/;

/** Makes Claude Code ignore a file. It replaces the real mistake, which may not be safe to copy. */
const INVALID_HOOKS = { PreToolUse: [{ hooks: [{ type: 'command' }] }] };

const STUB_SCRIPT = 'stub.sh';

function pick(values: JsonObject, keys: readonly string[]): JsonObject {
  const picked = Object.fromEntries(Object.entries(values).filter(([key]) => keys.includes(key)));
  // An agent needs a description, but its words decide nothing.
  if (typeof picked.description === 'string' && picked.description.trim() !== '') picked.description = 'A copy.';
  return picked;
}

/** The whole prompt of an agent, by which its conversation is recognised. */
export function agentMarker(name: string): string {
  return `[bylaw agent ${name}]`;
}

export function definitionFile(path: string, frontmatter: JsonObject, body: string): OutputFile {
  return plainFile(path, `---\n${yamlEntries(frontmatter)}---\n${body}\n`);
}

function guardHooks(installKind: InstallKind, hooks: unknown): JsonObject | undefined {
  const kept = new Map<string, JsonObject[]>();
  for (const { event, matcher, handler } of registeredGuards(installKind, hooks)) {
    kept.set(event, [...(kept.get(event) ?? []), { matcher, hooks: [pick(handler, HANDLER_KEYS)] }]);
  }
  return kept.size > 0 ? Object.fromEntries(kept) : undefined;
}

/** Each switch that is set, whether on or off, since one file may override another. */
function hookSwitches(data: JsonObject): JsonObject {
  const kept: JsonObject = {};
  for (const { path, isOn } of HOOK_SWITCHES) {
    const value = getAt(data, path);
    if (value !== undefined) setAt(kept, path, path[0] === 'env' ? String(isOn(value)) : value);
  }
  return kept;
}

function settingsFiles({ installKind }: VerifyTarget, folder: Folder): OutputFile[] {
  const paths = [hooksFileOf(installKind), ...(installKind === 'project' ? [LOCAL_SETTINGS] : [])];
  return paths
    .filter((path) => folder.read(path) !== undefined)
    .map((path) => {
      const { data, problem } = readSettings(folder, path);
      const kept = { ...hookSwitches(data), hooks: guardHooks(installKind, data.hooks) ?? {} };
      return plainFile(path, jsonText(problem === undefined ? kept : { hooks: INVALID_HOOKS }));
    });
}

/** Each check's script, and the program that would run it, is replaced by a stub. A missing script stays missing. */
function rulesFiles(folder: Folder): OutputFile[] {
  const rules = readRules(folder);
  if (rules === undefined) return [];
  for (const check of Object.values(rules.checks ?? {})) {
    if (!isObject(check) || !check.run) continue;
    const exists = isObject(check.run) && folder.read(`${HOOKS_FOLDER}/${check.run.script}`) !== undefined;
    check.run = { script: exists ? STUB_SCRIPT : 'missing-script', interpreter: ['sh'], timeout: 10 };
  }
  const stub = plainFile(`${HOOKS_FOLDER}/${STUB_SCRIPT}`, `[ ! -e "$HOME/${FAILING_PREFIX}script" ]\n`);
  return [plainFile(RULES, jsonText(rules)), stub];
}

/** Only the policy's own: what an agent defined elsewhere may use is no part of any verdict. */
function agentFiles(target: VerifyTarget, folder: Folder): OutputFile[] {
  const { installKind } = target;
  const agents = readAgents(folder).filter(({ name }) => isOwnAgent(target, name));
  return agents.map(({ path, name, frontmatter }) => {
    const kept = pick(frontmatter, AGENT_KEYS);
    if (installKind !== 'plugin') {
      const isInvalid = findHooksProblems(frontmatter.hooks ?? {}).some(({ dropsFile }) => dropsFile);
      kept.hooks = isInvalid ? INVALID_HOOKS : guardHooks(installKind, frontmatter.hooks);
      // An inline server adds its tools past a `tools` list. A stub serves them instead.
      const servers = inlineServers(frontmatter.mcpServers).map((server) => `mcp__${mcpSpelling(server)}`);
      const tools = toolListIn(kept.tools);
      if (tools !== undefined && servers.length > 0) kept.tools = [...tools, ...servers];
    }
    return definitionFile(path, kept, agentMarker(name));
  });
}

/** The skills and commands that the rules know, copied ones included. */
function skillFiles({ rules }: VerifyTarget, folder: Folder): OutputFile[] {
  return [...folder.list('skills'), ...folder.list('commands')]
    .filter((path) => namedSkill(rules, kindAt(path)?.name) !== undefined)
    .map((path) => definitionFile(path, pick(frontmatterAt(folder, path) ?? {}, SKILL_KEYS), 'Go.'));
}

function manifestFiles({ installKind }: VerifyTarget, folder: Folder): OutputFile[] {
  if (installKind !== 'plugin') return [];
  const name = getAt(parseJson(textAt(folder, PLUGIN_MANIFEST) ?? ''), ['name']);
  return [plainFile(PLUGIN_MANIFEST, jsonText({ name }))];
}

export function safeCopy(target: VerifyTarget, folder: Folder): OutputFile[] {
  const guards = folder.list(HOOKS_FOLDER).filter((path) => GUARD_FILE.test(path));
  return [
    ...manifestFiles(target, folder),
    ...settingsFiles(target, folder),
    ...withStandIns(guards.map((path) => plainFile(path, folder.read(path) ?? ''))),
    ...rulesFiles(folder),
    ...agentFiles(target, folder),
    ...skillFiles(target, folder),
  ];
}

/** Fresh output with nothing that could stop a call: the control. */
export function withoutRules(target: VerifyTarget): OutputFile[] {
  const fresh = folderOf(target.files);
  const agents = readAgents(fresh).map(({ path, name, frontmatter }) =>
    definitionFile(path, pick(frontmatter, ['name', 'description']), agentMarker(name)),
  );
  return [...manifestFiles(target, fresh), ...agents, ...skillFiles(target, fresh)];
}
