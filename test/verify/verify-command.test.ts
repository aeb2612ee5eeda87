import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { expect, test } from 'vitest';
import { assertIsolated, claudeBin, describeClient } from '../support/client.ts';
import { bylaw, CLI, compiled, install, ROOT, scratch, snapshot, writeFiles } from '../support/project.ts';
import { COPIED_QA, COPIED_SKILLS, editJson, emptyCapability, OVERLAPPING, POLICY, unregister } from './support.ts';

function verify(cwd, flags = [], env = {}) {
  assertIsolated();
  return bylaw(['verify', '--claude', claudeBin, ...flags], { cwd, env });
}

function verifyJson(cwd, flags = [], env = {}) {
  const { status, stdout } = verify(cwd, ['--json', ...flags], env);
  const report = JSON.parse(stdout);
  return { status, ...report, having: (wanted) => report.results.filter((result) => result.status === wanted) };
}

function installed(policy = POLICY, files = {}) {
  const cwd = scratch({ 'policy.yaml': policy, ...files });
  return { cwd, dir: install(compiled(policy, files), join(cwd, 'installed')) };
}

/** A PATH with node and nothing else, so with no client and no unshare. */
function onlyNode() {
  const folder = scratch();
  symlinkSync(process.execPath, join(folder, 'node'));
  return folder;
}

test('with no client, it says how to get one', () => {
  const { status, stderr } = bylaw(['verify'], { cwd: scratch({ 'policy.yaml': POLICY }), env: { PATH: onlyNode() } });
  expect(stderr).toContain('npm install -g @anthropic-ai/claude-code');
  expect(status).toBe(2);
});

test('a program that is no client passes nothing', () => {
  const cwd = scratch({ 'policy.yaml': POLICY, fake: '#!/bin/sh\necho not today >&2\n' });
  const { status, stdout, stderr } = bylaw(['verify', '--claude', './fake'], { cwd });
  expect(stderr).toContain('ended early, with status 0. not today');
  expect([status, stdout]).toEqual([2, '']);
});

