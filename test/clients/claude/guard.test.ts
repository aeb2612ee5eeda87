// One guard for all rules: where it is registered, and when it starts Node.
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readFrontmatter } from '../../../src/clients/claude/facts/frontmatter.ts';
import { matcherMatches } from '../../../src/clients/claude/facts/hooks.ts';
import { compiled, install, rootPolicy, scratch } from '../../support/project.ts';
import { payloadOf, registered, runCommand } from './run-guard.ts';

/** Installs a policy, and runs a payload through a command while counting the starts of Node. */
function guarded(policy) {
  const folder = install(compiled({ version: 1, ...policy }), scratch());
  const bin = scratch({ node: `#!/bin/sh\necho >> "$HOME/starts"\nexec '${process.execPath}' "$@"\n` });
  const starts = join(folder, 'starts');
  const run = (commands, payload) => {
    rmSync(starts, { force: true });
    const runs = commands.map((command) =>
      runCommand(command, folder, payload, { PATH: `${bin}:${process.env.PATH}` }),
    );
    return {
      status: Math.max(0, ...runs.map(({ status }) => status)),
      starts: existsSync(starts) ? readFileSync(starts).length : 0,
    };
  };
  return { folder, run, call: (call) => run(registered(folder, 'PreToolUse', call.tool), payloadOf(call)) };
}

const hooksOf = (folder, agent) =>
  readFrontmatter(readFileSync(join(folder, `agents/${agent}.md`), 'utf8')).values.hooks;
const commandsIn = (groups) => groups.flatMap(({ hooks }) => hooks.map(({ command }) => command));

describe('the registration', () => {
  const folder = install(rootPolicy(), scratch());
  const { hooks } = JSON.parse(readFileSync(join(folder, 'settings.json'), 'utf8'));

  test('is one command, in settings.json and in each agent, that names no rule', () => {
    const [command] = commandsIn(hooks.PreToolUse);
    const lists = [hooks.PreToolUse, hooks.PreSkillShellCommand, hooks.UserPromptExpansion];
    const { Stop, ...ofQa } = hooksOf(folder, 'qa');
    for (const own of [hooksOf(folder, 'dev'), ofQa, hooksOf(folder, 'issue-creator')])
      lists.push(...Object.values(own));
    expect(lists.map(commandsIn)).toEqual(Array(10).fill([command]));
    // A stop has a command of its own, which blocks nothing when the guard is missing.
    expect([hooks.Stop, hooks.SubagentStop].map(commandsIn)).toEqual([
      [...commandsIn(Stop), expect.stringContaining('tell-parent.sh')],
      commandsIn(Stop),
    ]);
  });

  test('stays as it is when a rule is renamed', () => {
    const registering = (name) =>
      compiled({
        version: 1,
        capabilities: { [name]: { tools: ['Bash(git push *)'] } },
        agents: { qa: { description: 'Reviews' } },
      }).files.filter(({ path }) => /settings\.json|qa\.md/.test(path));
    expect(registering('push')).toHaveLength(2);
    expect(registering('publish')).toEqual(registering('push'));
  });

  test("is in an agent's own file when only a check applies to it, and not when nothing does", () => {
    const { folder } = guarded({
      checks: { issue: { tools: ['Write'], agents: ['dev'], branch: '^\\d' } },
      agents: { dev: { description: 'Works' }, qa: { description: 'Reviews' } },
    });
    const [{ matcher }] = hooksOf(folder, 'dev').PreToolUse;
    expect(['Write', 'Read'].map((tool) => matcherMatches(matcher, tool))).toEqual([true, false]);
    expect(hooksOf(folder, 'qa')).toBeUndefined();
  });

  test('allows for the scripts of all checks, which run one after another', () => {
    const check = (timeout) => ({ tools: ['Write'], run: 'check.sh', timeout });
    const { files } = compiled({ version: 1, checks: { a: check(100), b: check(200) } }, { 'check.sh': 'true' });
    const settings = JSON.parse(files.find(({ path }) => path === 'claude/settings.json').content);
    expect(settings.hooks.PreToolUse[0].hooks[0].timeout).toBe(330);
  });
});

