// Whenever an edit lets through a call that was stopped, diff reports a widening. Raise RUNS for a longer search.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decide } from '../../../src/engine/decide.ts';
import { judgeLine } from '../../../src/engine/shell/judge.ts';
import { callerOf } from '../../../src/model/names.ts';
import { matchesWithoutDeadline } from '../../../src/model/regex.ts';
import { changesBetween } from '../../support/changes.ts';
import { compileText } from '../../support/project.ts';

const RUNS = 200;

const RULES = [
  ...'* Write Bash Monitor Read Skill Agent group:write group:shell group:spawn group:web group:inspect'.split(' '),
  ...'mcp__s mcp__s__get_* mcp__s__put mcp__* Edit(src/**) Edit(src/a.ts) Read(.env) Read(**/*.ts)'.split(' '),
  ...'Agent(dev) Agent(q*) Agent(Explore) Agent(general-purpose) Skill(build) Skill(re*) Skill(make) Skill(fix)'.split(
    ' ',
  ),
  'Bash(git *)',
  'Bash(git push *)',
  'WebFetch(domain:example.com)',
  'WebFetch(domain:*.com)',
];
const TOOLS = ['Read', 'Write', 'Bash', 'Monitor', 'Agent', 'Skill', 'mcp__s', 'mcp__s__put', 'mcp__*', '*'];
const AGENTS = ['dev', 'qa', 'Explore'];
const PROMPTS = ['do it', 'see #1', 'research it', 'research and fix'];
const CALLS = [
  ['Write', { file_path: 'src/a.ts', content: 'secret' }],
  ['Edit', { file_path: 'src/b.ts', new_string: 'x' }],
  ['Write', { file_path: 'README.md', content: 'x' }],
  ['Read', { file_path: '.env' }],
  ['Grep', { path: 'src', glob: '*.ts' }],
  ...['git push origin', 'git status', 'ls', 'rm x', '$X y'].map((command) => ['Bash', { command }]),
  ['Monitor', { command: 'git push' }],
  ['PowerShell', { command: 'ls' }],
  ['WebFetch', { url: 'https://example.com/' }],
  ['WebFetch', { url: 'https://other.org/' }],
  ['Workflow', {}],
  ...['mcp__s__get_a', 'mcp__s__put', 'mcp__s__unlisted', 'mcp__t__x'].map((tool) => [tool, {}]),
];

const one = (...values) => fc.constantFrom(...values);
/** Absent two times in three. */
const rarely = (arbitrary) => fc.oneof(fc.constant(undefined), fc.constant(undefined), arbitrary);
const mostly = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 4 });
const some = (values, minLength = 0) => fc.subarray(values, { minLength, maxLength: 2 });

const effect = one(undefined, undefined, 'ask');
const grant = one(undefined, undefined, 'can', 'cannot');
const grants = { a: grant, b: grant };
const capability = {
  tools: some(RULES, 1),
  except: rarely(some(RULES)),
  input: rarely(one({ content: 'secret' }, { command: 'git' }, { subagent_type: '^dev$' }, { prompt: 'do' })),
  holders: one(undefined, undefined, 'all', 'none'),
  effect,
  gate: one(undefined, 'issue'),
};
const agent = {
  ...grants,
  external: rarely(one(true, false)),
  isCopy: rarely(one(true, false)),
  tools: rarely(some(TOOLS)),
  disallowedTools: rarely(some(TOOLS.slice(0, -1))),
  memory: rarely(one('user', undefined)),
};
const forksTo = one(undefined, 'general-purpose', ...AGENTS);

/** Each part of a policy, with its fields. An edit draws one field again, or a whole part. */
const PARTS = {
  a: capability,
  b: capability,
  gate: { match: one('#\\d+', 'it'), anyWord: some(['research', 'do']), noWord: some(['fix', 'it']) },
  check: {
    tools: some(RULES, 1),
    agents: rarely(some(['main', 'others', ...AGENTS], 1)),
    branch: one('^x', 'main'),
    effect,
  },
  main: grants,
  others: grants,
  ...Object.fromEntries(AGENTS.map((name) => [name, agent])),
  build: { agent: forksTo, name: rarely(one('make')) },
  review: { agent: forksTo },
  fix: { agent: forksTo },
  server: { tools: some(['get_a', 'put']) },
  install: { targets: one(['claude'], ['plugin'], ['claude', 'plugin']) },
};

const part = (name) => mostly(fc.record(PARTS[name]));
const parts = fc.record(Object.fromEntries(Object.keys(PARTS).map((name) => [name, part(name)])));
const edit = fc.oneof(
  ...Object.entries(PARTS).flatMap(([name, fields]) => [
    part(name).map((value) => ({ name, value })),
    ...Object.entries(fields).map(([field, values]) => values.map((value) => ({ name, field, value }))),
  ]),
);

function edited(given, edits) {
  const result = { ...given };
  for (const { name, field, value } of edits) {
    result[name] = field === undefined ? value : result[name] && { ...result[name], [field]: value };
  }
  return result;
}

