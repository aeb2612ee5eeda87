import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodeEvent } from '../../../src/clients/claude/runtime/events.ts';
import { decide } from '../../../src/engine/decide.ts';
import { machineEnvironment } from '../../../src/engine/machine/environment.ts';
import { judgeLine } from '../../../src/engine/shell/judge.ts';
import { escapeRegex } from '../../../src/util/escape.ts';
import { compileText, install, repository, scratch } from '../../support/project.ts';
import { awkwardText } from '../../support/text.ts';
import { payloadOf, registered, runCommand } from './run-guard.ts';

const RULES = [
  'Write',
  'group:write',
  'group:shell',
  'group:spawn',
  'mcp__s',
  'mcp__s__get_*',
  'Bash(git push *)',
  'group:inspect',
  'Edit(src/**)',
  'Agent(dev)',
  '*',
];
const CALLS = [
  ['Write', { file_path: 'src/a.ts' }],
  ['Edit', { file_path: 'a.md' }],
  ['Bash', { command: 'git push origin' }],
  ['Monitor', { command: 'ls' }],
  ['mcp__s__get_a', {}],
  ['mcp__s__put', {}],
  ['Agent', { subagent_type: 'Dev' }],
  ['Skill', { skill: 'build' }],
];

const someRules = (minLength) => fc.subarray(RULES, { minLength, maxLength: 2 });
const grants = fc
  .record({
    first: fc.constantFrom('can', 'cannot', 'no'),
    second: fc.constantFrom('can', 'cannot', 'no'),
    briefing: awkwardText,
  })
  .map(({ briefing, ...given }) => {
    const named = (key) => Object.keys(given).filter((name) => given[name] === key);
    return { can: named('can'), cannot: named('cannot'), briefing };
  });
const capability = fc.record({
  tools: someRules(1),
  except: someRules(0),
  holders: fc.constantFrom('main', 'main', 'all', 'none'),
  effect: fc.constantFrom('deny', 'deny', 'ask'),
  reason: awkwardText,
  gate: fc.constantFrom('gate', undefined),
});
const oddName = fc.constantFrom("it's", 'a"b', '$(touch pwned)', 'a*', '[a]', 'dév', 'two words', 'a\\b', 'p:dev');

const scenario = fc.record({
  first: capability,
  second: capability,
  callers: fc.tuple(grants, grants, grants, grants),
  odd: oddName,
  password: awkwardText,
  checked: fc.subarray(['main', 'dev', 'others'], { minLength: 1 }),
  calls: fc.array(
    fc.record({
      call: fc.constantFrom(...CALLS),
      who: fc.nat(6),
      decoy: fc.nat(3),
      text: awkwardText,
      passes: fc.boolean(),
    }),
    { minLength: 6, maxLength: 6 },
  ),
});

/** A PATH whose `sh` is the given shell, since the registered command looks it up there. */
function pathWith(shell) {
  const folder = scratch();
  symlinkSync(
    spawnSync('sh', ['-c', `command -v ${shell} || command -v sh`], { encoding: 'utf8' }).stdout.trim(),
    join(folder, 'sh'),
  );
  return `${folder}:${process.env.PATH}`;
}

test.each([
  ['dash', 1],
  ['bash', 2],
])('under %s, the scripts as registered say what decide says', (shell, seed) => {
  const PATH = pathWith(shell);
  const cwd = repository(scratch());
  const seen = new Set();
  const holds = ({ first, second, callers: [main, others, dev, stranger], odd, password, checked, calls }) => {
    const { compiled, diagnostics } = compileText({
      version: 1,
      capabilities: { first, second },
      gates: { gate: { match: [escapeRegex(password)], reason: password } },
      checks: { branch: { tools: ['Edit'], agents: checked, branch: '^\\d', reason: password } },
      main,
      others,
      agents: { dev: { description: password, ...dev }, [odd]: { external: true, ...stranger } },
      skills: { build: { agent: 'dev' } },
    });
    expect(diagnostics.filter(({ severity }) => severity === 'error')).toEqual([]);
    const folder = install(compiled, scratch());
    const environment = machineEnvironment({ configDir: folder, runCheck: () => undefined, judgeLine });
    const run = (event, name, payload) =>
      registered(folder, event, name).map((command) => runCommand(command, folder, payload, { PATH }));

    for (const {
      call: [tool, given],
      who,
      decoy,
      text,
      passes,
    } of calls) {
      const [agentType, isSubagent] = [
        [],
        ['dev', true],
        ['dev', false],
        [odd, true],
        ['a', true],
        ['claude', false],
        [undefined, true],
      ][who];
      const prompt = passes ? password : 'x';
      const input = { ...given, prompt, args: prompt, text, agent_type: [undefined, undefined, 'dev', odd][decoy] };
      const payload = payloadOf({ agentType, isSubagent, tool, input, cwd });
      // The client enforces native lists, so the scripts are not held to them.
      const rules = { ...compiled.rules, native: undefined };
      const { verdict } = decide(rules, decodeEvent(rules, JSON.parse(payload)), environment);
      const answers = run('PreToolUse', tool, payload).map(({ status, stdout }) => ({
        status,
        ...(stdout && JSON.parse(stdout).hookSpecificOutput),
      }));
      const strongest =
        answers.find(({ status }) => status !== 0) ?? answers.find(({ permissionDecision }) => permissionDecision);
      expect(strongest?.permissionDecision ?? 'allow').toBe(verdict.effect);
      expect(strongest?.status ?? 0).toBe(verdict.effect === 'deny' ? 2 : 0);
      expect(strongest?.permissionDecisionReason).toBe(verdict.message);
      seen.add(verdict.effect);
    }

    const briefing = (event, agent_type) =>
      JSON.parse(run(event, '', JSON.stringify({ cwd, agent_type }))[0].stdout).hookSpecificOutput.additionalContext;
    expect([
      briefing('SessionStart'),
      briefing('SessionStart', 'dev'),
      briefing('SubagentStart', odd),
      briefing('SubagentStart', 'a'),
    ]).toEqual([main, dev, stranger, others].map((caller) => caller.briefing));
    expect([existsSync('pwned'), readdirSync(cwd)]).toEqual([false, ['.git']]);
  };
  fc.assert(fc.property(scenario, holds), { seed, numRuns: 25 });
  expect([...seen].sort()).toEqual(['allow', 'ask', 'deny']);
});
