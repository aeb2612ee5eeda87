// What switches the hooks off, in our settings.json or in another that Claude Code reads.

import { basename, join } from 'node:path';
import { matcherMatches } from '../../clients/claude/facts/hooks.ts';
import { fatalSettingsProblems, LOCAL_SETTINGS, SETTINGS } from '../../clients/claude/facts/settings.ts';
import { folderAt, readSettings, type Settings } from '../../clients/claude/folder.ts';
import { knownTools } from '../../model/strip.ts';
import type { Policy } from '../../policy/schema/policy.ts';
import type { JsonObject } from '../../util/data.ts';
import { canonical } from '../../util/digest.ts';
import { type Finding, ineffective, pointerTo } from '../finding.ts';
import { scriptOf } from '../settings/describe.ts';
import { type HandlerUnit, handlersOf, matcherOf } from '../settings/units.ts';
import type { InstallTarget, OtherFolders } from '../target.ts';

export function guardsOf({ settings }: InstallTarget): HandlerUnit[] {
  return handlersOf(settings).filter((unit) => scriptOf(unit) !== undefined && unit.value.onFailure === 'block');
}

/** Whether one call can fire both handlers. It tries the known tools, and the names that the matchers spell out. */
export function overlaps(policy: Policy, left: HandlerUnit, right: HandlerUnit): boolean {
  if (left.at[1] !== right.at[1]) return false;
  const matchers = [left, right].map(({ group }) => matcherOf(group) ?? '');
  if (!matchers.every((matcher) => typeof matcher === 'string')) return false;
  if (matchers.includes('') || matchers[0] === matchers[1]) return true;
  const names = [...knownTools(policy), ...(matchers.join(' ').match(/[\w-]+/g) ?? [])];
  return names.some((name) => matchers.every((matcher) => matcherMatches(matcher, name)));
}

/** Undefined if Claude Code would not load the file either. */
function loadedSettings(dir: string, name: string, path = join(dir, name)): Settings | undefined {
  try {
    const { data, problem } = readSettings(folderAt(dir), name);
    return problem === undefined ? { path, data } : undefined;
  } catch {
    return undefined;
  }
}

function dropped(data: JsonObject): Finding[] {
  return fatalSettingsProblems(data).map(({ path, message }) =>
    ineffective(
      SETTINGS,
      `Claude Code ignores the whole file, hooks and deny rules included, since ${message}.`,
      pointerTo(path),
    ),
  );
}

/** The last file that sets the key wins. For user scope ours counts too, as it applies in every other project. */
function disabled({ policy }: InstallTarget, files: Settings[]): Finding[] {
  const lastOn = files.findLastIndex(({ data }) => data.disableAllHooks === false);
  const message = 'Switches every hook off, the guards included. Remove it.';
  return files
    .filter(
      ({ data, path }, index) =>
        data.disableAllHooks === true && (index > lastOn || (policy.scope === 'user' && path === SETTINGS)),
    )
    .map(({ path }) => ineffective(path, message, '/disableAllHooks'));
}

/** Of identical commands Claude Code runs only the last, with that one's options. */
function duplicates(target: InstallTarget, files: Settings[]): Finding[] {
  const handlers = files.flatMap(({ path, data }) => handlersOf(data).map((unit) => ({ path, unit })));
  const command = ({ value }: HandlerUnit): string => canonical([value.command, value.args, value.if]);
  return guardsOf(target).flatMap((guard): Finding[] => {
    const copies = handlers.filter(
      ({ unit }) => command(unit) === command(guard) && overlaps(target.policy, guard, unit),
    );
    const ours = copies.findLastIndex(({ unit }) => unit.sha256 === guard.sha256);
    const message = `Repeats the command of ${scriptOf(guard)} and so replaces it, but does not block on failure. Remove this copy.`;
    return copies
      .slice(ours === -1 ? copies.length : ours + 1)
      .filter(
        ({ unit: { value } }) => value.onFailure !== 'block' || value.async === true || value.asyncRewake === true,
      )
      .map(({ path, unit }) => ineffective(path, message, pointerTo(unit.path)));
  });
}

/** `data` is that of the target's own settings.json. */
export function settingsFindings(target: InstallTarget, data: JsonObject, { user, project }: OtherFolders): Finding[] {
  if (handlersOf(target.settings).length === 0 || target.settings?.disableAllHooks === true) return dropped(data);
  // ~/.claude is the project folder of a session that starts at home.
  const isProjectFolder = target.policy.scope === 'project' || basename(target.dir) === '.claude';
  const files = [
    ...user.map((folder) => loadedSettings(folder, SETTINGS)),
    { path: SETTINGS, data },
    isProjectFolder ? loadedSettings(target.dir, LOCAL_SETTINGS, LOCAL_SETTINGS) : undefined,
    ...[SETTINGS, LOCAL_SETTINGS].flatMap((name) => project.map((folder) => loadedSettings(folder, name))),
  ].filter((file) => file !== undefined);
  return [...dropped(data), ...disabled(target, files), ...duplicates(target, files)];
}
