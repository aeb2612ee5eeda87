// What switches the hooks off, in our settings.json or in another that the client reads.

import { basename, join } from 'node:path';
import { findSettingsProblems } from '../../clients/claude/facts/settings.ts';
import { folderAt, LOCAL_SETTINGS, readSettings, SETTINGS, type Settings } from '../../clients/claude/folder.ts';
import type { JsonObject } from '../../util/data.ts';
import { canonical } from '../../util/digest.ts';
import { type Finding, pointerTo } from '../finding.ts';
import { guardsOf, handlersOf, overlaps } from '../settings/overlap.ts';
import { scriptOf } from '../settings/shown.ts';
import type { HandlerUnit } from '../settings/units.ts';
import type { Site } from '../site.ts';
import type { Neighbours } from './neighbours.ts';

/** Undefined if Claude Code would not load the file either. */
function layerAt(dir: string, name: string, path = join(dir, name)): Settings | undefined {
  try {
    const { data, problem } = readSettings(folderAt(dir), name);
    return problem === undefined ? { path, data } : undefined;
  } catch {
    return undefined;
  }
}

function dropped(data: JsonObject): Finding[] {
  return findSettingsProblems(data)
    .filter(({ dropsFile }) => dropsFile)
    .map(({ path, message }) => ({
      path: SETTINGS,
      pointer: pointerTo(path),
      state: 'ineffective',
      message: `The client ignores the whole file, hooks and deny rules included, since ${message}.`,
    }));
}

/** The last layer that sets the key wins. For user scope ours counts too, as it holds in every other project. */
function disabled({ policy }: Site, layers: Settings[]): Finding[] {
  const lastOn = layers.findLastIndex(({ data }) => data.disableAllHooks === false);
  const message = 'Switches every hook off, the guards included. Remove it.';
  return layers
    .filter(
      ({ data, path }, index) =>
        data.disableAllHooks === true && (index > lastOn || (policy.scope === 'user' && path === SETTINGS)),
    )
    .map(({ path }) => ({ path, pointer: '/disableAllHooks', state: 'ineffective', message }));
}

/** Of identical commands the client runs only the last, with that one's options. */
function duplicates(site: Site, layers: Settings[]): Finding[] {
  const handlers = layers.flatMap(({ path, data }) => handlersOf(data).map((unit) => ({ path, unit })));
  const command = ({ value }: HandlerUnit): string => canonical([value.command, value.args, value.if]);
  return guardsOf(site).flatMap((guard): Finding[] => {
    const copies = handlers.filter(
      ({ unit }) => command(unit) === command(guard) && overlaps(site.policy, guard, unit),
    );
    const ours = copies.findLastIndex(({ unit }) => unit.sha256 === guard.sha256);
    const message = `Repeats the command of ${scriptOf(guard)} and so replaces it, but does not block on failure. Remove this copy.`;
    return copies
      .slice(ours === -1 ? copies.length : ours + 1)
      .filter(
        ({ unit: { value } }) => value.onFailure !== 'block' || value.async === true || value.asyncRewake === true,
      )
      .map(({ path, unit }) => ({ path, pointer: pointerTo(unit.path), state: 'ineffective', message }));
  });
}

/** `data` is that of the site's own settings.json. */
export function settingsFindings(site: Site, data: JsonObject, { user, project }: Neighbours): Finding[] {
  if (handlersOf(site.settings).length === 0 || site.settings?.disableAllHooks === true) return dropped(data);
  // ~/.claude is the project folder of a session that starts at home.
  const isProjectFolder = site.policy.scope === 'project' || basename(site.dir) === '.claude';
  const layers = [
    ...user.map((folder) => layerAt(folder, SETTINGS)),
    { path: SETTINGS, data },
    isProjectFolder ? layerAt(site.dir, LOCAL_SETTINGS, LOCAL_SETTINGS) : undefined,
    ...[SETTINGS, LOCAL_SETTINGS].flatMap((name) => project.map((folder) => layerAt(folder, name))),
  ].filter((layer) => layer !== undefined);
  return [...dropped(data), ...disabled(site, layers), ...duplicates(site, layers)];
}
