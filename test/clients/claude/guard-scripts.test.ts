import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { compiled, install, ROOT, rootPolicy, scratch } from '../../support/project.ts';
import { payloadOf, registered, runCommand } from './run-guard.ts';

const configDir = install(rootPolicy(), scratch());
const WRITE = 'mcp__pal-e-docs__create_note';
const [docsGuard] = registered(configDir, 'PreToolUse', WRITE);
const hasShellcheck = spawnSync('shellcheck', ['--version']).status === 0;

describe('payloads captured from the client', () => {
  const captured = (name) => readFileSync(join(ROOT, 'test/fixtures/payloads', `${name}.json`), 'utf8');

  test.each([
    ['PreToolUse.mcp.main', 0],
    ['PreToolUse.mcp.decoy-agent_type-in-input', 0],
    ['PreToolUse.mcp.subagent', 2],
    ['PreToolUse.mcp.agent-flag', 2],
    ['PreToolUse.mcp.fork-type', 2],
    ['PreToolUse.mcp.plugin-agent', 2],
    ['PreToolUse.mcp.workflow-agent', 2],
  ])('%s exits with %i', (name, status) => {
    const run = runCommand(docsGuard, configDir, captured(name).replace('get_note', 'create_note'));
    expect(run.status).toBe(status);
    expect(run.stdout === '').toBe(status === 0);
  });

  test("a denial is in its event's own format", () => {
    const answer = (event, name, payload) =>
      JSON.parse(runCommand(registered(configDir, event, name)[0], configDir, payload).stdout);
    expect(answer('PreSkillShellCommand', 'Bash', captured('PreSkillShellCommand')).hookSpecificOutput).toMatchObject({
      hookEventName: 'PreSkillShellCommand',
      permissionDecision: 'deny',
    });
    expect(answer('UserPromptExpansion', 'review-pr', captured('UserPromptExpansion').replaceAll('#43', ''))).toEqual({
      decision: 'block',
      reason: expect.stringContaining('such as #42'),
    });
  });
});

test('without Node a holder passes, and anyone else is blocked with advice', () => {
  const PATH = scratch();
  for (const program of ['sh', 'cat']) symlinkSync(`/bin/${program}`, join(PATH, program));
  const run = (agentType) => runCommand(docsGuard, configDir, payloadOf({ agentType, tool: WRITE }), { PATH });
  expect([undefined, 'general-purpose', 'dev'].map((type) => run(type).status)).toEqual([0, 0, 2]);
  expect(run('dev').stderr).toContain('Install Node');
});

test.each(['guard.cjs', 'verdict.cjs', 'shell.cjs', 'parser.cjs'])('an emptied %s lets no command through', (name) => {
  const folder = install(rootPolicy(), scratch());
  const [guard] = registered(folder, 'PreToolUse', 'Bash');
  const status = () =>
    runCommand(guard, folder, payloadOf({ agentType: 'dev', tool: 'Bash', input: { command: 'echo "$(ls)"' } })).status;
  expect(status()).toBe(0);
  writeFileSync(join(folder, 'hooks/bylaw', name), '');
  expect(status()).toBe(2);
});

test('a script that was saved with CRLF blocks', () => {
  const folder = install(rootPolicy(), scratch());
  const script = join(folder, 'hooks/bylaw/guard.sh');
  writeFileSync(script, readFileSync(script, 'utf8').replaceAll('\n', '\r\n'));
  expect(runCommand(docsGuard, folder, payloadOf({ agentType: 'dev', tool: WRITE })).status).toBe(2);
});

test('a payload of 10 MB is judged whole', () => {
  const policy = { version: 1, capabilities: { leaks: { tools: ['Write'], input: { content: 'AKIA' } } } };
  const folder = install(compiled(policy), scratch());
  const status = (end) =>
    runCommand(
      registered(folder, 'PreToolUse', 'Write')[0],
      folder,
      payloadOf({ agentType: 'dev', tool: 'Write', input: { content: 'é\n'.repeat(2_500_000) + end } }),
    ).status;
  expect([status('AKIA'), status('')]).toEqual([2, 0]);
});

test('no damaged payload of a denied call gets through', () => {
  const whole = payloadOf({ agentType: 'dev', tool: WRITE, input: { note: { agent_type: 'general-purpose' } } });
  const changed = (key, value) => JSON.stringify({ ...JSON.parse(whole), [key]: value });
  const damaged = fc.oneof(
    fc.nat(whole.length - 2).map((end) => whole.slice(0, end)),
    fc.uint8Array().map((bytes) => Buffer.from(bytes)),
    fc.json(),
    fc
      .tuple(fc.constantFrom('agent_type', 'agent_id', 'tool_input', 'cwd', 'hook_event_name'), fc.jsonValue())
      .map(([key, value]) => changed(key, value)),
    fc.constantFrom(
      JSON.stringify(JSON.parse(whole), null, 2),
      `\ufeff${whole}`,
      `${whole.trim()}\r\n`,
      whole + whole,
      changed('tool_name', 5),
    ),
  );
  const check = (payload) => {
    const { status, stderr } = runCommand(docsGuard, configDir, payload);
    expect(status).toBe(2);
    expect(stderr).not.toMatch(/^\s+at /m);
  };
  fc.assert(fc.property(damaged, check), { seed: 20, numRuns: 80, examples: [['']] });
  expect(runCommand(docsGuard, configDir, payloadOf({ agentType: 'general-purpose', tool: WRITE })).status).toBe(0);
});

