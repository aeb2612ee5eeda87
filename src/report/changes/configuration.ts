import { allows, disallows } from '../../clients/claude/tool-lists.ts';
import { type Project, textOf } from '../../policy/project.ts';
import type { Hooks } from '../../policy/schema/hooks.ts';
import type { Text } from '../../policy/schema/parts.ts';
import { scriptAt } from '../../policy/scripts.ts';
import { agentFrontmatter, callersOf, groupsIn, skillFrontmatter, toolListIn } from '../../policy/walk.ts';
import { knownTools } from '../../rules/strip.ts';
import type { NativeLists } from '../../rules/types.ts';
import type { Model } from '../../targets/output.ts';
import { isObject, type JsonObject, own, unique } from '../../text/data.ts';
import { toBytes } from '../../text/decode.ts';
import { listSome, shorten } from '../../text/words.ts';
import { type Change, change, changeOf, isSame, keysOfBoth, without } from './change.ts';

/** Fields whose change can let more through, unless it is to the value given here. */
const STRICT_VALUES: JsonObject = {
  permissionMode: 'plan',
  isolation: 'worktree',
  mcpServers: null,
  'disable-model-invocation': true,
  disableAllHooks: false,
  disableSkillShellExecution: true,
  defaultMode: 'plan',
  disableBypassPermissionsMode: 'disable',
  sandbox: null,
  enableAllProjectMcpServers: false,
  agent: null,
};

/** Lists of rules, and whether a new entry lets more through. */
const OPENING_LISTS: Record<string, boolean> = {
  'allowed-tools': true,
  'disallowed-tools': false,
  allow: true,
  additionalDirectories: true,
  deny: false,
  ask: false,
};

function shown(value: unknown): string {
  return value === undefined ? 'unset' : shorten(JSON.stringify(value), 60);
}

function listChanges(subject: string, before: unknown, after: unknown, opens: boolean): Change[] {
  const entries = (list: unknown): string[] => (Array.isArray(list) ? list.map(String) : (toolListIn(list) ?? []));
  return [
    ...changeOf(
      opens ? 'widening' : 'narrowing',
      without(entries(after), entries(before)),
      (list) => `${subject} gains ${list}`,
    ),
    ...changeOf(
      opens ? 'narrowing' : 'widening',
      without(entries(before), entries(after)),
      (list) => `${subject} loses ${list}`,
    ),
  ];
}

function fieldChanges(owner: string, before: JsonObject, after: JsonObject, handled: string[]): Change[] {
  return without(keysOfBoth(before, after), handled).flatMap((key) => {
    const [old, now] = [own(before, key), own(after, key)];
    const opens = own(OPENING_LISTS, key);
    if (opens !== undefined) return listChanges(`"${key}" of ${owner}`, old, now, opens);
    if (key === 'permissions') return fieldChanges(key, isObject(old) ? old : {}, isObject(now) ? now : {}, []);
    const isList = key === 'skills' || key === 'paths';
    if (isList ? isSame(toolListIn(old)?.sort(), toolListIn(now)?.sort()) : isSame(old, now)) return [];
    // Settings such as `env` may hold secrets, and this text is posted on pull requests.
    const isShown = ![old, now].some((value) => typeof value === 'object') && key !== 'description';
    const message = `"${key}" of ${owner} changed${isShown ? ` from ${shown(old)} to ${shown(now)}` : ''}`;
    if (key !== 'hooks' && !Object.hasOwn(STRICT_VALUES, key)) return change('other', message);
    return change(now === STRICT_VALUES[key] && now !== undefined ? 'narrowing' : 'widening', message);
  });
}

function hookChanges(
  owner: string,
  [before, after]: [Project, Project],
  old: Hooks | undefined,
  now: Hooks | undefined,
): Change[] {
  const handlers = (project: Project, hooks: Hooks | undefined): Map<string, string> =>
    new Map(
      groupsIn([], hooks).flatMap(({ event, value: { matcher, hooks: list } }) =>
        list.map((handler) => [
          JSON.stringify([event, matcher, handler, handler.script && scriptAt(project, handler.script).content]),
          `${event} hook ${shorten(handler.script ?? handler.command ?? `of type ${handler.type}`, 60)}`,
        ]),
      ),
    );
  const [had, has] = [handlers(before, old), handlers(after, now)];
  const only = (side: Map<string, string>, other: Map<string, string>): string[] =>
    [...side].flatMap(([key, name]) => (other.has(key) ? [] : [name]));
  const [gone, added] = [only(had, has), only(has, had)];
  const mayHaveBlocked = (name: string): boolean => /^(Pre|Permission|UserPrompt|Stop|SubagentStop)/.test(name);
  return [
    ...gone.flatMap((name) =>
      change(
        mayHaveBlocked(name) ? 'widening' : 'other',
        `the ${name} of ${owner} ${added.includes(name) ? 'changed' : 'is gone'}`,
      ),
    ),
    ...without(added, gone).flatMap((name) => change('other', `new ${name} in ${owner}`)),
  ];
}

