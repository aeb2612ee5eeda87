// One target of a policy as `test` and `verify` see it, and Claude Code's names for its agents and skills.

import { skillNameAt } from '../clients/claude/facts/frontmatter.ts';
import { claudeFolderPath, DROP_IN, managedPath } from '../clients/claude/facts/managed.ts';
import { PLUGIN_HOOKS, SETTINGS } from '../clients/claude/facts/settings.ts';
import { type Folder, folderAt } from '../clients/claude/folder.ts';
import { claude } from '../clients/claude/index.ts';
import { pluginModel } from '../clients/claude/plugin.ts';
import { pluginAgentName, pluginSkillName } from '../clients/claude/plugin-limits.ts';
import type { Target } from '../clients/targets.ts';
import type { Compiled } from '../compile.ts';
import { toolListsOf } from '../model/callers.ts';
import { type Definition, skillPath } from '../model/definitions.ts';
import type { Model } from '../model/model.ts';
import { callerOf } from '../model/names.ts';
import { filesIn, type OutputFile } from '../output/file.ts';
import type { InstallKind } from '../output/hook-script.ts';
import type { Policy } from '../policy/schema/policy.ts';
import { getOwn, unique } from '../util/data.ts';
import { toBytes } from '../util/decode.ts';

export interface VerifyTarget extends Model {
  name: Target;
  installKind: InstallKind;
  /** Fresh output. The managed target's definitions have the paths that they would have in a Claude folder. */
  files: OutputFile[];
}

/** Stands for every agent that the policy does not name. */
export const UNNAMED_AGENT = 'bylaw-unnamed';

/** Stands for every forked skill that is defined elsewhere. */
export const UNNAMED_SKILL = 'bylaw-elsewhere';

/** Undefined for a target that Claude Code does not load, which is skipped. */
function installKindOf({ scope }: Policy, target: Target): InstallKind | undefined {
  const kinds: Record<Target, InstallKind | undefined> = {
    claude: scope,
    plugin: 'plugin',
    managed: 'managed',
    pi: undefined,
  };
  return kinds[target];
}

export function skippedTargets({ project: { policy } }: Model): Target[] {
  return unique(policy.targets).filter((name) => installKindOf(policy, name) === undefined);
}

/** A policy with no target for Claude Code, or only those in `except`, is tried as if it had the target `claude`. */
export function verifyTargets({ files, ...model }: Compiled, except: readonly Target[] = []): VerifyTarget[] {
  const { policy } = model.project;
  const targets: VerifyTarget[] = [];
  for (const name of unique(policy.targets).sort()) {
    const installKind = installKindOf(policy, name);
    const own = installKind === 'plugin' ? pluginModel(model) : model;
    if (installKind === undefined || except.includes(name)) continue;
    const output = filesIn(name, files).map((file) =>
      installKind === 'managed' ? { ...file, path: claudeFolderPath(file.path) } : file,
    );
    targets.push({ ...own, name, installKind, files: output });
  }
  if (targets.length > 0) return targets;
  return [{ ...model, name: 'claude', installKind: policy.scope, files: claude.files(model) }];
}

/** The file that registers the guard for the whole session. */
export function hooksFileOf(installKind: InstallKind): string {
  return { user: SETTINGS, project: SETTINGS, plugin: PLUGIN_HOOKS, managed: DROP_IN }[installKind];
}

/** Where the target keeps one of `VerifyTarget.files`. */
export function outputPath({ installKind }: VerifyTarget, path: string): string {
  return installKind === 'managed' ? managedPath(path) : path;
}

/** The target's folder on disk, with the paths of `VerifyTarget.files`. */
export function outputAt(target: VerifyTarget, dir: string): Folder {
  const folder = folderAt(dir);
  return {
    read: (path) => folder.read(outputPath(target, path)),
    list: (subfolder) => folder.list(outputPath(target, subfolder)).map(claudeFolderPath),
  };
}

/** The paths at which a folder lacks, or differs from, fresh output. */
export function stalePaths({ files }: VerifyTarget, folder: Folder): string[] {
  return files.filter(({ path, content }) => !folder.read(path)?.equals(toBytes(content))).map(({ path }) => path);
}

/** Whether bylaw writes the agent's file. */
export function isOwnAgent({ rules }: Model, name: string): boolean {
  return toolListsOf(rules, name) !== undefined;
}

/** The skill or command behind a key of `Rules.skills`. A skill hides a command of the same name. */
export function skillDefinition({ rules, definitions }: Model, skill: string): Definition | undefined {
  if (getOwn(rules.skills, skill) === undefined) return undefined;
  const named = definitions.filter(({ name }) => name === skill);
  return named.find(({ kind }) => kind === 'skill') ?? named.find(({ kind }) => kind === 'command');
}

/** Claude Code's name for any agent that a test may name. */
export function agentTypeOf({ installKind, project: { policy }, rules }: VerifyTarget, name: string): string {
  if (name === 'others') return UNNAMED_AGENT;
  const caller = callerOf(rules, name, true);
  const bare = caller === 'others' ? name : caller;
  return installKind === 'plugin' ? pluginAgentName(policy, bare) : bare;
}

export function skillNameOf(target: VerifyTarget, name: string): string {
  const { policy } = target.project;
  if (target.installKind === 'plugin') {
    return skillDefinition(target, name)?.isCopy ? `${policy.name}:${name}` : pluginSkillName(policy, name);
  }
  const skill = getOwn(policy.skills, name);
  return (skill && skillNameAt(skillPath(name, skill))) ?? name;
}
