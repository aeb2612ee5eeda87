import { forEachChild, parse, type SyntaxNode } from 'unbash';
import { ANY_WORDS, type PatternWord, parsePattern } from './pattern.ts';
import type { CommandRule, JudgeLine, LineCoverage } from './types.ts';

function matches([head, ...rest]: readonly PatternWord[], words: string[]): boolean {
  if (head === undefined) return words.length === 0;
  if (head === ANY_WORDS) return [...words, ''].some((_, at) => matches(rest, words.slice(at)));
  const fits = head.length > 1 ? words[0]?.startsWith(head[0] ?? '') : words[0] === head[0];
  return fits === true && matches(rest, words.slice(1));
}

function applies(rule: CommandRule, words: string[]): boolean {
  if (rule.kind === 'command') return matches(parsePattern(rule.pattern).words, words);
  return rule.kind === 'any' || /^(cd|pwd|echo|ls|cat|head|tail|wc|grep|git (status|log)) /.test(`${words.join(' ')} `);
}

export const judgeLine: JudgeLine = (line, tools, except) => {
  let coverage: LineCoverage = { kind: 'open' };
  const visit = (node: SyntaxNode): void => {
    if (node.type === 'Script' && node.errors?.length) coverage = { kind: 'unknown', advice: 'It does not parse.' };
    if (node.type === 'Command') {
      const words = [node.name?.value ?? '', ...node.args.map((arg) => (arg.type === 'Word' ? arg.value : arg.text))];
      const rule = tools.findIndex((tool) => applies(tool, words));
      const plain = node.prefix.length === 0 && node.redirects.length === 0;
      if (rule >= 0 && !(plain && except.some((exception) => applies(exception, words)))) {
        coverage = { kind: 'covered', command: words.join(' '), rule };
      }
    }
    forEachChild(node, visit);
  };
  visit(parse(line));
  return coverage;
};
