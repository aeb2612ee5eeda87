import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { bylaw, ROOT, repository, scratch, snapshot, writeFiles } from '../support/project.ts';

const BASE = `version: 1
capabilities:
  web:
    tools:
      - WebFetch
      - WebSearch
checks:
  tidy: {tools: Edit, run: scripts/tidy.sh}
agents:
  qa:
    description: Tests.
    prompt: {file: prompts/qa.md}
settings:
  permissions:
    deny: [Bash(curl *)]
hooks:
  Stop: [{hooks: [{script: scripts/stop.sh}]}]
tests:
  - {agent: qa, tool: WebSearch, expect: deny}
  - {agent: qa, tool: Read, expect: allow}
`;
const TEAM = {
  'base.yaml': BASE,
  'prompts/qa.md': 'Test it.\n',
  'scripts/tidy.sh': '#!/bin/sh\nexit 0\n',
  'scripts/stop.sh': '#!/bin/sh\necho stop\n',
};

const inFolder = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [`${folder}/${path}`, text]));
const policy = (entry, rest = '') => `version: 1\nextends: '${entry}'\n${rest}`;
const withLocalBase = (rest = '') =>
  scratch({ 'policy.yaml': policy('team/base.yaml', rest), ...inFolder('team', TEAM) });
const changesIn = (cwd) =>
  JSON.parse(bylaw(['diff', '--json'], { cwd }).stdout).changes.map(
    ({ direction, message, file, line }) => `${direction}: ${message} ${file}:${line}`,
  );

test('a base in a packed and installed package compiles the same as a local copy', () => {
  const env = { PATH: process.env.PATH, HOME: scratch() };
  const npm = (cwd, ...args) => execFileSync('npm', [...args, '--offline', '--silent'], { cwd, env });
  const team = scratch({ ...TEAM, 'package.json': '{"name": "@acme/policy", "version": "1.0.0"}' });
  npm(team, 'pack');
  const root = scratch({ 'package.json': '{}', 'my app/policy.yaml': policy('@acme/policy/base.yaml') });
  const [installed, local] = [join(root, 'my app'), withLocalBase()];
  expect(bylaw(['gen'], { cwd: installed })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('install it'),
  });
  npm(root, 'install', '--no-audit', '--no-fund', join(team, 'acme-policy-1.0.0.tgz'));

  for (const cwd of [installed, local]) expect(bylaw(['gen'], { cwd }).status).toBe(0);
  const output = snapshot(join(installed, 'generated'));
  expect(output).toEqual(snapshot(join(local, 'generated')));
  expect(output['claude/agents/qa.md']).toContain('Test it.');
  expect(output['claude/hooks/bylaw/checks/tidy/tidy.sh']).toContain('exit 0');
});

test("a base's tests run against the merged policy, and explain names the base", () => {
  const cwd = withLocalBase();
  expect(bylaw(['test'], { cwd })).toMatchObject({ status: 0, stdout: expect.stringContaining('2 tests passed') });
  expect(bylaw(['explain', 'qa', 'WebSearch'], { cwd }).stdout).toContain('team/base.yaml:6: web covers it');
  expect(bylaw(['explain', 'qa'], { cwd }).stdout).toMatch(/web +team\/base.yaml:3/);
  const undone = bylaw(['test'], { cwd: withLocalBase('agents: {qa: {can: web}}') });
  expect(undone).toMatchObject({ status: 1, stdout: expect.stringContaining('team/base.yaml:19:5: failed') });
});

test('undo needs no base', () => {
  const [cwd, env] = [withLocalBase(), { CLAUDE_CONFIG_DIR: scratch() }];
  expect(bylaw(['apply'], { cwd, env }).status).toBe(0);
  rmSync(join(cwd, 'team'), { recursive: true });
  expect(bylaw(['undo'], { cwd, env })).toMatchObject({ status: 0, stdout: expect.stringContaining('Reverted') });
});

