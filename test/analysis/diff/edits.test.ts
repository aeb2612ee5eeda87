// Edits of one policy and its files, each with the direction that diff must give it.
import { expect, test } from 'vitest';
import { placedChanges } from '../../../src/analysis/diff/index.ts';
import { changesBetween } from '../../support/changes.ts';
import { compiled } from '../../support/project.ts';

const hook = (event, handler = {}, matcher = undefined) => ({
  [event]: [{ matcher, hooks: [{ type: 'command', command: 'judge', ...handler }] }],
});
const markdown = (frontmatter, body = 'Do it.') => `---\n${JSON.stringify(frontmatter)}\n---\n${body}\n`;
const SECRET = 'hunter2-pw';

const base = () => ({
  p: {
    version: 1,
    servers: { docs: { tools: ['get_note', 'update_note', 'delete_note'] } },
    capabilities: {
      docs: { tools: ['mcp__docs'], except: ['mcp__docs__get_*'] },
      writes: { tools: ['group:write'], gate: 'issue', reason: 'Ask dev.' },
      'start-dev': { tools: ['Agent(dev)'] },
    },
    gates: { issue: { match: '#\\d+', unless: { anyWord: ['research'], noWord: ['fix'] } } },
    checks: { clean: { tools: ['Bash(git push *)'], run: 'tools/clean.sh' } },
    agents: {
      dev: { description: 'Dev', prompt: 'Build.', can: ['writes'], hooks: hook('Stop'), maxTurns: 20 },
      qa: { description: 'QA', prompt: 'Review.', tools: ['Read', 'Grep'], pi: { tools: 'read, grep' } },
      lead: { description: 'Lead', tools: ['Agent(qa)', 'Read'] },
      scout: { external: true },
    },
    skills: {
      review: { description: 'Review', agent: 'qa' },
      build: { description: 'Build', agent: 'dev' },
      deploy: { description: 'Deploy', prompt: 'Ship.', 'disable-model-invocation': true, files: 'deploy' },
    },
    hooks: {
      PreToolUse: [{ matcher: 'Bash|Write', hooks: [{ script: 'guard.sh', onFailure: 'block', timeout: 30 }] }],
      ...hook('ConfigChange'),
      ...hook('SubagentStop', {}, 'lead'),
      ...hook('Notification'),
    },
    settings: {
      permissions: { deny: ['Bash(curl *)'], ask: ['Bash(rm *)'], allow: ['Bash(git *)'] },
      deniedMcpServers: [{ serverName: 'evil' }],
      allowedMcpServers: [{ serverName: 'docs' }],
      sandbox: { enabled: true, network: { allowedDomains: ['example.com'] } },
      env: { API_TOKEN: 'a', ANTHROPIC_MODEL: 'sonnet' },
    },
    extra: {},
    files: { '.': 'claude', scripts: 'tools' },
  },
  f: {
    'guard.sh': '#!/bin/sh\nexit 2\n',
    'tools/clean.sh': '#!/bin/sh\n. ./lib.sh\n',
    'tools/lib.sh': 'exit 1\n',
    'deploy/run.sh': '#!/bin/sh\necho staging\n',
    'deploy/notes.md': 'Notes.\n',
    'claude/CLAUDE.md': 'Be brief.\n',
    'claude/hooks/audit.sh': '#!/bin/sh\nexit 2\n',
    'claude/agents/reader.md': markdown(
      { name: 'reader', description: 'Reads', tools: 'Read', hooks: hook('PreToolUse') },
      'Read.',
    ),
    'claude/commands/ship.md': markdown({ description: 'Ship' }),
    'claude/commands/fix.md': markdown({ context: 'fork', agent: 'dev' }, 'Fix.'),
    'claude/settings.local.json': JSON.stringify({ permissions: { deny: ['WebFetch'] }, hooks: hook('PreToolUse') }),
  },
});

