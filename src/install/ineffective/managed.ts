// What keeps the rules in a managed folder from working. The folder may be meant for another machine, so only it is read.

import { statSync } from 'node:fs';
import { join } from 'node:path';
import { DROP_IN } from '../../clients/claude/facts/managed.ts';
import { folderAt, textAt } from '../../clients/claude/folder.ts';
import { parseSettings } from '../../clients/claude/settings-file.ts';
import { unique } from '../../util/data.ts';
import { parentsOf } from '../../util/paths.ts';
import { listSome } from '../../util/words.ts';
import { type Finding, ineffective, pointerTo } from '../finding.ts';
import { GUARD } from '../registered.ts';
import type { InstallTarget } from '../target.ts';
import { managedSettingsNames } from './settings-files.ts';

function isClosedToOthers(path: string): boolean {
  const stats = statSync(path, { throwIfNoEntry: false });
  const needed = stats?.isDirectory() ? 0o055 : 0o044;
  return stats !== undefined && (stats.mode & needed) !== needed;
}

/** Claude Code 2.1.358 starts without a drop-in that it cannot read. */
function unreadable({ dir, files }: InstallTarget): Finding[] {
  const paths = unique(['.', ...files.flatMap(({ path }) => [...parentsOf(path), path])]);
  const [first, ...rest] = paths.filter((path) => isClosedToOthers(join(dir, path)));
  if (first === undefined) return [];
  const subject = rest.length === 0 ? 'it' : `it, nor ${listSome(rest, 2)}`;
  const message = `Not every user can read ${subject}, and Claude Code runs as each user. Run "chmod a+rX" on each.`;
  return [ineffective(first, message)];
}

/** The last file that sets a key wins. */
function otherSettings({ dir, files }: InstallTarget): Finding[] {
  const folder = folderAt(dir);
  const findings: Finding[] = [];
  let hooksOffIn: string | undefined;
  for (const name of managedSettingsNames(dir)) {
    const document = parseSettings(textAt(folder, name) ?? '');
    if ('problem' in document) {
      // Damage to our own file is reported as an edit.
      if (name !== DROP_IN)
        findings.push(
          ineffective(name, `The file ${document.problem}, so Claude Code does not start. Fix it by hand.`),
        );
    } else if (typeof document.data.disableAllHooks === 'boolean') {
      hooksOffIn = document.data.disableAllHooks ? name : undefined;
    }
  }
  if (hooksOffIn !== undefined && files.some(({ path }) => path === GUARD)) {
    const message = 'Switches every hook off, the guard included. Remove it.';
    findings.push(ineffective(hooksOffIn, message, pointerTo(['disableAllHooks'])));
  }
  return findings;
}

export function managedFindings(target: InstallTarget): Finding[] {
  return [...unreadable(target), ...otherSettings(target)];
}
