import { mkdirSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { replay } from '../../src/history/replay/index.ts';
import { bylaw, compiled, repository, scratch, snapshot } from '../support/project.ts';
import { POLICY } from './support.ts';

let ids = 0;
const use = (name, input, id = `toolu_${String(++ids).padStart(24, '0')}`) => ({ type: 'tool_use', id, name, input });
const bash = (command) => use('Bash', { command });
const write = (file_path = '/app/a.ts', content = 'x') => use('Write', { file_path, content });
const COMMON = { sessionId: 's', cwd: '/app', timestamp: '2020-03-01T10:00:00.000Z', isSidechain: false };
const said = (block, more = {}) => ({ ...COMMON, type: 'assistant', message: { content: [block] }, ...more });
const typed = (content, more = {}) => ({ ...COMMON, type: 'user', message: { content }, ...more });
const result = ({ id }, toolUseResult) => typed([{ type: 'tool_result', tool_use_id: id }], { toolUseResult });
const lines = (...records) => records.map((record) => `${JSON.stringify(record)}\n`).join('');
const sub = (...blocks) => lines(...blocks.map((block) => said(block, { isSidechain: true, agentId: 'a' })));
const meta = (agentType) => JSON.stringify({ agentType });
const task = (type, prompt = '#1') => use('Task', { subagent_type: type, prompt });

function run(files, policy: object = POLICY, options = {}) {
  const found = replay({
    rules: compiled(policy, { 'check.sh': '#!/bin/sh\n' }).rules,
    paths: [scratch(files)],
    ...options,
  });
  const rows = found.stopped.map(({ agent, effect, by, count }) => `${agent} ${effect} ${by.name} ${count}`).sort();
  return { ...found, rows };
}

describe('the caller', () => {
  const [qa, dev, skill] = [task('QA'), task('dev'), use('Skill', { skill: 'review' })];
  const denied = write();
  const inline = (record, uuid, parentUuid) => ({ ...record, isSidechain: true, uuid, parentUuid });
  const progress = { ...COMMON, type: 'progress', parentToolUseID: qa.id, data: { message: said(denied) } };

  test.each([
    ['a meta file', { 's/subagents/agent-a.jsonl': sub(denied), 's/subagents/agent-a.meta.json': meta('qa') }],
    [
      'a workflow',
      { 's/subagents/workflows/w/agent-a.jsonl': sub(denied), 's/subagents/workflows/w/agent-a.meta.json': meta('qa') },
    ],
    ['its own record', { 's/subagents/agent-a.jsonl': lines(said(denied, { attributionAgent: 'qa' })) }],
    [
      "the parent's result",
      { 's.jsonl': lines(result(dev, { agentId: 'a', agentType: 'qa' })), 's/subagents/agent-a.jsonl': sub(denied) },
    ],
    [
      "the parent's call, in 2.0",
      { 's.jsonl': lines(said(qa), result(qa, { agentId: 'a' })), 'agent-a.jsonl': sub(denied) },
    ],
    [
      'a forked skill',
      { 's.jsonl': lines(said(skill), result(skill, { agentId: 'a' })), 'agent-a.jsonl': sub(denied) },
    ],
    ['a record of progress', { 's.jsonl': lines(said(qa), progress), 's/subagents/agent-a.jsonl': sub(denied) }],
    ['--agent', { 's.jsonl': lines({ type: 'agent-setting', agentSetting: 'qa' }, said(denied)) }],
    [
      'the prompt of an inline subagent, in 1.x',
      {
        's.jsonl': lines(
          ...[said(task('qa', 'Review')), said(task('dev', 'Do #1'))],
          ...[inline(typed('Review'), 'q1', null), inline(typed('Do #1'), 'd1', null)],
          ...[
            inline(said({ type: 'text' }), 'q2', 'q1'),
            inline(said(write()), 'd2', 'd1'),
            inline(said(denied), 'q3', 'q2'),
          ],
        ),
      },
    ],
  ])('is found from %s', (_, files) => {
    const found = run({ ...files, 'other.jsonl': lines(said(write())) });
    expect(found).toMatchObject({ rows: ['qa deny edits 1'], doubts: [], unreadable: { count: 0 } });
  });

  test('is never guessed', () => {
    const found = run({ 'agent-a.jsonl': sub(write(), bash('ls'), bash('git push')) });
    expect(found).toMatchObject({ calls: 3, rows: ['(unknown) deny push 1'], doubts: [{ cause: 'caller', count: 1 }] });
    expect(found.unused).toEqual([]);
  });
});

test('a call counts once, in a resumed session and in a summary of one', () => {
  const push = bash('git push');
  const resumed = lines(said(push, { sessionId: 't' }), said(bash('ls'), { sessionId: 't' }));
  const found = run({
    's.jsonl': lines(said(push)),
    't.jsonl': resumed,
    's/subagents/agent-acompact-1.jsonl': sub(push),
  });
  expect(found).toMatchObject({ sessions: 2, calls: 2, rows: ['main deny push 1'] });
});

test('different calls with the same short id both count', () => {
  const files = {
    's.jsonl': lines(said(use('Bash', { command: 'ls' }, 'call_0'))),
    't.jsonl': lines(said(use('Bash', { command: 'git push' }, 'call_0'))),
  };
  expect(run(files)).toMatchObject({ calls: 2, rows: ['main deny push 1'] });
});

test('a check leaves a call unjudged, unless it cannot change the verdict', () => {
  const checks = {
    branch: { tools: ['Write'], notBranch: '^main$' },
    script: { tools: ['Bash(npm *)'], run: 'check.sh', effect: 'ask' },
  };
  const calls = [write(), bash('npm test'), bash('npm publish'), bash('ls')].map((call) =>
    said(call, { gitBranch: 'main' }),
  );
  const files = { 's.jsonl': lines(...calls), 'agent-a.jsonl': sub(write()), 'agent-a.meta.json': meta('qa') };
  const found = run(files, { ...POLICY, checks });
  expect(found.doubts.map(({ detail, count }) => `${detail} ${count}`)).toEqual(['branch 1', 'script 1']);
  expect(found.rows).toEqual(['main ask publish 1', 'main warn npm 1', 'qa deny edits 1']);
  expect(found.verdicts).toEqual({ deny: 1, ask: 1, warn: 0, allow: 1 });
});

test('a path is judged in the checkout of its time', () => {
  const root = repository(scratch());
  const cwd = join(root, '.claude/worktrees/agent-gone');
  const policy = { version: 1, capabilities: { source: { tools: ['Edit(src/**)'], holders: 'none' } } };
  const records = [
    said(write(join(root, 'src/a')), { cwd: join(root, 'removed') }),
    said(write(join(cwd, 'src/a')), { cwd }),
    said(write(join(cwd, 'docs/a')), { cwd }),
    said(write('C:\\app\\src\\a'), { cwd: 'C:\\app' }),
  ];
  expect(run({ 's.jsonl': lines(...records) }, policy)).toMatchObject({
    rows: ['main deny source 2'],
    doubts: [{ cause: 'folder', count: 1 }],
  });
});

test('a typed command must pass its gate, and is not a call', () => {
  const tagged =
    '<command-message>build</command-message>\n<command-name>/build</command-name>\n<command-args>it</command-args>';
  const records = ['/build it', '/build #1', tagged, '/help', '/app/a.ts is broken'].map((text, uuid) =>
    typed(text, { uuid: `u${uuid}` }),
  );
  expect(run({ 's.jsonl': lines(...records) })).toMatchObject({
    calls: 0,
    stoppedCommands: 2,
    rows: ['main deny issue 2'],
  });
});

test('a capability is unused until its holder makes a call that needs it', () => {
  const capabilities = { edits: { tools: ['group:write', 'group:shell'], except: ['group:inspect'] } };
  const unused = (call) =>
    run(
      { 'agent-a.jsonl': sub(call), 'agent-a.meta.json': meta('dev') },
      { ...POLICY, capabilities, gates: {} },
    ).unused.map(({ agent }) => agent);
  expect(unused(bash('git diff'))).toEqual(['main', 'dev']);
  expect(unused(bash('git commit'))).toEqual(['main']);
});

test('a command can use a capability of path rules', () => {
  const policy = { version: 1, capabilities: { docs: { tools: ['Edit(docs/**)'] } } };
  const isUnused = (command, cwd = '/app') =>
    run({ 's.jsonl': lines(said(bash('ls')), said(bash(command), { cwd })) }, policy).unused.length > 0;
  expect([isUnused('rm docs/a'), isUnused('rm a', '/app/docs')]).toEqual([false, false]);
  expect([isUnused('cat docs/a'), isUnused('rm a')]).toEqual([true, true]);
});

test.each([
  ['Bash(git push * --force* *)', 'sudo /usr/bin/git -C a push --force-with-lease', 'git push'],
  ['Bash(rm -rf *)', 'ls | xargs rm -f -r', 'rm a'],
  ['Bash(npm run Test:*)', 'sh -c "npm run Test a"', 'npm test'],
  ['Bash(./deploy.sh *)', 'deploy.sh', 'cat deploy.sh'],
  ['Bash(* --prod *)', 'ship --prod', 'ship'],
])('%s is used by %j and not by %j', (rule, needing, other) => {
  const policy = { version: 1, capabilities: { risky: { tools: ['WebFetch', rule] } } };
  const unused = (command) => run({ 's.jsonl': lines(said(bash(command))) }, policy).unused.length;
  expect([unused(needing), unused(other)]).toEqual([0, 1]);
});

describe('damaged input', () => {
  const good = lines(said(bash('git push')));

  test('is counted and named, and the rest is read', () => {
    const folder = scratch({
      's.jsonl': `not json\n\n${lines(said({ type: 'tool_use', id: 'x' }))}${good}${good.slice(0, 90)}`,
      't.jsonl': Buffer.from('\ufeff{"a":1}', 'utf16le'),
      'agent-a.jsonl': '',
      'agent-a.meta.json': '{"agentT',
    });
    symlinkSync('nowhere', join(folder, 'gone.jsonl'));
    symlinkSync('.', join(folder, 'loop'));
    const { calls, unreadable } = replay({ rules: compiled(POLICY).rules, paths: [folder] });
    expect(calls).toBe(1);
    expect(
      unreadable.first.map(({ file, line = 0, cause }) => `${file.slice(folder.length + 1)}:${line} ${cause}`),
    ).toEqual([
      'gone.jsonl:0 no such file or folder',
      's.jsonl:1 the line is not a JSON object',
      's.jsonl:3 a call has no id, name or input',
      's.jsonl:5 the line is cut off or damaged',
      't.jsonl:1 the line is not UTF-8 text',
      'agent-a.meta.json:0 it names no agent',
    ]);
  });

  test('a byte-order mark, CRLF and no last line break change nothing', () => {
    const text = `\ufeff${good}${lines(said(bash('git push é')))}`.replaceAll('\n', '\r\n').trimEnd();
    expect(run({ 'a é.jsonl': text })).toMatchObject({ rows: ['main deny push 2'], unreadable: { count: 0 } });
  });

  test('a line of 50 MB is judged, and one past the limit is named', () => {
    const huge = (megabytes) => sub(write('/app/big', 'x'.repeat(megabytes << 20)));
    const found = run({ 'agent-a.jsonl': huge(50) + huge(65) + sub(write()), 'agent-a.meta.json': meta('qa') });
    expect(found.rows).toEqual(['qa deny edits 2']);
    expect(found.unreadable.first).toMatchObject([{ line: 2, cause: 'the line is longer than 64 MB' }]);
  });
});

describe('bylaw replay', () => {
  const recent = { timestamp: new Date().toISOString() };
  const token = `ghp_${'a1'.repeat(18)}`;
  function setUp(policy: object = POLICY) {
    const cwd = repository(scratch({ 'policy.yaml': JSON.stringify(policy) }));
    const dir = scratch({
      'projects/p/s.jsonl': lines(
        said(bash(`git push https://${token}@host`)),
        said(bash('npm ci'), recent),
        said(bash('ls')),
      ),
      'projects/p/s/subagents/agent-a.jsonl': sub(write()),
      'projects/p/s/subagents/agent-a.meta.json': meta('Explore'),
      'projects/q/t.jsonl': lines(said(bash('npm publish'), { sessionId: 't', cwd })),
    });
    const command = (...args) => bylaw(['replay', ...args], { cwd, env: { CLAUDE_CONFIG_DIR: dir } });
    return { cwd, dir, command, json: (...args) => JSON.parse(command('--json', ...args).stdout) };
  }

  test('leads with the answer, masks secrets, and writes nothing', () => {
    const { dir, command, json } = setUp();
    const before = snapshot(dir);
    const { status, output } = command();
    expect(status).toBe(0);
    expect(output).toMatch(
      /^3 of 5 calls would be stopped, in 2 sessions: 2 denied and 1 put to the user\.\n1 call would run with a warning/,
    );
    expect(output).toMatch(/\nExplore\n +1 {2}deny {2}edits\n +Write \/app\/a.ts\n/);
    expect(output).toContain('Bash git push https://***@host');
    const data = json();
    expect(data).toMatchObject({ sessions: 2, calls: 5, unreadable: 0, unjudged: 0 });
    expect(data.stopped).toContainEqual({
      ...{ agent: 'main', tool: 'Bash', effect: 'deny', by: { kind: 'capability', name: 'push' } },
      ...{ count: 1, examples: ['git push https://***@host'] },
    });
    expect(data.unused).toContainEqual({ agent: 'dev', capability: 'edits' });
    expect(snapshot(dir)).toEqual(before);
  });

  test('takes a session with its subagents, and a time', () => {
    const { dir, command, json } = setUp();
    expect(json(join(dir, 'projects/p/s.jsonl')).calls).toBe(4);
    utimesSync(join(dir, 'projects/q/t.jsonl'), 0, 0);
    expect(json('--since', '7d')).toMatchObject({ sessions: 1, calls: 1 });
    expect(command('nothing.jsonl')).toMatchObject({ status: 2, stderr: expect.stringContaining('no file or folder') });
    mkdirSync(join(dir, 'empty'));
    expect(command(join(dir, 'empty'))).toMatchObject({ status: 0, stdout: expect.stringMatching(/^No transcripts/) });
  });

  test("judges only a project's own sessions under its policy", () => {
    const { dir, json } = setUp({ ...POLICY, scope: 'project' });
    expect(json()).toMatchObject({ sessions: 1, otherSessions: 1, calls: 1 });
    expect(json(dir)).toMatchObject({ sessions: 2, otherSessions: 0, calls: 5 });
  });

  test('apply points to it until the policy is installed', () => {
    const { cwd, dir } = setUp();
    const points = (...args) =>
      bylaw(['apply', ...args], { cwd, env: { CLAUDE_CONFIG_DIR: dir } }).stdout.includes('"bylaw replay"');
    expect([points('--dry-run'), points()]).toEqual([true, true]);
    writeFileSync(join(cwd, 'policy.yaml'), JSON.stringify({ ...POLICY, log: false }));
    expect(points()).toBe(false);
  });

  test('--against shows only the verdicts that differ', () => {
    const { cwd, command, json } = setUp();
    expect(json('--against', 'HEAD')).toMatchObject({ calls: 5, stopped: [], allowed: [] });
    const { push: _push, npm, ...rest } = POLICY.capabilities;
    writeFileSync(
      join(cwd, 'policy.yaml'),
      JSON.stringify({
        ...POLICY,
        capabilities: { ...rest, npm: { ...npm, tools: ['Bash(npm ci)'], effect: 'deny' } },
      }),
    );
    expect(json('--against', 'HEAD')).toMatchObject({
      stopped: [{ effect: 'deny', was: 'warn', examples: ['npm ci'] }],
      allowed: [{ effect: 'deny', by: { name: 'push' }, count: 1 }],
    });
    expect(command('--against', 'HEAD').stdout).toMatch(/^2 of 5 calls would get another verdict than at HEAD/);
    expect(command('--against', 'nowhere').status).toBe(2);
  });
});
