import { describe, expect, test } from 'vitest';
import { callerOf } from '../../src/model/names.ts';
import { compiled } from '../support/project.ts';
import { covers, judge } from './verdicts.ts';

const agent = (fields = {}) => ({ description: 'Works', ...fields });

describe('holders', () => {
  const verdict = judge({
    capabilities: {
      byMain: { tools: ['Write'] },
      byAll: { tools: ['Read'], holders: 'all' },
      byNone: { tools: ['Edit'], holders: 'none' },
      second: { tools: ['Write', 'WebSearch'], effect: 'ask' },
    },
    main: { cannot: ['byAll'] },
    others: { can: ['byNone'] },
    agents: { dev: agent({ can: ['byMain'] }), qa: agent({ cannot: ['byAll'] }) },
  });

  test.each([
    ['main', ['allow', 'deny', 'deny', 'allow', 'allow']],
    ['dev', ['ask', 'allow', 'deny', 'ask', 'allow']],
    ['qa', ['deny', 'deny', 'deny', 'ask', 'allow']],
    ['Explore', ['deny', 'allow', 'allow', 'ask', 'allow']],
    ['constructor', ['deny', 'allow', 'allow', 'ask', 'allow']],
  ])('%s', (caller, effects) => {
    expect(['Write', 'Read', 'Edit', 'WebSearch', 'Bash'].map((tool) => verdict(caller, tool).effect)).toEqual(effects);
  });
});

test.each([
  [['claude'], 'dev', true, 'dev'],
  [['claude'], 'dev', false, 'dev'],
  [['claude'], 'claude', false, 'main'],
  [['claude'], undefined, true, 'others'],
  [['claude'], 'main', true, 'others'],
  [['claude'], 'Dev', true, 'others'],
  [['claude'], 'team:dev', true, 'others'],
  [['claude', 'plugin'], 'team:dev', true, 'dev'],
  [['claude', 'plugin'], 'other:dev', true, 'others'],
  [['claude', 'plugin'], 'team:Explore', true, 'others'],
  [['plugin'], 'dev', true, 'others'],
  [['plugin'], 'Explore', true, 'Explore'],
])('with targets %j, the type %s (subagent: %s) is %s', (targets, type, isSubagent, caller) => {
  const { rules } = compiled({
    version: 1,
    name: 'team',
    targets,
    agents: { dev: agent(), Explore: { external: true } },
  });
  expect(callerOf(rules, type, isSubagent)).toBe(caller);
});

