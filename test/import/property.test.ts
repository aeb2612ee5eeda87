import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatWarnings } from '../../src/import/report.ts';
import { filesIn } from '../../src/output/file.ts';
import { paintFor } from '../../src/report/terminal.ts';
import { compiled, install, scratch } from '../support/project.ts';
import { expectGivenBack, importDir, importFiles } from './support.ts';
import { TEAM } from './team.ts';

/** BYLAW_FUZZ_RUNS=5000 BYLAW_FUZZ_SEED=2 searches further. */
const runs = (usual: number) => ({
  seed: Number(process.env.BYLAW_FUZZ_SEED ?? 1),
  numRuns: Number(process.env.BYLAW_FUZZ_RUNS ?? usual),
});

const AWKWARD = [
  ...[
    '---',
    ': ',
    ' #',
    '\n',
    '\r\n',
    '\r',
    '\t',
    ' ',
    '"',
    "'",
    '\\',
    '{{',
    '}}',
    '[',
    ']',
    '- ',
    '&a',
    '*a',
    '!',
    '|',
    '<<',
  ],
  ...[
    '\ufeff',
    '\u2028',
    '\u0085',
    '\u00a0',
    '\x1b',
    '\x7f',
    'é',
    '🙂',
    'yes',
    'null',
    '1.0',
    '0x1',
    'word',
    '...',
    '%',
    '?',
  ],
];
const text = fc.array(fc.constantFrom(...AWKWARD), { maxLength: 6 }).map((parts) => parts.join(''));
const filled = text.filter((value) => value.trim() !== '');
const tools = fc.subarray(['Read', 'Grep', 'Write', 'Bash', 'Task', 'mcp__docs', 'mcp__s__get']);
const toolList = fc.oneof(
  tools,
  tools.map((list) => list.join(', ')),
);
const data = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    text,
    fc.integer(),
    fc.boolean(),
    fc.constant(null),
    fc.array(tie('value'), { maxLength: 2 }),
    fc.dictionary(text, tie('value'), { maxKeys: 2, noNullPrototype: true }),
  ),
})).value;
const extra = fc.dictionary(fc.constantFrom('level', 'x y', 'prompt', '1', 'a: b'), data, { minKeys: 1, maxKeys: 2 });
const hooks = filled.map((command) => ({ Stop: [{ hooks: [{ type: 'command', command }] }] }));

const agentEntry = fc.record(
  {
    description: filled,
    tools: toolList,
    disallowedTools: toolList,
    initialPrompt: filled,
    maxTurns: fc.constantFrom(3, '3'),
    background: fc.boolean(),
    hooks,
    extra,
  },
  { requiredKeys: ['description'] },
);
const skillEntry = fc.record(
  {
    description: filled,
    'argument-hint': text,
    'allowed-tools': toolList,
    'user-invocable': fc.boolean(),
    context: fc.constant('fork'),
    hooks,
    extra,
  },
  { requiredKeys: [] },
);
const entries = (entry: fc.Arbitrary<object>) =>
  fc.dictionary(fc.constantFrom('dev', 'Qa Lead', 'é', '1', 'yes', 'a.b', 'constructor'), fc.tuple(entry, text), {
    minKeys: 1,
    maxKeys: 2,
  });

test('importing generated agents and skills gives the policy and the files back', () => {
  const property = fc.property(entries(agentEntry), entries(skillEntry), (agents, skills) => {
    const files: Record<string, string> = {};
    const sectionOf = (section: string, given: typeof agents) =>
      Object.fromEntries(
        Object.entries(given).map(([name, [entry, body]]) => {
          files[`${section}/${name}`] = body;
          return [name, { ...entry, prompt: { file: `${section}/${name}`, verbatim: true } }];
        }),
      );
    const policy = { version: 1, agents: sectionOf('agents', agents), skills: sectionOf('skills', skills) };
    const original = compiled(policy, files);
    const imported = importDir(install(original, scratch()));

    const withoutPrompts = (section: object) =>
      Object.entries(section)
        .map(([name, { prompt: _, ...entry }]) => [name, entry])
        .sort();
    expect(withoutPrompts(imported.policy.agents)).toEqual(withoutPrompts(policy.agents));
    expect(withoutPrompts(imported.policy.skills)).toEqual(withoutPrompts(policy.skills));
    const contents = (list: Iterable<{ path: string; content: unknown }>) =>
      [...list].map(({ path, content }) => [path, content]);
    expect(contents(imported.output.values())).toEqual(contents(filesIn('claude', original.files)));
  });
  fc.assert(property, runs(120));
}, 600_000);

