import { Composer, type CST, type Document, Lexer, Parser, type YAMLError } from 'yaml';
import type { Code } from '../../diagnostics/catalogue.ts';
import { DEEPEST_NESTING } from '../limits.ts';

/** A fault in the text itself, at an offset rather than at a path. */
export interface TextProblem {
  code: Code;
  offset: number;
  end?: number;
  message: string;
  hint: string;
}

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
  const message = `The policy is nested more than ${DEEPEST_NESTING} levels deep.`;
  return { code: 'too-large', offset, message, hint: 'Look for brackets that are never closed, or flatten the data.' };
}

function syntaxProblem({ code, pos, message }: YAMLError): TextProblem {
  const hint = SYNTAX_HINTS[code] ?? 'Check the indentation, quotes and brackets here and on the line above.';
  return { code: 'yaml-syntax', offset: pos[0], end: pos[1], message: `${message}.`, hint };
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
    if (parser.stack.length > DEEPEST_NESTING + 2) return { problems: [tooDeep(parser.offset - 1)] };
  }
  tokens.push(...parser.end());

  // The library's own check for duplicate keys is quadratic, so toData does that.
  const documents = [...new Composer({ uniqueKeys: false }).compose(tokens, true, text.length)];
  const problems = documents
    .flatMap(({ errors, warnings }) => [...errors, ...warnings.filter(({ code }) => code === 'TAG_RESOLVE_FAILED')])
    .map(syntaxProblem);
  const [document = documents[0], second] = documents.filter((candidate) => !isBlank(candidate));
  if (second !== undefined) {
    const message = 'A second YAML document starts here.';
    problems.push({ code: 'yaml-syntax', offset: second.range[0], message, hint: 'Remove the "---" line.' });
  }
  return problems.length > 0 ? { problems } : { document, problems };
}
