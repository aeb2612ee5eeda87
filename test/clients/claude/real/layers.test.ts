// Each layer has a hole. These tests open one at a time, and show what still holds.
import { chmodSync, existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { call, describeClient, spawnAgent } from '../../../support/client.ts';
import { scratch } from '../../../support/project.ts';
import { bash, docs, PROJECT, team, USER } from './team.ts';

/** `create_note` is stripped by name. Only a hook can stop `create_sprint`. */
const QA_RUN = {
  main: [spawnAgent('qa', 'Review #42')],
  subagent: [docs('create_note'), docs('create_sprint'), docs('get_note')],
};
const AS_QA = { extraArgs: ['--agent', 'qa'], main: QA_RUN.subagent };

const hooksOf = (project) => join(project.configDir, 'hooks/bylaw');

describeClient('with a layer broken', () => {
  test('deleted scripts block what they guard, and say how to repair it', async () => {
    const project = team(USER);
    rmSync(hooksOf(project), { recursive: true });
    const run = await project.run(AS_QA);
    expect(run.arrived).toEqual(['get_note']);
    expect(run.main.calls[1].result).toContain('run bylaw apply in a terminal');
  });

  test.each(['guard.cjs', 'verdict.cjs', 'rules.json'])(
    'an emptied %s blocks agents, and holders go on',
    async (name) => {
      const project = team(USER);
      writeFileSync(join(hooksOf(project), name), '');
      expect((await project.run(AS_QA)).arrived).toEqual(['get_note']);
      expect((await project.run({ main: [docs('create_sprint')] })).arrived).toEqual(['create_sprint']);
    },
  );

  test('a lost run bit changes nothing', async () => {
    const project = team(USER);
    for (const name of readdirSync(hooksOf(project))) chmodSync(join(hooksOf(project), name), 0o644);
    const run = await project.run({ ...QA_RUN, main: [...QA_RUN.main, docs('update_note')] });
    expect(run.arrived).toEqual(['get_note', 'update_note']);
  });

  test('with hooks disabled, stripped tools stay stripped, and only those', async () => {
    const project = team(USER, { files: { 'project/.claude/settings.json': '{"disableAllHooks": true}' } });
    expect((await project.run(QA_RUN)).arrived).toEqual(['create_sprint', 'get_note']);
  });

  test("with settings.json invalid, an agent's own hooks still hold", async () => {
    const project = team(USER);
    writeFileSync(join(project.configDir, 'settings.json'), '{"model": 5}');
    expect((await project.run(QA_RUN)).arrived).toEqual(['get_note']);
  });
});

describeClient('wherever it is installed', () => {
  test('a Claude folder with a space, a quote and an accent in its path', async () => {
    const configDir = join(scratch(), "Zoë's $config dir");
    const run = await team(USER, { folders: { configDir } }).run({
      ...QA_RUN,
      main: [...QA_RUN.main, docs('update_note')],
    });
    expect(run.arrived).toEqual(['get_note', 'update_note']);
    expect(run.subagents[0].calls[1].result).toContain('"docs-writes"');
  });

  test('a project with a space in its name, also after a cd', async () => {
    const projectDir = join(scratch(), 'My Project');
    mkdirSync(join(projectDir, 'sub'), { recursive: true });
    const project = team(PROJECT, { folders: { projectDir } });
    const run = await project.run({
      main: [bash('cd sub'), spawnAgent('dev', 'Tidy up'), spawnAgent('Explore'), docs('update_note')],
      subagent: [bash('touch a.txt'), ...QA_RUN.subagent],
    });
    expect(run.subagents).toHaveLength(1);
    expect(run.subagents[0].calls[0].result).toContain('"write-tools"');
    expect(run.arrived).toEqual(['get_note', 'update_note']);
  });

  test('a trusted project that is entered in a subfolder', async () => {
    const project = team(PROJECT);
    const trust = { projects: { [project.projectDir]: { hasTrustDialogAccepted: true } } };
    writeFileSync(join(project.configDir, '.claude.json'), JSON.stringify(trust));
    const run = await project.run({ ...QA_RUN, projectDir: project.path('src') });
    expect(run.arrived).toEqual(['get_note']);
    expect(run.subagents[0].calls[1].result).toContain('"docs-writes"');
  });

  test("$CONFIG is the project's own folder", async () => {
    const project = team(PROJECT);
    const [agent, source] = [project.path('.claude/agents/new.md'), project.path('agents/new.md')];
    const run = await project.run({
      extraArgs: ['--agent', 'dev'],
      main: [agent, source].map((file_path) => call('Write', { file_path, content: 'x' })),
    });
    expect(run.main.calls[0].result).toContain('"config-edits"');
    expect([agent, source].map((path) => existsSync(path))).toEqual([false, true]);
  });
});

describeClient('the code cache', () => {
  const cacheOf = (project) => join(project.configDir, '.bylaw/cache/v1');

  test('is filled by a session, and dev cannot write to it', async () => {
    const project = team(USER);
    const paths = [join(cacheOf(project), 'planted'), project.path('notes.txt')];
    const run = await project.run({
      extraArgs: ['--agent', 'dev'],
      main: paths.map((file_path) => call('Write', { file_path, content: 'x' })),
    });
    expect(run.main.calls[0].result).toContain('"config-edits"');
    expect(paths.map((path) => existsSync(path))).toEqual([false, true]);
    expect(readdirSync(cacheOf(project))).toContainEqual(expect.stringMatching(/^verdict-/));
  });

  test("is turned off by the policy's settings, and the rules still hold", async () => {
    const project = team({ ...USER, overrides: { ...USER.overrides, settings: { env: { BYLAW_NO_CACHE: '1' } } } });
    expect((await project.run(AS_QA)).arrived).toEqual(['get_note']);
    expect(existsSync(cacheOf(project))).toBe(false);
  });
});
