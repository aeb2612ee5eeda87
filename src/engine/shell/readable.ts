import type { ParameterExpansionPart, SyntaxNode } from 'unbash';
import { excerpt, tooComplex, Unreadable } from './limits.ts';
import type { Parser } from './parser.ts';

/** Stops at syntax errors, and at the places where bash 5.2 was seen to run a command that unbash 6 takes for text. */
export function checkReadable(node: SyntaxNode, source: string, parser: Parser): void {
  if (node.type === 'Script' && node.errors?.[0]) throw syntaxError(node.errors[0].message);
  if ('script' in node && !node.script) throw tooComplex();
  if (node.type === 'ParameterExpansion') checkParameter(node, parser);
  const advice = ambiguity(node, source);
  if (advice) throw new Unreadable(advice);
}

const HIDDEN_SUBSTITUTION = 'A word may hold a substitution that cannot be read. Put its text in single quotes.';
const SPLIT_EXPANSION = 'A line continuation splits the start of an expansion. Keep it on one line.';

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

function syntaxError(problem: string): Unreadable {
  return new Unreadable(
    `The line does not parse as bash (${excerpt(problem)}). Fix the syntax, or split it into simpler commands.`,
  );
}

/** Inside `${...}`, whether quotes protect their text depends on the operator and on what surrounds the expansion. */
function checkParameter(parameter: ParameterExpansionPart, parser: Parser): void {
  const { operation, text } = parameter;
  if (operation?.type === 'Unknown') throw syntaxError(`bad substitution ${text}`);
  if (!operation && !parameter.index) return;
  const withoutPlainEscapes = text.replaceAll('\\\n', '').replace(/\$'(?:\\[nrt]|[\w ])*'/g, '');
  if (/\$['"]|[<>]\(/.test(withoutPlainEscapes) || quotesAnExpansion(parameter, parser)) {
    throw new Unreadable(
      `The quoting inside ${excerpt(text)} can be read in two ways. Move that text out of the braces.`,
    );
  }
}

function quotesAnExpansion(node: SyntaxNode, parser: Parser): boolean {
  if (node.type === 'SingleQuoted') return /\$[({[\\]|`/.test(node.value);
  let found = false;
  parser.forEachChild(node, (child) => {
    // Nested scripts and expansions are checked when the walk reaches them.
    found ||= child.type !== 'Script' && child.type !== 'ParameterExpansion' && quotesAnExpansion(child, parser);
  });
  return found;
}
