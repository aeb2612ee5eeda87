// What one entry of `extends` names.
import { posix } from 'node:path';
import { type PolicyPath, type Problem, problem } from '../../diagnostics/types.ts';
import type { BaseRequest, PolicyFile, PolicySource } from '../project.ts';
import { PRESET_PREFIX, presetText, unknownPreset } from './presets.ts';

export interface FoundBase {
  file: PolicyFile;
  bytes: Uint8Array;
}

const FORMS = 'Write "./base.yaml", "@team/package/base.yaml" or a preset such as "bylaw:secrets".';

function whyRefused(entry: string): { message: string; hint: string } | undefined {
  if (/^([/\\~]|[a-z]:[/\\])/i.test(entry)) {
    return { message: `"${entry}" is a path on one machine only.`, hint: 'Write it relative to this file.' };
  }
  if (/^[a-z][\w+]*:\/\//i.test(entry)) {
    const hint = 'Commit a copy of the file, or install it as an npm package.';
    return { message: 'bylaw does not download a base.', hint };
  }
  if (/^[a-z][\w+]*:/i.test(entry)) return { message: `"${entry}" is not a path, a package or a preset.`, hint: FORMS };
  if (entry.includes('\\'))
    return { message: `"${entry}" has a backslash.`, hint: 'Write paths with forward slashes.' };
  return undefined;
}

/** The package that the entry names if there is no such file. */
function packageIn(entry: string): BaseRequest['package'] {
  const [, name, path] = /^((?:@[^/]+\/)?[^./@][^/]*)(?:\/(.*))?$/s.exec(entry) ?? [];
  return name === undefined ? undefined : { name, path: path || 'policy.yaml' };
}

function missingHint({ path, package: inPackage }: BaseRequest): string {
  if (presetText(PRESET_PREFIX + path) !== undefined) return `Did you mean "${PRESET_PREFIX}${path}"?`;
  if (inPackage === undefined || /\.ya?ml$/.test(inPackage.name))
    return 'Name a policy file, by its path from the file that extends it.';
  return `If "${inPackage.name}" is an npm package, install it, and check that it contains ${inPackage.path}. Other paths are relative to this file.`;
}

/** `path` is where the entry stands in `from`. */
export function findBase(source: PolicySource, from: PolicyFile, entry: string, path: PolicyPath): FoundBase | Problem {
  if (entry.startsWith(PRESET_PREFIX)) {
    const text = presetText(entry);
    if (text !== undefined) return { file: { kind: 'preset', name: entry }, bytes: Buffer.from(text) };
    return { code: 'unknown-preset', path, ...unknownPreset(entry) };
  }
  const refusal = whyRefused(entry);
  if (refusal !== undefined) return { code: 'bad-value', path, ...refusal };

  const request = { folder: posix.dirname(from.path ?? ''), path: entry, package: packageIn(entry) };
  const found = source.readBase(request);
  if ('unreadable' in found) {
    return problem('missing-file', path, `Cannot read the base "${entry}": ${found.unreadable}.`, missingHint(request));
  }
  const kind = found.isInPackage || from.kind === 'package' ? 'package' : 'local';
  return { file: { kind, name: found.name, path: found.path }, bytes: found.bytes };
}
