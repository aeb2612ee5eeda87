import {
  chmodSync,
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { bylaw, scratch, snapshot, writeFiles } from '../support/project.ts';

function starter() {
  // init names the policy after its folder.
  const cwd = join(scratch(), 'team');
  mkdirSync(cwd);
  const run = (...args) => bylaw(args, { cwd });
  expect([run('init').status, run('gen').status]).toEqual([0, 0]);
  const edit = (from, to) =>
    writeFileSync(join(cwd, 'policy.yaml'), readFileSync(join(cwd, 'policy.yaml'), 'utf8').replace(from, to));
  return { cwd, run, edit, out: (path = '') => join(cwd, 'generated', path) };
}

test('the starter policy compiles without a warning, and init never overwrites', () => {
  const { cwd, run } = starter();
  expect(run('gen', '--check')).toMatchObject({ status: 0, stderr: '' });
  renameSync(join(cwd, 'policy.yaml'), join(cwd, 'policy.yml'));
  const before = snapshot(cwd);
  expect(run('init')).toMatchObject({ status: 2, stderr: expect.stringContaining('policy.yml already exists') });
  expect(snapshot(cwd)).toEqual(before);
});

test('the output is the same from any folder, and holds no path of the machine', () => {
  const [first, second] = [starter(), starter()];
  rmSync(second.out(), { recursive: true });
  mkdirSync(join(second.cwd, 'sub'));
  expect(bylaw(['gen'], { cwd: join(second.cwd, 'sub') }).status).toBe(0);
  expect(snapshot(second.out())).toEqual(snapshot(first.out()));
});

describe('gen --check', () => {
  test.each([
    [
      'an edit',
      (out) => writeFileSync(out('claude/agents/dev.md'), 'Mine\n'),
      /agents\/dev\.md differs[\s\S]*^-Mine$[\s\S]*^\+name: dev$/m,
    ],
    ['a deletion', (out) => rmSync(out('claude/agents/dev.md')), /agents\/dev\.md is missing[\s\S]*^\+name: dev$/m],
    [
      'a stray file',
      (out) => writeFileSync(out('claude/notes.md'), 'Mine\n'),
      /notes\.md is an extra file[\s\S]*^-Mine$/m,
    ],
    [
      'a changed mode',
      (out) => chmodSync(out('claude/hooks/bylaw/block-delegation.sh'), 0o644),
      /block-delegation\.sh has mode 644/,
    ],
  ])('names %s, and writes nothing', (_, damage, report) => {
    const { cwd, run, out } = starter();
    damage(out);
    const before = snapshot(cwd);
    expect(run('gen', '--check')).toMatchObject({ status: 1, stdout: expect.stringMatching(report) });
    expect(JSON.parse(run('gen', '--check', '--json').stdout).differences).toHaveLength(1);
    expect(snapshot(cwd)).toEqual(before);
  });

  test('names a stray file that holds a secret, and does not show the secret', () => {
    const { run, out } = starter();
    const files = {
      'claude/.credentials.json': '{"accessToken": "opensesame"}',
      'claude/projects/a/1.jsonl': '{"prompt": "opensesame"}',
      'claude/deploy.txt': `${['-----BEGIN', 'PRIVATE KEY-----'].join(' ')}\n${'opensesame'.repeat(6)}\n`,
      'claude/notes.md': `Mine: ghp_${'opensesame'.repeat(4)}\n`,
      '.env': 'PW=opensesame\n',
    };
    writeFiles(out(), files);
    for (const flags of [[], ['--json'], ['--format', 'github']]) {
      const { stdout } = run('gen', '--check', ...flags);
      for (const path of Object.keys(files)) expect(stdout).toContain(`${path} is an extra file`);
      expect(stdout).toContain('-Mine: ****');
      expect(stdout).not.toContain('opensesame');
    }
  });

  test('takes no notice of the umask', () => {
    const { run, out } = starter();
    chmodSync(out('claude/agents/dev.md'), 0o600);
    chmodSync(out('claude/hooks/bylaw/block-delegation.sh'), 0o775);
    expect(run('gen', '--check').status).toBe(0);
  });
});

describe('gen', () => {
  test('removes what it generated and no longer wants, and nothing else', () => {
    const { run, edit, out } = starter();
    const outside = scratch({ 'keep.md': 'Mine' });
    writeFiles(out(), { 'claude/agents/mine.md': 'Mine' });
    symlinkSync(outside, out('link'));
    writeFileSync(
      out('.bylaw-files'),
      `${readFileSync(out('.bylaw-files'))}../policy.yaml\nlink/keep.md\n${outside}/keep.md\n`,
    );
    edit(/reviewer/g, 'critic');
    expect(run('gen').stdout).toMatch(/1 removed[\s\S]*Kept claude\/agents\/mine\.md/);
    const paths = [
      'claude/agents/reviewer.md',
      'claude/agents/critic.md',
      'claude/agents/mine.md',
      '../policy.yaml',
      'link/keep.md',
    ];
    expect(paths.map((path) => existsSync(out(path)))).toEqual([false, true, true, true, true]);
  });

  test('leaves the output as it was when the policy is wrong', () => {
    const { run, edit, out } = starter();
    const before = snapshot(out());
    edit('can: [write-tools]', 'can: [write-tool]');
    expect(run('gen')).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/^policy\.yaml:\d+:11: error\[unknown-capability\]/),
    });
    expect(JSON.parse(run('gen', '--json').stdout).diagnostics).toMatchObject([
      { code: 'unknown-capability', hint: 'Did you mean "write-tools"?' },
    ]);
    expect(snapshot(out())).toEqual(before);
  });

  test('takes its changes back when a write fails half way', () => {
    const { run, edit, out } = starter();
    mkdirSync(out('claude/agents/critic.md/.git'), { recursive: true });
    const before = snapshot(out());
    edit(/reviewer/g, 'critic');
    expect(run('gen')).toMatchObject({ status: 2, stderr: expect.stringContaining('It is as it was') });
    expect(snapshot(out())).toEqual(before);
  });

  test("does not overwrite someone else's file, or write through a link", () => {
    const { run } = starter();
    const linked = scratch();
    symlinkSync(scratch(), join(linked, 'claude'));
    for (const folder of [scratch({ 'POLICY.md': 'Our security policy' }), linked]) {
      const before = snapshot(folder);
      expect(run('gen', '--out', folder)).toMatchObject({
        status: 2,
        stderr: expect.stringContaining('did not write'),
      });
      expect(snapshot(folder)).toEqual(before);
    }
  });

  test('refuses a Claude folder, also behind a link', () => {
    const { cwd } = starter();
    const home = scratch();
    const config = join(home, 'claude');
    mkdirSync(config);
    symlinkSync(config, join(cwd, 'link'));
    const gen = (out) => bylaw(['gen', '--out', out], { cwd, env: { CLAUDE_CONFIG_DIR: config } });
    for (const out of [config, 'link', home, join(config, 'agents'), join(config, 'output-styles/a'), '.claude'])
      expect(gen(out).stderr).toContain('is a Claude folder');
    expect(snapshot(home)).toEqual({});
    expect(gen(join(config, 'generated')).status).toBe(0);
  });

  test('refuses an output folder that the policy also reads', () => {
    const cwd = scratch({ 'policy.yaml': 'version: 1\nfiles: { rules: . }\n' });
    expect(bylaw(['gen'], { cwd })).toMatchObject({ status: 2, stderr: expect.stringContaining('overlaps') });
  });

  test('explains a folder of links that loop or dangle', () => {
    const cwd = scratch({
      'policy.yaml': 'version: 1\nfiles: { a: loops, b: dangles }\n',
      'loops/x': '',
      'dangles/x': '',
    });
    symlinkSync('.', join(cwd, 'loops/self'));
    symlinkSync('gone', join(cwd, 'dangles/link'));
    expect(bylaw(['gen'], { cwd }).stderr).toMatch(
      /self: it links to a folder that contains it[\s\S]*link: no such file/,
    );
  });
});