describe('diff', () => {
  test('reads a base as it was, and names the file and line of each change', () => {
    const cwd = repository(withLocalBase());
    expect(changesIn(cwd)).toEqual([]);
    writeFiles(cwd, {
      'team/base.yaml': BASE.replace('      - WebSearch\n', '').replace(/hooks:\n.*\n/, ''),
      'team/prompts/qa.md': 'Test it well.\n',
      'team/scripts/tidy.sh': '#!/bin/sh\nexit 1\n',
      'policy.yaml': policy(
        'team/base.yaml',
        'capabilities: {web: {effect: ask}}\nsettings: {permissions: {deny: [Bash(wget *)]}}',
      ),
    });
    expect(changesIn(cwd)).toEqual([
      'widening: web no longer covers WebSearch (for qa and others) HEAD:team/base.yaml:6',
      'widening: web now asks instead of denying (for qa and others) policy.yaml:3',
      'widening: the script of check tidy changed team/base.yaml:7',
      'widening: the Stop hook team/scripts/stop.sh of settings is gone HEAD:team/base.yaml:17',
      'narrowing: "deny" of permissions gains Bash(wget *) policy.yaml:4',
      'other: the prompt of qa changed team/base.yaml:11',
    ]);
  });

  test('names the grant that is new or gone', () => {
    const [none, granted] = [policy('team/base.yaml'), policy('team/base.yaml', 'agents:\n  qa:\n    can: web')];
    const between = (before, after) =>
      changesIn(
        writeFiles(repository(writeFiles(withLocalBase(), { 'policy.yaml': before })), { 'policy.yaml': after }),
      );
    expect(between(none, granted)).toContain('widening: qa gains web policy.yaml:5');
    expect(between(granted, none)).toContain('narrowing: qa loses web HEAD:policy.yaml:5');
  });

  const withPackage = (rest = '') =>
    repository(
      scratch({
        '.gitignore': 'node_modules\n',
        'policy.yaml': policy('team/base.yaml', rest),
        ...inFolder('node_modules/team', TEAM),
      }),
    );
  const UNREAD = 'the base team/base.yaml cannot be read at HEAD';

  test('lists a base that git does not have as one widening, and replay names it', () => {
    const cwd = withPackage();
    expect(changesIn(cwd)).toEqual([`widening: ${UNREAD}, so it may have been stricter policy.yaml:2`]);
    expect(bylaw(['replay', '--against', 'HEAD'], { cwd }).stdout).toContain('team/base.yaml cannot be read at HEAD');
    expect(JSON.parse(bylaw(['replay', '--against', 'HEAD', '--json'], { cwd }).stdout).unreadBases).toEqual([
      'team/base.yaml',
    ]);
  });

  test.each([
    ['', 'no longer extends team/base.yaml', 0],
    ['main: {cannot: web}', 'nothing else is compared', 2],
  ])('lists a base that is gone, in a policy with %j', (rest, text, replayStatus) => {
    const cwd = writeFiles(withPackage(rest), { 'policy.yaml': 'version: 1\n' });
    rmSync(join(cwd, 'node_modules'), { recursive: true });
    expect(changesIn(cwd)).toEqual([expect.stringContaining(`widening: ${UNREAD}`), expect.stringContaining(text)]);
    expect(bylaw(['replay', '--against', 'HEAD'], { cwd })).toMatchObject({
      status: replayStatus,
      output: expect.stringMatching(/team\/base.yaml.* cannot be read/),
    });
  });
});

test('presets lists each file by its first comment, and prints one', () => {
  const [cwd, folder] = [scratch(), join(ROOT, 'templates/presets')];
  const textOf = (file) => readFileSync(join(folder, file), 'utf8');
  expect(JSON.parse(bylaw(['presets', '--json'], { cwd }).stdout).presets).toEqual(
    readdirSync(folder).map((file) => ({
      name: `bylaw:${file.replace('.yaml', '')}`,
      summary: textOf(file).split('\n')[0].slice(2),
    })),
  );
  for (const name of ['secrets', 'bylaw:secrets'])
    expect(bylaw(['presets', name], { cwd }).stdout).toBe(textOf('secrets.yaml'));
  expect(bylaw(['presets', 'secret'], { cwd })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('Did you mean "bylaw:secrets"?'),
  });
});
