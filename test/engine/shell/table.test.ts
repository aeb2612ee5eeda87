import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { allowList, forcePush, readOnly } from './rules.ts';

// The files in lines/ are model-labelled. Each has one command line a line, with ⏎ for a line break,
// under the heading of the verdict that it must get.
function labelledLines(name: string): { verdict: string; line: string }[] {
  const sections = readFileSync(new URL(`lines/${name}.txt`, import.meta.url), 'utf8')
    .split(/^== /m)
    .slice(1);
  return sections.flatMap((section) => {
    const [verdict = '', ...lines] = section.trimEnd().split('\n');
    return lines.map((line) => ({ verdict, line }));
  });
}

describe.each([
  { name: 'read-only', judge: readOnly },
  { name: 'force-push', judge: forcePush },
  { name: 'allow-list', judge: allowList },
])('$name', ({ name, judge }) => {
  test.each(labelledLines(name))('$verdict: $line', ({ verdict, line }) => {
    expect(judge(line.replaceAll('⏎', '\n')), line).toMatchObject({ kind: verdict });
  });
});
