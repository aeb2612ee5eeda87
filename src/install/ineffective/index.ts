// Finds what keeps installed rules from working, although every file matches the policy.

import { spawnSync } from 'node:child_process';
import { basename, dirname, join } from 'node:path';
import { OLDEST_CLIENT } from '../../clients/claude/facts/hooks.ts';
import { HOOKS_FOLDER } from '../../output/hook-script.ts';
import { isObject } from '../../util/data.ts';
import { findProgram } from '../../util/find-program.ts';
import { isSamePath, realPath } from '../../util/system.ts';
import { isAtLeast } from '../../util/words.ts';
import { jsonOf, readEntry } from '../entry.ts';
import { type Finding, ineffective } from '../finding.ts';
import { otherPolicyFindings } from '../other-policies.ts';
import { GUARD, isGuardFile, isInHooksFolder, isRuleScript } from '../registered.ts';
import { type DriftScan, ourPaths } from '../scan.ts';
import { settingsDocument } from '../settings/merge.ts';
import { type InstallTarget, otherFoldersOf, userFolder } from '../target.ts';
import { claudeDefinitions, piDefinitions } from './definitions.ts';
import { isUnedited, missingNode, nodeChosenByProject, tryGuard } from './guard-run.ts';
import { managedFindings } from './managed.ts';
import { sandboxWarnings } from './sandbox.ts';
import { settingsFindings } from './settings.ts';
import { type SettingsFile, settingsFiles } from './settings-files.ts';
import { ignoredByGit } from './worktrees.ts';

export interface IneffectiveOptions {
  /** Check the folder as `apply` leaves it, instead of as it was found. */
  afterApply?: boolean;
  /** Whether the guard and the sandbox program may be run, and `claude --version` if the version cannot be read from a file. */
  mayRun?: boolean;
}

export interface Effectiveness {
  /** What is ineffective, and warnings about what may be. */
  findings: Finding[];
  /** Whether the installed guard was run, and let a harmless call through. */
  hasGuardPassed: boolean;
}

const VERSION = /^\d+\.\d+\.\d+/;

/** From npm's package.json, or from the name that the native installer or Homebrew gave a file or its folder. */
function readVersion(program: string): string | undefined {
  const real = realPath(program);
  const named = /[\\/](?:versions|claude-code[^\\/]*)[\\/](\d+\.\d+\.\d+)(?:[\\/]claude)?$/.exec(real)?.[1];
  if (named !== undefined) return named;
  for (const folder of [dirname(real), dirname(dirname(real))]) {
    const manifest = jsonOf(readEntry(join(folder, 'package.json')));
    if (isObject(manifest) && String(manifest.name).startsWith('@anthropic-ai/claude-code'))
      return VERSION.exec(String(manifest.version))?.[0];
  }
  return undefined;
}

function askVersion(program: string): string | undefined {
  const { stdout } = spawnSync(program, ['--version'], { encoding: 'utf8', timeout: 5000, killSignal: 'SIGKILL' });
  return VERSION.exec(stdout ?? '')?.[0];
}

function oldClient(mayRunClient: boolean): Finding[] {
  const program = findProgram('claude');
  const version = program && (readVersion(program) ?? (mayRunClient ? askVersion(program) : undefined));
  if (!program || !version || isAtLeast(version, OLDEST_CLIENT)) return [];
  const message = `${basename(program)} is version ${version}, which may switch every hook off. Update it to ${OLDEST_CLIENT} or later.`;
  return [ineffective(program, message)];
}

/** Every project reads the user's folder, but the hooks of project scope look for their scripts in the project. */
function scopeFindings({ dir, policy, files }: InstallTarget): Finding[] {
  const hasHooks = files.some(({ path }) => isInHooksFolder(path));
  if (policy.scope !== 'project' || !hasHooks || !isSamePath(dir, userFolder('claude'))) return [];
  const message =
    'The policy has project scope, but this is your user folder. Its hooks run in every project and cannot find their scripts there, so guards block everyone. Set "scope: user" and apply again.';
  return [ineffective(HOOKS_FOLDER, message)];
}

/** Whether the guard on disk is the compiled one, and so safe to run. */
function hasOwnGuard({ dir, files }: InstallTarget): boolean {
  const guardFiles = files.filter(({ path }) => isGuardFile(path) && !isRuleScript(path));
  return guardFiles.some(({ path }) => path === GUARD) && guardFiles.every((file) => isUnedited(dir, file));
}

function machineReport(target: InstallTarget, settings: SettingsFile[], mayRun: boolean): Effectiveness {
  const ours = target.files.filter(({ path }) => isInHooksFolder(path));
  const client = ours.length > 0 ? oldClient(mayRun) : [];
  const node = ours.some(({ path }) => path.endsWith('.cjs')) ? missingNode(settings) : [];
  if (!mayRun || node.length > 0 || !hasOwnGuard(target))
    return { findings: [...client, ...node], hasGuardPassed: false };
  const chosen = nodeChosenByProject(target, settings);
  if (chosen.length > 0) return { findings: [...client, ...chosen], hasGuardPassed: false };
  const failures = tryGuard(target, settings);
  return { findings: [...client, ...failures], hasGuardPassed: failures.length === 0 };
}

export function findIneffective(scan: DriftScan, options: IneffectiveOptions): Effectiveness {
  const { target, settings } = scan;
  const ours = ourPaths(scan);
  const sandbox = options.mayRun ? sandboxWarnings(target) : [];
  switch (target.client) {
    case 'managed':
      return { findings: [...managedFindings(target), ...sandbox], hasGuardPassed: false };
    case 'pi':
      return { findings: [...piDefinitions(target, ours, otherFoldersOf(target)), ...sandbox], hasGuardPassed: false };
    case 'claude': {
      const otherFolders = otherFoldersOf(target);
      const document = settings && (options.afterApply ? settings.merged : settingsDocument(settings.found));
      const data = document && 'data' in document ? document.data : {};
      const files = settingsFiles(target, data, otherFolders);
      const machine = machineReport(target, files, options.mayRun === true);
      const findings = [
        ...settingsFindings(target, data, files),
        ...claudeDefinitions(target, ours, otherFolders),
        ...scopeFindings(target),
        ...ignoredByGit(target),
        ...otherPolicyFindings(target),
        ...machine.findings,
        ...sandbox,
      ];
      return { ...machine, findings };
    }
  }
}
