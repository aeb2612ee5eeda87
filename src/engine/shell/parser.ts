// The entry point of parser.cjs, and the only place that takes code from unbash. It walks the syntax tree of a script.
import {
  type Command as CommandNode,
  forEachChild,
  type ParameterExpansionPart,
  parse,
  type Redirection,
  type SyntaxNode,
} from 'unbash';
import type { Command, ParseState } from './commands.ts';
import { isBashOnly, whyUnsafeRedirect, whyUnsafeSyntax } from './effects.ts';
import { deeper, excerpt, LIMITS, spend, tooComplex, UnreadableError } from './limits.ts';
import { fileInput, type Input } from './shells.ts';
import { hereDocText, toArgs, wordText } from './words.ts';

/** Adds the commands of a script to `state.commands`. */
export function readScript(source: string, state: ParseState, depth: number): void {
  spend(state.budget, source.length);
  if ((source.match(/[$<>]\(|<</g)?.length ?? 0) > LIMITS.openers) throw tooComplex();
  visit(parse(source), { ...state, source }, depth);
}

function visit(node: SyntaxNode, outer: ParseState, depth: number): void {
  if (depth > LIMITS.depth) throw tooComplex();
  checkReadable(node, outer.source);
  let state = outer;
  let unsafeReason = whyUnsafeSyntax(node);
  if (state.posix && isBashOnly(node)) unsafeReason ??= 'it gives sh syntax that only bash reads this way; use bash -c';
  if (node.type === 'Script') state = { ...deeper(state), source: node.source ?? state.source };
  else if (node.type === 'Function') state.defined.add(node.name.value);
  else if (node.type === 'Command') readSimpleCommand(node, state, depth);
  else if (node.type === 'Redirected') {
    unsafeReason = node.redirects.map(whyUnsafeRedirect).find(Boolean);
    state = { ...state, unsafeReason: state.unsafeReason ?? unsafeReason };
  }
  if (unsafeReason) {
    state.commands.push({
      text: state.source.slice(node.pos, node.end),
      forms: [],
      unsafeReason,
      parent: state.parent,
    });
  }
  forEachChild(node, (child) => visit(child, state, depth + 1));
}

function readSimpleCommand(node: CommandNode, state: ParseState, depth: number): void {
  const args = (node.name ? [node.name, ...node.args] : []).flatMap((word) => toArgs(word, state.budget));
  const assignment = node.prefix
    .filter((item) => item.type === 'Assignment')
    // In `IFS= read -r line` the variable reaches nothing but read.
    .find(({ name, index }) => !(name === 'IFS' && !index && args[0]?.text === 'read'));
  const unsafeReason = assignment
    ? `it sets the variable ${assignment.name}`
    : node.redirects.map(whyUnsafeRedirect).find(Boolean);
  const command: Command = {
    text: state.source.slice(node.pos, node.end),
    forms: [],
    unsafeReason: unsafeReason ?? state.unsafeReason,
    parent: state.parent,
  };
  state.addCommand(command, args, standardInput(node.redirects), state, depth);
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
  const advice = ambiguity(node, source);
  if (advice) throw new UnreadableError(advice);
}

const HIDDEN_SUBSTITUTION = 'A word may contain a substitution that cannot be read. Put its text in single quotes.';
const SPLIT_EXPANSION = 'A line continuation splits the start of an expansion. Keep it on one line.';

/** The advice for a node that bash may read differently from unbash. */
function ambiguity(node: SyntaxNode, source: string): string | false {
  switch (node.type) {
    case 'Word':
      return /\$\\\n|[<>](?:\\\n)+\(/.test(node.text) && SPLIT_EXPANSION;
    case 'Literal':
      return /`|\$\(/.test(node.text.replace(/\\./gs, ' ')) && HIDDEN_SUBSTITUTION;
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
