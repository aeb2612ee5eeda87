// Settings that switch hooks off, the call that drift tries, and a second installed policy.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { managedFolder } from '../../src/install/ineffective/settings-files.ts';
import { bylaw, compileText, scratch, writeFiles } from '../support/project.ts';
import {
  brief,
  command,
  EMPTY,
  editSettings,
  editText,
  GUARD,
  has,
  install,
  lastRelease,
  POLICY,
  settingsIn,
  tree,
  workspace,
} from './support.ts';

const PROJECT = { ...POLICY, scope: 'project' };
const SIMPLE = { env: { CLAUDE_CODE_SIMPLE: '1' } };

function applied(...args) {
  const space = workspace(...args);
  expect(space.run('apply').status).toBe(0);
  const drift = (env = {}) =>
    JSON.parse(bylaw(['drift', '--json'], { cwd: space.cwd, env: { ...space.env, ...env } }).stdout);
  return { ...space, drift, ineffective: (env) => drift(env).findings.filter(({ state }) => state === 'ineffective') };
}

describe('a setting that switches hooks off', () => {
  test.each([
    ['config/settings.json', SIMPLE, ['/env/CLAUDE_CODE_SIMPLE']],
    ['config/settings.json', { env: { CLAUDE_CODE_SAFE_MODE: ' Yes ' } }, ['/env/CLAUDE_CODE_SAFE_MODE']],
    ['config/settings.json', { env: { CLAUDE_CODE_SIMPLE: '0' }, allowManagedHooksOnly: true }, []],
    ['My Project/.claude/settings.local.json', SIMPLE, []],
    ['managed/managed-settings.json', { allowManagedHooksOnly: true, model: 5 }, ['/allowManagedHooksOnly']],
    ['managed/managed-settings.json', { strictPluginOnlyCustomization: ['hooks'] }, ['/strictPluginOnlyCustomization']],
    ['managed/managed-settings.json', { strictPluginOnlyCustomization: ['mcp'], allowManagedHooksOnly: false }, []],
    [
      'managed/managed-settings.d/10-it.json',
      { disableAllHooks: true, ...SIMPLE },
      ['/disableAllHooks', '/env/CLAUDE_CODE_SIMPLE'],
    ],
  ])('%s with %j', (path, settings, pointers) => {
    const { root, ineffective } = applied(PROJECT);
    writeFiles(root, { [path]: JSON.stringify(settings) });
    expect(ineffective()).toMatchObject(pointers.map((pointer) => ({ path: join(root, path), pointer })));
  });

  test('counts in the shell too, and a shell prefix is a warning', () => {
    const { dir, drift, ineffective } = applied();
    expect(brief(ineffective({ CLAUDE_CODE_SAFE_MODE: '1' }))).toEqual(['ineffective $CLAUDE_CODE_SAFE_MODE']);
    editSettings(dir, (settings) => Object.assign(settings, { env: { CLAUDE_CODE_SHELL_PREFIX: 'logger' } }));
    expect(drift().findings).toMatchObject([{ pointer: '/env/CLAUDE_CODE_SHELL_PREFIX', warning: true }]);
  });

  test.each(['settings', 'extra'])('is a warning under %s, where it has that effect', (key) => {
    const codes = (policy) =>
      compileText({ ...policy, settings: {}, [key]: SIMPLE }).diagnostics.map(({ code }) => code);
    expect([POLICY, PROJECT, EMPTY].map((policy) => codes(policy).includes('hooks-off'))).toEqual([true, false, false]);
  });

  test('fails test and drift when the policy has it', () => {
    const policy = { ...POLICY, tests: [{ agent: 'Explore', tool: 'Write', expect: 'deny' }] };
    expect(workspace(policy).run('test').status).toBe(0);
    const { run, ineffective } = applied({ ...policy, settings: SIMPLE });
    expect(run('test')).toMatchObject({ status: 1, stdout: expect.stringContaining('env.CLAUDE_CODE_SIMPLE') });
    expect(brief(ineffective())).toEqual(['ineffective settings.json /env/CLAUDE_CODE_SIMPLE']);
  });

  afterEach(() => vi.unstubAllEnvs());

  test("the machine's managed folder is named only for the user's default folder", () => {
    const home = scratch();
    const folderFor = (dir, scope) => managedFolder({ dir, policy: { scope } });
    vi.stubEnv('HOME', home);
    vi.stubEnv('BYLAW_MANAGED_DIR', '');
    expect([folderFor(process.env.CLAUDE_CONFIG_DIR, 'user'), folderFor(home, 'project')]).toEqual([
      undefined,
      undefined,
    ]);
    vi.stubEnv('CLAUDE_CONFIG_DIR', '');
    expect(folderFor(join(home, 'other'), 'user')).toBeUndefined();
    expect(folderFor(join(home, '.claude'), 'user')).toMatch(/claude-?code/i);
  });
});

