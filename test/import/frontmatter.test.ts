import { expect, test } from 'vitest';
import { readFrontmatter } from '../../src/clients/claude/facts/frontmatter.ts';
import { clientFolders, describeClient, runOnClient } from '../support/client.ts';

/** The lines after `name`, then the description and tools that the client reads. Without those, it loads nothing. */
const CASES: Record<string, [yaml: string, description?: string, tools?: string | string[]]> = {
  'an unquoted colon': ['description: Reviews. Examples: a "fix"\ntools: Read', 'Reviews. Examples: a "fix"', 'Read'],
  'an unquoted colon with CRLF': ['description: a: b\r\ntools: Read\r', 'a: b', 'Read'],
  'a flow list beside a repaired line': ['description: a: b\ntools: ["Read", Write] # two', 'a: b', ['Read', 'Write']],
  'two hints in brackets': ['description: [a] [b]', '[a] [b]'],
  'a comment': ['description: Fixes #42', 'Fixes'],
  'a comment beside a repaired line': ['description: Fixes #42\nx: a: b', 'Fixes #42'],
  'quotes and a comment beside a repaired line': ['description: "a" # b\nx: a: b', 'a'],
  'a leading indicator': ['description: `a` b', '`a` b'],
  'a leading comma': ['description: , b', ', b'],
  'tabs as indentation': ['description: a\ntools:\n\t- Read', 'a', ['Read']],
  'a repeated key': ['description: a\ndescription: b', 'b'],
  'a merge key': ['x: &x {tools: Read}\ndescription: a\n<<: *x', 'a', 'Read'],
  'a word that YAML 1.1 reads as true': ['description: yes', 'yes'],
  'an indented second line': ['description: a\n  b', 'a b'],
  'dashes in a value': ['description: a --- b\ntools: Read', 'a'],
  'examples whose every line looks like a key': [
    'description: Use it. Examples: <example>Context: a\nuser: "hi"\nassistant: "ok" </example>',
    'Use it. Examples: <example>Context: a',
  ],
  'examples with tags on lines of their own': ['description: Examples:\n\n<example>\nuser: "hi"\n</example>'],
  'a colon in an indented second line': ['description: a\n  b: c'],
  'a second line that is not indented': ['description: a\nb'],
  'a block scalar beside a repaired line': ['description: |\n  a\nx: a: b'],
  'a colon at the end': ['description: Examples:'],
  'text after quotes': ['description: "a" and b'],
  'a bad escape': ['description: "\\d"'],
  'a colon in a nested value': ['description: a\nx:\n  y: a: b'],
  'a colon under a key with a digit': ['description: a\nk8s: a: b'],
  'an alias inside its anchor': ['description: a\nx: &x [*x]'],
};

const fileOf = (index: number, yaml: string) => `---\nname: case-${index}\n${yaml}\n---\nBody\n`;
const cases = Object.entries(CASES).map(([title, [yaml, description, tools]], index) => {
  return { title, name: `case-${index}`, text: fileOf(index, yaml), description, tools };
});

test.each(cases)('reads $title as the client does', ({ text, description, tools }) => {
  const { values } = readFrontmatter(text) ?? {};
  expect({ description: values?.description, tools: values?.tools }).toEqual({ description, tools });
});

test.each([
  ['---\na: 1\n---\n\n  x\n', '\n  x\n'],
  ['\ufeff---  \r\na: 1\r\n--- \r\nx\r\n', 'x\r\n'],
  ['---\na: 1\n---', ''],
  ['---\na: 1\n------\nx', '---\nx'],
  ['---\n---\nx\n---\n', 'x\n---\n'],
])('keeps the body of %j exactly', (text, body) => {
  expect(readFrontmatter(text)?.body).toBe(body);
});

test.each(['x', '\n---\na: 1\n---\n', '----\na: 1\n---\n', '---\na: 1\n', '---\n- a\n---\n'])(
  'sees none in %j',
  (text) => {
    expect(readFrontmatter(text)).toBeUndefined();
  },
);

describeClient('the real client', () => {
  test('reads each case to the same description and tools', async () => {
    const files = Object.fromEntries(cases.map(({ name, text }) => [`config/agents/${name}.md`, text]));
    const { main } = await runOnClient(clientFolders(files));
    const listed = main?.opening.split('\n').filter((line) => line.startsWith('- case-'));
    const wanted = cases
      .filter(({ description }) => description !== undefined)
      .map(
        ({ name, description, tools = 'All tools' }) =>
          `- ${name}: ${description} (Tools: ${[tools].flat().join(', ')})`,
      );
    expect(listed?.sort()).toEqual(wanted.sort());
  });
});
