// What allowances change in the generated files, the lint and the reports.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { changesBetween } from '../support/changes.ts';
import { bylaw, compiled, compileText, install, scratch } from '../support/project.ts';

const writes = { tools: ['group:write', 'group:shell'] };
const spawn = { tools: ['group:spawn'] };
const secrets = { tools: ['Read(**/.env)'], holders: 'none' };

function policy(allow, { capabilities = {}, agents = {}, qa = {}, ...rest } = {}) {
  return {
    version: 1,
    capabilities: { writes, spawn, ...capabilities },
    agents: { qa: { description: 'Reviews', allow, ...qa }, ...agents },
    silence: ['no-search-tool'],
    ...rest,
  };
}

const fileOf = ({ files }, path) => files.find((file) => file.path === path)?.content;
const findings = (given) => compileText(given).diagnostics.map(({ code, message }) => `${code}: ${message}`);
const changes = (before, after) =>
  changesBetween(compiled(before), compiled(after)).map(({ direction, message }) => `${direction}: ${message}`);

test('a tool stays with the agent that is allowed some of its calls', () => {
  const { native } = compiled(policy(['Bash(npm test *)'], { agents: { other: { description: 'Reads' } } })).rules;
  expect(native.qa.stripped).toContain('Write');
  expect(native.qa.stripped).not.toContain('Bash');
  expect(native.other.stripped).toContain('Bash');
});

test('permissions.deny leaves out what an allowance opens', () => {
  const rest = { capabilities: { web: { tools: ['group:web'] } }, main: { cannot: ['web'] } };
  const settings = JSON.parse(fileOf(compiled(policy(['WebSearch'], rest)), 'claude/settings.json'));
  expect(settings.permissions.deny).toEqual(['WebFetch']);
});

test('the guard starts no Node for a tool that the caller is allowed whole', () => {
  const folder = install(compiled(policy(['Write'])), scratch());
  const status = (agent_type, tool_name) => {
    const input = JSON.stringify({ agent_id: 'a', agent_type, tool_name, tool_input: {} });
    const env = { PATH: process.env.PATH, BYLAW_NODE: 'no-node' };
    return spawnSync('sh', [join(folder, 'hooks/bylaw/guard.sh')], { input, env }).status;
  };
  expect([status('qa', 'Write'), status('qa', 'Edit'), status('Explore', 'Write')]).toEqual([0, 2, 2]);
});

test('each target gets the program and names it, only if the policy uses it', () => {
  const rest = { targets: ['claude', 'plugin', 'pi', 'managed'], agents: { other: { description: 'Reads' } } };
  const programs = ({ files }) => files.filter(({ path }) => /sandbox/.test(path));
  expect(programs(compiled(policy(['Bash(npm test *)'], rest)))).toEqual([]);
  const output = compiled(policy(['group:sandboxed'], rest));
  expect(programs(output)).toHaveLength(12);
  expect(fileOf(output, 'claude/agents/qa.md')).toContain('    ~/.claude/hooks/bylaw/sandboxed npm test');
  expect(fileOf(output, 'plugin/agents/qa.md')).toContain('_PLUGIN_ROOT}/hooks/bylaw/sandboxed" npm test');
  expect(fileOf(output, 'pi/agents/qa.md')).toContain('~/.pi/agent/extensions/bylaw/sandboxed npm test');
  expect(fileOf(output, 'managed/.claude/agents/qa.md')).toContain('/etc/claude-code/hooks/bylaw/sandboxed npm test');
  expect(fileOf(output, 'claude/agents/other.md')).not.toContain('sandboxed');
});

test.each([
  [policy(['group:sandboxed']), undefined],
  [policy(['group:sandbox']), /^unknown-tool: Unknown group/],
  [policy(['writes']), /^bad-rule: "writes" is a capability/],
  [policy(['Bash(a | b)']), /^bad-rule/],
  [policy(['WebSearch']), /^rule-matches-nothing: WebSearch allows nothing, since no capability keeps it from "qa"/],
  [policy(['Read(.env)'], { capabilities: { secrets } }), /^rule-matches-nothing: .* does not lift secrets/],
  [policy(['group:sandboxed'], { qa: { tools: ['Read'] } }), /^can-without-tool: "qa" is allowed group:sandboxed/],
  [policy(['group:shell']), /^shell-can-write/],
  [
    policy(['Bash(git push *)'], { capabilities: { push: { tools: ['Bash(git push *)'] } }, qa: { can: ['push'] } }),
    undefined,
  ],
  [
    policy(['Agent(dev)'], { agents: { dev: { description: 'Writes', can: ['writes'] } } }),
    /^escalation: "qa" can reach writes by starting dev/,
  ],
  [
    policy(['Bash(make *)'], { agents: { lead: { description: 'Leads', can: ['spawn'] } } }),
    /^escalation: "lead" can reach the allowance Bash\(make \*\) by starting qa/,
  ],
])('the lint of policy %#', (given, wanted) => {
  expect(findings(given)).toEqual(wanted === undefined ? [] : [expect.stringMatching(wanted)]);
});