function compileParts(given) {
  const files = { 'claude/CLAUDE.md': '' };
  const present = (names) => names.filter((name) => given[name] !== undefined);
  const section = (names, entryOf) =>
    Object.fromEntries(present(names).map((name) => [name, entryOf(given[name], name)]));
  const markdown = (frontmatter) => `---\n${JSON.stringify(frontmatter)}\n---\n`;
  const isKnown = (name) => !AGENTS.includes(name) || given[name] !== undefined;
  const heldByAgent = (entry = {}) =>
    Object.fromEntries(
      ['can', 'cannot'].map((key) => [key, present(['a', 'b']).filter((name) => entry[name] === key)]),
    );
  const agents = section(AGENTS, ({ a, b, external, isCopy, ...fields }, name) => {
    if (isCopy) files[`claude/agents/${name}.md`] = markdown({ name, description: name, ...fields });
    return {
      ...heldByAgent({ a, b }),
      ...(external || isCopy ? { external: true } : { description: name, ...fields }),
    };
  });
  if (given.fix) files['claude/commands/fix.md'] = markdown({ context: given.fix.agent && 'fork', ...given.fix });
  const { match = '#\\d+', anyWord = [], noWord } = given.gate ?? {};
  const policy = {
    version: 1,
    ...given.install,
    servers: given.server && { s: { tools: [...new Set([...given.server.tools, 'get_b'])] } },
    capabilities: section(['a', 'b'], (entry) => entry),
    gates: { issue: { match, unless: anyWord.length > 0 ? { anyWord, noWord } : undefined } },
    checks: section(['check'], (entry) => ({ ...entry, agents: entry.agents?.filter(isKnown) })),
    main: heldByAgent(given.main),
    others: heldByAgent(given.others),
    agents,
    skills: section(['build', 'review'], (entry, name) => ({
      ...entry,
      description: name,
      agent: isKnown(entry.agent) ? entry.agent : undefined,
    })),
    files: { '.': 'claude' },
  };
  return compileText(policy, files).compiled;
}

const ENVIRONMENT = {
  home: '/home/me',
  configDir: '/home/me/.claude',
  realPath: (path) => path,
  checkoutOf: () => ({ root: '/repo', branch: 'main' }),
  runCheck: () => undefined,
  judgeLine,
  matchesPattern: matchesWithoutDeadline,
};

/** Calls by and of what can run under the new policy. What is new is asked about as a caller, but was never started. */
function eventsFor(before, after) {
  const runs = (model, name) =>
    name === 'Explore' || name in model.rules.callers || model.definitions.some((item) => item.name === name);
  const spellings = (name) => {
    const isOurs = [before, after].some((model) =>
      model.definitions.some((item) => item.name === name && !item.isCopy),
    );
    return isOurs
      ? before.rules.prefixes.filter((prefix) => after.rules.prefixes.includes(prefix)).map((prefix) => prefix + name)
      : [name];
  };
  const inBoth = (names) => names.filter((name) => runs(before, name) && runs(after, name)).flatMap(spellings);
  const skills = [...inBoth(['build', 'review', 'fix']), 'elsewhere'];
  const starts = PROMPTS.flatMap((prompt) => [
    ...[...inBoth(AGENTS), 'general-purpose'].map((subagent_type) => ['Agent', { subagent_type, prompt }]),
    ...skills.map((skill) => ['Skill', { skill, args: prompt }]),
  ]);
  const callers = [undefined, 'general-purpose', ...AGENTS.filter((name) => runs(after, name)).flatMap(spellings)];
  return [
    ...callers.flatMap((agentType) =>
      [...CALLS, ...starts].map(([tool, input]) => ({ kind: 'call', agentType, tool, input })),
    ),
    ...PROMPTS.flatMap((args) => skills.map((name) => ({ kind: 'command', name, args }))),
  ];
}

function verdictOn({ rules }, event) {
  const caller = callerOf(rules, event.agentType, event.agentType !== undefined);
  return decide(rules, { ...event, caller, cwd: '/repo' }, ENVIRONMENT, { isBrief: true }).verdict;
}

const STRICTNESS = ['allow', 'ask', 'deny'];

test('a call that goes from stopped to allowed is reported as a widening', { timeout: RUNS * 600 }, () => {
  const seen = { opened: 0, quiet: 0, capability: 0, check: 0, gate: 0, native: 0, command: 0 };
  const property = fc.property(parts, fc.array(edit, { minLength: 1, maxLength: 2 }), (given, edits) => {
    const [before, after] = [compileParts(given), compileParts(edited(given, edits))];
    if (before === undefined || after === undefined) return;
    const isReported = changesBetween(before, after).some(({ direction }) => direction === 'widening');
    const opened = eventsFor(before, after)
      .map((event) => ({ event, old: verdictOn(before, event) }))
      .filter(
        ({ event, old }) =>
          old.effect !== 'allow' && STRICTNESS.indexOf(verdictOn(after, event).effect) < STRICTNESS.indexOf(old.effect),
      );
    if (!isReported) {
      expect(opened.slice(0, 1)).toEqual([]);
      seen.quiet += 1;
    }
    if (opened.length > 0) seen.opened += 1;
    for (const kind of new Set(opened.map(({ event, old }) => (event.kind === 'call' ? old.by.kind : 'command'))))
      seen[kind] += 1;
  });
  fc.assert(property, { seed: 1, numRuns: RUNS });
  expect(seen.opened).toBeGreaterThan(RUNS / 15);
  expect(seen.quiet).toBeGreaterThan(RUNS / 4);
  expect(Math.min(...Object.values(seen))).toBeGreaterThan(0);
});
