// Chooses the calls that are worth trying on each layer, beyond the policy's own tests.
import { isDeepStrictEqual } from 'node:util';
import { type Folder, folderOf, readAgents } from '../clients/claude/folder.ts';
import { isOffered } from '../model/callers.ts';
import { getAt, groupBy, unique } from '../util/data.ts';
import { compareText } from '../util/words.ts';
import { listAgainst } from './layers.ts';
import type { Trial } from './probe.ts';
import { safeCopy } from './safe-copy.ts';
import { PLAIN_INPUTS } from './samples.ts';
import { isOwnAgent, skillDefinition, stalePaths, type VerifyTarget } from './target.ts';
import { readRules } from './workspace.ts';

const SECTIONS = { capability: 'capabilities', check: 'checks', gate: 'gates', agent: 'callers' } as const;

/** Whether anything that decides a call differs from fresh output. */
export function enforcesDifferently(target: VerifyTarget, folder: Folder): boolean {
  const [found, fresh] = [folder, folderOf(target.files)].map((source) =>
    safeCopy(target, source).sort((left, right) => compareText(left.path, right.path)),
  );
  return !isDeepStrictEqual(found, fresh);
}

/** The policy's agents whose name a second file has too. Claude Code may load that one, with none of their layers. */
export function duplicatedAgents(target: VerifyTarget, folder: Folder): string[] {
  const byName = [...groupBy(readAgents(folder), ({ name }) => name)];
  return byName.filter(([name, files]) => files.length > 1 && isOwnAgent(target, name)).map(([name]) => name);
}

/** For each of those agents, a call of a tool that the policy takes from it and some file of its name does not. */
export function duplicateTrials(target: VerifyTarget, folder: Folder): Trial[] {
  const trials: Trial[] = [];
  for (const agent of duplicatedAgents(target, folder)) {
    const files = readAgents(folder).filter(({ name }) => name === agent);
    const { disallowed = [], stripped = [] } = target.rules.native?.[agent] ?? {};
    const tool = unique([...Object.keys(PLAIN_INPUTS), ...target.tools, ...stripped, ...disallowed]).find(
      (name) => !isOffered(target.rules, agent, name) && files.some((file) => listAgainst(file, name) === undefined),
    );
    if (tool === undefined) continue;
    const position = target.project.locate(['agents', agent], true);
    trials.push({ rule: { kind: 'agent', name: agent }, agent, tool, input: {}, expected: 'deny', position });
  }
  return trials;
}

/** Whether the trial starts a gated agent through a skill or command that `files` copies. */
export function usesCopiedSkill(target: VerifyTarget, { rule, tool, input }: Trial): boolean {
  return rule?.kind === 'gate' && tool === 'Skill' && skillDefinition(target, String(input.skill))?.isCopy === true;
}

/**
 * The trials in the order in which they are likely to show damage: those of a rule or agent that differs from fresh
 * output first, then calls that should be stopped, and one call of each cell before a second of any.
 */
export function mostSuspectFirst(target: VerifyTarget, folder: Folder, trials: readonly Trial[]): Trial[] {
  const [found, fresh] = [folder, folderOf(target.files)].map(readRules);
  const differs = (...path: string[]): boolean => !isDeepStrictEqual(getAt(found, path), getAt(fresh, path));
  const stale = stalePaths(target, folder);
  const changedAgents = readAgents(folderOf(target.files)).filter(({ path }) => stale.includes(path));
  const isChanged = ({ rule, agent }: Trial): boolean =>
    (rule !== undefined && rule.kind !== 'sandbox' && differs(SECTIONS[rule.kind], rule.name)) ||
    differs('callers', agent) ||
    changedAgents.some(({ name }) => name === agent);
  const cells = groupBy(trials, ({ rule, agent, via, expected }) => JSON.stringify([rule, agent, via, expected]));
  return [...cells.values()]
    .flatMap((cell) =>
      cell.map((trial, index) => ({
        trial,
        index,
        rank: (isChanged(trial) ? 0 : 2) + (trial.expected === 'allow' ? 1 : 0),
      })),
    )
    .sort((left, right) => left.rank - right.rank || left.index - right.index)
    .map(({ trial }) => trial);
}