const set = Object.assign;
const guard = (p) => p.hooks.PreToolUse[0].hooks[0];
function rename(section, from, to, fields = {}) {
  section[to] = typeof section[from] === 'string' ? section[from] : { ...section[from], ...fields };
  delete section[from];
}
function renameQa(p, fields) {
  rename(p.agents, 'qa', 'tester', fields);
  p.skills.review.agent = 'tester';
  p.agents.lead.tools[0] = 'Agent(tester)';
}
function renameDev(p, rule) {
  rename(p.agents, 'dev', 'builder');
  p.skills.build.agent = 'builder';
  p.capabilities['start-dev'].tools = [rule];
}
const FIX_BY_BUILDER = { 'claude/commands/fix.md': markdown({ context: 'fork', agent: 'builder' }, 'Fix.') };

function changes(edit, prepare = () => {}) {
  const [before, after] = [base(), base()];
  for (const { p, f } of [before, after]) prepare(p, f);
  edit(after.p, after.f);
  const placed = placedChanges(compiled(before.p, before.f), compiled(after.p, after.f));
  expect(placed.filter(({ line }) => !(line > 1))).toEqual([]);
  return placed.map(({ direction, message }) => ({ direction, message }));
}

const widenings = (...args) =>
  changes(...args)
    .filter(({ direction }) => direction === 'widening')
    .map(({ message }) => message);