test.each([
  ['is empty', {}, true],
  ['another policy owns', { other: true }, false],
  ['has a file in the way', { 'agents/qa.md': 'Mine\n' }, false],
  ['has broken settings', { 'settings.json': '{' }, false],
])('for a folder that %s, gen advises apply only if that works', (_, { other, ...files }, works) => {
  const policy = (name) => `version: 1\nname: ${name}\nagents: { qa: { description: Reviews., prompt: Read. } }\n`;
  const cwd = scratch({ 'policy.yaml': policy('other'), 'team.yaml': policy('team') });
  const env = { CLAUDE_CONFIG_DIR: scratch(files) };
  if (other) bylaw(['apply'], { cwd, env });
  const { stdout } = bylaw(['gen', '--policy', 'team.yaml'], { cwd, env });
  expect(stdout).toContain('"bylaw drift --policy team.yaml" shows it');
  expect(stdout.includes('"bylaw apply --policy team.yaml"')).toBe(works);
  expect(bylaw(['apply', '--policy', 'team.yaml'], { cwd, env }).status).toBe(works ? 0 : 1);
});

test.each([
  [['gen']],
  [['gen', '--chekc']],
  [['generate']],
  [['gen', 'extra']],
  [['gen', '--policy', 'gone.yaml']],
  [[]],
])('bylaw %j is bad usage', (args) => {
  const cwd = scratch({ '.git/HEAD': '' });
  const { status, output } = bylaw(args, { cwd });
  expect(status).toBe(2);
  expect(output).not.toMatch(/^\s+at |Unexpected/m);
  expect(Object.keys(snapshot(cwd))).toEqual(['.git/HEAD']);
});

test.each([
  ['gen', '--out'],
  ['import', '--out'],
  ['import', '--dir'],
  ['verify', '--dir'],
  ['undo', '--dir'],
])('bylaw %s %s refuses an empty folder name', (command, flag) => {
  const cwd = scratch({ 'agents/qa.md': '---\nname: qa\ndescription: Reviews.\n---\n' });
  const policy = join(scratch({ 'policy.yaml': 'version: 1' }), command === 'import' ? 'new.yaml' : 'policy.yaml');
  const { status, stderr } = bylaw([command, flag, '', '--policy', policy], { cwd });
  expect({ status, stderr }).toEqual({ status: 2, stderr: expect.stringContaining(`${flag} is empty`) });
  expect(Object.keys(snapshot(cwd))).toEqual(['agents/qa.md']);
});

test('two policy files side by side are refused, since one would be ignored', () => {
  const cwd = scratch({ 'policy.yaml': 'version: 1', 'policy.yml': 'version: 1' });
  expect([bylaw(['gen'], { cwd }).status, bylaw(['gen', '--policy', 'policy.yml'], { cwd }).status]).toEqual([2, 0]);
});

test('the help of each command has an example', () => {
  const cwd = scratch();
  const commands = [...bylaw(['--help'], { cwd }).stdout.matchAll(/^ {2}(\w+) \[options\]/gm)].map(([, name]) => name);
  expect(commands.length).toBeGreaterThanOrEqual(10);
  for (const name of commands) expect(bylaw([name, '--help'], { cwd }).stdout).toContain(`Examples:\n  bylaw ${name}`);
});
