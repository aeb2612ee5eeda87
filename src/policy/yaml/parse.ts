import { Composer, type CST, type Document, Lexer, Parser, type YAMLError } from 'yaml';
import type { Problem } from '../../diagnostics/types.ts';
import { unquotedValue } from './quoting.ts';

export const MAX_NESTING = 64;
const MAX_SYNTAX_ERRORS = 20;

const QUOTE_IT = 'Put the value in single quotes.';
const GENERAL_HINT = 'Check the indentation, quotes and brackets here and on the line above.';

const SYNTAX_HINTS: Partial<Record<YAMLError['code'], string>> = {
  TAB_AS_INDENT: 'YAML does not allow tabs for indentation. Use spaces.',
  BLOCK_AS_IMPLICIT_KEY: 'A value that contains ": " must be in quotes. Otherwise, check the indentation.',
  BAD_DQ_ESCAPE: 'In double quotes a backslash starts an escape. Use single quotes for regexes and Windows paths.',
  BAD_SCALAR_START: QUOTE_IT,
  BAD_ALIAS: QUOTE_IT,
  TAG_RESOLVE_FAILED: `A leading "!" starts a YAML tag. ${QUOTE_IT}`,
  MISSING_CHAR: 'Look for an unclosed quote or bracket, or a missing ":". An unquoted " #" starts a comment.',
};

export function tooDeep(offset: number): Problem {
  const message = `The policy is nested more than ${MAX_NESTING} levels deep.`;
  const hint = 'Look for brackets that are never closed, or flatten the data.';
  return { code: 'too-large', path: [], range: [offset], message, hint };
}

function syntaxProblem(range: Problem['range'], message: string, hint: string): Problem {
  return { code: 'yaml-syntax', path: [], range, message, hint };
}

/** What pasting from a chat or a web page leaves behind. The parser's message would not name it. */
function pasteProblem(text: string, errorOffset: number): Problem | undefined {
  const fence = text.search(/^```/m);
  if (fence !== -1 && fence <= errorOffset) {
    return syntaxProblem([fence], 'This is a Markdown code fence.', 'Remove the ``` lines.');
  }
  const lineStart = text.lastIndexOf('\n', errorOffset - 1) + 1;
  const space = /^[ -]*(?:[\w-]+:)?(?=\u00a0)/.exec(text.slice(lineStart, lineStart + 500));
  if (space === null) return undefined;
  const message = 'This is a no-break space, which YAML does not read as a space.';
  return syntaxProblem([lineStart + space[0].length], message, 'Replace each one with a plain space.');
}

/** One mistake often gives many parser errors, and the later ones only hide the cause. */
function rootCauses(text: string, documents: Document.Parsed[], errors: YAMLError[]): Problem[] {
  const tabs = errors.filter(({ code }) => code === 'TAB_AS_INDENT');
  const causes = (tabs.length > 0 ? tabs : errors).slice(0, MAX_SYNTAX_ERRORS);
  const offset = causes[0]?.pos[0];
  if (offset === undefined) return [];
  const broken = documents.find((document) => document.errors.length > 0);
  const known = pasteProblem(text, offset) ?? (broken && unquotedValue(text, broken, offset));
  if (known !== undefined) return [known];
  return causes.map(({ code, pos, message }) => syntaxProblem(pos, `${message}.`, SYNTAX_HINTS[code] ?? GENERAL_HINT));
}

function isBlank({ contents }: Document.Parsed): boolean {
  return contents === null || contents.range[0] === contents.range[1];
}

export function parseYaml(text: string): { document?: Document.Parsed; problems: Problem[] } {
  // Driven token by token, so that nesting past the limit stops before it costs time or stack.
  const parser = new Parser();
  const tokens: CST.Token[] = [];
  for (const lexeme of new Lexer().lex(text)) {
    for (const token of parser.next(lexeme)) tokens.push(token);
    if (parser.stack.length > MAX_NESTING + 2) return { problems: [tooDeep(parser.offset - 1)] };
  }
  tokens.push(...parser.end());

  // The library's own check for duplicate keys is quadratic, so toData does that.
  const documents = [...new Composer({ uniqueKeys: false }).compose(tokens, true, text.length)];
  const errors = documents.flatMap(({ errors, warnings }) => [
    ...errors,
    ...warnings.filter(({ code }) => code === 'TAG_RESOLVE_FAILED'),
  ]);
  const problems = rootCauses(text, documents, errors);
  const [document = documents[0], second] = documents.filter((candidate) => !isBlank(candidate));
  if (second !== undefined) {
    problems.push(syntaxProblem([second.range[0]], 'A second YAML document starts here.', 'Remove the "---" line.'));
  }
  return problems.length > 0 ? { problems } : { document, problems };
}
