// The entry point of parser.cjs. It walks the syntax tree of a script.
import {
  type Assignment,
  type Command as CommandNode,
  forEachChild,
  type ParameterExpansionPart,
  parse,
  type Redirection,
  type SyntaxNode,
} from 'unbash';
import type { FileUse } from '../../model/shell-line.ts';
import { UNKNOWN_TEXT } from './arg.ts';
import type { Command, ParseState } from './commands.ts';
import { type Visit, visitChildren } from './control-flow.ts';
import { isBashOnly, namesDescriptor, whyUnsafeRedirect, whyUnsafeSyntax } from './effects.ts';
import { deeper, excerpt, LIMITS, spend, tooComplex, UnreadableError } from './limits.ts';
import { filesAt, type NamedFile } from './named-files.ts';
import { assign, forgetVariables, newFlow, SOME_NUMBER, type Value, type Variables } from './scope.ts';
import { fileInput, type Input } from './shells.ts';
import { whyUnsafeEnvironment, whyUnsafeVariable } from './variables.ts';
import { assignedValue, hereDocText, toArgs, wordText } from './words.ts';

/** Adds the commands of a script to `state.commands`. */
export function readScript(source: string, state: ParseState, depth: number): void {
  spend(state.budget, source.length);
  if (source.length > LIMITS.openers && (source.match(/[$<>]\(|<</g)?.length ?? 0) > LIMITS.openers) throw tooComplex();
  visit(parse(source), { ...state, source }, depth);
}

function visit(node: SyntaxNode, outer: ParseState, depth: number): void {
  if (depth > LIMITS.depth) throw tooComplex();
  checkReadable(node, outer.source);
  let state = outer;
  const { flow } = state;
  if (node.type === 'ArithmeticFor' || node.type === 'ArithmeticCommand') followArithmetic(node, state);
  let unsafeReason = whyUnsafeSyntax(node, flow.passed.variables, state.source);
  if (unsafeReason) forgetVariables(flow);
  if (state.posix && isBashOnly(node)) unsafeReason ??= 'it gives sh syntax that only bash reads this way; use bash -c';
  let redirected: FileUse[] = [];
  if (node.type === 'Script') state = { ...deeper(state), source: node.source ?? state.source };
  else if (node.type === 'Function') state.defined.add(node.name.value);
  else if (node.type === 'Redirected') {
    unsafeReason = node.redirects.map(whyUnsafeRedirect).find(Boolean);
    redirected = redirectedFiles(node.redirects, state);
    state = { ...state, unsafeReason: state.unsafeReason ?? unsafeReason };
  }
  if (unsafeReason || redirected.length > 0) {
    const text = state.source.slice(node.pos, node.end);
    state.commands.push({
      text,
      forms: [],
      unsafeReason,
      parent: state.parent,
      places: flow.passed.places,
      redirected,
    });
  }
  const visitChild = (child: SyntaxNode, childState: ParseState): void => visit(child, childState, depth + 1);
  if (node.type === 'Command') readSimpleCommand(node, state, depth, visitChild);
  else visitChildren(node, state, visitChild);
}

/** Arithmetic may give each number in it another value, and `for ((i = 0; ...))` makes one. */
function followArithmetic(node: SyntaxNode, { flow, source }: ParseState): void {
  const text = source.slice(node.pos, node.end).split('))', 1)[0] ?? '';
  const counter = /^for *\(\( *(\w+) *= *\d+ *;/.exec(text)?.[1];
  if (counter && !whyUnsafeVariable(counter)) assign(flow, counter, SOME_NUMBER);
  for (const [name, { isNumber }] of flow.passed.variables) {
    if (isNumber && text.includes(name)) assign(flow, name, SOME_NUMBER);
  }
}

function readSimpleCommand(node: CommandNode, state: ParseState, depth: number, visitChild: Visit): void {
  const { flow } = state;
  const assignments = node.prefix.filter((item) => item.type === 'Assignment');
  let unsafeReason: string | undefined;
  for (const assignment of assignments) {
    visitChild(assignment, state);
    const value = assignmentValue(assignment, flow.passed.variables);
    unsafeReason ??= whyUnsafeAssignment(assignment, value, node.name?.text);
    assign(flow, assignment.name, node.name || whyUnsafeVariable(assignment.name) ? undefined : value);
  }
  const before = flow.passed;
  const words = node.name ? [node.name, ...node.args] : [];
  const args = words.flatMap((word) => toArgs(word, state.budget, before.variables));
  const command: Command = {
    text: state.source.slice(node.pos, node.end),
    forms: [],
    unsafeReason: unsafeReason ?? node.redirects.map(whyUnsafeRedirect).find(Boolean) ?? state.unsafeReason,
    parent: state.parent,
    places: before.places,
  };
  const redirected = redirectedFiles(node.redirects, state);
  if (redirected.length > 0) command.redirected = redirected;
  state.addCommand(command, args, standardInput(node.redirects), state, depth);
  for (const word of node.name?.text === 'export' ? node.args : []) {
    if (word.type !== 'Assignment' || whyUnsafeVariable(word.name)) continue;
    assign(flow, word.name, assignmentValue(word, before.variables));
  }
  // The words are expanded before the command runs.
  const expanding = { ...state, flow: newFlow(before) };
  const visited = new Set<SyntaxNode>(assignments);
  forEachChild(node, (child) => {
    if (!visited.has(child)) visitChild(child, expanding);
  });
  if (expanding.flow.assigned.length > 0) forgetVariables(flow);
}

function assignmentValue({ value, append, index }: Assignment, variables: Variables): Value | undefined {
  return value.type === 'Word' && !append && !index ? assignedValue(value, variables) : undefined;
}

function whyUnsafeAssignment(
  { name, index, value }: Assignment,
  known: Value | undefined,
  program?: string,
): string | undefined {
  // A subscript is arithmetic.
  const hasSubscript =
    index || (value.type === 'ArrayValue' && value.elements.some(({ text }) => text.startsWith('[')));
  if (hasSubscript) return `it sets an element of ${name}`;
  if (program === undefined) return whyUnsafeVariable(name);
  // In `IFS= read -r line` the variable reaches nothing but read.
  if (name === 'IFS' && program === 'read') return undefined;
  return whyUnsafeEnvironment(`${name}=${known?.text ?? UNKNOWN_TEXT}`);
}

function redirectedFiles(redirects: readonly Redirection[], { flow, budget }: ParseState): FileUse[] {
  const named: NamedFile[] = [];
  for (const redirect of redirects) {
    if (redirect.type !== 'Redirect' || !redirect.target) continue;
    const { operator, target } = redirect;
    if (namesDescriptor(operator, wordText(target))) continue;
    for (const arg of toArgs(target, budget, flow.passed.variables)) {
      if (operator.startsWith('<')) named.push({ arg, access: 'read' });
      if (operator.includes('>')) named.push({ arg, access: 'edit' });
    }
  }
  return filesAt(flow.passed.places, named);
}

function standardInput(redirects: readonly Redirection[]): Input {
  const last = redirects.findLast(({ descriptor, operator }) =>
    descriptor ? descriptor.type === 'FileDescriptor' && descriptor.value === 0 : operator.startsWith('<'),
  );
  if (last?.type === 'HereDoc') return { kind: 'text', text: hereDocText(last) };
  if (!last?.target || last.operator.endsWith('&')) return { kind: 'unseen' };
  return last.type === 'HereString' ? { kind: 'text', text: wordText(last.target) } : fileInput(wordText(last.target));
}

/** Stops at syntax errors, and at the places where bash 5.2 was seen to run a command that unbash 6 takes for text. */
function checkReadable(node: SyntaxNode, source: string): void {
  if (node.type === 'Script' && node.errors?.[0]) throw syntaxError(node.errors[0].message);
  if ('script' in node && !node.script) throw tooComplex();
  if (node.type === 'ParameterExpansion') checkParameter(node);
  const advice = adviceIfAmbiguous(node, source);
  if (advice) throw new UnreadableError(advice);
}

const HIDDEN_SUBSTITUTION = 'A word may contain a substitution that cannot be read. Put its text in single quotes.';
const SPLIT_EXPANSION = 'A line continuation splits the start of an expansion. Keep it on one line.';

/** False unless bash may read the node differently from unbash. */
function adviceIfAmbiguous(node: SyntaxNode, source: string): string | false {
  switch (node.type) {
    case 'Word':
      return node.text.includes('\\\n') && /\$\\\n|[<>](?:\\\n)+\(/.test(node.text) && SPLIT_EXPANSION;
    case 'Literal':
      return (
        (node.text.includes('`') || node.text.includes('$')) &&
        /`|\$\(/.test(node.text.replace(/\\./gs, ' ')) &&
        HIDDEN_SUBSTITUTION
      );
    case 'Glob':
      return /\$[!*@?]\(/.test(node.text) && HIDDEN_SUBSTITUTION;
    case 'HereDoc':
      return !node.delimiter?.quoted && node.body.text.includes('$\\\n') && SPLIT_EXPANSION;
    case 'HereDocDelimiter':
      return (
        /[$`\n]/.test(node.text) && 'The end of a here-document is not certain. Use a plain delimiter such as EOF.'
      );
    case 'CommandExpansion':
      return node.text.startsWith('$((') && 'A substitution starts like arithmetic. Write $( ( with a space.';
    case 'Subshell':
      return source.startsWith('((', node.pos) && 'A subshell starts like arithmetic. Write ( ( with a space.';
    case 'BraceExpansion':
      return node.text.includes('$${') && 'The result of a brace expansion cannot be known. Write its words out.';
    default:
      return false;
  }
}

function syntaxError(message: string): UnreadableError {
  return new UnreadableError(
    `The line does not parse as bash (${excerpt(message)}). Fix the syntax, or split it into simpler commands.`,
  );
}

/** Inside `${...}`, whether quotes protect their text depends on the operator and on what surrounds the expansion. */
function checkParameter(parameter: ParameterExpansionPart): void {
  const { operation, text } = parameter;
  if (operation?.type === 'Unknown') throw syntaxError(`bad substitution ${text}`);
  if (!operation && !parameter.index) return;
  const withoutPlainEscapes = text.replaceAll('\\\n', '').replace(/\$'(?:\\[nrt]|[\w ])*'/g, '');
  if (/\$['"]|[<>]\(/.test(withoutPlainEscapes) || quotesAnExpansion(parameter)) {
    throw new UnreadableError(
      `The quoting inside ${excerpt(text)} can be read in two ways. Move that text out of the braces.`,
    );
  }
}

function quotesAnExpansion(node: SyntaxNode): boolean {
  if (node.type === 'SingleQuoted') return /\$[({[\\]|`/.test(node.value);
  let found = false;
  forEachChild(node, (child) => {
    // Nested scripts and expansions are checked when the walk reaches them.
    found ||= child.type !== 'Script' && child.type !== 'ParameterExpansion' && quotesAnExpansion(child);
  });
  return found;
}
