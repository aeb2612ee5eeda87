import { keyProblem, type PolicyPath, type Problem } from '../../../diagnostics/types.ts';
import { listSome } from '../../../util/words.ts';

const MAX_NAMED = 20;

/** One warning for all the harmless keys of a mapping, since a folder may have hundreds. */
export function uncheckedKeys(path: PolicyPath, keys: string[], message: (keys: string) => string): Problem[] {
  const [first] = keys;
  if (first === undefined) return [];
  const quoted = keys.map((key) => `"${key}"`);
  const hint = 'It stays as it is, under "extra". To drop this warning, add "silence: [unchecked-extra]".';
  return [keyProblem('unchecked-extra', [...path, first], message(listSome(quoted, MAX_NAMED)), hint)];
}
