import { Composer, type CST, type Document, Lexer, Parser, type YAMLError } from 'yaml';
import type { Code } from '../../diagnostics/catalogue.ts';
import { MAX_NESTING } from '../limits.ts';

/** A fault in the text itself, at an offset rather than at a path. */
export interface TextProblem {
  code: Code;
  offset: number;
  end?: number;
  message: string;
  hint: string;
}

const MAX_SYNTAX_ERRORS = 20;

const QUOTE_IT = 'Put the value in single quotes.';

const SYNTAX_HINTS: Partial<Record<YAMLError['code'], string>> = {
  TAB_AS_INDENT: 'YAML does not allow tabs for indentation. Use spaces.',
  BLOCK_AS_IMPLICIT_KEY: 'A value that holds ": " must be in quotes. Otherwise, check the indentation.',
  BAD_DQ_ESCAPE: 'In double quotes a backslash starts an escape. Use single quotes for regexes and Windows paths.',
  BAD_SCALAR_START: QUOTE_IT,
  BAD_ALIAS: QUOTE_IT,
  TAG_RESOLVE_FAILED: `A leading "!" starts a YAML tag. ${QUOTE_IT}`,
  MISSING_CHAR: 'Look for an unclosed quote or bracket, or a missing ":". An unquoted " #" starts a comment.',
};

export function tooDeep(offset: number): TextProblem {
  const message = `The policy is nested more than ${MAX_NESTING} levels deep.`;
  return { code: 'too-large', offset, message, hint: 'Look for brackets that are never closed, or flatten the data.' };
}

function syntaxProblem({ code, pos, message }: YAMLError): TextProblem {
  const hint = SYNTAX_HINTS[code] ?? 'Check the indentation, quotes and brackets here and on the line above.';
  return { code: 'yaml-syntax', offset: pos[0], end: pos[1], message: `${message}.`, hint };
}

/** What pasting from a chat or a web page leaves behind. The parser's own words would not name it. */
function pasteProblem(text: string, first: TextProblem): TextProblem | undefined {
  const fence = text.search(/^```/m);
  if (fence !== -1 && fence <= first.offset) {
    return {
      code: 'yaml-syntax',
      offset: fence,
      message: 'This is a Markdown code fence.',
      hint: 'Remove the ``` lines.',
    };
  }
  const lineStart = text.lastIndexOf('\n', first.offset - 1) + 1;
  const space = /^[ -]*(?:[\w-]+:)?(?=\u00a0)/.exec(text.slice(lineStart, lineStart + 500));
  if (space === null) return undefined;
  const message = 'This is a no-break space, which YAML does not read as a space.';
  return {
    code: 'yaml-syntax',
    offset: lineStart + space[0].length,
    message,
    hint: 'Replace each one with a plain space.',
  };
}

/** After one fault the parser is often lost, and what it says next only hides the cause. */
function rootCauses(text: string, errors: YAMLError[]): TextProblem[] {
  const tabs = errors.filter(({ code }) => code === 'TAB_AS_INDENT');
  const problems = (tabs.length > 0 ? tabs : errors).slice(0, MAX_SYNTAX_ERRORS).map(syntaxProblem);
  const pasted = problems[0] && pasteProblem(text, problems[0]);
  return pasted === undefined ? problems : [pasted];
}

function isBlank({ contents }: Document.Parsed): boolean {
  return contents === null || contents.range[0] === contents.range[1];
}

export function parseYaml(text: string): { document?: Document.Parsed; problems: TextProblem[] } {
  // Driven token by token, so that runaway nesting stops before it costs time or stack.
  const parser = new Parser();
  const tokens: CST.Token[] = [];
  for (const lexeme of new Lexer().lex(text)) {
    for (const token of parser.next(lexeme)) tokens.push(token);
    if (parser.stack.length > MAX_NESTING + 2) return { problems: [tooDeep(parser.offset - 1)] };
  }
  tokens.push(...parser.end());

  // The library's own check for duplicate keys is quadratic, so toData does that.
  const documents = [...new Composer({ uniqueKeys: false }).compose(tokens, true, text.length)];
  const faults = documents.flatMap(({ errors, warnings }) => [
    ...errors,
    ...warnings.filter(({ code }) => code === 'TAG_RESOLVE_FAILED'),
  ]);
  const problems = rootCauses(text, faults);
  const [document = documents[0], second] = documents.filter((candidate) => !isBlank(candidate));
  if (second !== undefined) {
    const message = 'A second YAML document starts here.';
    problems.push({ code: 'yaml-syntax', offset: second.range[0], message, hint: 'Remove the "---" line.' });
  }
  return problems.length > 0 ? { problems } : { document, problems };
}
