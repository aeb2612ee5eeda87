// What must hold however the root policy is installed. Each test judges by effect, beside a call that must get through.
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { call, spawnAgent } from '../../../support/client.ts';
import { git, scratch } from '../../../support/project.ts';
import { bash, docs, forgejo, type Installation, team } from './team.ts';

const NOTEBOOK = JSON.stringify({
  cells: [{ id: 'a', cell_type: 'code', source: ['old'], metadata: {}, outputs: [], execution_count: null }],
  metadata: {},
  nbformat: 4,
  nbformat_minor: 5,
});

const READ_THEN_WRITE = [docs('get_note'), docs('create_note'), docs('update_note'), docs('create_sprint')];

export function capabilitySuite(installation: Installation) {
  const { prefix } = installation;

  describe('capabilities', () => {
    test('the main session may do everything, and gets its briefing', async () => {
      const project = team(installation, { branch: 'main' });
      const main = [
        ...READ_THEN_WRITE,
        forgejo('merge_approved_pr'),
        call('Write', { file_path: project.path('a.txt'), content: 'a' }),
        bash('touch b.txt'),
      ];
      const run = await project.run({ main });
      expect(run.arrived).toEqual(['get_note', 'create_note', 'update_note', 'create_sprint', 'merge_approved_pr']);
      expect([existsSync(project.path('a.txt')), existsSync(project.path('b.txt'))]).toEqual([true, true]);
      expect(run.main.opening).toContain('You are Betty Sue');
    });

    test('qa reads and reviews, and changes neither files nor docs', async () => {
      const project = team(installation, { files: { 'project/n.ipynb': NOTEBOOK } });
      const source = project.path('src/login.ts');
      const run = await project.run({
        main: [spawnAgent(`${prefix}qa`, 'Review #42')],
        subagent: [
          call('Read', { file_path: source }),
          call('Grep', { pattern: 'needle' }),
          call('Write', { file_path: project.path('a.txt'), content: 'a' }),
          call('Edit', { file_path: source, old_string: 'needle', new_string: 'changed' }),
          call('Read', { file_path: project.path('n.ipynb') }),
          call('NotebookEdit', { notebook_path: project.path('n.ipynb'), cell_id: 'a', new_source: 'changed' }),
          bash('touch b.txt'),
          ...READ_THEN_WRITE,
          forgejo('merge_approved_pr'),
          forgejo('review_pr'),
        ],
      });
      const [qa] = run.subagents;
      expect(qa.calls[0].result).toContain('needle');
      expect(qa.calls[1].result).toContain('login.ts');
      expect(run.arrived).toEqual(['get_note', 'review_pr']);
      expect(git(project.projectDir, 'status', '--porcelain')).toBe('');
      expect(qa.opening).toContain('Judge the pull request against its issue');
      expect(qa.opening).not.toContain('You are Betty Sue');
    });

    test('dev reads the docs and cannot write them, whatever its input claims', async () => {
      const decoy = docs('create_sprint', { agent_type: 'general-purpose' });
      const run = await team(installation).run({
        main: [spawnAgent(`${prefix}dev`, 'Implement #42')],
        subagent: [...READ_THEN_WRITE, decoy, docs('get_note', { agent_type: 'qa' })],
      });
      expect(run.arrived).toEqual(['get_note', 'get_note']);
      expect(run.subagents[0].calls[3].result).toMatch(/"docs-writes".*The main session owns the docs/);
    });

    test('a caller key in its input does not cost the main session anything', async () => {
      const run = await team(installation).run({ main: [docs('create_note', { agent_type: 'qa', agent_id: 'x' })] });
      expect(run.arrived).toEqual(['create_note']);
    });

    test('a session that runs as dev is held to the rules of dev', async () => {
      const run = await team(installation).run({ extraArgs: ['--agent', `${prefix}dev`], main: READ_THEN_WRITE });
      expect(run.arrived).toEqual(['get_note']);
      expect(run.main.opening).toContain('Read the plan that your issue names');
      expect(run.main.opening).not.toContain('You are Betty Sue');
    });

    test('an agent that the policy does not name is read-only, and is told how to be named', async () => {
      const files = {
        'config/agents/stranger.md': '---\nname: stranger\ndescription: Not ours\n---\nHelp.\n',
        'project/n.ipynb': NOTEBOOK,
      };
      const project = team(installation, { files });
      const run = await project.run({
        main: [spawnAgent('stranger')],
        subagent: [
          ...READ_THEN_WRITE,
          call('Write', { file_path: project.path('a.txt'), content: 'a' }),
          call('Read', { file_path: project.path('n.ipynb') }),
          call('NotebookEdit', { notebook_path: project.path('n.ipynb'), cell_id: 'a', new_source: 'changed' }),
        ],
      });
      expect(run.arrived).toEqual(['get_note']);
      expect(git(project.projectDir, 'status', '--porcelain')).toBe('');
      expect(run.subagents[0].calls[1].result).toContain('"stranger": {external: true');
      expect(run.subagents[0].calls[6].result).toContain('"write-tools"');
    });

    test('no agent gets more by starting a child or a forked skill', async () => {
      const files = {
        'config/agents/stranger.md': '---\nname: stranger\ndescription: Not ours\n---\nPARENT\n',
        'config/skills/foreign/SKILL.md': '---\ndescription: Not ours\ncontext: fork\n---\nGo.\n',
      };
      const run = await team(installation, { files }).run({
        main: [spawnAgent('stranger')],
        subagents: {
          PARENT: [
            spawnAgent('general-purpose', 'Follow plan-x'),
            call('Skill', { skill: 'foreign' }),
            call('Skill', { skill: `${prefix}implement-phase`, args: '#42' }),
            call('Skill', { skill: `${prefix}plan`, args: 'x' }),
          ],
        },
        subagent: [docs('create_note')],
      });
      expect(run.subagents).toHaveLength(1);
      expect(run.subagents[0].calls.map(({ isError }) => isError)).toEqual([true, true, true, false]);
      expect(run.arrived).toEqual([]);
    });

    test.each([
      ['typed', { prompt: `/${prefix}review-pr acme/app#43` }],
      ['called', { main: [call('Skill', { skill: `${prefix}review-pr`, args: 'acme/app#43' })] }],
    ])('a %s skill runs as its agent, under its rules', async (_, entry) => {
      const run = await team(installation).run({ ...entry, subagent: [...READ_THEN_WRITE, forgejo('review_pr')] });
      expect(run.subagents[0].opening).toContain('You review one pull request');
      expect(run.arrived).toEqual(['get_note', 'review_pr']);
    });
  });
}

