import { expect, test } from 'vitest';
import { serverGuards } from '../../src/analysis/servers.ts';
import { decide } from '../../src/engine/decide.ts';
import { changesBetween } from '../support/changes.ts';
import { bylaw, compiled, compileText, git, repository, rootPolicy, scratch, writeFiles } from '../support/project.ts';

const LOCK = 'servers.lock.json';
const reads = (name) => ({ name, readOnlyHint: true, fields: [] });
const writes = (name, ...fields) => ({ name, readOnlyHint: false, fields });
const unknown = (name) => ({ name, fields: [] });
const lock = (tools, server = 's') => ({ [LOCK]: JSON.stringify({ version: 1, servers: { [server]: { tools } } }) });
const policy = (rule, rest = {}) => ({ version: 1, capabilities: { rule }, ...rest });
const READ_ONLY = { tools: ['mcp__s'], except: ['group:mcp-read'] };
const fileOf = ({ files }, name) => String(files.find(({ path }) => path.endsWith(name)).content);

function allowed(rules, tools) {
  const call = (tool) => ({ kind: 'call', caller: 'others', tool, input: {}, cwd: '/nowhere' });
  return tools.filter((tool) => decide(rules, call(tool), {}).verdict.effect === 'allow');
}

test('group:mcp-read is only what the lock marks read-only', () => {
  const tools = [reads('get'), writes('put'), unknown('list'), reads('p.q'), writes('p_q')];
  const model = compiled(policy(READ_ONLY, { agents: { qa: { description: 'Reviews' } } }), lock(tools));
  const names = ['get', 'put', 'list', 'p_q', 'new'].flatMap((name) => [`mcp__s__${name}`, `mcp__plugin_p_s__${name}`]);
  expect(allowed(model.rules, names)).toEqual(['mcp__s__get', 'mcp__plugin_p_s__get']);
  expect(model.stripped.rule).toEqual(['mcp__s__put', 'mcp__s__list', 'mcp__s__p_q']);
  expect(fileOf(model, 'POLICY.md')).toContain('trusts the server s that these tools only read: get.');
});

test('without a lock the group is empty, with a warning', () => {
  const { compiled: model, diagnostics } = compileText(policy(READ_ONLY));
  expect(diagnostics).toMatchObject([{ severity: 'warning', hint: expect.stringContaining('bylaw servers sync') }]);
  expect(allowed(model.rules, ['mcp__s__get', 'mcp__t__get'])).toEqual(['mcp__t__get']);
});

test('pi gets the group in its own spelling', () => {
  const rule = { tools: ['mcp__my-docs'], except: ['group:mcp-read'] };
  const model = compiled(policy(rule, { targets: ['pi'] }), lock([reads('get-note'), writes('put')], 'my-docs'));
  const rules = JSON.parse(fileOf(model, 'rules.json'));
  expect(allowed(rules, ['mcp__my_docs__get_note', 'mcp__my_docs__put'])).toEqual(['mcp__my_docs__get_note']);
});

test.each([
  ['', 'at line 1, column 1: "version" is missing'],
  ['{"version": 1,\n<<<<<<< HEAD', 'not valid JSON at line 2, column 1'],
  ['{"version": 2, "other": 1}', 'has version 2, and this bylaw reads only version 1'],
  ['{"version": 1, "servers": {"s": {"tools": [\n {"name": "a"}]}}}', 'line 2, column 2: "fields" is missing'],
  [lock([{ ...reads('a'), readOnlyHint: 'false' }])[LOCK], '"readOnlyHint" has a wrong value'],
  [lock([], 's|*')[LOCK], 'no server can be called'],
])('the lock %j is one clear error', (text, cause) => {
  expect(compileText(policy(READ_ONLY), { [LOCK]: text }).diagnostics).toMatchObject([
    { code: 'bad-lock', message: expect.stringContaining(cause) },
  ]);
});

test('a lock with CRLF and a byte-order mark gives the same files', () => {
  const text = JSON.stringify(JSON.parse(lock([reads('get')])[LOCK]), null, 2);
  const files = (content) => compiled(policy(READ_ONLY), { [LOCK]: content }).files;
  expect(files(`\ufeff${text.replaceAll('\n', '\r\n')}`)).toEqual(files(text));
});

test('an input pattern on a field that the tool lacks is a warning', () => {
  const hints = (field) =>
    compileText(policy({ tools: ['mcp__s__put'], input: { [field]: 'x' } }), lock([writes('put', 'method')]))
      .diagnostics;
  expect([hints('method'), hints('metod')]).toMatchObject([[], [{ hint: 'Did you mean "method"?' }]]);
});

