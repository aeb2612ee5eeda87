// Copies from a folder only what decides a call. Every key is taken by name, so nothing that the client
// would run or send comes along by default: no hook of the user's, server, helper, variable or prompt.
import { skillNameAt } from '../clients/claude/facts/frontmatter.ts';
import { findHooksProblems } from '../clients/claude/facts/settings.ts';
import { mcpSpelling } from '../clients/claude/facts/tools.ts';
import { namedSkill } from '../model/names.ts';
import { jsonText, type OutputFile, plainFile } from '../output/file.ts';
import { yamlEntries } from '../output/frontmatter.ts';
import { HOOKS_FOLDER, type InstallKind } from '../output/hook-script.ts';
import { inlineServers, toolListIn } from '../policy/walk.ts';
import { getOwn, isObject, type JsonObject } from '../util/data.ts';
import { type Folder, frontmatterAt, hooksFileOf, parseObject, readAgents, readSettings, textAt } from './folder.ts';
import { registeredGuards } from './registered.ts';
import { FAILING_FLAG } from './stage.ts';
import type { Subject } from './subject.ts';

const HANDLER_KEYS = ['type', 'command', 'args', 'if', 'timeout', 'once', 'onFailure', 'async', 'asyncRewake'];
const AGENT_KEYS = ['name', 'description', 'tools', 'disallowedTools', 'memory'];
const SKILL_KEYS = ['name', 'description', 'context', 'agent', 'disable-model-invocation', 'user-invocable'];
const GUARD_FILE = /^hooks\/bylaw\/((guard|(block|check)-[^/]+)\.sh|(guard|shell|parser)\.cjs)$/;

/** Harmless faults, which stand in for the real ones since those may sit in something that must not be copied. */
const FAULTY_HOOKS = { PreToolUse: [{ hooks: [{ type: 'command' }] }] };

const STAND_IN_SCRIPT = 'stand-in.sh';

export const PLUGIN_MANIFEST = '.claude-plugin/plugin.json';

function pick(values: JsonObject, keys: readonly string[]): JsonObject {
  return Object.fromEntries(Object.entries(values).filter(([key]) => keys.includes(key)));
}

/** The whole prompt of an agent, by which its conversation is recognised. */
export function agentMarker(name: string): string {
  return `[bylaw agent ${name}]`;
}

export function definitionFile(path: string, frontmatter: JsonObject, body: string): OutputFile {
  return plainFile(path, `---\n${yamlEntries(frontmatter)}---\n${body}\n`);
}

function guardHooks(home: InstallKind, hooks: unknown): JsonObject | undefined {
  const kept = new Map<string, JsonObject[]>();
  for (const { event, matcher, handler } of registeredGuards(home, hooks)) {
    kept.set(event, [...(kept.get(event) ?? []), { matcher, hooks: [pick(handler, HANDLER_KEYS)] }]);
  }
  return kept.size > 0 ? Object.fromEntries(kept) : undefined;
}

function settingsFiles({ home }: Subject, folder: Folder): OutputFile[] {
  const paths = [hooksFileOf(home), ...(home === 'project' ? ['settings.local.json'] : [])];
  return paths
    .filter((path) => folder.read(path) !== undefined)
    .map((path) => {
      const { value, fault } = readSettings(folder, path);
      const kept = { disableAllHooks: value.disableAllHooks, hooks: guardHooks(home, value.hooks) ?? {} };
      return plainFile(path, jsonText(fault === undefined ? kept : { hooks: FAULTY_HOOKS }));
    });
}

/** Each check's script, and the program that would run it, gives way to a stand-in. A missing script stays missing. */
function rulesFiles(folder: Folder): OutputFile[] {
  const path = `${HOOKS_FOLDER}/rules.json`;
  const rules = parseObject(textAt(folder, path));
  if (rules === undefined) return [];
  for (const check of Object.values(rules.checks ?? {})) {
    if (!isObject(check) || !check.run) continue;
    const exists = isObject(check.run) && folder.read(`${HOOKS_FOLDER}/${check.run.script}`) !== undefined;
    check.run = { script: exists ? STAND_IN_SCRIPT : 'missing-script', interpreter: ['sh'], timeout: 10 };
  }
  const standIn = plainFile(`${HOOKS_FOLDER}/${STAND_IN_SCRIPT}`, `[ ! -e "$HOME/${FAILING_FLAG}" ]\n`);
  return [plainFile(path, jsonText(rules)), standIn];
}

/** Only the policy's own: what an agent defined elsewhere may use is no part of any verdict. */
function agentFiles({ home, rules }: Subject, folder: Folder): OutputFile[] {
  return readAgents(folder).flatMap(({ path, frontmatter }) => {
    const name = String(frontmatter.name);
    if (getOwn(rules.native ?? {}, name) === undefined) return [];
    const kept = pick(frontmatter, AGENT_KEYS);
    if (home !== 'plugin') {
      const isFaulty = findHooksProblems(frontmatter.hooks ?? {}).some(({ dropsFile }) => dropsFile);
      kept.hooks = isFaulty ? FAULTY_HOOKS : guardHooks(home, frontmatter.hooks);
      // An inline server adds its tools past a `tools` list. A stub serves them instead.
      const servers = inlineServers(frontmatter.mcpServers).map((server) => `mcp__${mcpSpelling(server)}`);
      const tools = toolListIn(kept.tools);
      if (tools !== undefined && servers.length > 0) kept.tools = [...tools, ...servers];
    }
    return [definitionFile(path, kept, agentMarker(name))];
  });
}

function skillFiles({ rules }: Subject, folder: Folder): OutputFile[] {
  return folder
    .list('skills')
    .filter((path) => namedSkill(rules, skillNameAt(path)) !== undefined)
    .map((path) => definitionFile(path, pick(frontmatterAt(folder, path) ?? {}, SKILL_KEYS), 'Go.'));
}

function manifestFiles({ home }: Subject, folder: Folder): OutputFile[] {
  if (home !== 'plugin') return [];
  return [plainFile(PLUGIN_MANIFEST, jsonText(pick(parseObject(textAt(folder, PLUGIN_MANIFEST)) ?? {}, ['name'])))];
}

export function safeCopy(subject: Subject, folder: Folder): OutputFile[] {
  const guards = folder.list(HOOKS_FOLDER).filter((path) => GUARD_FILE.test(path));
  return [
    ...manifestFiles(subject, folder),
    ...settingsFiles(subject, folder),
    ...guards.map((path) => plainFile(path, folder.read(path) ?? '')),
    ...rulesFiles(folder),
    ...agentFiles(subject, folder),
    ...skillFiles(subject, folder),
  ];
}

/** Fresh output with nothing that could stop a call: the control. */
export function withoutRules(subject: Subject, fresh: Folder): OutputFile[] {
  const agents = readAgents(fresh).map(({ path, frontmatter }) =>
    definitionFile(path, pick(frontmatter, ['name', 'description']), agentMarker(String(frontmatter.name))),
  );
  return [...manifestFiles(subject, fresh), ...agents, ...skillFiles(subject, fresh)];
}