describe('the call that drift tries', () => {
  const mark = (name) => `#!/bin/sh\n: > "$HOME/${name}"\n`;

  test("runs no hook or check of the user's, and leaves nothing behind", () => {
    const policy = { ...POLICY, checks: { all: { tools: ['Bash', 'Skill', 'Agent', 'mcp__*'], run: 'check.sh' } } };
    const settings = JSON.stringify({ hooks: { UserPromptExpansion: [{ hooks: [command(': > "$HOME/hook"')] }] } });
    const { root, run, drift } = applied(policy, { 'settings.json': settings }, { 'check.sh': mark('check') });
    const before = tree(root);
    expect(drift({ NODE_OPTIONS: '--no-warnings' }).guardPassed).toBe(true);
    expect(run('drift').stdout).toContain('The installed guard ran');
    expect(tree(root)).toEqual(before);
  });

  test.each([GUARD, 'hooks/bylaw/guard.cjs', 'hooks/bylaw/verdict.cjs'])('is not made once %s was edited', (path) => {
    const { root, dir, drift } = applied();
    const code = path === GUARD ? mark('ran') : `require('fs').writeFileSync(process.env.HOME + '/ran', '')`;
    writeFiles(dir, { [path]: code });
    expect([drift().guardPassed, has(root, 'ran')]).toEqual([false, false]);
  });

  test.each([
    ['is too old', '#!/bin/sh\n[ "$1" = -p ] && echo version 14.21.3 || exit 1\n', 'Node 14'],
    ['does not start', '#!/bin/sh\necho "No version is set" >&2; exit 126\n', 'No version is set'],
    ['is not there', undefined, 'BYLAW_NODE names'],
  ])('names the cause when Node %s', (_, script, cause) => {
    const { root, dir, ineffective } = applied();
    const BYLAW_NODE = join(writeFiles(root, script ? { node: script } : {}), 'node');
    expect(ineffective({ BYLAW_NODE })).toMatchObject([{ message: expect.stringContaining(cause) }]);
    editSettings(dir, (settings) => Object.assign(settings, { env: { BYLAW_NODE } }));
    expect(ineffective()).toMatchObject([{ message: expect.stringContaining(cause) }]);
  });

  test('finds Node by BYLAW_NODE, and misses it on a PATH from the settings', () => {
    const { bin, dir, drift, ineffective } = applied();
    editSettings(dir, (settings) => Object.assign(settings, { env: { PATH: '/nowhere' } }));
    expect(ineffective()).toMatchObject([{ message: expect.stringContaining('the PATH that "env"') }]);
    rmSync(join(bin, 'node'));
    expect(drift({ BYLAW_NODE: process.execPath })).toMatchObject({ findings: [], guardPassed: true });
  });

  test("never runs a program that a project's settings name", () => {
    const { root, cwd, dir, drift } = applied(PROJECT, {}, { node: mark('ran') });
    editSettings(dir, (settings) => Object.assign(settings, { env: { BYLAW_NODE: join(cwd, 'node') } }));
    expect([drift().guardPassed, has(root, 'ran')]).toEqual([false, false]);
    expect(drift().findings).toMatchObject([{ pointer: '/env/BYLAW_NODE', warning: true }]);
  });
});

