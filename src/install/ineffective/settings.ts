// What switches the hooks off, in our settings.json or in another that Claude Code reads.

import { type HookSwitch, hookSwitchesIn, SHELL_PREFIX } from '../../clients/claude/facts/hook-switches.ts';
import { matcherMatches } from '../../clients/claude/facts/hooks.ts';
import { fatalSettingsProblems, SETTINGS } from '../../clients/claude/facts/settings.ts';
import { knownTools } from '../../model/strip.ts';
import type { Policy } from '../../policy/schema/policy.ts';
import { getAt, type JsonObject } from '../../util/data.ts';
import { canonical } from '../../util/digest.ts';
import { type Finding, ineffective, pointerTo, warning } from '../finding.ts';
import { scriptOf } from '../settings/describe.ts';
import { type HandlerUnit, handlersOf, matcherOf } from '../settings/units.ts';
import type { InstallTarget } from '../target.ts';
import type { SettingsFile } from './settings-files.ts';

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

function ignoredFile(data: JsonObject): Finding[] {
  return fatalSettingsProblems(data).map(({ path, message }) =>
    ineffective(
      SETTINGS,
      `Claude Code ignores the whole file, hooks and deny rules included, since ${message}.`,
      pointerTo(path),
    ),
  );
}

function canOverride(later: SettingsFile, earlier: SettingsFile): boolean {
  // That a managed value switches hooks back on has not been seen on the client.
  if (later.source === 'managed') return earlier.source === 'managed';
  // Our own file of user scope still applies in every other project.
  return earlier.source !== 'user' || earlier.path !== SETTINGS;
}

/** The last file that sets the key wins. */
function switchedOff(files: SettingsFile[]): Finding[] {
  return files.flatMap((file, index) => {
    const later = files.slice(index + 1).filter((other) => canOverride(other, file));
    const isOverridden = ({ path, sources }: HookSwitch): boolean =>
      later.some(({ data, source }) => {
        const value = getAt(data, path);
        if (value === undefined || !sources.includes(source)) return false;
        // Two lists are joined.
        return !Array.isArray(value) && !hookSwitchesIn(data, source).some((other) => other.path === path);
      });
    const message =
      file.source === 'managed'
        ? 'Switches off the hooks of users and projects, the guard included. Ask whoever manages this machine.'
        : 'Switches every hook off, the guards included. Remove it.';
    return hookSwitchesIn(file.data, file.source)
      .filter((found) => !isOverridden(found))
      .map(({ path }) => ineffective(file.path, message, pointerTo(path)));
  });
}

/** Claude Code's own environment comes from the user's shell, as this one does. */
function switchedOffByShell(files: SettingsFile[]): Finding[] {
  const message = 'Is set in this shell. A Claude Code that starts from it runs no hook, the guard included. Unset it.';
  return hookSwitchesIn({ env: { ...process.env } }, 'user')
    .filter(
      ({ path, sources }) =>
        !files.some(({ data, source }) => sources.includes(source) && getAt(data, path) !== undefined),
    )
    .map(({ path }) => ineffective(`$${path.at(-1)}`, message));
}

function shellPrefixes(files: SettingsFile[]): Finding[] {
  const message =
    'Claude Code starts this program in place of each hook. The guard holds only if it runs the hook and passes on its answer.';
  return files
    .filter(({ data }) => getAt(data, SHELL_PREFIX))
    .map(({ path }) => warning(path, message, pointerTo(SHELL_PREFIX)));
}

/** Of identical commands Claude Code runs only the last, with that one's options. */
function duplicates(target: InstallTarget, files: SettingsFile[]): Finding[] {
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
export function settingsFindings(target: InstallTarget, data: JsonObject, files: SettingsFile[]): Finding[] {
  if (handlersOf(target.settings).length === 0) return ignoredFile(data);
  // A policy without rules may switch its own hooks off.
  const hasGuard = guardsOf(target).length > 0;
  if (!hasGuard && hookSwitchesIn(target.settings ?? {}, target.policy.scope).length > 0) return ignoredFile(data);
  const guardFindings = hasGuard ? [...switchedOffByShell(files), ...shellPrefixes(files)] : [];
  return [...ignoredFile(data), ...switchedOff(files), ...guardFindings, ...duplicates(target, files)];
}
