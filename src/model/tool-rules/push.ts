import { matchesStars } from '../../util/stars.ts';
import { type BadRule, badRule, IN_SHELL_LINE, type RuleKind, type RuleText } from './kind.ts';

export interface PushRule {
  kind: 'push';
  /** May contain `*`. */
  branch: string;
}

export const PUSH_PATTERN = 'git push *';

export function parsePush({ text, tool, argument }: RuleText): PushRule | BadRule | undefined {
  if (tool !== 'Push') return undefined;
  if (/[\s~^:?[\\,|'"]|^[-+/]|^refs\/|\$$/.test(argument)) {
    const hint = "Write one branch without its remote, such as Push(main) or Push(release/*). It isn't a regex.";
    return badRule(`${text} does not name a branch.`, hint);
  }
  return { kind: 'push', branch: argument };
}

export const pushKind: RuleKind<PushRule> = {
  ...IN_SHELL_LINE,
  commandRule: () => ({ kind: 'command', pattern: PUSH_PATTERN }),
  includes: (wide, narrow) => matchesStars(wide.branch, narrow.branch),
};