function expectSurvives(files: Record<string, string | Uint8Array>) {
  const imported = importFiles(files);
  expectGivenBack(imported);
  for (const path of Object.keys(files)) {
    const isListed = Object.keys(imported.left).some((left) => path.startsWith(left));
    expect(imported.output.has(path) || isListed, path).toBe(true);
  }
  for (const { file } of imported.diagnostics) expect(files).toHaveProperty([file]);
  expect(formatWarnings(imported.diagnostics, paintFor({}))).not.toContain('\x1b');
}

test('a damaged folder gives a policy that compiles, and each file comes back or is listed', () => {
  const insert = fc.oneof(
    text.map((piece) => Buffer.from(piece)),
    fc.uint8Array({ maxLength: 2 }),
  );
  const edit = fc.record({
    path: fc.constantFrom(...Object.keys(TEAM).filter((path) => /^(agents|skills|settings)/.test(path))),
    at: fc.nat(300),
    cut: fc.nat(6),
    insert,
  });
  const property = fc.property(fc.array(edit, { minLength: 3, maxLength: 10 }), (edits) => {
    const files = Object.fromEntries(Object.entries(TEAM).map(([path, content]) => [path, Buffer.from(content)]));
    for (const { path, at, cut, insert: bytes } of edits) {
      const start = at % (files[path].length + 1);
      files[path] = Buffer.concat([files[path].subarray(0, start), bytes, files[path].subarray(start + cut)]);
    }
    expectSurvives(files);
  });
  fc.assert(property, runs(80));
}, 600_000);

test('any value under any key gives a policy that compiles, and comes back', () => {
  const keys =
    `name description tools disallowedTools allowed-tools color hooks agent context background mcpServers memory
    PreToolUse Stop matcher type command script args timeout if permissions deny model statusLine disableAllHooks
    constructor toString extra`.split(/\s+/);
  const key = fc.constantFrom(...keys);
  const word = fc.constantFrom('command', 'fork', 'Bash', 'Bash(x)', '(', '*', 'main', 'dev', '~/.claude/../x', '/');
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      word,
      data,
      fc.array(tie('value'), { maxLength: 2 }),
      fc.dictionary(key, tie('value'), { maxKeys: 3 }),
    ),
  }));
  const mapping = fc.dictionary(key, value, { maxKeys: 3 });
  const group = fc
    .tuple(fc.dictionary(key, value, { maxKeys: 1 }), fc.dictionary(key, value, { maxKeys: 1 }), fc.oneof(word, text))
    .map(([outer, inner, command]) => ({ hooks: [{ type: 'command', command, ...inner }], ...outer }));
  const values = fc
    .tuple(
      fc.dictionary(fc.constantFrom('PreToolUse', 'Stop', 'Other'), fc.array(group, { maxLength: 3 }), { maxKeys: 2 }),
      mapping,
    )
    .map(([events, rest]) => ({ hooks: events, ...rest }));
  const property = fc.property(values, values, values, (agent, skill, settings) => {
    const file = (frontmatter: object) =>
      `---\n${JSON.stringify({ name: 'dev', description: 'x', ...frontmatter })}\n---\nx`;
    expectSurvives({
      'agents/a.md': file(agent),
      'skills/s/SKILL.md': file(skill),
      'settings.json': JSON.stringify(settings),
    });
  });
  fc.assert(property, runs(150));
}, 600_000);