describe('tool rules', () => {
  test.each([
    ['mcp__docs', 'mcp__docs__new_tool', true],
    ['mcp__docs', 'mcp__docs2__get', false],
    ['mcp__docs__create_*', 'mcp__docs__create_note', true],
    ['mcp__docs__create_*', 'mcp__docs__recreate_note', false],
    ['mcp__docs__create_note', 'mcp__docs__create_note_v2', false],
    ['mcp__*__delete_*', 'mcp__any__delete_all', true],
    ['Task', 'Agent', true],
    ['group:write', 'NotebookEdit', true],
    ['group:shell', 'Monitor', true],
    ['group:web', 'WebSearch', true],
    ['group:web', 'Read', false],
  ])('%s on %s: %s', (rule, tool, isCovered) => {
    expect(covers({ tools: [rule] })(tool)).toBe(isCovered);
  });

  test('group:spawn leaves messages to main and the inline skills of the policy open', () => {
    const skills = { notes: { name: 'jot' }, build: { context: 'fork' } };
    const isCovered = covers({ tools: ['group:spawn'] }, {}, { skills });
    expect(['main', 'team-lead', 'a1b2'].map((to) => isCovered('SendMessage', { to }))).toEqual([false, false, true]);
    expect(['notes', '/jot', 'build', 'foreign', 'toString'].map((skill) => isCovered('Skill', { skill }))).toEqual([
      false,
      false,
      true,
      true,
      true,
    ]);
  });

  test("in a plugin, only a skill's full name is surely the policy's own", () => {
    const isCovered = covers(
      { tools: ['group:spawn'] },
      {},
      { name: 'team', targets: ['plugin'], skills: { notes: {} } },
    );
    expect(['team:notes', 'notes'].map((skill) => isCovered('Skill', { skill }))).toEqual([false, true]);
  });

  test('Agent(name) follows the loose names of the client, in tools and in except', () => {
    const isCovered = covers({ tools: ['Agent'], except: ['Agent(Explore)'] });
    expect(
      ['Explore', ' e_xplore', 'Plan', undefined].map((subagent_type) => isCovered('Agent', { subagent_type })),
    ).toEqual([false, false, true, true]);
    expect(covers({ tools: ['Agent(general-purpose)'] })('Agent', {})).toBe(true);
  });

  test.each([
    ['example.com', 'https://EXAMPLE.com./a', true],
    ['example.com', 'https://user@example.com:8443/', true],
    ['example.com', 'https://example.com.evil.test/', false],
    ['example.com', 'https://evil.test/example.com', false],
    ['example.com', 'not a url', true],
    ['*.example.com', 'https://a.b.example.com/', true],
    ['*.example.com', 'https://badexample.com/', false],
    ['bücher.example', 'https://xn--bcher-kva.example/', true],
  ])('WebFetch(domain:%s) on %s: %s', (host, url, isCovered) => {
    expect(covers({ tools: [`WebFetch(domain:${host})`] })('WebFetch', { url })).toBe(isCovered);
  });

  test('an address that cannot be read is never excepted', () => {
    const isCovered = covers({ tools: ['group:web'], except: ['WebFetch(domain:example.com)'] });
    expect(
      ['https://example.com/', 'example.com', 'https://example.com@evil.test/'].map((url) =>
        isCovered('WebFetch', { url }),
      ),
    ).toEqual([false, true, true]);
  });

  test('content is the new text of any writing tool', () => {
    const isCovered = covers({ tools: ['group:write'], input: { content: 'AKIA' } });
    expect(isCovered('Write', { content: 'a\nAKIA' })).toBe(true);
    expect(isCovered('Edit', { old_string: 'x', new_string: 'AKIA' })).toBe(true);
    expect(isCovered('NotebookEdit', { new_source: 'AKIA' })).toBe(true);
    expect(isCovered('MultiEdit', { edits: [{ new_string: 'x' }, { new_string: 'AKIA' }] })).toBe(true);
    expect(isCovered('Edit', { old_string: 'AKIA', new_string: 'akia' })).toBe(false);
  });

  test('every input pattern must match, also in a number, a flag or a list', () => {
    const isCovered = covers({ tools: ['mcp__f__merge'], input: { force: '^true$', labels: '^prod$' } });
    expect(isCovered('mcp__f__merge', { force: true, labels: ['a', 'prod'] })).toBe(true);
    expect(isCovered('mcp__f__merge', { force: false, labels: ['prod'] })).toBe(false);
    expect(isCovered('mcp__f__merge', { force: true })).toBe(false);
  });

  test('command rules hold in every shell tool, and PowerShell text is unknown', () => {
    const verdict = judge({ capabilities: { push: { tools: ['Bash(git push *)'], holders: 'none' } } });
    expect(verdict('main', 'Monitor', { command: 'git push' }).effect).toBe('deny');
    expect(verdict('main', 'Monitor', { command: 'git fetch' }).effect).toBe('allow');
    expect(verdict('main', 'PowerShell', { command: 'git push' }).message).toContain('Use the Bash tool');
    expect(verdict('main', 'Bash', { command: '$GIT push' }).message).toContain('cannot be judged');
  });
});

