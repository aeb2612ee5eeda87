import { type PolicyPath, type Problem, problem } from '../../diagnostics/types.ts';
import { errorMessage } from '../../util/data.ts';

export function regexProblems(path: PolicyPath, pattern: string | undefined): Problem[] {
  if (pattern === undefined) return [];
  if (pattern.includes('\b')) {
    const hint = 'In double quotes YAML reads \\b as a backspace. Put the pattern in single quotes.';
    return [problem('bad-regex', path, 'The pattern holds a backspace character.', hint)];
  }
  if (/^[‘’“”].*[‘’“”]$/s.test(pattern)) {
    return [
      problem('bad-regex', path, 'These curly quotes would be part of the pattern.', "Type plain ' quotes instead."),
    ];
  }
  if (/^\/(\^.*\/[a-z]*|.*\$\/[a-z]*|.+\/g?ig?)$/s.test(pattern)) {
    const hint = 'Write it without slashes or flags, and [Aa] for either case.';
    return [problem('bad-regex', path, 'These slashes would be part of the pattern.', hint)];
  }
  try {
    new RegExp(pattern).test('');
  } catch (error) {
    const hint = pattern.includes('(?i')
      ? 'There are no inline flags. Write [Aa] for either case.'
      : "Regexes are JavaScript's, without slashes.";
    return [
      problem('bad-regex', path, `Not a valid regex: ${errorMessage(error).split(': ').at(-1)?.toLowerCase()}.`, hint),
    ];
  }
  // Valid in JavaScript, but as plain letters, so the rule would silently miss.
  const foreign = /(?<!\\)(?:\\\\)*(\\[AZz]|\\[pP]\{)|(\[:[a-z]+:\])/.exec(pattern);
  if (foreign === null) return [];
  const message = `"${foreign[1] ?? foreign[2]}" is not special in a JavaScript regex without flags.`;
  return [problem('bad-regex', path, message, 'Use ^, $, \\d, \\s, \\w or a range such as [a-z].')];
}

export function branchPatternProblems(path: PolicyPath, pattern: string | undefined): Problem[] {
  const problems = regexProblems(path, pattern);
  if (problems.length > 0 || !/^\/|^[\w/.^$-]+,? /.test(pattern ?? '')) return problems;
  return [
    problem(
      'bad-regex',
      path,
      'No branch starts with / or holds a space.',
      "Write one regex, such as '^(main|master)$'.",
    ),
  ];
}
