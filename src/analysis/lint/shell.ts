// Mistakes in the `shell` key.
import { type Problem, problem } from '../../diagnostics/types.ts';
import { ANY_WORDS, parsePattern } from '../../model/tool-rules/command-pattern.ts';
import { parseToolRule } from '../../model/tool-rules/parse.ts';
import type { LintContext } from './index.ts';

export function shellProblems({ policy }: LintContext): Problem[] {
  return (policy.shell?.readers ?? []).flatMap((text, index) => {
    const path = ['shell', 'readers', index];
    const rule = parseToolRule(text);
    if (rule.kind === 'command' && parsePattern(rule.pattern).words[0] !== ANY_WORDS) return [];
    const isBadPattern = rule.kind === 'bad' && text.startsWith('Bash(');
    const message = isBadPattern ? rule.message : `"${text}" is not a Bash(...) rule that names a program.`;
    return [problem('bad-rule', path, message, 'Write a reader like Bash(kubectl get *).')];
  });
}
