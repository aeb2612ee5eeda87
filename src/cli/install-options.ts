import { resolve } from 'node:path';
import { SETTINGS } from '../clients/claude/facts/settings.ts';
import { CLIENT_NAMES, type ClientName } from '../clients/targets.ts';
import { UserError } from '../diagnostics/user-error.ts';
import { scriptAttributes } from '../install/line-endings.ts';
import { CLIENT_FOLDERS, defaultFolder, type InstallTarget } from '../install/target.ts';
import { filesIn } from '../output/file.ts';
import { hasRules } from '../policy/walk.ts';
import { toBytes } from '../util/decode.ts';
import { shellWord } from '../util/escape.ts';
import type { Build } from './build.ts';
import type { CommonOptions } from './io.ts';

export interface InstallOptions extends CommonOptions {
  dir?: string;
  target: ClientName;
}

export function installTargetOf(
  { project: { policy }, rules, source, files: all }: Build,
  options: InstallOptions,
): InstallTarget {
  const { target: client } = options;
  if (!policy.targets.includes(client)) {
    const other = CLIENT_NAMES.find((name) => policy.targets.includes(name));
    const hint = client === 'claude' && other !== undefined ? `, or pass --target ${other}` : '';
    throw new UserError(`The policy has no ${client} target.`, `Add "${client}" to its "targets"${hint}.`);
  }
  const dir = resolve(options.dir ?? defaultFolder(client, policy.scope, source.dir));
  const files = filesIn(client, all);
  const shared = CLIENT_FOLDERS[client].sharesSettings ? files.find(({ path }) => path === SETTINGS) : undefined;
  const settings = shared && JSON.parse(toBytes(shared.content).toString());
  const whole = files.filter((file) => file !== shared);
  // A policy without rules may be an import, which must match its folder as that is.
  if (policy.scope === 'project' && client !== 'managed' && hasRules(policy))
    whole.push(...scriptAttributes(dir, whole));
  return { client, dir, policy, rules, inputs: source.inputs, files: whole, settings };
}

/** A command to suggest, for the same policy and folder. */
export function commandLine(name: string, { policy, dir, target = 'claude' }: Partial<InstallOptions>): string {
  const words = ['bylaw', name];
  if (policy) words.push('--policy', shellWord(policy));
  if (dir) words.push('--dir', shellWord(dir));
  if (target !== 'claude') words.push('--target', target);
  return words.join(' ');
}

export function repairCommands(options: InstallOptions): { apply: string; pull?: string } {
  const pull = options.target === 'claude' ? commandLine('pull', options) : undefined;
  return { apply: commandLine('apply', options), pull };
}