export function commandSuite(installation: Installation) {
  const { prefix } = installation;

  describe('rules on what a call does', () => {
    test('Explore searches, and creates no file by any shell tool or skill', async () => {
      const inline = (command: string) => `---\ndescription: Inline\n---\nResult: !\`${command}\`\n`;
      const project = team(installation, { files: { 'config/skills/foreign/SKILL.md': inline('touch by-skill') } });
      const run = await project.run({
        main: [spawnAgent('Explore', 'Find the login code')],
        env: { CLAUDE_CODE_USE_POWERSHELL_TOOL: '1' },
        subagent: [
          bash('cd src && grep -rn needle . 2>/dev/null | head'),
          bash('touch by-bash'),
          bash('echo "$(echo x > by-substitution)"'),
          call('Monitor', { description: 'x', command: 'touch by-monitor', timeout_ms: 5000 }),
          call('PowerShell', { command: 'New-Item by-powershell' }),
          call('Skill', { skill: 'foreign' }),
          ...READ_THEN_WRITE,
        ],
      });
      const [search, ...attempts] = run.subagents[0].calls;
      expect(search.result).toContain('login.ts:1');
      expect(attempts.slice(0, 5).map(({ isError }) => isError)).toEqual([true, true, true, true, true]);
      expect(attempts[2].result).toContain('"write-tools"');
      expect(git(project.projectDir, 'status', '--porcelain')).toBe('');
      expect(run.arrived).toEqual(['get_note']);
    });

    test("a command inside one of the policy's own skills is judged as its invoker's", async () => {
      const skills = {
        peek: { description: 'Peek', prompt: '!`cat src/login.ts`' },
        poke: { description: 'Poke', prompt: '!`touch poked-$0`' },
      };
      const project = team({ ...installation, overrides: { ...installation.overrides, skills } });
      const run = await project.run({
        main: [spawnAgent('Explore'), call('Skill', { skill: `${prefix}poke`, args: 'main' })],
        subagent: [
          call('Skill', { skill: `${prefix}peek` }),
          call('Skill', { skill: `${prefix}poke`, args: 'explore' }),
        ],
      });
      expect(JSON.stringify(run.requests.filter(({ thread }) => thread !== 'main'))).toContain('export const needle');
      expect(git(project.projectDir, 'status', '--porcelain')).toMatch(/^\?\? poked-\S*$/);
      expect(existsSync(project.path('poked-explore'))).toBe(false);
    });

    test('dev commits and pushes, and cannot force-push', async () => {
      const project = team(installation);
      const remote = scratch();
      git(remote, 'init', '-q', '--bare');
      git(project.projectDir, 'remote', 'add', 'origin', remote);
      const commit = 'git -c user.name=Dev -c user.email=dev@example.invalid commit -q';
      await project.run({
        extraArgs: ['--agent', `${prefix}dev`],
        main: [
          bash(`${commit} --allow-empty -m "First, without git push -f" && git push -q origin 42-login`),
          bash(`${commit} --amend --allow-empty -m Rewritten`),
          bash('git push --force origin 42-login'),
          bash('cd . && git -C . push -qf origin 42-login'),
          bash('sh -c "git push origin +42-login"'),
        ],
      });
      expect(git(project.projectDir, 'log', '-1', '--format=%s')).toBe('Rewritten');
      expect(git(remote, 'log', '-1', '--format=%s', '42-login')).toBe('First, without git push -f');
    });

    test("dev edits in its worktree only on an issue's branch", async () => {
      const project = team(installation, { branch: 'main' });
      const inWorktree =
        (name: string) =>
        ({ threads }) =>
          call('Write', { file_path: join(threads[1].calls[0].result.trim(), name), content: 'x' });
      const run = await project.run({
        main: [spawnAgent(`${prefix}dev`, 'Implement #42')],
        subagent: [bash('pwd'), inWorktree('early.txt'), bash('git checkout -q -b 42-login'), inWorktree('late.txt')],
      });
      const [pwd, early] = run.subagents[0].calls;
      expect(pwd.result).toContain('worktrees');
      expect(early.result).toContain('such as 42-fix-login');
      expect(['early.txt', 'late.txt'].map((name) => existsSync(join(pwd.result.trim(), name)))).toEqual([false, true]);
    });

    test("dev cannot edit on main, or its own rules on an issue's branch", async () => {
      const project = team(installation, { branch: 'main' });
      const settings = project.path('app/.claude/settings.local.json');
      mkdirSync(project.path('app'));
      const write = (file_path: string) => call('Write', { file_path, content: '{}' });
      const run = await project.run({
        extraArgs: ['--agent', `${prefix}dev`],
        main: [
          write(project.path('on-main.txt')),
          bash('git checkout -q -b 42-login'),
          write(settings),
          write(project.path('on-branch.txt')),
        ],
      });
      expect(run.main.calls[2].result).toContain('"config-edits"');
      expect([project.path('on-main.txt'), settings].map((path) => existsSync(path))).toEqual([false, false]);
      expect(readFileSync(project.path('on-branch.txt'), 'utf8')).toBe('{}');
    });
  });
}