test.each([
  [{ tools: ['mcp__s__merge'] }, 'part', '3 tools that may write: delete_org, get_and_reset and get_old.'],
  [{ tools: ['mcp__s'], except: ['mcp__s__get_*'] }, 'whole', '1 tool that may write: get_and_reset.'],
  [{ tools: ['mcp__s'], except: ['mcp__s__get_*', 'mcp__s__get_and_reset'] }, 'whole', undefined],
  [READ_ONLY, 'whole', undefined],
  [{ ...READ_ONLY, input: {} }, 'whole', undefined],
  [{ tools: ['WebFetch'] }, 'none', undefined],
  [{ ...READ_ONLY, effect: 'warn' }, 'none', undefined],
])('%j guards the server: %s. open-tools names: %s', (rule, guarded, named) => {
  const destroys = { ...writes('delete_org'), destructiveHint: true };
  const tools = [reads('get_x'), writes('get_and_reset'), unknown('get_old'), writes('merge'), destroys];
  const { compiled: model, diagnostics } = compileText(policy(rule), lock(tools));
  expect(diagnostics).toMatchObject(named ? [{ code: 'open-tools', message: expect.stringContaining(named) }] : []);
  expect(serverGuards(model)).toMatchObject([{ guarded }]);
  expect(fileOf(model, 'POLICY.md').includes('The server s is guarded only in part')).toBe(guarded === 'part');
});

test('open-tools judges a list that is typed by hand by its names', () => {
  const servers = { s: { tools: ['get_issue', 'listRepos', 'merge', 'delete_org'] } };
  expect(compileText(policy({ tools: ['mcp__s__merge'] }, { servers })).diagnostics).toMatchObject([
    { code: 'open-tools', message: expect.stringContaining('may write: delete_org.') },
  ]);
});

test('except get_* may match nothing in a list that is typed by hand, but not in the lock', () => {
  const codes = (glob, files = {}) =>
    compileText(
      policy({ tools: ['mcp__s'], except: [glob] }, { servers: { s: { tools: ['put'] } } }),
      files,
    ).diagnostics.map(({ code }) => code);
  expect(codes('mcp__s__get_*')).toEqual([]);
  expect(codes('mcp__s__gte_*')).toEqual(['rule-matches-nothing']);
  expect(codes('mcp__s__get_*', lock([writes('put')]))).toEqual(['rule-matches-nothing']);
});

test('the root policy keeps the forge tools that it does not grant', () => {
  const names = ['delete_org', 'create_repo', 'get_issue', 'list_repos', 'search_issues'].map(
    (name) => `mcp__forgejo__${name}`,
  );
  expect(allowed(rootPolicy().rules, names)).toEqual(names.slice(2));
});

const ON_METHOD = { tools: ['mcp__s'], input: { method: 'merge' } };

test.each([
  [READ_ONLY, [writes('a')], [reads('a')], 'widening', 'now claimed to be read-only, and open to qa and others'],
  [READ_ONLY, [], [reads('a')], 'widening', 'new, claimed to be read-only, and open to qa and others'],
  [READ_ONLY, [], [writes('a')], 'other', 'new, and open to no agent'],
  [READ_ONLY, [reads('a')], [writes('a')], 'narrowing', 'no longer read-only, and open to no agent'],
  [{ tools: ['mcp__s__get'] }, [], [writes('a')], 'widening', 'new, and open to qa and others'],
  [
    { tools: ['group:mcp-read'] },
    [reads('a')],
    [writes('a')],
    'widening',
    'no longer read-only, and open to qa and others',
  ],
  [
    ON_METHOD,
    [writes('a', 'method')],
    [writes('a', 'verb')],
    'widening',
    'no longer has the input method, which a rule tests',
  ],
  [READ_ONLY, [writes('a', 'x')], [writes('a', 'y')], 'other', 'other input fields or hints'],
])('under %j, diff takes %j to %j as %s', (rule, old, now, direction, text) => {
  const agents = { qa: { description: 'Reviews' } };
  const model = (tools) => compiled(policy(rule, { agents }), lock([reads('get'), ...tools]));
  expect(changesBetween(model(old), model(now))).toEqual([{ direction, message: `in the lock, mcp__s__a: ${text}` }]);
});

test('diff reads the old lock from git, and a commit without one has none', () => {
  const cwd = repository(scratch({ 'policy.yaml': JSON.stringify(policy(READ_ONLY)) }));
  const changes = () => JSON.parse(bylaw(['diff', '--json'], { cwd }).stdout).changes.map(({ message }) => message);
  writeFiles(cwd, lock([reads('get'), writes('put')]));
  expect(changes()).toEqual([expect.stringContaining('mcp__s__get: new'), expect.stringContaining('mcp__s__put: new')]);
  git(cwd, 'add', '-A');
  git(cwd, 'commit', '-qm', 'Lock');
  expect(changes()).toEqual([]);
  writeFiles(cwd, lock([reads('get'), reads('put')]));
  expect(changes()).toEqual([expect.stringContaining('mcp__s__put: now claimed to be read-only')]);
});

test('bylaw servers shows the names in rules for a server whose tools are not known', () => {
  const cwd = scratch({ 'policy.yaml': JSON.stringify(policy({ tools: ['mcp__s__merge_*'] })) });
  expect(bylaw(['servers'], { cwd }).stdout).toMatch(/merge_\* +unknown +main\n +any other +unknown +everyone/);
});

test('bylaw servers shows each tool, its hint and who may call it', () => {
  const text = JSON.stringify(policy(READ_ONLY, { agents: { dev: { description: 'Works', can: ['rule'] } } }));
  const cwd = scratch({ 'policy.yaml': text, ...lock([writes('put'), reads('get')]) });
  expect(bylaw(['servers'], { cwd }).stdout).toBe(`s: 2 tools, guarded as a whole
  Tool       Claims   May call
  get        reads    everyone
  put        writes   main, dev
  any other  unknown  main, dev
`);
});
