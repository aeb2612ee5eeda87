// Changes to the `shell` key.
import type { CallSelector, Rules } from '../../model/rules.ts';
import { type Change, changeOf, inField, without } from './change.ts';

function coversReaders({ capabilities, checks }: Rules): boolean {
  const selectors: CallSelector[] = [...Object.values(capabilities), ...Object.values(checks)];
  return selectors.some(({ tools }) => tools.some((rule) => rule.kind === 'inspect' && !rule.forge));
}

/** A wrapper is looked through by `except` and by `tools`, so both adding and removing one may let more through. */
export function shellChanges(before: Rules, after: Rules): Change[] {
  const wrappers = ({ shell }: Rules): string[] => shell?.wrappers ?? [];
  const readers = ({ shell }: Rules): string[] => (shell?.readers ?? []).map((pattern) => `Bash(${pattern})`);
  // Where the group stands in `tools`, a reader that leaves it is no longer covered.
  const lost = coversReaders(after) ? 'widening' : 'narrowing';
  const ofReaders = [
    ...changeOf('widening', without(readers(after), readers(before)), (list) => `group:inspect now includes ${list}`),
    ...changeOf(lost, without(readers(before), readers(after)), (list) => `group:inspect no longer includes ${list}`),
  ];
  const ofWrappers = [
    ...changeOf(
      'widening',
      without(wrappers(after), wrappers(before)),
      (list) => `an excepted command may now run through ${list}`,
    ),
    ...changeOf(
      'widening',
      without(wrappers(before), wrappers(after)),
      (list) => `rules no longer see a command behind ${list}`,
    ),
  ];
  return [...inField('readers', ofReaders), ...inField('wrappers', ofWrappers)];
}
