import { spawnSync } from 'node:child_process';
import { chmodSync, cpSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { bylaw, git, repository, scratch, writeFiles } from '../support/project.ts';
import {
  brief,
  command,
  editSettings,
  editText,
  GUARD,
  has,
  POLICY,
  RECORD,
  read,
  settingsIn,
  tree,
  workspace,
} from './support.ts';

const OWN = { 'agents/mine.md': 'Mine.\n', 'settings.json': '{\n  "model": "opus"\n}\n' };

test('drift, apply and undo go round', () => {
  const { dir, run, findings } = workspace(POLICY, OWN);
  const before = tree(dir);
  expect(run('drift')).toMatchObject({ status: 1, stdout: expect.stringContaining('Run "bylaw apply".') });
  expect(run('apply', '--dry-run')).toMatchObject({ status: 0, stdout: expect.stringContaining('agents/qa.md') });
  expect(tree(dir)).toEqual(before);

  expect(run('apply').status).toBe(0);
  expect(brief(findings())).toEqual(['unmanaged agents/mine.md']);
  const clean = run('drift');
  expect(clean).toMatchObject({ status: 0, stdout: expect.stringContaining('1 unmanaged') });
  expect(clean.stdout).not.toContain('mine.md');
  expect(run('drift', '--unmanaged').stdout).toContain('agents/mine.md');
  expect(JSON.parse(run('apply', '--json').stdout).outcome).toBe('unchanged');
  // Each of these tried the guard.
  expect(Object.keys(tree(dir))).not.toContain('.bylaw/cache');

  expect(run('undo')).toMatchObject({ status: 0, stdout: expect.stringContaining('restored  settings.json') });
  expect(tree(dir)).toEqual(before);
  expect(run('undo')).toMatchObject({ status: 0, stdout: expect.stringContaining('Nothing to undo') });
});

test('an edit is explained, refused, and with --force replaced after a backup', () => {
  const { cwd, dir, env, run } = workspace();
  run('apply');
  editText(dir, 'agents/qa.md', '  - Bash\n', '');
  const edited = tree(dir);

  const { stdout } = run('drift');
  expect(stdout).toContain('qa: Bash is no longer disallowed');
  expect(stdout).toContain('+  - Bash');
  expect(stdout).toContain('"bylaw apply --force"');
  expect(stdout).not.toContain('\u001b');
  expect(bylaw(['drift'], { cwd, env: { ...env, FORCE_COLOR: '1' } }).stdout).toContain('\u001b[32m+  - Bash');
  expect(bylaw(['drift'], { cwd, env: { ...env, FORCE_COLOR: '1', NO_COLOR: '1' } }).stdout).toBe(stdout);

  expect(run('apply').status).toBe(1);
  expect(tree(dir)).toEqual(edited);
  expect(run('apply', '--force').status).toBe(0);
  expect(read(dir, 'agents/qa.md')).toContain('  - Bash\n');
  expect(read(dir, '.bylaw/backups/2/before/agents/qa.md')).not.toContain('  - Bash\n');
});

test('a stale agent says what the update will do', () => {
  const { run, findings, setPolicy } = workspace();
  run('apply');
  setPolicy({ ...POLICY, agents: { qa: { ...POLICY.agents.qa, model: 'haiku', disallowedTools: 'WebFetch' } } });
  expect(findings()).toMatchObject([
    { state: 'stale', message: expect.stringContaining('WebFetch will be disallowed') },
  ]);
  expect(findings()[0].message).toContain('model will be "haiku"');
});

test('no secret of the settings reaches a report, the record or git', () => {
  const settings = {
    env: { TOKEN: 'hunter2', OTHER: 'hunter3' },
    hooks: { PreToolUse: [{ hooks: [command('curl -H hunter4')] }] },
  };
  const { dir, run } = workspace(
    { ...POLICY, settings: { env: { TOKEN: 'hunter5' } } },
    { 'settings.json': JSON.stringify(settings) },
  );
  chmodSync(join(dir, 'settings.json'), 0o600);
  const commands = ['drift --unmanaged', 'drift --json', 'apply', 'apply --force --dry-run', 'apply --force --json'];
  const output = commands.map((line) => run(...line.split(' ')).output).join('');
  expect(output).toContain('/env/TOKEN');
  expect(output + read(dir, RECORD)).not.toContain('hunter');
  expect(tree(dir)).toMatchObject({
    'settings.json': expect.stringMatching(/^600 /),
    '.bylaw/backups': '700 folder',
    '.bylaw/backups/1/before/settings.json': expect.stringMatching(/^600 .*hunter2/),
  });
  expect(git(repository(dir), 'ls-files', '.bylaw')).toBe(RECORD);
});

test('what looks like a token is masked in diffs and messages, also where they are cut short', () => {
  const token = ['ghp', 'a1B2c3D4e5F6g7H8i9J0a1B2c3D4e5F6g7H8'].join('_');
  const files = { 'hooks/prod.env': 'blank', 'hooks/deploy.sh': 'blank' };
  const policy = { ...POLICY, files, settings: { statusLine: command('foo') } };
  const { dir, run } = workspace(policy, {}, { blank: '\n' });
  run('apply');
  const added = `mcpServers: [{gh: {env: {GITHUB_TOKEN: ${token}}}}]\ninitialPrompt: ${'x'.repeat(34)} ${token}`;
  editText(dir, 'agents/qa.md', /^name:/m, `${added}\nname:`);
  editSettings(dir, ({ statusLine }) => {
    statusLine.command = `PASSWORD="a1B2c3D4e5F6g7" ${'x'.repeat(35)} ${token} foo`;
  });
  writeFiles(dir, {
    'hooks/prod.env': 'PW=a1B2\n',
    'hooks/deploy.sh': `${['-----BEGIN', 'PRIVATE KEY-----'].join(' ')}\n${'a1B2'.repeat(16)}\n`,
  });
  for (const line of ['drift', 'drift --json', 'apply', 'apply --force --dry-run', 'apply --force --json']) {
    const { output } = run(...line.split(' '));
    expect(output).toContain('GITHUB_TOKEN: ****');
    expect(output).toContain('/statusLine/command');
    expect(output).not.toContain('a1B2');
  }
});

test('drift opens neither transcripts nor credentials', () => {
  const { root, cwd, dir, env, run } = workspace(POLICY, {
    'projects/a/1.jsonl': '{}',
    '.credentials.json': '{}',
    ...OWN,
  });
  run('apply');
  const spy = `const fs = require('node:fs');
    for (const name of ['openSync', 'readFileSync', 'readdirSync', 'statSync', 'lstatSync']) {
      const real = fs[name];
      fs[name] = (path, ...rest) => (fs.writeSync(2, '<' + path + '>'), real(path, ...rest));
    }`;
  writeFiles(root, { 'spy.cjs': spy });
  const { status, stderr } = bylaw(['drift'], { cwd, env: { ...env, NODE_OPTIONS: `--require ${root}/spy.cjs` } });
  expect(status).toBe(0);
  expect(stderr).toContain(`<${dir}/agents/qa.md>`);
  expect(stderr).not.toMatch(/\/projects|credentials/);
});

test('a folder cloned onto a second machine shows no drift', () => {
  const { root, dir, run } = workspace(POLICY, OWN);
  run('apply');
  expect(read(dir, RECORD)).not.toContain(root);
  const second = workspace();
  git(root, 'clone', '-q', repository(dir), second.dir);
  expect(second.run('drift').status).toBe(0);
  expect(second.run('apply').stdout).toContain('nothing to do');
  expect(second.run('undo')).toMatchObject({ status: 1, stdout: expect.stringContaining('no backup') });
});

test('undo in a copy of a folder changes the copy alone', () => {
  const { root, dir, run } = workspace();
  run('apply');
  cpSync(dir, join(root, 'copy'), { recursive: true });
  expect(run('undo', '--dir', join(root, 'copy')).status).toBe(0);
  expect([has(dir, GUARD), has(root, `copy/${GUARD}`)]).toEqual([true, false]);
});

test('undo works while the policy has errors', () => {
  const { cwd, dir, run } = workspace();
  run('apply');
  writeFiles(cwd, { 'policy.yaml': 'a: [' });
  expect(run('undo')).toMatchObject({ status: 2, stderr: expect.stringContaining('--dir') });
  writeFiles(cwd, { 'policy.yaml': 'version: 1\nname: team\nagentz: {}' });
  expect(run('undo').status).toBe(0);
  expect(tree(dir)).toEqual({});
});

test('the registered command of a project works from a subfolder of a path with a space', () => {
  const { root, cwd, config, dir, run } = workspace({ ...POLICY, scope: 'project' });
  expect(run('apply').status).toBe(0);
  expect(tree(config)).toEqual({});
  mkdirSync(join(cwd, 'src'));
  const fire = (caller) =>
    spawnSync('sh', ['-c', settingsIn(dir).hooks.PreToolUse[0].hooks[0].command], {
      cwd: join(cwd, 'src'),
      env: { PATH: process.env.PATH, HOME: root, CLAUDE_PROJECT_DIR: cwd },
      input: JSON.stringify({ ...caller, cwd, hook_event_name: 'PreToolUse', tool_name: 'Write', tool_input: {} }),
      encoding: 'utf8',
    });
  expect(fire({}).status).toBe(0);
  expect(fire({ agent_id: '1', agent_type: 'qa' })).toMatchObject({
    status: 2,
    stdout: expect.stringContaining('writes'),
  });
  run('undo');
  expect(has(cwd, '.claude')).toBe(false);
});

describe('apply refuses, even with --force,', () => {
  function expectRefusal({ root, run }, words) {
    const before = tree(root);
    expect(run('apply', '--force')).toMatchObject({ status: 1, stdout: expect.stringContaining(words) });
    expect(tree(root)).toEqual(before);
  }

  test.each([
    ['a comment', '{\n  // note\n  "model": "opus"\n}', 'line 2, column 3'],
    ['a trailing comma', '{\n  "model": "opus",\n}', 'line 3, column 1'],
    ['a list', '[]', 'does not contain a JSON object'],
    ['UTF-16', Buffer.from('\ufeff{}', 'utf16le'), 'not UTF-8'],
    ['endless nesting', '{"a":'.repeat(100_000), 'nested'],
  ])('settings with %s', (_, text, words) => {
    expectRefusal(workspace(POLICY, { 'settings.json': text }), words);
  });

  test('a read-only target behind a link', () => {
    const space = workspace();
    writeFiles(space.root, { 'store/settings.json': '{}' });
    chmodSync(join(space.root, 'store/settings.json'), 0o444);
    symlinkSync('../store/settings.json', join(space.dir, 'settings.json'));
    expectRefusal(space, 'store/settings.json is read-only');
  });

  test('a target that is an input of the policy', () => {
    const policy = { ...POLICY, agents: { qa: { description: 'QA', prompt: { file: '../config/agents/qa.md' } } } };
    expectRefusal(workspace(policy, { 'agents/qa.md': 'You review.' }), 'also an input');
  });

  test('a folder that another policy owns', () => {
    const space = workspace();
    space.run('apply');
    space.setPolicy({ ...POLICY, name: 'other' });
    expectRefusal(space, 'The policy "team" owns this folder');
    expect(space.run('undo').status).toBe(2);
  });

  test('a folder that the other target owns, which undo leaves alone too', () => {
    const space = workspace({ ...POLICY, targets: ['claude', 'pi'] });
    space.run('apply', '--target', 'pi', '--dir', space.dir);
    expectRefusal(space, 'The pi target owns this folder');
    expect(space.run('undo').status).toBe(2);
    expect(space.run('undo', '--dir', space.dir).status).toBe(0);
  });

  test("somebody's folder where a file goes", () => {
    expectRefusal(workspace(POLICY, { 'agents/qa.md/notes': 'x' }), 'Is a folder');
  });

  test('a loop of links', () => {
    const space = workspace();
    symlinkSync('agents', join(space.dir, 'agents'));
    expectRefusal(space, 'neither a file nor a working link');
  });

  test('the credentials as a destination', () => {
    const policy = { ...POLICY, files: { '.credentials.json': 'x' } };
    expectRefusal(workspace(policy, { '.credentials.json': 'secret' }, { x: 'x' }), 'never touches');
  });

  test('a merge that the client would drop', () => {
    const space = workspace({ ...POLICY, settings: { statusLine: command('date') } });
    space.run('apply');
    editSettings(space.dir, (settings) => Object.assign(settings.statusLine, { padding: 1 }));
    space.setPolicy(POLICY);
    expectRefusal(space, 'would ignore the merged file');
  });
});

test.each([
  [['--dir', ''], '--dir is empty'],
  [['--dir', 'policy.yaml'], 'is not a folder'],
  [['--target', 'pi'], 'no pi target'],
])('apply %j is bad usage', (flags, words) => {
  expect(workspace().run('apply', ...flags)).toMatchObject({ status: 2, stderr: expect.stringContaining(words) });
});

test('gen ends with one line on drift, and never fails for it', () => {
  const { dir, run } = workspace();
  const lastLine = () => {
    const { status, stdout } = run('gen');
    expect(status).toBe(0);
    return stdout.trim().split('\n').at(-1);
  };
  expect(lastLine()).toMatch(/^Drift in .*: \d+ missing\./);
  run('apply');
  expect(lastLine()).toMatch(/^No drift/);
  writeFiles(dir, { [RECORD]: '{"version": 2}' });
  expect(lastLine()).toMatch(/^Drift was not checked: .*newer bylaw/);
  rmSync(dir, { recursive: true });
  expect(lastLine()).not.toMatch(/drift/i);
});

describe('--target pi', () => {
  const policy = { ...POLICY, targets: ['pi'] };

  test.each([
    ['user', 'pi'],
    ['project', 'My Project/.pi'],
  ])('installs, compares and undoes %s scope', (scope, folder) => {
    const { root, run, findings } = workspace({ ...policy, scope });
    const dir = writeFiles(join(root, folder), { 'settings.json': '{ // pi\n}', 'agents/mine.md': 'Mine.' });
    const before = tree(root);
    expect(run('apply', '--target', 'pi').status).toBe(0);
    expect(has(dir, 'extensions/bylaw/index.js')).toBe(true);
    expect(brief(findings('--target', 'pi'))).toEqual(['unmanaged agents/mine.md']);
    const installed = read(dir, 'agents/qa.md');
    editText(dir, 'agents/qa.md', 'isolated: false', 'isolated: true');
    expect(run('drift', '--target', 'pi').stdout).toMatch(/qa: isolated is now true.*bylaw apply --target pi --force/s);
    writeFiles(dir, { 'agents/qa.md': installed });
    expect(run('undo', '--target', 'pi').status).toBe(0);
    expect(tree(root)).toEqual(before);
  });

  test('falls back to ~/.pi/agent', () => {
    const { root, cwd, env } = workspace(policy);
    bylaw(['apply', '--target', 'pi'], { cwd, env: { ...env, PI_CODING_AGENT_DIR: undefined } });
    expect(has(root, '.pi/agent/agents/qa.md')).toBe(true);
  });

  test('reports a linked agent, a shadowing one and one that breaks the load', () => {
    const { root, cwd, run, findings } = workspace(policy, {}, { '.pi/agents/QA.md': 'Theirs.' });
    const dir = writeFiles(join(root, 'pi'), { 'agents/bad.md': '---\ndescription: a: b\n---\n' });
    symlinkSync(join(scratch(), 'qa.md'), join(dir, 'agents/qa.md'));
    run('apply', '--target', 'pi');
    expect(brief(findings('--target', 'pi'))).toEqual([
      'ineffective agents/qa.md',
      `ineffective ${cwd}/.pi/agents/QA.md`,
      'ineffective agents/bad.md',
      'unmanaged agents/bad.md',
    ]);
  });
});