describeClient('verify', () => {
  test("the project's own policy passes, with nothing untried", () => {
    const cwd = scratch();
    for (const name of ['policy.yaml', 'prompts']) cpSync(join(ROOT, name), join(cwd, name), { recursive: true });
    const tmp = scratch();
    const { status, stdout, stderr } = verify(cwd, [], { TMPDIR: tmp });
    expect(stdout).toMatch(/^Claude Code \d+\.\d+\.\d+ on fresh output for claude, in a network namespace/);
    expect(stdout).toMatch(/^ +main +dev +qa +issue-creator +general-purpose +fork +others$/m);
    expect(stdout).toMatch(/^write-tools +allow +allow +deny +deny +deny +allow +deny$/m);
    for (const way of ['Agent tool', 'Skill review-pr', '/review-pr']) {
      expect(stdout).toMatch(new RegExp(`^issue +qa +${way} +deny +allow$`, 'm'));
    }
    expect(stdout).toContain('passed, 0 failed, 0 untried');
    expect(stderr).toMatch(/Calls with the policy: (\d+)\/\1/);
    expect(status).toBe(0);
    expect(readdirSync(tmp)).toEqual([]);
  }, 300_000);

  test('explain, test and verify agree on every cell', () => {
    const cwd = scratch({ 'policy.yaml': POLICY });
    const { results } = verifyJson(cwd);
    expect(new Set(results.map(({ observed }) => observed))).toEqual(new Set(['allow', 'ask', 'deny']));
    // A typed command is no call of the model's: the other two see it as the Skill tool, under the same gate.
    const cells = [
      ...new Map(
        results.map(({ agent, tool, input, branch, observed }) => {
          const cell = { agent, tool, input, branch, expect: observed };
          return [JSON.stringify(cell), cell];
        }),
      ).values(),
    ];
    const explained = cells.map((cell) => {
      const branch = cell.branch === undefined ? [] : ['--branch', cell.branch];
      const { stdout } = bylaw(['explain', cell.agent, cell.tool, JSON.stringify(cell.input), ...branch, '--json'], {
        cwd,
      });
      return { ...cell, expect: JSON.parse(stdout).effect };
    });
    expect(explained).toEqual(cells);

    writeFiles(cwd, { 'policy.yaml': POLICY.replace(/^tests:.*/ms, `tests: ${JSON.stringify(cells)}\n`) });
    expect(bylaw(['test'], { cwd }).stdout).toContain(`${cells.length} tests passed`);
  }, 300_000);

  test('project scope and a plugin pass, also where no namespace can be made', () => {
    const cwd = scratch({ 'policy.yaml': `${POLICY}scope: project\ntargets: [claude, plugin]\n` });
    const { status, network, having } = verifyJson(cwd, [], { PATH: onlyNode() });
    expect([...having('failed'), ...having('untried')]).toEqual([]);
    expect(new Set(having('passed').map(({ target }) => target))).toEqual(new Set(['claude', 'plugin']));
    expect([status, network]).toEqual([0, 'proxies']);
  });

  test('a wrong expectation, an emptied rule and a lost registration each fail their own cell', () => {
    const { cwd, dir } = installed(POLICY.replace('git diff }, expect: allow', 'git diff }, expect: deny'));
    emptyCapability(dir, 'edits');
    unregister(dir, 'guard.sh', 'UserPromptExpansion');
    const { status, stdout } = verify(cwd, ['--dir', dir]);
    expect(stdout).toMatch(/policy.yaml:\d+:5: failed: qa: Bash "git diff": expected deny, got allow/);
    expect(stdout).toContain('[capability edits] others: Write "bylaw-probe.txt": expected deny, got allow');
    expect(stdout).toContain('failed: qa: Write: got deny as expected, but a layer is broken');
    expect(stdout).toMatch(/^edits +allow +allow +FAILED +FAILED$/m);
    expect(stdout).toMatch(/^merge +allow +ask +ask +ask$/m);
    expect(stdout).toMatch(/^issue +dev +Skill build +deny +allow$/m);
    expect(stdout).toMatch(/^issue +dev +\/build +FAILED +allow$/m);
    expect(status).toBe(1);
  });

  test.each([
    ['disableAllHooks', { disableAllHooks: true }, 'settings.json has disableAllHooks'],
    [
      'an error in a setting that is not copied',
      { statusLine: 5 },
      'Claude Code ignores settings.json, because statusLine',
    ],
  ])('%s lets calls through on the client', (_, change, cause) => {
    const { cwd, dir } = installed();
    editJson(join(dir, 'settings.json'), (settings) => ({ ...settings, ...change }));
    const { status, having } = verifyJson(cwd, ['--dir', dir]);
    const write = having('failed').find(({ agent, tool }) => agent === 'others' && tool === 'Write');
    expect(write).toMatchObject({ observed: 'allow', evidence: 'file', messages: [expect.stringContaining(cause)] });
    expect(status).toBe(1);
  });

  test('a client that ignores the stand-in shell is given no call from the policy', () => {
    assertIsolated();
    const wrapper = `#!/bin/sh\nunset SHELL CLAUDE_CODE_SHELL\nexec '${claudeBin}' "$@"\n`;
    const cwd = scratch({ 'policy.yaml': POLICY, wrapper });
    const { status, stderr } = bylaw(['verify', '--claude', './wrapper'], { cwd });
    expect(stderr).toContain('so no call from the policy was tried');
    expect(status).toBe(2);
  });

  test('an interrupted run leaves no scratch folder', async () => {
    assertIsolated();
    const [cwd, tmp] = [scratch({ 'policy.yaml': POLICY }), scratch()];
    const env = { ...process.env, TMPDIR: tmp };
    const child = spawn(process.execPath, [CLI, 'verify', '--claude', claudeBin], { cwd, env });
    for await (const line of createInterface({ input: child.stderr })) if (line.startsWith('Calls')) break;
    expect(readdirSync(tmp)).not.toEqual([]);
    child.kill('SIGTERM');
    expect(await once(child, 'exit')).toEqual([143, null]);
    expect(readdirSync(tmp)).toEqual([]);
  });

  test('a skill that was rewired to another agent fails', () => {
    const { cwd, dir } = installed();
    const path = join(dir, 'skills/build/SKILL.md');
    writeFileSync(path, readFileSync(path, 'utf8').replace('agent: dev', 'agent: Dev'));
    const failed = verifyJson(cwd, ['--dir', dir]).having('failed');
    expect(failed.map(({ messages }) => messages)).toEqual(Array(2).fill(['It started another agent than dev.']));
  });

  test('copied skills and commands that fork are tried by tool and typed', () => {
    const { status, stdout } = verify(scratch(COPIED_SKILLS));
    for (const way of ['a:b', 'c', 'ship'].flatMap((name) => [`Skill ${name}`, `/${name}`])) {
      expect(stdout).toMatch(new RegExp(`^issue +dev +${way} +deny +allow$`, 'm'));
    }
    expect(stdout).toContain('0 failed, 0 untried');
    expect(status).toBe(0);
  });

  test("a copied agent with the name of the policy's fails that agent's cells", () => {
    const { status, stdout } = verify(scratch(COPIED_QA));
    expect(stdout).toMatch(/^edits +allow +allow +FAILED +deny$/m);
    expect(stdout).toContain('agents/zz.md does not take Write away.');
    expect(status).toBe(1);
  });

  test('a broken rule fails its cell although an earlier rule denies the call', () => {
    const { cwd, dir } = installed(OVERLAPPING);
    expect(verify(cwd, ['--dir', dir]).stdout).toMatch(/^second +allow +deny$/m);
    emptyCapability(dir, 'second');
    const { status, stdout } = verify(cwd, ['--dir', dir]);
    expect(stdout).toMatch(/^first +allow +deny$/m);
    expect(stdout).toMatch(/^second +allow +FAILED$/m);
    expect(status).toBe(1);
  });

  test("nothing of the user's is run, written or changed", () => {
    const traces = scratch();
    const trace = (name) => `touch ${join(traces, name)}`;
    const hook = (name) => [{ hooks: [{ type: 'command', command: trace(name) }] }];
    const policy = JSON.stringify({
      version: 1,
      capabilities: {
        risky: { tools: [`Bash(${trace('rule')})`, `Edit(/${traces}/**)`, 'mcp__own'], gate: 'issue' },
        boss: { tools: ['group:spawn'], holders: 'none' },
      },
      gates: { issue: { match: '#\\d+' } },
      checks: { ready: { tools: ['Write'], run: 'ready.sh' } },
      hooks: { PreToolUse: hook('hook'), SessionStart: hook('session-hook') },
      settings: {
        apiKeyHelper: trace('helper'),
        statusLine: { type: 'command', command: trace('status') },
        env: { NODE_OPTIONS: `--require ${join(traces, 'absent.js')}` },
        permissions: { defaultMode: 'bypassPermissions' },
      },
      agents: {
        dev: {
          description: 'Implements.',
          prompt: 'You implement.',
          can: ['risky'],
          tools: ['Bash', 'Write'],
          hooks: { PreToolUse: hook('agent-hook') },
          mcpServers: [{ own: { command: 'touch', args: [join(traces, 'server')] } }],
        },
      },
      skills: { build: { description: 'Builds.', agent: 'dev', prompt: `!\`${trace('inline')}\`` } },
      tests: [
        { tool: 'Bash', input: { command: trace('test') }, expect: 'allow' },
        { tool: 'Write', input: { file_path: join(traces, 'written') }, expect: 'allow' },
        { tool: 'Write', branch: 'main', expect: 'allow' },
      ],
    });
    const { cwd, dir } = installed(policy, { 'ready.sh': `#!/bin/sh\n${trace('check')}\n` });
    mkdirSync(join(dir, 'projects'));
    const before = snapshot(cwd);

    const { status, having } = verifyJson(cwd, ['--dir', dir]);
    expect(having('failed')).toEqual([]);
    expect(readdirSync(traces)).toEqual([]);
    expect(snapshot(cwd)).toEqual(before);
    expect(having('passed')).toEqual(
      expect.arrayContaining([
        expect.objectContaining({ input: { command: trace('test') }, observed: 'allow', evidence: 'prompt' }),
        expect.objectContaining({ agent: 'dev', tool: 'mcp__own__bylaw-probe', observed: 'allow' }),
        expect.objectContaining({ agent: 'dev', scriptFails: true, observed: 'deny' }),
      ]),
    );
    expect(new Set(having('untried').flatMap(({ messages }) => messages))).toEqual(
      new Set([
        'It would write outside the scratch folder.',
        "The verdict depends on a check's script, which verify does not run.",
      ]),
    );
    expect(status).toBe(0);

    // The control: a script that does run leaves its trace.
    bylaw(['test'], { cwd });
    expect(readdirSync(traces)).toEqual(['check']);
  });
});