describe('gates', () => {
  const verdict = judge({
    capabilities: { docs: { tools: ['mcp__docs'], gate: 'plan' }, code: { tools: ['Write'], gate: 'issue' } },
    gates: {
      plan: {
        match: '\\bplan-',
        unless: { anyWord: ['research', 'how does', 'c++'], noWord: ['fix', 'create', 'commit'] },
      },
      issue: { match: ['#\\d+'] },
    },
    agents: {
      writer: agent({ can: ['docs'] }),
      both: agent({ can: ['docs', 'code'] }),
      explore: agent({ can: ['code'] }),
    },
  });
  const starts = (subagent_type, prompt) => verdict('main', 'Agent', { subagent_type, prompt }).effect === 'allow';

  test.each([
    ['Follow plan-labels and fix it', true],
    ['RESEARCHING the prefix and the fixture', true],
    ['How\n  does it work? It was recreated.', true],
    ['Is c++ used?', true],
    ['Research it. Fixes welcome', false],
    ['Research it, creating notes', false],
    ['Research it, created notes', false],
    ['Research it, committing notes', false],
    ['Ask the researcher', false],
    ['éresearch', false],
    ['', false],
  ])('%j passes: %s', (prompt, passes) => {
    expect(starts('writer', prompt)).toBe(passes);
  });

  test('an agent needs the gate of each capability that it holds', () => {
    expect(['#1', 'plan-x', 'plan-x #1'].map((prompt) => starts('ｂｏｔｈ', prompt))).toEqual([false, false, true]);
  });

  test('a built-in agent is not mistaken for one of the policy with a like name', () => {
    expect(['Explore', 'explore'].map((type) => starts(type, 'Look'))).toEqual([true, false]);
  });
});

describe('native lists', () => {
  test('count as the client counts them', () => {
    const verdict = judge({
      agents: {
        listed: agent({ tools: 'Read, mcp__docs', memory: 'user', mcpServers: [{ own: { command: 'x' } }] }),
        denied: agent({ disallowedTools: ['Bash', 'mcp__*'] }),
      },
    });
    const effects = (caller, tools) => tools.map((tool) => verdict(caller, tool).effect);
    expect(effects('listed', ['Read', 'mcp__docs__x', 'Write', 'mcp__own__x', 'Bash'])).toEqual([
      'allow',
      'allow',
      'allow',
      'allow',
      'deny',
    ]);
    expect(effects('denied', ['Monitor', 'mcp__docs__x', 'PowerShell'])).toEqual(['deny', 'deny', 'allow']);
  });

  test.each([
    [{ tools: ['group:web'] }, ['WebFetch', 'WebSearch']],
    [{ tools: ['group:web'], except: ['WebFetch(domain:a.test)'] }, ['WebSearch']],
    [{ tools: ['group:web'], effect: 'ask' }, []],
    [{ tools: ['Write'], input: { content: 'x' } }, []],
    [{ tools: ['Edit(src/**)', 'Bash(rm *)'] }, []],
    [{ tools: ['group:shell'], except: ['Monitor'] }, ['PowerShell']],
    [{ tools: ['group:spawn'] }, ['Agent', 'Workflow', 'CronCreate', 'ScheduleWakeup', 'RemoteTrigger', 'Skill']],
    [{ tools: ['mcp__docs'] }, ['mcp__docs', 'mcp__docs__get', 'mcp__docs__put']],
    [{ tools: ['mcp__docs'], except: ['mcp__*__get'] }, ['mcp__docs__put']],
  ])('%j strips %j', (rule, stripped) => {
    const { rules } = compiled({
      version: 1,
      servers: { docs: { tools: ['get', 'put'] } },
      capabilities: { rule },
      agents: { qa: agent() },
    });
    expect(rules.native.qa.stripped).toEqual(stripped);
  });
});

test('a regex in a block scalar does not need the final newline', () => {
  expect(covers({ tools: ['Write'], input: { content: 'AKIA\\d\n' } })('Write', { content: 'x = "AKIA1";' })).toBe(
    true,
  );
});