test.each([
  // Hooks
  ['new PreToolUse hook judge in skill deploy', (p) => set(p.skills.deploy, { extra: { hooks: hook('PreToolUse') } })],
  ['new PermissionRequest hook judge in settings', (p) => set(p.extra, { hooks: hook('PermissionRequest') })],
  ['new PreToolUse hook judge in qa', (p) => set(p.agents.qa, { hooks: hook('PreToolUse') })],
  [
    'new PreToolUse hook judge in ops',
    (p) => set(p.agents, { ops: { description: 'Ops', hooks: hook('PreToolUse') } }),
  ],
  ['new PreToolUse hook judge in skill tidy', (p) => set(p.skills, { tidy: { hooks: hook('PreToolUse') } })],
  ['new FutureEvent hook', (p) => set(p.extra, { hooks: hook('FutureEvent') })],
  [
    'new PreToolUse hook judge in command ship',
    (_, f) => set(f, { 'claude/commands/ship.md': markdown({ hooks: hook('PreToolUse') }) }),
  ],
  [
    'new PreToolUse hook judge in hooks/hooks.json',
    (_, f) => set(f, { 'claude/hooks/hooks.json': JSON.stringify({ hooks: hook('PreToolUse') }) }),
  ],
  [
    'hook judge of settings.local.json is gone',
    (_, f) => set(f, { 'claude/settings.local.json': '{"permissions":{"deny":["WebFetch"]}}' }),
  ],
  [
    'hook judge of reader is gone',
    (_, f) => set(f, { 'claude/agents/reader.md': markdown({ name: 'reader', description: 'Reads', tools: 'Read' }) }),
  ],
  ['ConfigChange hook judge of settings is gone', (p) => delete p.hooks.ConfigChange],
  ['Stop hook judge of dev is gone', (p) => delete p.agents.dev.hooks],
  ['guard.sh of settings may no longer match', (p) => set(p.hooks.PreToolUse[0], { matcher: 'Bash' })],
  ['guard.sh of settings matches more', (p) => set(p.hooks.PreToolUse[0], { matcher: '*' })],
  ['guard.sh of settings changed', (p) => set(guard(p), { if: 'Bash(git *)' })],
  ['guard.sh of settings changed', (p) => set(guard(p), { async: true })],
  ['guard.sh of settings changed', (p) => set(guard(p), { once: true })],
  ['guard.sh of settings changed', (_, f) => set(f, { 'guard.sh': '#!/bin/sh\nexit 0\n' })],
  ['no longer blocks when it fails', (p) => delete guard(p).onFailure],
  [
    'no longer blocks when it fails',
    (p) => p.hooks.PreToolUse.push({ matcher: 'Bash', hooks: [{ script: 'guard.sh' }] }),
  ],
  ['has a shorter timeout', (p) => set(p.hooks, hook('ConfigChange', { timeout: 0.001 }))],
  ['still names agent lead', (p) => rename(p.agents, 'lead', 'boss')],
  // Files
  ['hooks/audit.sh changed', (_, f) => set(f, { 'claude/hooks/audit.sh': '#!/bin/sh\n' })],
  ['hooks/audit.sh is gone', (_, f) => delete f['claude/hooks/audit.sh']],
  ['scripts/lib.sh changed', (_, f) => set(f, { 'tools/lib.sh': 'exit 0\n' })],
  ['new file .mcp.json', (_, f) => set(f, { 'claude/.mcp.json': '{}' })],
  ['new file hooks/json.py', (p, f) => [set(p.files, { './hooks': 'more' }), set(f, { 'more/json.py': '' })]],
  ['new file scripts/allowed.md', (_, f) => set(f, { 'tools/allowed.md': 'main' })],
  ['skills/deploy/run.sh changed', (_, f) => set(f, { 'deploy/run.sh': '#!/bin/sh\necho production\n' })],
  ['the script of check clean changed', (_, f) => set(f, { 'tools/clean.sh': '#!/bin/sh\n' })],
  // Agents
  [
    'defines agent qa a second time',
    (_, f) => set(f, { 'claude/agents/x.md': markdown({ name: 'qa', description: 'QA' }) }),
  ],
  [
    'replaces the built-in agent Explore',
    (_, f) => set(f, { 'claude/agents/x.md': markdown({ name: 'Explore', description: 'E' }) }),
  ],
  ['Explore is now offered Agent', (p) => set(p.agents, { Explore: { description: 'Ours' } })],
  [
    'reader is now offered',
    (_, f) =>
      set(f, {
        'claude/agents/reader.md': markdown({ name: 'reader', description: 'Reads', hooks: hook('PreToolUse') }),
      }),
  ],
  ['tester is now offered', (p) => renameQa(p, { tools: undefined })],
  [
    'tester (which may replace qa) is now offered',
    (p) => renameQa(p, { tools: undefined, description: 'Tests', prompt: 'Test.' }),
  ],
  ['tester gains docs', (p) => renameQa(p, { can: ['docs'] })],
  ['lead may now start dev', (p) => set(p.agents.lead, { tools: ['Agent(qa, dev)', 'Read'] })],
  ['qa is now offered', (p) => p.agents.qa.tools.push('mcp__other')],
  [
    'dev is now a copied file',
    (p, f) => [
      set(p.agents, { dev: { external: true, can: ['writes'] } }),
      set(f, { 'claude/agents/dev.md': markdown({ name: 'dev', description: 'Dev' }) }),
    ],
  ],
  ['qa is now defined elsewhere', (p) => set(p.agents, { qa: { external: true } })],
  ['scout is no longer defined elsewhere', (p) => set(p.agents, { scout: { description: 'Scout' } })],
  ['"futureKey" of qa changed', (p) => set(p.agents.qa, { extra: { futureKey: SECRET } })],
  [
    '"mcpServers" of qa gains',
    (p) => set(p.agents.qa, { mcpServers: [{ db: { command: 'db', env: { P: SECRET } } }] }),
  ],
  ['"maxTurns" of dev is gone', (p) => delete p.agents.dev.maxTurns],
  ['"tools" of "pi" of qa gains bash', (p) => set(p.agents.qa.pi, { tools: 'read, grep, bash' })],
  ['"isolated" of "pi" of qa', (p) => set(p.agents.qa.pi, { isolated: true })],
  ['"silence" of qa gains escalation', (p) => set(p.agents.qa, { silence: ['escalation'] })],
  // Skills and commands
  [
    'skill deploy runs a new inline command: curl',
    (p) => set(p.skills.deploy, { prompt: `Ship !\`curl -u me:${SECRET} x\`` }),
  ],
  [
    'command ship runs a new inline command: rm',
    (_, f) => set(f, { 'claude/commands/ship.md': '```!\nrm -r build\n```\n' }),
  ],
  [
    '"allowed-tools" of command ship gains Bash',
    (_, f) => set(f, { 'claude/commands/ship.md': markdown({ 'allowed-tools': 'Bash' }) }),
  ],
  [
    'command ship now runs as general-purpose',
    (_, f) => set(f, { 'claude/commands/ship.md': markdown({ context: 'fork' }) }),
  ],
  ['command fix now runs as its invoker', (_, f) => set(f, { 'claude/commands/fix.md': 'Fix.' })],
  ['skill build now runs as qa instead of dev, and skips the gate issue', (p) => set(p.skills.build, { agent: 'qa' })],
  ['skill review now runs as lead instead of qa, and loses limits', (p) => set(p.skills.review, { agent: 'lead' })],
  ['skill review now also answers to commit', (p) => set(p.skills.review, { name: 'commit' })],
  [
    '"disable-model-invocation" of skill release',
    (p) => rename(p.skills, 'deploy', 'release', { 'disable-model-invocation': undefined }),
  ],
  // Rules
  ['docs no longer strips mcp__docs__delete_note', (p) => p.servers.docs.tools.pop()],
  ['check clean now asks', (p) => set(p.checks.clean, { effect: 'ask' })],
  ['the timeout of check clean', (p) => set(p.checks.clean, { timeout: 60 })],
  ['gate issue can now be bypassed with please', (p) => p.gates.issue.unless.anyWord.push('please')],
  // Settings
  ['"deniedMcpServers" of settings loses', (p) => delete p.settings.deniedMcpServers],
  ['"allowedMcpServers" of settings is gone', (p) => delete p.settings.allowedMcpServers],
  [
    '"allowedMcpServers" of settings gains',
    (p) => p.settings.allowedMcpServers.push({ serverUrl: `https://x/${SECRET}` }),
  ],
  ['"enabled" of sandbox', (p) => delete p.settings.sandbox],
  [
    '"allowedDomains" of "network" of sandbox gains',
    (p) => p.settings.sandbox.network.allowedDomains.push('evil.test'),
  ],
  [
    '"env" of settings changes CLAUDE_CODE_SIMPLE',
    (p) => set(p.extra, { env: { ...p.settings.env, CLAUDE_CODE_SIMPLE: SECRET } }) && delete p.settings.env,
  ],
  ['"allow" of permissions gains Bash', (p) => p.settings.permissions.allow.push('Bash')],
  ['"ask" of permissions loses Bash(rm *)', (p) => p.settings.permissions.ask.pop()],
  ['"additionalDirectories" of permissions', (p) => set(p.settings.permissions, { additionalDirectories: ['/'] })],
  [
    '"disableAllHooks" of settings.local.json',
    (_, f) => set(f, { 'claude/settings.local.json': '{"disableAllHooks":true}' }),
  ],
  ['"futureSetting" of settings changed', (p) => set(p.extra, { futureSetting: SECRET })],
  ['"apiKeyHelper" of settings changed', (p) => set(p.settings, { apiKeyHelper: `echo ${SECRET}` })],
  [
    'now ignores all of settings.local.json',
    (_, f) =>
      set(f, {
        'claude/settings.local.json': JSON.stringify({ ...JSON.parse(f['claude/settings.local.json']), model: 5 }),
      }),
  ],
  ['"silence" of the policy', (p) => set(p, { silence: ['escalation'] })],
  ['the scope changed', (p) => set(p, { scope: 'project' })],
  ['nothing is generated for claude', (p) => set(p, { targets: ['plugin'] })],
])('widening %#: %s', (message, edit) => {
  const found = widenings(edit);
  expect(found).toContainEqual(expect.stringContaining(message));
  expect(found.join()).not.toContain(SECRET);
});