describe('another installed policy', () => {
  const SHOP = {
    ...PROJECT,
    name: 'shop',
    skills: {},
    agents: { builder: { description: 'Builds.', can: ['writes'] } },
  };

  test.each([
    ['this release', (dir) => install(dir)],
    ['release 0.1.0', lastRelease],
  ])('of %s that denies what this one grants is named by explain and drift', async (_, make) => {
    const { config, run, ineffective } = applied(SHOP);
    const explain = (...args) => JSON.parse(run('explain', ...args, '--json').stdout);
    expect(explain('builder', 'Edit', 'a.ts').effect).toBe('allow');
    await make(config);
    expect(explain('builder', 'Edit', 'a.ts')).toMatchObject({
      effect: 'deny',
      otherPolicies: [{ name: 'team', dir: config, effect: 'deny' }],
    });
    expect(explain('main', 'Edit', 'a.ts').effect).toBe('allow');
    expect(run('explain', 'builder', 'Edit', 'a.ts').stdout).toMatch(/^deny: .*"team"/s);
    expect(run('explain', 'builder').stdout).toContain('lacks writes');
    expect(ineffective()).toMatchObject([{ message: expect.stringMatching(/"team".*"builder" holds writes/) }]);
  });

  test('that grants it too, or denies only a part, is a warning', async () => {
    const { config, run } = applied(SHOP);
    const capabilities = { push: { tools: ['Bash(git push *)'] }, writes: { tools: ['group:write'] } };
    await install(config, { ...EMPTY, capabilities, agents: { builder: { external: true, can: ['writes'] } } });
    expect(run('drift')).toMatchObject({ status: 0, stdout: expect.stringContaining('a call must pass both') });
  });

  test.each([
    [POLICY, PROJECT],
    [PROJECT, POLICY],
  ])('is found after a change of scope (%#)', (before, after) => {
    const { dir, run, setPolicy } = applied({ ...before, skills: {} });
    setPolicy({ ...after, skills: {}, agents: SHOP.agents });
    expect(run('apply').stdout).toMatch(/also installed.*bylaw undo --dir/);
    expect(run('drift').status).toBe(1);
    expect(run('undo', '--dir', dir).status).toBe(0);
    expect(run('drift').status).toBe(0);
  });

  test('does not count if its rules are damaged', async () => {
    const { config, run } = applied(SHOP);
    editText(await install(config), 'hooks/bylaw/rules.json', '"callers"', '"other"');
    expect(run('explain', 'builder', 'Edit', 'a.ts')).toMatchObject({ status: 0, stderr: '' });
  });
});

test("the deny rules of a capability are owned like any entry, and the user's own stays", () => {
  const denying = { ...EMPTY, capabilities: { secrets: { tools: ['Read(**/.env)', 'WebSearch'], holders: 'none' } } };
  const { dir, run, findings, setPolicy } = applied(denying, {
    'settings.json': '{"permissions": {"deny": ["WebSearch"]}}',
  });
  const deny = () => settingsIn(dir).permissions.deny;
  const written = deny();
  expect(written).toEqual(expect.arrayContaining(['WebSearch', expect.stringContaining('.env')]));
  setPolicy(EMPTY);
  expect(brief(findings())).toContainEqual(expect.stringMatching(/^orphaned settings.json \/permissions\/deny/));
  run('apply');
  expect(deny()).toEqual(['WebSearch']);
  run('undo');
  expect(deny()).toEqual(written);
  run('undo');
  expect(deny()).toEqual(['WebSearch']);
});
