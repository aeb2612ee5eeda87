import { keyProblem, type Problem } from '../../diagnostics/types.ts';
import { shortName } from '../../model/servers.ts';
import { count, listSome } from '../../util/words.ts';
import { serverGuards } from '../servers.ts';
import type { LintContext } from './index.ts';

export function openToolProblems(context: LintContext): Problem[] {
  return serverGuards(context).flatMap(({ server, guarded, rule, open }) => {
    if (rule === undefined || open.length === 0) return [];
    // Those that the server itself calls destructive come first, since a long list is cut.
    const names = open
      .toSorted(
        (left, right) => Number(right.locked?.destructiveHint === true) - Number(left.locked?.destructiveHint === true),
      )
      .map(({ name }) => shortName(server, name));
    const message = `"${server}" is guarded only in part. No rule keeps any agent from ${count(open.length, 'tool')} that may write: ${listSome(names)}.`;
    const hint =
      guarded === 'whole'
        ? 'A glob in "except" lets them through. Narrow it, use group:mcp-read, or name each in "except" to accept it.'
        : `Add a capability with "tools: [mcp__${server}]", and in its "except" only what agents may call. "bylaw servers" shows who may call what.`;
    return [
      keyProblem('open-tools', [rule.kind === 'capability' ? 'capabilities' : 'checks', rule.name], message, hint),
    ];
  });
}