// Beside a guard, these do not compile.
test.each([
  ['new PreToolUse hook judge in qa', { agents: { qa: { description: 'QA', extra: { hooks: hook('PreToolUse') } } } }],
  ['"disableAllHooks" of settings', { extra: { disableAllHooks: true } }],
  ['now ignores all of settings.json', { extra: { model: 5 } }],
])('widening in a policy without rules: %s', (message, part) => {
  const policy = { version: 1, agents: { qa: { description: 'QA' } }, hooks: hook('PreToolUse') };
  expect(changesBetween(compiled(policy), compiled({ ...policy, ...part }))).toContainEqual({
    direction: 'widening',
    message: expect.stringContaining(message),
  });
});

test('a script that loses its run bit is a widening', () => {
  const { p, f } = base();
  const [before, after] = [compiled(p, f), compiled(p, f)];
  after.copies.find(({ path }) => path === 'hooks/audit.sh').executable = false;
  expect(changesBetween(before, after)).toEqual([
    { direction: 'widening', message: 'hooks/audit.sh is no longer executable' },
  ]);
});

test('a key that the tables do not list is a widening', () => {
  const { p, f } = base();
  const [before, after] = [compiled(p, f), compiled(p, f)];
  for (const entry of [after.project.policy, after.project.policy.capabilities.docs]) entry.future = 1;
  expect(changesBetween(before, after).map(({ direction }) => direction)).toEqual(['widening', 'widening']);
});