test('diff reports allowances, what they lift and what the sandbox hides', () => {
  expect(changes(policy([]), policy(['group:sandboxed']))).toEqual(['widening: qa is now allowed group:sandboxed']);
  expect(changes(policy(['Bash(npm *)']), policy(['Bash(npm test *)']))).toEqual([
    'narrowing: qa is no longer allowed Bash(npm *)',
  ]);
  const withSecrets = (holders) =>
    policy(['group:sandboxed', 'Bash(cat *)'], {
      capabilities: { secrets: { ...secrets, holders } },
      main: { cannot: ['secrets'] },
    });
  expect(changes(withSecrets('none'), withSecrets('main'))).toEqual([
    "widening: qa's allowance Bash(cat *) now lifts secrets",
    'widening: the sandbox no longer hides Read(**/.env)',
    'widening: main can now reach the allowance Bash(cat *) by starting qa through the Agent tool',
  ]);
  const agents = { lead: { description: 'Leads', can: ['spawn'] } };
  expect(changes(policy([], { agents }), policy(['Write'], { agents }))).toContain(
    'widening: lead can now reach the allowance Write by starting qa through the Agent tool',
  );
});

test('diff reports a skill that now forks into an agent with an allowance', () => {
  const forking = (agent) =>
    policy(['group:sandboxed'], {
      agents: { other: { description: 'Reads' } },
      skills: { review: { prompt: 'Go.', agent } },
    });
  expect(changes(forking('other'), forking('qa'))).toContainEqual(
    expect.stringMatching(/^widening: .*gains the allowance group:sandboxed/),
  );
  expect(changes(forking('qa'), forking('qa'))).toEqual([]);
});

test('diff counts a new way to start an agent as a widening if it has only an allowance', () => {
  const withSkill = (allow, skills) => policy(allow, { skills });
  const [inline, forked] = [{ review: { prompt: 'Go.' } }, { review: { prompt: 'Go.', agent: 'qa' } }];
  for (const before of [{}, inline]) {
    const found = (allow) => changes(withSkill(allow, before), withSkill(allow, forked));
    expect(found(['Bash(npm test)'])).toContainEqual(expect.stringMatching(/^widening: .*a new way to start/));
    expect(found([]).filter((text) => text.startsWith('widening'))).toEqual([]);
  }
});

test('POLICY.md and explain show the allowance and the sandbox', () => {
  const given = policy(['group:sandboxed'], { capabilities: { secrets } });
  const report = fileOf(compiled(given), 'POLICY.md');
  expect(report).toContain('| qa | `group:sandboxed` | writes |');
  expect(report).toMatch(
    /## The sandbox.*Needed by: qa\..*the `Read` rules of secrets.*a hidden file that git tracks/s,
  );

  const cwd = scratch({ 'policy.yaml': JSON.stringify(given) });
  const home = scratch();
  const explain = (...args) =>
    bylaw(['explain', ...args], { cwd, env: { HOME: home, CLAUDE_CONFIG_DIR: join(home, '.claude') } }).stdout;
  expect(explain()).toContain('some');
  expect(explain('qa')).toMatch(
    /Allowed: +group:sandboxed, although it lacks writes\nSandbox hides: +credentials.*\.env/,
  );
  expect(JSON.parse(explain('qa', '--json')).allow).toEqual([{ rule: 'group:sandboxed', lifts: ['writes'] }]);
  expect(explain('qa', 'Bash', '~/.claude/hooks/bylaw/sandboxed make')).toContain(
    'qa lacks writes, but is allowed this',
  );
  expect(explain('qa', 'Bash', 'make')).toContain('~/.claude/hooks/bylaw/sandboxed make');
});
