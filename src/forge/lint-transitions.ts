import { accessTo } from '../analysis/access.ts';
import type { LintContext } from '../analysis/lint/context.ts';
import { IDENTIFIER } from '../analysis/lint/names.ts';
import { callerListProblems } from '../analysis/lint/rules.ts';
import { toolNameProblems } from '../analysis/lint/tool-names.ts';
import { mcpSpelling, splitMcpName } from '../clients/claude/facts/tools.ts';
import { keyProblem, type PolicyPath, type Problem, problem } from '../diagnostics/types.ts';
import { suggest } from '../util/suggest.ts';
import { PLACEHOLDERS, placeholdersIn } from './runtime/comment.ts';
import { countsFor } from './runtime/config.ts';
import { ownLines, plainLine } from './runtime/markdown.ts';
import type { Forge, LabelTransition, Outcome, Transition } from './schema.ts';
import { transitionsOf } from './transitions.ts';

const SECTION = ['forge', 'transitions'];

function afterProblems(context: LintContext, path: PolicyPath, after: string): Problem[] {
  const isOneName = after === mcpSpelling(after);
  const unknown = isOneName ? toolNameProblems(context, path, after) : [];
  const mcp = splitMcpName(after);
  if (unknown.length > 0 || (isOneName && mcp?.server && mcp.tool)) return unknown;
  const hint = 'Name it in full, as in mcp__forgejo__submit_pr. Each tool needs a transition of its own.';
  return [problem('bad-value', path, `"${after}" is not one MCP tool.`, hint)];
}

function labelProblems(path: PolicyPath, label: string, prefix: string): Problem[] {
  if (/^\s|\s$|\p{Cc}/u.test(label)) {
    return [problem('bad-value', path, 'A label cannot start or end with a space, or span lines.', 'Type it again.')];
  }
  if (label.startsWith(prefix)) return [];
  const hint = `Name it "${prefix}${label.replace(/^.*[:/] ?/, '')}", or change "statusPrefix".`;
  return [problem('label-without-prefix', path, `"${label}" does not start with "${prefix}".`, hint)];
}

function commentProblems(path: PolicyPath, comment: string, { about }: Transition): Problem[] {
  const known: string[] = PLACEHOLDERS.filter((name) => name !== 'pull' || about === 'pull');
  return placeholdersIn(comment)
    .filter((name) => !known.includes(name))
    .map((name) => {
      const hint = name === 'pull' ? 'It needs "about: pull".' : suggest(name, known);
      return problem('unknown-placeholder', path, `This comment cannot use {{${name}}}.`, hint);
    });
}

function outcomeProblems(path: PolicyPath, outcome: Outcome, transition: Transition, forge: Forge): Problem[] {
  const { label, comment } = outcome;
  if (label === undefined && comment === undefined) {
    const [noun, keys] = outcome === transition ? ['transition', ', or "cases"'] : ['case', ''];
    return [keyProblem('missing-key', path, `This ${noun} does nothing.`, `Give it "label" or "comment"${keys}.`)];
  }
  return [
    ...(label === undefined ? [] : labelProblems([...path, 'label'], label, forge.statusPrefix)),
    ...(comment === undefined ? [] : commentProblems([...path, 'comment'], comment, transition)),
  ];
}

function lineProblems(path: PolicyPath, line: string, earlier: Set<string>): Problem[] {
  const plain = plainLine(line);
  if (plain === '' || ownLines(line.trim())[0] !== line.trim()) {
    const hint = 'Write one line of words that is neither a quotation nor code.';
    return [problem('dead-case', path, 'No line of a body can match this.', hint)];
  }
  const isRepeat = earlier.has(plain);
  earlier.add(plain);
  const hint = 'Heading marks and emphasis make no difference. Reword or remove one of the two.';
  return isRepeat ? [problem('dead-case', path, `An earlier case has the line "${plain}" too.`, hint)] : [];
}

function effectProblems(path: PolicyPath, transition: Transition, forge: Forge): Problem[] {
  const { cases } = transition;
  if (cases === undefined) return outcomeProblems(path, transition, transition, forge);
  const lines = new Set<string>();
  return [
    ...(['label', 'comment'] as const)
      .filter((key) => transition[key] !== undefined)
      .map((key) =>
        keyProblem('conflicting-keys', [...path, key], `"${key}" does nothing beside "cases".`, 'Move it into a case.'),
      ),
    ...cases.flatMap((entry, index) => [
      ...lineProblems([...path, 'cases', index, 'line'], entry.line, lines),
      ...outcomeProblems([...path, 'cases', index], entry, transition, forge),
    ]),
  ];
}

/** The lines on which a transition sets a label, or `always`. */
function labelledLines({ label, cases = [] }: LabelTransition): string[] | 'always' {
  return label === undefined ? cases.flatMap((entry) => (entry.label ? [plainLine(entry.line)] : [])) : 'always';
}

function setLabelsTogether(left: LabelTransition, right: LabelTransition): boolean {
  const [first, second] = [labelledLines(left), labelledLines(right)];
  if (left.about !== right.about || first.length === 0 || second.length === 0) return false;
  return first === 'always' || second === 'always' || first.some((line) => second.includes(line));
}

function firingProblems({ policy, rules }: LintContext): Problem[] {
  const byTool = new Map<string, { name: string; transition: LabelTransition; callers: string[] }[]>();
  return transitionsOf(policy).flatMap(([name, transition]) => {
    const { after } = transition;
    const path = [...SECTION, name];
    const callers = Object.keys(rules.callers).filter(
      (caller) => countsFor(transition, caller) && accessTo(rules, caller, after) !== 'none',
    );
    if (callers.length === 0) {
      const hint = 'Grant one of them the tool, or change "agents".';
      return [keyProblem('transition-never-fires', path, `Nobody that "${name}" counts for may call ${after}.`, hint)];
    }
    const earlier = byTool.get(after) ?? [];
    const rival = earlier.find(
      (other) =>
        setLabelsTogether(other.transition, transition) && other.callers.some((caller) => callers.includes(caller)),
    );
    byTool.set(after, [...earlier, { name, transition, callers }]);
    if (rival === undefined) return [];
    const message = `"${name}" and "${rival.name}" both set a status after one call.`;
    return [
      keyProblem('racing-transitions', path, message, 'Join them with "cases", or give them different "agents".'),
    ];
  });
}

export function transitionProblems(context: LintContext, forge: Forge): Problem[] {
  const transitions = Object.entries(forge.transitions);
  if (transitions.length === 0) {
    return [keyProblem('missing-key', SECTION, 'The forge has no transition.', 'Add one, or remove "forge".')];
  }
  const problems = transitions.flatMap(([name, transition]) => {
    const path = [...SECTION, name];
    const badName = `${JSON.stringify(name)} cannot be the name of a transition.`;
    return [
      ...(IDENTIFIER.test(name)
        ? []
        : [keyProblem('bad-name', path, badName, 'Use letters, digits, "-", "_" and ".".')]),
      ...afterProblems(context, [...path, 'after'], transition.after),
      ...callerListProblems(context, [...path, 'agents'], transition.agents),
      ...effectProblems(path, transition, forge),
    ];
  });
  // Who can trigger what means little while a name is misspelt.
  return problems.length > 0 ? problems : firingProblems(context);
}