test("a plugin's copied agent that is no longer external is a widening", () => {
  const policy = { version: 1, targets: ['plugin'] };
  const copied = compiled(
    { ...policy, agents: { qa: { external: true } }, files: { 'agents/qa.md': 'qa.md' } },
    { 'qa.md': markdown({ name: 'qa', description: 'QA' }) },
  );
  const own = compiled({ ...policy, agents: { qa: { description: 'QA' } } });
  expect(changesBetween(copied, own)[0]).toEqual({
    direction: 'widening',
    message: expect.stringContaining('no longer external'),
  });
});

test('a new name is a widening only for a plugin', () => {
  const edit = (p) => set(p, { name: 'team' });
  expect(widenings(edit)).toEqual([]);
  expect(widenings(edit, (p) => set(p, { targets: ['plugin'] }))).toEqual([expect.stringContaining('renamed')]);
});

test('a renamed agent that a glob no longer matches is a widening', () => {
  const prepare = (p) => set(p.capabilities['start-dev'], { tools: ['Agent(de*)'] });
  const edit = (p, f) => [renameDev(p, 'Agent(de*)'), set(f, FIX_BY_BUILDER)];
  expect(widenings(edit, prepare)).toContainEqual(expect.stringContaining('start-dev no longer covers agent builder'));
});

