// Visits the parts of a node in the order in which they run, each with what is known of the shell at that point.
import { type AndOr, type For, forEachChild, type If, type Pipeline, type SyntaxNode } from 'unbash';
import { type Arg, inList, UNKNOWN_TEXT } from './arg.ts';
import type { ParseState } from './commands.ts';
import { spend } from './limits.ts';
import { mergePlaces, type Place, pathText } from './places.ts';
import {
  afterEither,
  assign,
  type Flow,
  merge,
  NO_VARIABLES,
  newFlow,
  resume,
  type Scope,
  SOME_NUMBER,
  type Value,
} from './scope.ts';
import { whyUnsafeVariable } from './variables.ts';
import { toArgs } from './words.ts';

export type Visit = (node: SyntaxNode, state: ParseState) => void;

export function visitChildren(node: SyntaxNode, state: ParseState, visit: Visit): void {
  const { flow } = state;
  const inSubshell = (scope: Scope): void => {
    const inner = { ...state, flow: newFlow(scope) };
    forEachChild(node, (child) => visit(child, inner));
    if (node.type !== 'Subshell') return;
    flow.passed = withSwitchesOf(inner.flow.passed, scope);
    flow.failed = withSwitchesOf(inner.flow.failed, scope);
  };
  if (node.type === 'AndOr') visitAndOr(node, state, visit);
  else if (node.type === 'Pipeline') visitPipeline(node, state, visit);
  else if (node.type === 'If') visitIf(node, state, visit);
  else if (inList('For Select While ArithmeticFor', node.type)) visitLoop(node, state, visit);
  // A function runs later, when the variables may have other values.
  else if (node.type === 'Function') inSubshell({ ...flow.passed, variables: NO_VARIABLES });
  else if (inList(SUBSHELLS, node.type) || (node.type === 'Statement' && node.background)) inSubshell(flow.passed);
  else if (node.type === 'Redirected') {
    for (const redirect of node.redirects) visit(redirect, state);
    visit(node.command, state);
  } else {
    forEachChild(node, (child) => {
      if (child.type === 'Statement' || child.type === 'CaseItem') resume(flow, afterEither(flow));
      const before = flow.passed;
      visit(child, state);
      if (child.type === 'CaseItem') resume(flow, merge(before, afterEither(flow)));
    });
  }
}

/** A subshell's folder and variables end with it, and a change of branch does not. */
function withSwitchesOf(inner: Scope, outer: Scope): Scope {
  const isNew = ({ switches }: Place): boolean => outer.places.every((place) => place.switches !== switches);
  if (!inner.places.some(isNew)) return outer;
  const places = inner.places.map(({ switches }) => outer.places.map((place) => ({ ...place, switches })));
  return { ...outer, places: places.reduce(mergePlaces, []) };
}

const SUBSHELLS = 'Subshell CommandExpansion ProcessSubstitution ArithmeticCommandExpansion Coproc';

function visitAndOr({ commands, operators }: AndOr, state: ParseState, visit: Visit): void {
  const { flow } = state;
  for (const [at, command] of commands.entries()) {
    const { passed, failed } = flow;
    const operator = operators[at - 1];
    resume(flow, operator === '||' ? failed : passed);
    visit(command, state);
    if (operator === '||') flow.passed = merge(passed, flow.passed);
    if (operator === '&&') flow.failed = merge(failed, flow.failed);
  }
}

function visitPipeline({ prefixes, commands }: Pipeline, state: ParseState, visit: Visit): void {
  const { flow } = state;
  const before = flow.passed;
  for (const prefix of prefixes) visit(prefix, state);
  let after = before;
  for (const command of commands.slice(0, -1)) {
    const own = newFlow(before);
    visit(command, { ...state, flow: own });
    after = merge(after, withSwitchesOf(own.passed, before));
  }
  for (const command of commands.slice(-1)) visit(command, state);
  if (commands.length > 1) {
    // zsh runs the last command in the shell itself, and bash does not. A switch lasts, but the pipe hides its failure.
    resume(flow, merge(after, afterEither(flow)));
  } else if (prefixes.some(({ type }) => type === 'Negation')) resume(flow, merge(flow.passed, flow.failed));
}

