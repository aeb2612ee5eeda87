import { BUILT_IN_AGENTS } from '../../clients/claude/facts/agents.ts';
import { readMatcher } from '../../clients/claude/facts/hooks.ts';
import { allows, disallows } from '../../clients/claude/facts/tools.ts';
import type { Model } from '../../model/model.ts';
import type { NativeLists } from '../../model/rules.ts';
import { knownTools } from '../../model/strip.ts';
import { type Project, textOf } from '../../policy/project.ts';
import type { Hooks } from '../../policy/schema/hooks.ts';
import type { Text } from '../../policy/schema/parts.ts';
import { scriptAt } from '../../policy/scripts.ts';
import { agentFrontmatter, callersOf, groupsIn, skillFrontmatter } from '../../policy/walk.ts';
import { getOwn, unique } from '../../util/data.ts';
import { toBytes } from '../../util/decode.ts';
import { listSome, shorten } from '../../util/words.ts';
import { type Change, change, type Direction, isSame, keysOfBoth, without } from './change.ts';
import { fieldChanges, grantsOf } from './fields.ts';

function matched(matcher: string | undefined): unknown {
  const read = readMatcher(matcher);
  if (read.kind === 'all') return '*';
  return read.kind === 'names' ? read.names.toSorted() : matcher;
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
          JSON.stringify([
            event,
            matched(matcher),
            handler,
            handler.script && scriptAt(project, handler.script).content,
          ]),
          `${event} hook ${shorten(handler.script ?? handler.command ?? `of type ${handler.type}`, 60)}`,
        ]),
      ),
    );
  const [had, has] = [handlers(before, old), handlers(after, now)];
  const only = (side: Map<string, string>, other: Map<string, string>): string[] =>
    [...side].flatMap(([key, name]) => (other.has(key) ? [] : [name]));
  const [gone, added] = [only(had, has), only(has, had)];
  const mayApprove = (name: string): boolean => /^(PreToolUse|PermissionRequest) /.test(name);
  const mayHaveBlocked = (name: string): boolean => /^(Pre|Permission|UserPrompt|Stop|SubagentStop)/.test(name);
  return [
    ...gone.flatMap((name) =>
      change(
        mayHaveBlocked(name) ? 'widening' : 'other',
        `the ${name} of ${owner} ${added.includes(name) ? 'changed' : 'is gone'}`,
      ),
    ),
    ...without(added, gone).flatMap((name) =>
      change(mayApprove(name) ? 'widening' : 'other', `new ${name} in ${owner}`),
    ),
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
  direction: Direction = 'other',
): Change[] {
  const contents = ({ files }: Project, source: string | undefined): unknown =>
    (source === undefined ? [] : (files.get(source) ?? [])).map(({ path, bytes, executable }) => [
      path,
      executable,
      toBytes(bytes).toString('base64'),
    ]);
  return isSame(contents(before, old), contents(after, now)) ? [] : change(direction, `${subject} changed`);
}

function agentChanges(before: Model, after: Model, projects: [Project, Project]): Change[] {
  const [was, is] = [before.project.policy, after.project.policy];
  const known = unique([...knownTools(was), ...knownTools(is)]);
  return keysOfBoth(was.agents, is.agents).flatMap((name) => {
    const [old, now] = [getOwn(was.agents, name), getOwn(is.agents, name)];
    if (now === undefined && !old?.external && BUILT_IN_AGENTS.includes(name)) {
      return change('widening', `${name} is the built-in agent again, with all its tools`);
    }
    if (now === undefined)
      return change('other', `agent ${name} is ${old?.external ? 'no longer named, and so one of others' : 'gone'}`);
    if (old === undefined) return [...change('other', `new agent ${name}`), ...grantsOf(name, agentFrontmatter(now))];
    const [had, has] = [getOwn(before.rules.native ?? {}, name), getOwn(after.rules.native ?? {}, name)];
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
    const now = getOwn(is.skills, name);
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
    ...Object.entries(is.skills).flatMap(([name, skill]) =>
      Object.hasOwn(was.skills, name) ? [] : grantsOf(`skill ${name}`, skillFrontmatter(skill)),
    ),
    ...callersOf(is).flatMap(({ name, value }) =>
      oldCallers.has(name)
        ? textChange(`the briefing of ${name}`, projects, oldCallers.get(name)?.briefing, value.briefing)
        : [],
    ),
    ...hookChanges('settings', projects, was.hooks, is.hooks),
    ...fieldChanges('settings', { ...was.settings, ...was.extra }, { ...is.settings, ...is.extra }, []),
    ...keysOfBoth(was.files, is.files).flatMap((path) =>
      // A copied hook script or agent file decides what gets through, in ways that are not read here.
      copyChange(
        path,
        projects,
        getOwn(was.files, path),
        getOwn(is.files, path),
        /^(hooks|agents)(\/|$)/.test(path) && Object.hasOwn(was.files, path) ? 'widening' : 'other',
      ),
    ),
  ];
}