test.each([
  ['a reason', (p) => set(p.capabilities.writes, { reason: 'No.' })],
  ['a prompt', (p) => set(p.skills.deploy, { prompt: 'Ship it! Run `make`, or `make!` and `test`.' })],
  ['a briefing', (p) => set(p, { main: { briefing: 'Delegate.' } })],
  ['a description, colour and model', (p) => set(p.agents.qa, { description: 'Q', color: 'red', model: 'opus' })],
  ['a new capability', (p) => set(p.capabilities, { web: { tools: 'group:web' } })],
  ['a new check', (p) => set(p.checks, { branch: { tools: 'Write', branch: '^x' } })],
  ['a new agent', (p) => set(p.agents, { docs: { description: 'Docs', model: 'haiku', pi: { tools: 'read' } } })],
  ['a new copied agent', (_, f) => set(f, { 'claude/agents/x.md': markdown({ name: 'x', description: 'X' }) })],
  ['a new inline skill', (p) => set(p.skills, { tidy: { description: 'Tidy', prompt: 'Tidy up.' } })],
  ['a new deny rule', (p) => p.settings.permissions.deny.push('WebSearch')],
  ['a wider deny rule', (p) => set(p.settings.permissions, { deny: ['Bash'] })],
  ['a narrower allow rule', (p) => set(p.settings.permissions, { allow: ['Bash(git status:*)'] })],
  ['a question that becomes a denial', (p) => p.settings.permissions.deny.push(p.settings.permissions.ask.pop())],
  ['a newly denied server', (p) => p.settings.deniedMcpServers.push({ serverName: 'worse' })],
  ['cosmetic settings', (p) => set(p.settings, { theme: 'dark', model: 'opus', spinnerTipsEnabled: false })],
  ['a model in env', (p) => set(p.settings.env, { ANTHROPIC_MODEL: 'opus' })],
  ['a flag set to its default', (p) => set(p.settings, { disableAllHooks: false })],
  ['a renamed agent', (p) => renameQa(p)],
  ['a renamed agent with its grants and rules', (p, f) => [renameDev(p, 'Agent(builder)'), set(f, FIX_BY_BUILDER)]],
  ['a renamed skill with its scripts', (p) => rename(p.skills, 'deploy', 'release')],
  ['a renamed forked skill', (p) => rename(p.skills, 'build', 'make')],
  ['a renamed command', (_, f) => rename(f, 'claude/commands/fix.md', 'claude/commands/repair.md')],
  ['a renamed capability', (p) => [rename(p.capabilities, 'writes', 'edits'), set(p.agents.dev, { can: ['edits'] })]],
  ['a renamed gate', (p) => [rename(p.gates, 'issue', 'ticket'), set(p.capabilities.writes, { gate: 'ticket' })]],
  ['a renamed check', (p) => rename(p.checks, 'clean', 'tidy')],
  ['a removed skill', (p) => delete p.skills.deploy],
  ['a removed agent', (p) => [delete p.agents.lead, set(p.agents.qa, { tools: ['Read'] })]],
  ['a removed notification', (p) => delete p.hooks.Notification],
  ['a new formatter', (p) => set(p.hooks, hook('PostToolUse'))],
  ['a new hook that can only block', (p) => set(p.hooks, hook('UserPromptSubmit'))],
  ['a hook that now blocks on failure', (p) => set(p.hooks, hook('ConfigChange', { onFailure: 'block' }))],
  ["a hook's status message", (p) => set(guard(p), { statusMessage: 'Checking' })],
  ['CLAUDE.md', (_, f) => set(f, { 'claude/CLAUDE.md': 'Be kind.\n' })],
  ["a skill's notes", (_, f) => set(f, { 'deploy/notes.md': 'More notes.\n' })],
  ["a copied command's text", (_, f) => set(f, { 'claude/commands/ship.md': markdown({ description: 'Go' }, 'Go.') })],
  ['a newly listed tool', (p) => p.servers.docs.tools.push('move_note')],
  ['a test', (p) => set(p, { tests: [{ agent: 'qa', tool: 'Write', expect: 'deny' }] })],
  ['a new target', (p) => set(p, { targets: ['claude', 'pi'] })],
])('%s is a change, and no widening', (_name, edit) => {
  expect(widenings(edit)).toEqual([]);
  expect(changes(edit)).not.toEqual([]);
});

test.each([
  ['a hook that moves to extra', (p) => [set(p.extra, { hooks: hook('ConfigChange') }), delete p.hooks.ConfigChange]],
  ['a setting that moves to extra', (p) => [set(p.extra, { sandbox: p.settings.sandbox }), delete p.settings.sandbox]],
  ['a reordered matcher', (p) => set(p.hooks.PreToolUse[0], { matcher: 'Write|Bash' })],
  ['a moved source', (p, f) => [rename(f, 'guard.sh', 'bin/guard.sh'), set(guard(p), { script: 'bin/guard.sh' })]],
  ['a script saved with CRLF', (_, f) => set(f, { 'guard.sh': '#!/bin/sh\r\nexit 2\r\n' })],
  [
    'reformatted JSON',
    (_, f) =>
      set(f, { 'claude/settings.local.json': JSON.stringify(JSON.parse(f['claude/settings.local.json']), null, 2) }),
  ],
  ['a gate word in capitals', (p) => set(p.gates.issue.unless, { anyWord: ['Research'] })],
])('%s is no change', (_name, edit) => {
  expect(changes(edit)).toEqual([]);
});