function offerChanges(agent: string, known: string[], before: NativeLists, after: NativeLists): Change[] {
  const entries = [before, after].flatMap(({ tools = [], disallowed }) => [...tools, ...disallowed]);
  // A whole server stands for its unlisted tools.
  const named = entries
    .filter((entry) => entry !== '*')
    .map((entry) => (/^mcp__(?!.*__)/.test(entry) ? `${entry}__*` : entry));
  const offered = (lists: NativeLists): string[] =>
    unique([...named, ...known]).filter(
      (tool) => allows(lists.tools, tool) && !disallows([...lists.disallowed, ...after.stripped], tool),
    );
  const [gained, lost] = [without(offered(after), offered(before)), without(offered(before), offered(after))];
  return [
    ...(gained.length > 0 ? change('widening', `${agent} is now offered ${listSome(gained)}`) : []),
    ...(lost.length > 0 ? change('narrowing', `${agent} is no longer offered ${listSome(lost)}`) : []),
  ];
}

function textChange(
  subject: string,
  [before, after]: [Project, Project],
  old: Text | undefined,
  now: Text | undefined,
): Change[] {
  return textOf(before, old).trimEnd() === textOf(after, now).trimEnd() ? [] : change('other', `${subject} changed`);
}

function copyChange(
  subject: string,
  [before, after]: [Project, Project],
  old: string | undefined,
  now: string | undefined,
): Change[] {
  const contents = ({ files }: Project, source: string | undefined): unknown =>
    (source === undefined ? [] : (files.get(source) ?? [])).map(({ path, bytes, executable }) => [
      path,
      executable,
      toBytes(bytes).toString('base64'),
    ]);
  return isSame(contents(before, old), contents(after, now)) ? [] : change('other', `${subject} changed`);
}

function agentChanges(before: Model, after: Model, projects: [Project, Project]): Change[] {
  const [was, is] = [before.project.policy, after.project.policy];
  const known = unique([...knownTools(was), ...knownTools(is)]);
  return keysOfBoth(was.agents, is.agents).flatMap((name) => {
    const [old, now] = [own(was.agents, name), own(is.agents, name)];
    if (now === undefined)
      return change('other', `agent ${name} is ${old?.external ? 'no longer named, and so one of others' : 'gone'}`);
    if (old === undefined) return change('other', `new agent ${name}`);
    const [had, has] = [own(before.rules.native ?? {}, name), own(after.rules.native ?? {}, name)];
    if (had === undefined || has === undefined) {
      return had === has
        ? []
        : change(has ? 'other' : 'widening', `${name} is ${has ? 'no longer' : 'now'} defined elsewhere`);
    }
    const handled = ['tools', 'disallowedTools', ...(old.extra?.hooks || now.extra?.hooks ? [] : ['hooks'])];
    return [
      ...offerChanges(name, known, had, has),
      ...fieldChanges(
        name,
        { ...agentFrontmatter(old), pi: old.pi, output: old.output },
        { ...agentFrontmatter(now), pi: now.pi, output: now.output },
        handled,
      ),
      ...hookChanges(name, projects, old.hooks, now.hooks),
      ...textChange(`the prompt of ${name}`, projects, old.prompt, now.prompt),
    ];
  });
}

function skillChanges(projects: [Project, Project]): Change[] {
  const [{ policy: was }, { policy: is }] = projects;
  return Object.entries(was.skills).flatMap(([name, old]) => {
    const owner = `skill ${name}`;
    const now = own(is.skills, name);
    if (now === undefined) return change('other', `${owner} is gone`);
    return [
      ...fieldChanges(
        owner,
        { ...skillFrontmatter(old), output: old.output },
        { ...skillFrontmatter(now), output: now.output },
        ['agent', 'context', 'hooks'],
      ),
      ...hookChanges(owner, projects, old.hooks, now.hooks),
      ...textChange(`the prompt of ${owner}`, projects, old.prompt, now.prompt),
      ...copyChange(`the files of ${owner}`, projects, old.files, now.files),
    ];
  });
}

/** Changes to all that is not a rule of bylaw's own: agent and skill files, texts, hooks, settings and copies. */
export function configurationChanges(before: Model, after: Model): Change[] {
  const projects: [Project, Project] = [before.project, after.project];
  const [was, is] = [before.project.policy, after.project.policy];
  const oldCallers = new Map(callersOf(was).map(({ name, value }) => [name, value]));
  return [
    ...agentChanges(before, after, projects),
    ...skillChanges(projects),
    ...callersOf(is).flatMap(({ name, value }) =>
      oldCallers.has(name)
        ? textChange(`the briefing of ${name}`, projects, oldCallers.get(name)?.briefing, value.briefing)
        : [],
    ),
    ...hookChanges('settings', projects, was.hooks, is.hooks),
    ...fieldChanges('settings', { ...was.settings, ...was.extra }, { ...is.settings, ...is.extra }, []),
    ...keysOfBoth(was.files, is.files).flatMap((path) =>
      copyChange(path, projects, own(was.files, path), own(is.files, path)),
    ),
  ];
}
