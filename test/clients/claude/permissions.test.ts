import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { call, clientFolders, describeClient, runOnClient } from '../../support/client.ts';
import { bylaw, compiled, install, scratch } from '../../support/project.ts';

const nobody = (tools, more = {}) => ({ capabilities: { rule: { tools, holders: 'none', ...more } } });
const output = (policy, path) => compiled({ version: 1, ...policy }).files.find((file) => file.path === path).content;
const denied = (policy) => JSON.parse(output(policy, 'claude/settings.json')).permissions?.deny ?? [];

test.each([
  [['WebSearch', 'mcp__ops', 'mcp__docs__delete_*'], {}, ['WebSearch', 'mcp__ops__*', 'mcp__docs__delete_*']],
  [['group:shell', 'group:write'], {}, ['Bash', 'Monitor', 'PowerShell', 'Write', 'Edit', 'NotebookEdit']],
  [
    ['Read(**/.env)', 'Read(~/.ssh/)', 'Write(//etc/hosts)'],
    {},
    ['Read(//**/.env)', 'Read(~/.ssh/**)', 'Edit(//etc/hosts)'],
  ],
  [['WebFetch(domain:Example.com)'], {}, ['WebFetch(domain:example.com)']],
  [['mcp__docs', 'WebSearch'], { except: ['mcp__docs__get_*'] }, ['WebSearch']],
  [['group:shell'], { except: ['group:inspect'] }, []],
  [['Read(**/.env*)'], { except: ['Read(**/.env.example)'] }, []],
  [['Read(secrets/**)', 'Edit($CONFIG/agents/**)', 'Read(**/*.{pem,key})', 'Read(~/a/../b)'], {}, []],
  [['Read', 'Bash', 'Web*', 'Bash(git push *)', 'Agent(dev)', 'Skill(ship)', 'WebFetch(domain:*.example.com)'], {}, []],
  [['WebSearch'], { effect: 'ask' }, []],
  [['WebSearch'], { input: { query: 'x' } }, []],
  [['WebSearch'], { holders: 'main' }, []],
])('%j with %j is denied natively as %j', (tools, more, entries) => {
  expect(denied(nobody(tools, more))).toEqual(entries);
});

test('one holder takes the rule out, and the entries join those of the user', () => {
  const policy = nobody(['WebSearch', 'WebFetch']);
  expect(denied({ ...policy, others: { can: ['rule'] } })).toEqual([]);
  for (const section of ['settings', 'extra']) {
    const { permissions } = JSON.parse(
      output(
        { ...policy, [section]: { permissions: { allow: ['Read'], deny: ['WebFetch'] } } },
        'claude/settings.json',
      ),
    );
    expect(permissions).toEqual({ allow: ['Read'], deny: ['WebFetch', 'WebSearch'] });
  }
});

test('POLICY.md says where the layer works, and where an attached file is still sent', () => {
  const report = (policy) => output(policy, 'POLICY.md');
  const native = report(nobody(['Read(**/.env)']));
  expect(native).toContain('`Read(//**/.env)` in `permissions.deny`');
  expect(native).not.toContain('attaches');
  for (const policy of [
    nobody(['Read(**/.env*)'], { except: ['Read(**/.env.example)'] }),
    { ...nobody(['Read(**/.env)']), targets: ['plugin'] },
  ]) {
    expect(report(policy)).toContain('rule does not stop a file that the user attaches');
    expect(report(policy)).not.toContain('in `permissions.deny`');
  }
});

test('explain says that the native form of a Read rule also stops a Write', () => {
  const cwd = scratch({ 'policy.yaml': JSON.stringify({ version: 1, ...nobody(['Read(**/.env)']) }) });
  const explained = (path) => bylaw(['explain', 'main', 'Write', path], { cwd }).stdout;
  expect(explained('.env')).toContain('Read(//**/.env)');
  expect(explained('a.txt')).not.toContain('Read(//**/.env)');
});

test("the entries are owned and undone, and the user's own stay", () => {
  const before = '{"permissions": {"deny": ["WebFetch"]}}\n';
  const dir = scratch({ 'settings.json': before });
  const run = (policy, command) =>
    bylaw([command, '--dir', dir], { cwd: scratch({ 'policy.yaml': JSON.stringify({ version: 1, ...policy }) }) })
      .status;
  const installed = () => readFileSync(join(dir, 'settings.json'), 'utf8');
  const policy = nobody(['WebFetch', 'WebSearch']);
  expect([run(policy, 'apply'), run(policy, 'drift')]).toEqual([0, 0]);
  expect(JSON.parse(installed()).permissions.deny).toEqual(['WebFetch', 'WebSearch']);
  expect([run({}, 'drift'), run({}, 'apply')]).toEqual([1, 0]);
  expect(JSON.parse(installed()).permissions.deny).toEqual(['WebFetch']);
  expect([run({}, 'undo'), run({}, 'undo'), installed()]).toEqual([0, 0, before]);
});

describeClient('on the real client', () => {
  function project(policy, files = {}) {
    const folders = clientFolders({ 'project/.env': 'TOP-SECRET', 'project/notes.txt': 'PLAIN-NOTES', ...files });
    install(compiled({ version: 1, ...policy }), folders.configDir);
    const allowedTools = ['Read', 'Write', 'WebFetch', 'mcp__docs', 'mcp__ops'];
    return { ...folders, run: (scenario) => runOnClient({ ...folders, allowedTools, ...scenario }) };
  }

  test('a file that the user attaches is withheld, unless an exception keeps the rule from that layer', async () => {
    const sent = async (policy) => {
      const { requests } = await project(policy).run({ prompt: 'Look at @.env and @notes.txt' });
      return ['TOP-SECRET', 'PLAIN-NOTES'].filter((text) => JSON.stringify(requests).includes(text));
    };
    expect(await sent(nobody(['Read(**/.env)']))).toEqual(['PLAIN-NOTES']);
    expect(await sent(nobody(['Read(**/.env*)'], { except: ['Read(**/.env.example)'] }))).toHaveLength(2);
  });

  test('with hooks off, each kind of entry still stops its calls, and only those', async () => {
    const tools = [
      'mcp__docs__delete_*',
      'mcp__ops',
      'Read(**/.env)',
      'Edit(~/vault/**)',
      'WebFetch(domain:localhost)',
    ];
    const { run, home, projectDir } = project(nobody(tools), {
      'project/.claude/settings.json': '{"disableAllHooks": true, "skipWebFetchPreflight": true}',
    });
    const written = [join(home, 'vault/a.md'), join(projectDir, 'vault/a.md')];
    const { main, mcpCalls } = await run({
      mcpServers: { docs: ['delete_note', 'get_note'], ops: ['ship'] },
      main: [
        ...['.env', 'notes.txt'].map((name) => call('Read', { file_path: join(projectDir, name) })),
        ...['localhost', '127.0.0.1'].map((host) => call('WebFetch', { url: `http://${host}:9/`, prompt: 'Read' })),
        ...['docs__delete_note', 'ops__ship', 'docs__get_note'].map((tool) => call(`mcp__${tool}`)),
        ...written.map((file_path) => call('Write', { file_path, content: 'x' })),
      ],
    });
    expect(main.calls.slice(0, 4).map(({ result }) => /denied/.test(result))).toEqual([true, false, true, false]);
    expect(mcpCalls.map(({ tool }) => tool)).toEqual(['get_note']);
    expect(written.map((path) => existsSync(path))).toEqual([false, true]);
  });
});