describe('Node', () => {
  test('starts once for a call under ten rules', () => {
    const rules = Array.from({ length: 10 }, (_, index) => [`rule-${index}`, { tools: [`Bash(tool${index} *)`] }]);
    const { call } = guarded({ capabilities: Object.fromEntries(rules) });
    const bash = (command) => call({ agentType: 'dev', tool: 'Bash', input: { command } });
    expect([bash('ls'), bash('tool9 go')]).toEqual([
      { status: 0, starts: 1 },
      { status: 2, starts: 1 },
    ]);
  });

  const { call, run, folder } = guarded({
    capabilities: {
      deploy: { tools: ['mcp__ops'], except: ['mcp__ops__get_*'], holders: 'none' },
      writes: { tools: ['Write'], holders: 'all' },
    },
    checks: { issue: { tools: ['Edit'], agents: ['qa'], branch: '^\\d' } },
    agents: {
      dev: { description: 'Works', can: ['deploy'] },
      qa: { description: 'Reviews', cannot: ['writes'] },
      'a"b': { external: true, cannot: ['writes'] },
      prüfer: { external: true, cannot: ['writes'] },
    },
  });

  test.each([
    ['a holder of what main lacks', { agentType: 'dev', tool: 'mcp__ops__ship' }, 0, 0],
    ['that holder as the main session', { agentType: 'dev', isSubagent: false, tool: 'mcp__ops__ship' }, 0, 0],
    ['main, which lacks it', { tool: 'mcp__ops__ship' }, 2, 1],
    ["main, with a holder's name in its input", { tool: 'mcp__ops__ship', input: { agent_type: 'dev' } }, 2, 1],
    ['an excepted tool', { agentType: 'qa', tool: 'mcp__ops__get_log' }, 0, 0],
    ['an unnamed agent', { agentType: 'Explore', tool: 'Write' }, 0, 0],
    ['an agent that lacks what others hold', { agentType: 'qa', tool: 'Write' }, 2, 1],
    ['one whose name JSON escapes', { agentType: 'a"b', tool: 'Write' }, 2, 1],
    ["a caller outside a check's agents", { agentType: 'dev', tool: 'Edit' }, 0, 0],
  ])('%s', (_, given, status, starts) => {
    expect(call(given)).toEqual({ status, starts });
  });

  test.each([
    ['prüfer', 'pr\\u00fcfer'],
    ['qa', 'q\\u0061'],
    ['Write', 'Writ\\u0065'],
  ])('judges %s also when it is spelled %s', (plain, escaped) => {
    const payload = payloadOf({ agentType: plain === 'Write' ? 'qa' : plain, tool: 'Write' });
    const commands = registered(folder, 'PreToolUse', 'Write');
    expect([payload, payload.replace(plain, escaped)].map((text) => run(commands, text).status)).toEqual([2, 2]);
  });

  test('the order of the keys in a payload changes no verdict', () => {
    const commands = registered(folder, 'PreToolUse', 'Write');
    const input = { a: 1, agent_type: 'dev', tool_input: 1, tool_name: 'Read' };
    const scenario = fc.record({
      agentType: fc.constantFrom(undefined, 'qa', 'dev'),
      tool: fc.constantFrom('Write', 'mcp__ops__ship'),
      decoys: fc.subarray(Object.keys(input)),
      order: fc.shuffledSubarray([0, 1, 2, 3, 4, 5, 6], { minLength: 7 }),
    });
    const check = ({ agentType, tool, decoys, order }) => {
      const given = Object.fromEntries(decoys.map((key) => [key, input[key]]));
      const entries = Object.entries(JSON.parse(payloadOf({ agentType, tool, input: given })));
      const payload = JSON.stringify(Object.fromEntries(order.flatMap((index) => entries.slice(index, index + 1))));
      const isAllowed = tool === 'Write' ? agentType !== 'qa' : agentType === 'dev';
      expect(run(commands, payload).status).toBe(isAllowed ? 0 : 2);
    };
    fc.assert(fc.property(scenario, check), { seed: 7, numRuns: 60 });
  });
});

describe("a rule's own script", () => {
  const policy = {
    capabilities: { writes: { tools: ['Write'], gate: 'issue' }, web: { tools: ['WebFetch'] } },
    gates: { issue: { match: '#' } },
    agents: { dev: { description: 'Works', can: ['writes'] } },
  };
  const CALLS = [
    { agentType: 'qa', tool: 'Write' },
    { agentType: 'qa', tool: 'WebFetch' },
    { tool: 'Agent', input: { subagent_type: 'dev' } },
  ];

  test.each([
    ['sh "$HOME/hooks/bylaw/block-writes.sh"', [2, 0, 0]],
    ['cd "$HOME/hooks/bylaw" && sh block-web.sh', [0, 2, 0]],
    ['"$HOME/hooks/bylaw/check-agent-spawn.sh"', [0, 0, 2]],
  ])('%s judges that rule alone', (command, statuses) => {
    const { run } = guarded(policy);
    expect(CALLS.map((call) => run([command], payloadOf(call)).status)).toEqual(statuses);
  });

  test('blocks when the guard is empty', () => {
    const { run, folder } = guarded(policy);
    const status = () => run(['sh "$HOME/hooks/bylaw/block-writes.sh"'], payloadOf({ tool: 'Write' })).status;
    expect(status()).toBe(0);
    writeFileSync(join(folder, 'hooks/bylaw/guard.sh'), '');
    expect(status()).toBe(2);
  });
});

test('a guard that is cut short at any line of its code blocks', () => {
  const { call, folder } = guarded({ capabilities: { writes: { tools: ['Write'] } } });
  expect(call({ tool: 'Write' }).status).toBe(0);
  const path = join(folder, 'hooks/bylaw/guard.sh');
  const lines = readFileSync(path, 'utf8').trimEnd().split('\n');
  for (let end = lines.indexOf('{') + 1; end < lines.length; end += 1) {
    writeFileSync(path, lines.slice(0, end).join('\n'));
    expect(call({ agentType: 'qa', tool: 'Write' }).status).toBe(2);
  }
});
