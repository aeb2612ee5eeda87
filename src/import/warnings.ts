// The compiler's warnings, moved from the policy to the files that the user knows.
import type { Diagnostic, PolicyPath } from '../diagnostics/types.ts';
import { definitionsByPath, type Settled } from './compile-until-stable.ts';
import type { Place } from './policy-text.ts';
import { positionIn } from './source-text.ts';
import type { Draft, FolderFile, Settings } from './types.ts';

function pathInSettings({ soundGroups, kept }: Settings, path: PolicyPath): PolicyPath {
  if (path[0] === 'hooks') return path;
  const [, key, event, index, ...rest] = path;
  if (key !== 'hooks' || kept.has(key) || event === undefined || typeof index !== 'number') return path.slice(1);
  return [key, event, index + (soundGroups.get(String(event)) ?? 0), ...rest];
}

export function atTheirSource(draft: Draft, warnings: Settled['warnings']): Diagnostic[] {
  const definitionAt = definitionsByPath(draft);
  const locate = ({ path, atKey, message }: Diagnostic & Place): Partial<Diagnostic> => {
    const definition = definitionAt(path);
    const inCopy = (files: FolderFile[]): Partial<Diagnostic> => {
      const file = files.find((copy) => message.includes(`"${copy.path}"`));
      return file ? { file: file.path, ...positionIn('') } : {};
    };
    if (definition !== undefined) {
      const [key, ...rest] = path.slice(2);
      if (key === 'files') return inCopy(definition.supporting);
      const { source, values } = definition;
      const whole = ['tools', 'disallowedTools'].find((list) => list in values) ?? 'name';
      return { file: source.path, ...source.locate(key === 'extra' ? rest : [key ?? whole, ...rest], atKey) };
    }
    if (path[0] === 'files' || draft.settings === undefined) return inCopy(draft.copies);
    const { source } = draft.settings;
    return { file: source.path, ...source.locate(pathInSettings(draft.settings, path), atKey) };
  };
  return warnings.map((warning) => {
    const { path: _path, atKey: _atKey, ...diagnostic } = warning;
    return { ...diagnostic, ...locate(warning) };
  });
}