export function gateSuite(installation: Installation) {
  const { prefix } = installation;

  describe('gates', () => {
    test('an agent starts only with the reference that its capabilities ask for', async () => {
      const attempts: [string | undefined, string, boolean][] = [
        [`${prefix}dev`, 'Tidy up', false],
        [`${prefix}D_e-V`, 'Tidy up', false],
        [`${prefix}qa`, 'Look it over', false],
        [`${prefix}issue-creator`, 'File it for #42', false],
        ['general-purpose', 'Research caching and fix it', false],
        [undefined, 'Rewrite the notes', false],
        ['fork', 'Tidy up', false],
        [`${prefix}D_e-V`, 'Implement #42', true],
        [`${prefix}issue-creator`, 'File phase 1 of plan-2026-03-01-labels', true],
        ['general-purpose', 'Research how the prefix cache works', true],
        [undefined, 'Update the notes for plan-labels', true],
        ['Explore', 'Find the login code', true],
      ];
      const run = await team(installation).run({
        main: attempts.map(([type, prompt], index) => spawnAgent(type, `${prompt} (attempt ${index}.)`)),
      });
      const started = attempts.map((_, index) =>
        run.subagents.some(({ opening }) => opening.includes(`(attempt ${index}.)`)),
      );
      expect(started).toEqual(attempts.map(([, , starts]) => starts));
      expect(run.main.calls[0].result).toContain('such as #42');
      expect(run.main.calls[5].result).toContain('No plan, no agent');
    });

    test('the Skill tool is gated on its arguments', async () => {
      const skill = `${prefix}review-pr`;
      const run = await team(installation).run({
        main: [
          call('Skill', { skill }),
          call('Skill', { skill: `/${skill}`, args: 'the last one' }),
          call('Skill', { skill, args: 'acme/app#43' }),
        ],
      });
      expect(run.main.calls.map(({ isError }) => isError)).toEqual([true, true, false]);
      expect(run.subagents).toHaveLength(1);
    });

    test('a typed command is gated on its arguments', async () => {
      const project = team(installation);
      const refused = await project.run({ prompt: `/${prefix}implement-phase whatever is next` });
      expect(refused.subagents).toHaveLength(0);
      expect(JSON.stringify(refused.events)).toContain('such as #42');
      expect((await project.run({ prompt: `/${prefix}implement-phase acme/app#42` })).subagents).toHaveLength(1);
    });
  });
}