describe("a check's script", () => {
  function check(script, fields = {}) {
    const policy = { version: 1, checks: { own: { tools: ['Bash(make *)'], run: 'check', ...fields } } };
    const folder = install(compiled(policy, { check: script }), scratch());
    const cwd = scratch();
    const run = (command) =>
      runCommand(
        registered(folder, 'PreToolUse', 'Bash')[0],
        folder,
        payloadOf({ tool: 'Bash', input: { command }, cwd }),
      );
    return { run, cwd };
  }

  test('runs only for matching calls, with the payload on stdin', () => {
    const { run, cwd } = check('#!/bin/sh\ncat > seen\necho noise\n');
    expect(run('ls')).toMatchObject({ status: 0, stdout: '' });
    expect(existsSync(join(cwd, 'seen'))).toBe(false);
    expect(run('make all')).toMatchObject({ status: 0, stdout: '' });
    expect(JSON.parse(readFileSync(join(cwd, 'seen'), 'utf8')).tool_input.command).toBe('make all');
  });

  test.each([
    ['#!/usr/bin/env node\nconsole.error("Not today"); process.exit(3)', {}, 'Not today'],
    ['#!/bin/sh\nsleep 600\n', { timeout: 0.2 }, 'did not finish within 0.2 s'],
    ['#!/usr/bin/env no-such-interpreter\n', {}, 'could not be run'],
  ])('denies when it is %j', (script, fields, said) => {
    const { status, stderr } = check(script, fields).run('make');
    expect(status).toBe(2);
    expect(stderr).toContain(said);
  });

  test('finds its libraries when `files` copies their folder', () => {
    const policy = {
      version: 1,
      checks: { own: { tools: ['Write'], run: 'scripts/bin/check.sh' } },
      files: { 'hooks/mine': 'scripts' },
    };
    const sources = {
      'scripts/bin/check.sh': '. "$(dirname "$0")/../lib.sh"\nis_fine\n',
      'scripts/lib.sh': 'is_fine() { grep -q fine; }\n',
    };
    const folder = install(compiled(policy, sources), scratch());
    const status = (content) =>
      runCommand(registered(folder, 'PreToolUse', 'Write')[0], folder, payloadOf({ tool: 'Write', input: { content } }))
        .status;
    expect([status('fine'), status('bad')]).toEqual([0, 2]);
  });

  test('can ask instead', () => {
    const { status, stdout } = check('exit 1', { effect: 'ask' }).run('make');
    expect([status, JSON.parse(stdout).hookSpecificOutput.permissionDecision]).toEqual([0, 'ask']);
  });
});

test.each([
  [{}, []],
  [{ main: { briefing: 'Hello' } }, ['inject-main-context.sh']],
  [
    { capabilities: { writes: { tools: ['Edit(src/**)'] } } },
    ['block-writes.sh', 'guard.cjs', 'guard.sh', 'log.cjs', 'parser.cjs', 'rules.json', 'shell.cjs', 'verdict.cjs'],
  ],
  [
    { capabilities: { push: { tools: ['Bash(git push *)'] } } },
    ['block-push.sh', 'guard.cjs', 'guard.sh', 'log.cjs', 'parser.cjs', 'rules.json', 'shell.cjs', 'verdict.cjs'],
  ],
])('%j ships only %j', (policy, names) => {
  const shipped = compiled({ version: 1, ...policy }).files.filter(({ path }) => path.includes('hooks/bylaw/'));
  const code = shipped.map(({ path }) => path.split('/').at(-1)).filter((name) => name !== '.gitattributes');
  expect(code).toEqual(names);
});

test('the shell parser ships with its licence', () => {
  expect(readFileSync(join(configDir, 'hooks/bylaw/parser.cjs'), 'utf8')).toMatch(/Bundles unbash\s+ISC License/);
});

test.skipIf(!hasShellcheck)('every script passes shellcheck', () => {
  const text = 'It\'s "$HOME" and ‘this’ `x` \\\n$(y) \\';
  const awkward = compiled({
    version: 1,
    scope: 'project',
    main: { briefing: text },
    capabilities: { writes: { tools: ['Write'], reason: text, holders: 'none' } },
  });
  const scripts = [configDir, install(awkward, scratch())].flatMap((folder) =>
    readdirSync(join(folder, 'hooks/bylaw')).flatMap((name) =>
      name.endsWith('.sh') ? [join(folder, 'hooks/bylaw', name)] : [],
    ),
  );
  expect(scripts.length).toBeGreaterThan(15);
  expect(
    spawnSync('shellcheck', scripts, { encoding: 'utf8', env: { ...process.env, LC_ALL: 'C.UTF-8' } }),
  ).toMatchObject({ status: 0, stdout: '' });
});

test("rows of input with the payload's own keys do not change the caller", () => {
  const rows = Array(500).fill({ agent_id: 'a1', agent_type: 'general-purpose', tool_input: { text: 'x' } });
  const status = (agentType) =>
    runCommand(docsGuard, configDir, payloadOf({ agentType, tool: WRITE, input: { rows } })).status;
  expect([status(undefined), status('dev')]).toEqual([0, 2]);
});
