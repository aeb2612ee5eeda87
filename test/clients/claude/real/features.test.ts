// Rules that the root policy does not use, on the real client.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { call, clientFolders, describeClient, runOnClient, spawnAgent } from '../../../support/client.ts';
import { compiled, install, repository, scratch } from '../../../support/project.ts';

function installed(policy, sources = {}, files = {}) {
  const folders = clientFolders(files);
  install(compiled({ version: 1, ...policy }, sources), folders.configDir);
  return {
    path: (name) => join(folders.projectDir, name),
    run: (scenario) =>
      runOnClient({
        ...folders,
        allowedTools: ['Bash', 'Read', 'Write', 'Edit', 'Skill', 'WebFetch', 'mcp__docs'],
        ...scenario,
      }),
  };
}

const agent = (fields = {}) => ({ description: 'Works', prompt: 'Work.', ...fields });

describeClient('on the real client', () => {
  test.each(['a --- b', 'first\n---\nsecond', 'Examples: one, "two" # three', "it's\u2028odd\u0085\t", '--- ', 'yes'])(
    'frontmatter that holds %j is read whole',
    async (description) => {
      const project = installed({
        agents: { qa: agent({ description: `A ${description}`, disallowedTools: ['Write'], prompt: 'QA BODY' }) },
        skills: { review: { description, agent: 'qa', prompt: 'Go.' } },
      });
      const run = await project.run({ main: [call('Skill', { skill: 'review' })] });
      expect(run.subagents[0].opening).toContain('QA BODY');
      expect(run.subagents[0].tools).toContain('Edit');
      expect(run.subagents[0].tools).not.toContain('Write');
      expect(JSON.stringify(run.requests[0].body)).toContain(JSON.stringify(`A ${description}`.trim()).slice(1, -1));
    },
  );

  test('Agent(name) stops that agent however it is started, and Skill(name) that skill', async () => {
    const project = installed({
      capabilities: { deploy: { tools: ['Agent(deployer)', 'Skill(release)'], holders: 'none' } },
      agents: { deployer: agent({ prompt: 'DEPLOYER' }), helper: agent({ prompt: 'HELPER' }) },
      skills: { ship: { agent: 'deployer', prompt: 'Go.' }, release: { prompt: 'Go.' }, notes: { prompt: 'Go.' } },
    });
    const run = await project.run({
      main: [
        spawnAgent('Deployer'),
        ...['ship', 'release', 'notes'].map((skill) => call('Skill', { skill })),
        spawnAgent('helper'),
      ],
    });
    expect(run.main.calls.map(({ isError }) => isError)).toEqual([true, true, true, false, false]);
    expect(run.subagents.map(({ opening }) => opening.includes('HELPER'))).toEqual([true]);
  });

  test('Read, WebFetch, input and ask rules stop only the calls that they describe', async () => {
    const capabilities = {
      secrets: { tools: ['Read(**/.env)'], holders: 'none' },
      leaks: { tools: ['group:write'], input: { content: 'AKIA[0-9A-Z]{4}' }, holders: 'none' },
      web: { tools: ['WebFetch(domain:127.0.0.1)'], holders: 'none' },
      publish: { tools: ['mcp__docs__publish'], effect: 'ask', holders: 'none' },
    };
    const project = installed({ capabilities }, {}, { 'project/.env': 'SECRET=1', 'project/env.md': 'PUBLIC' });
    const run = await project.run({
      mcpServers: { docs: ['publish', 'draft'] },
      main: [
        call('Read', { file_path: project.path('.env') }),
        call('Read', { file_path: project.path('env.md') }),
        call('Write', { file_path: project.path('leak.txt'), content: 'key AKIA1234' }),
        call('Write', { file_path: project.path('fine.txt'), content: 'key' }),
        call('WebFetch', { url: 'https://127.0.0.1/', prompt: 'x' }),
        call('mcp__docs__publish'),
        call('mcp__docs__draft'),
      ],
    });
    expect(JSON.stringify(run.requests)).not.toContain('SECRET=1');
    expect(run.main.calls[1].result).toContain('PUBLIC');
    expect(['leak.txt', 'fine.txt'].map((name) => existsSync(project.path(name)))).toEqual([false, true]);
    expect(run.main.calls[4].result).toContain('"web"');
    // With nobody to ask, the client refuses a call that an allow rule would have let through.
    expect(run.mcpCalls.map(({ tool }) => tool)).toEqual(['draft']);
  });

  test("a check's script decides, and the user's own scripted hook fires", async () => {
    const policy = {
      checks: { tidy: { tools: ['Bash(touch *)'], run: 'no temp.sh' } },
      hooks: { PostToolUse: [{ matcher: 'Bash', hooks: [{ script: 'log it.sh', args: ["it's $HOME"] }] }] },
    };
    const sources = {
      'no temp.sh': '#!/bin/sh\r\n! grep -q "touch temp" || { echo "No temp files." >&2; exit 1; }\r\n',
      'log it.sh': 'echo "$1" >> log.txt\n',
    };
    const project = installed(policy, sources);
    const run = await project.run({ main: ['touch temp', 'touch kept'].map((command) => call('Bash', { command })) });
    expect(run.main.calls[0].result).toContain('No temp files.');
    expect(['temp', 'kept'].map((name) => existsSync(project.path(name)))).toEqual([false, true]);
    expect(readFileSync(project.path('log.txt'), 'utf8')).toBe("it's $HOME\n");
  });

  test("the guard runs once for a call, although settings.json and the agent's file both register it", async () => {
    const checks = { counted: { tools: ['Bash(touch *)'], run: 'count.sh' } };
    const project = installed({ checks, agents: { dev: { description: 'Works' } } }, { 'count.sh': 'echo >> runs\n' });
    await project.run({ main: [spawnAgent('dev')], subagent: [call('Bash', { command: 'touch made' })] });
    expect([existsSync(project.path('made')), readFileSync(project.path('runs'), 'utf8')]).toEqual([true, '\n']);
  });

  test.each([
    ['commands/ship.md', 'ship'],
    ['commands/team/ship.md', 'team:ship'],
    ['skills/ship/SKILL.md', 'ship'],
  ])('a copied %s that forks an agent must pass its gate', async (path, name) => {
    const policy = {
      capabilities: { writes: { tools: ['Write'], gate: 'issue' } },
      gates: { issue: { match: '#' } },
      agents: { dev: { description: 'Works', can: ['writes'] } },
      files: { [path]: 'ship.md' },
    };
    const source = '---\ndescription: Ships\ncontext: fork\nagent: dev\n---\nShip $ARGUMENTS.\n';
    const project = installed(policy, { 'ship.md': source });
    const called = await project.run({ main: ['it', '#4'].map((args) => call('Skill', { skill: name, args })) });
    expect(called.main.calls[0].result).toContain('gate "issue"');
    expect(called.subagents).toHaveLength(1);
    const typed = async (args) => (await project.run({ prompt: `/${name} ${args}` })).subagents.length;
    expect([await typed('it'), await typed('#4')]).toEqual([0, 1]);
  });

  test('a question holds behind a wrapper around node that prints a line', async () => {
    const project = installed({
      capabilities: { tidy: { tools: ['Bash(touch temp)'], holders: 'none', effect: 'ask' } },
    });
    const bin = scratch({ node: `#!/bin/sh\necho Now using node\nexec '${process.execPath}' "$@"\n` });
    const run = await project.run({
      env: { PATH: `${bin}:/usr/bin:/bin` },
      main: ['touch temp', 'touch kept', 'node -e 0'].map((command) => call('Bash', { command })),
    });
    expect(run.main.calls[2].result).toContain('Now using node');
    expect(['temp', 'kept'].map((name) => existsSync(project.path(name)))).toEqual([false, true]);
  });

  test('a path rule still holds after a cd into a nested repository', async () => {
    const capabilities = { vendored: { tools: ['Edit(vendor/**)'], holders: 'none' } };
    const project = installed({ capabilities }, {}, { 'project/vendor/lib/a': '' });
    repository(project.path('vendor/lib'));
    const names = ['vendor/lib/b', 'notes.txt'];
    const writes = names.map((name) => call('Write', { file_path: project.path(name), content: 'x' }));
    const run = await project.run({ main: [call('Bash', { command: 'cd vendor/lib && pwd' }), ...writes] });
    expect(run.main.calls[0].result).toContain('vendor/lib');
    expect(run.main.calls[1].result).toContain('"vendored"');
    expect(names.map((name) => existsSync(project.path(name)))).toEqual([false, true]);
  });

  test('a Read rule stops a search that names the file in its glob', async () => {
    const policy = {
      capabilities: { secrets: { tools: ['Read(**/.env)', 'Read(keys/**)'] } },
      agents: { searcher: agent({ tools: ['Grep', 'Glob'] }) },
    };
    const files = { 'project/.env': 'KEY=hidden', 'project/keys/private.pem': '', 'project/env.md': 'KEY=public' };
    const project = installed(policy, {}, files);
    const grep = (glob) => call('Grep', { pattern: 'KEY', glob, output_mode: 'content' });
    const run = await project.run({
      main: [spawnAgent('searcher')],
      subagent: [grep('.env'), call('Glob', { pattern: 'keys/*' }), grep('*.md'), call('Glob', { pattern: '*.md' })],
    });
    const results = run.subagents[0].calls.map(({ result }) => result);
    expect(results).toEqual(
      ['"secrets"', '"secrets"', 'KEY=public', 'env.md'].map((text) => expect.stringContaining(text)),
    );
    expect(JSON.stringify(run.requests)).not.toMatch(/KEY=hidden|private\.pem/);
  });

  test("notBranch stops a call, and a check's script loads its library", async () => {
    const checks = {
      branch: { tools: ['Write'], notBranch: '^main$' },
      tidy: { tools: ['Write'], run: 'scripts/check.sh' },
    };
    const sources = {
      'scripts/check.sh': '. "$(dirname "$0")/lib.sh"\nis_tidy\n',
      'scripts/lib.sh': 'is_tidy() { ! grep -q FIXME; }\n',
    };
    const project = installed({ checks, files: { 'hooks/mine': 'scripts' } }, sources);
    repository(project.path('.'));
    const write = (name, content) => call('Write', { file_path: project.path(name), content });
    await project.run({
      main: [
        write('early', 'x'),
        call('Bash', { command: 'git checkout -q -b work' }),
        write('untidy', 'FIXME'),
        write('fine', 'x'),
      ],
    });
    expect(['early', 'untidy', 'fine'].map((name) => existsSync(project.path(name)))).toEqual([false, false, true]);
  });

  test("a guard with no objection approves nothing, so the user's permission prompts still apply", async () => {
    const project = installed({ capabilities: { removal: { tools: ['Bash(rm *)'], holders: 'none' } } });
    const main = [call('Bash', { command: 'touch a.txt' })];
    await project.run({ main, allowedTools: [] });
    expect(existsSync(project.path('a.txt'))).toBe(false);
    await project.run({ main });
    expect(existsSync(project.path('a.txt'))).toBe(true);
  });

  test('a child does not inherit what its parent holds', async () => {
    const project = installed({
      capabilities: { writes: { tools: ['mcp__docs__create_*'] } },
      agents: { lead: agent({ prompt: 'LEAD', can: ['writes'] }) },
      others: { briefing: 'It\'s "read-only" here: $HOME `x` \\n\nSecond line.' },
    });
    const run = await project.run({
      mcpServers: { docs: ['create_a', 'create_b', 'get'] },
      main: [spawnAgent('lead')],
      subagents: { LEAD: [call('mcp__docs__create_a'), spawnAgent('general-purpose')] },
      subagent: [call('mcp__docs__create_b'), call('mcp__docs__get')],
    });
    expect(run.mcpCalls.map(({ tool }) => tool)).toEqual(['create_a', 'get']);
    expect(
      run.subagents.map(({ opening }) => opening.includes('It\'s "read-only" here: $HOME `x` \\n\nSecond line.')),
    ).toEqual([false, true]);
  });
});