function visitIf(node: If, state: ParseState, visit: Visit): void {
  const { flow } = state;
  const ends: Scope[] = [];
  for (const branch of [node, ...node.elif]) {
    visit(branch.clause, state);
    const { failed } = flow;
    resume(flow, flow.passed);
    visit(branch.then, state);
    ends.push(afterEither(flow));
    resume(flow, failed);
  }
  if (node.else) visit(node.else, state);
  resume(flow, ends.reduce(merge, afterEither(flow)));
}

/** A loop over a few literal words and globs is read once for each. */
const MAX_UNROLLED = { words: 16, characters: 20_000, shareOfBudget: 1 / 50 };

function loopValues({ name, wordlist = [], pos, end }: For, { budget, flow }: ParseState): Value[] | undefined {
  const args = wordlist.flatMap((word) => toArgs(word, budget, flow.passed.variables));
  const size = args.length * (end - pos);
  const isSmall =
    args.length <= MAX_UNROLLED.words &&
    size <= MAX_UNROLLED.characters &&
    size < budget.left * MAX_UNROLLED.shareOfBudget;
  const isKnown = args.length > 0 && args.every(isLoopValue) && !whyUnsafeVariable(name.text);
  if (!isSmall || !isKnown) return undefined;
  return args.map((arg) =>
    arg.kind === 'literal'
      ? { text: arg.text, isNumber: /^\d+$/.test(arg.text) }
      : { text: UNKNOWN_TEXT, isNumber: false, glob: pathText(arg) },
  );
}

function isLoopValue({ kind, text }: Arg): boolean {
  return kind === 'literal' || kind === 'glob' || text.includes('*');
}

/** The variables that still hold at the start of every round, given what the rounds assign. */
function withoutAssigned(scope: Scope, assigned: Flow['assigned']): Scope {
  let { variables } = scope;
  for (const { name, isNumber } of assigned) {
    if (name === undefined && variables.size > 0) variables = NO_VARIABLES;
    const value = variables.get(name ?? '');
    if (name === undefined || !value || (isNumber && value === SOME_NUMBER)) continue;
    const changed = new Map(variables);
    if (isNumber && value.isNumber) changed.set(name, SOME_NUMBER);
    else changed.delete(name);
    variables = changed;
  }
  return variables === scope.variables ? scope : { ...scope, variables };
}

/** Reads the body again until it assigns nothing more that was taken as known, and once more if it moves. */
function visitLoop(node: SyntaxNode, state: ParseState, visit: Visit): void {
  const { flow, commands } = state;
  const values = node.type === 'For' ? loopValues(node, state) : undefined;
  const name = node.type === 'For' || node.type === 'Select' ? node.name.text : undefined;
  const repeats = values === undefined || values.some(({ glob }) => glob !== undefined);
  const body = 'body' in node ? node.body : undefined;
  // The words of a `for` are expanded once, before it sets its variable.
  if (name !== undefined) {
    forEachChild(node, (child) => {
      if (child !== body) visit(child, state);
    });
  }
  const [firstCommand, firstAssigned] = [commands.length, flow.assigned.length];
  let start = flow.passed;
  for (let round = 0; ; round++) {
    let { places } = start;
    for (const [at, value] of (values ?? [undefined]).entries()) {
      if (round > 0 || at > 0) spend(state.budget, node.end - node.pos);
      resume(flow, { ...start, places });
      if (name !== undefined) assign(flow, name, value);
      forEachChild(node, (child) => {
        if (name !== undefined && child !== body) return;
        resume(flow, merge(flow.passed, flow.failed));
        visit(child, state);
      });
      const end = afterEither(flow).places;
      places = end === places ? places : mergePlaces(places, end);
    }
    const next = withoutAssigned(start, flow.assigned.slice(firstAssigned));
    const hasMoved = round === 0 && repeats && places.length > start.places.length;
    if (next === start && !hasMoved) {
      resume(flow, { ...start, places });
      return;
    }
    start = hasMoved ? { ...next, places } : next;
    commands.length = firstCommand;
  }
}
