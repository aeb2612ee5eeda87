import { skillNameAt } from '../clients/claude/facts/frontmatter.ts';
import { claude } from '../clients/claude/index.ts';
import { pluginAgentName, pluginSkillName } from '../clients/claude/plugin-limits.ts';
import type { Compiled } from '../compile.ts';
import { skillPath } from '../model/definitions.ts';
import type { Model } from '../model/model.ts';
import { callerOf } from '../model/names.ts';
import { filesIn, type OutputFile } from '../output/file.ts';
import type { InstallKind } from '../output/hook-script.ts';
import { getOwn, unique } from '../util/data.ts';
import { toBytes } from '../util/decode.ts';
import type { Folder } from './folder.ts';

export type Target = 'claude' | 'plugin';

/** What is tried: one target of a policy. */
export interface Subject extends Model {
  target: Target;
  home: InstallKind;
  /** Fresh output. */
  files: OutputFile[];
}

/** Stands for every agent that the policy does not name. */
export const UNNAMED_AGENT = 'bylaw-unnamed';

/** Stands for every forked skill that is defined elsewhere. */
export const UNNAMED_SKILL = 'bylaw-elsewhere';

/** The targets that have guard scripts. A policy for pi alone is tried as if it had the target `claude`. */
export function subjectsOf({ files, ...model }: Compiled): [Subject, ...Subject[]] {
  const { targets, scope } = model.project.policy;
  const subject = (target: Target): Subject => ({
    ...model,
    target,
    home: target === 'plugin' ? target : scope,
    files: targets.includes(target) ? filesIn(target, files) : claude.files(model),
  });
  const [first = 'claude', ...rest] = unique(targets.filter((target) => target !== 'pi')).sort();
  return [subject(first), ...rest.map(subject)];
}

export function freshFolder({ files }: Subject): Folder {
  const contents = new Map(files.map(({ path, content }) => [path, toBytes(content)]));
  return {
    read: (path) => contents.get(path),
    list: (subfolder) => [...contents.keys()].filter((path) => path.startsWith(`${subfolder}/`)),
  };
}

/** The paths at which a folder lacks, or differs from, fresh output. */
export function stalePaths({ files }: Subject, folder: Folder): string[] {
  return files.filter(({ path, content }) => !folder.read(path)?.equals(toBytes(content))).map(({ path }) => path);
}

/** The client's name for any agent that a test may name. */
export function agentTypeOf({ target, project: { policy }, rules }: Subject, name: string): string {
  if (name === 'others') return UNNAMED_AGENT;
  const caller = callerOf(rules, name, true);
  const bare = caller === 'others' ? name : caller;
  return target === 'plugin' ? pluginAgentName(policy, bare) : bare;
}

export function skillNameOf({ target, project: { policy } }: Subject, name: string): string {
  if (target === 'plugin') return pluginSkillName(policy, name);
  const skill = getOwn(policy.skills, name);
  return (skill && skillNameAt(skillPath(name, skill))) ?? name;
}
