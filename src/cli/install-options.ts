import { resolve } from 'node:path';
import { SETTINGS } from '../clients/claude/facts/settings.ts';
import type { ClientName } from '../clients/targets.ts';
import { UserError } from '../diagnostics/user-error.ts';
import { CLIENT_FOLDERS, defaultFolder, type InstallTarget } from '../install/target.ts';
import { filesIn } from '../output/file.ts';
import { toBytes } from '../util/decode.ts';
import { shellWord } from '../util/escape.ts';
import type { Build } from './build.ts';
import type { CommonOptions } from './io.ts';

export interface InstallOptions extends CommonOptions {
  dir?: string;
  target: ClientName;
}

/** An unset variable in `--dir "$DIR"` must not install into the current folder. */
export function givenFolder({ dir }: InstallOptions): string | undefined {
  if (dir === '') throw new UserError('--dir is empty.', 'Name a folder, or leave the flag out.');
  return dir === undefined ? undefined : resolve(dir);
}

export function installTargetOf(
  { project: { policy }, source, files: all }: Build,
  options: InstallOptions,
): InstallTarget {
  const { target: client } = options;
  if (!policy.targets.includes(client)) {
    const hint = client === 'claude' && policy.targets.includes('pi') ? ', or pass --target pi' : '';
    throw new UserError(`The policy has no ${client} target.`, `Add "${client}" to its "targets"${hint}.`);
  }
  const dir = givenFolder(options) ?? defaultFolder(client, policy.scope, source.dir);
  const files = filesIn(client, all);
  const shared = CLIENT_FOLDERS[client].sharesSettings ? files.find(({ path }) => path === SETTINGS) : undefined;
  const settings = shared && JSON.parse(toBytes(shared.content).toString());
  return { client, dir, policy, inputs: source.inputs, files: files.filter((file) => file !== shared), settings };
}

/** A command to suggest, for the same policy and folder. */
export function commandLine(name: string, { policy, dir, target }: InstallOptions): string {
  const words = ['bylaw', name];
  if (policy) words.push('--policy', shellWord(policy));
  if (dir) words.push('--dir', shellWord(dir));
  if (target !== 'claude') words.push('--target', target);
  return words.join(' ');
}
