import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { judge } from './engine/verdicts.ts';
import { call, clientFolders, describeClient, runOnClient, spawnAgent } from './support/client.ts';
import {
  bylaw,
  compiled,
  compileText,
  git,
  install,
  ROOT,
  repository,
  scratch,
  writeFiles,
} from './support/project.ts';

const FOLDER = join(ROOT, 'templates/presets');
const NAMES = readdirSync(FOLDER).map((file) => file.replace('.yaml', ''));
const textOf = (name) => readFileSync(join(FOLDER, `${name}.yaml`), 'utf8');
const ALL = { extends: NAMES.map((name) => `bylaw:${name}`) };

test.each(NAMES)('%s compiles alone with no warning', (name) => {
  expect(compileText(textOf(name)).diagnostics).toEqual([]);
});

test.each(['user', 'project'])(
  'the tests of all presets pass together, in %s scope',
  (scope) => {
    const policy = JSON.stringify({ version: 1, scope, ...ALL });
    const { status, output } = bylaw(['test'], { cwd: scratch({ 'policy.yaml': policy }) });
    expect([status, output]).toEqual([0, expect.stringMatching(/^\d+ tests passed/)]);
  },
  120_000,
);

describe('together', () => {
  const home = scratch();
  const project = (branch) => repository(writeFiles(join(home, branch), { 'src/a.ts': '' }), branch);
  const [onMain, onTopic] = ['main', 'topic'].map((branch) => {
    const cwd = project(branch);
    const verdict = judge(ALL, { cwd, projectDir: cwd, home, configDir: join(home, '.claude') });
    return (command) => verdict('main', 'Bash', { command });
  });

  test('no reason advises a command that a preset stops', () => {
    const { capabilities, checks } = compiled({ version: 1, ...ALL }).rules;
    const reasons = Object.values({ ...capabilities, ...checks }).map(({ reason }) => reason);
    const advised = reasons.flatMap((reason) => [...reason.matchAll(/`(.+?)`/g)].map(([, command]) => command));
    expect(advised.length).toBeGreaterThan(10);
    expect(advised.filter((command) => onTopic(command).effect !== 'allow')).toEqual([]);
    // protect-main gives its advice on main.
    const switching = advised.filter((command) => command.startsWith('git switch'));
    expect(switching.map((command) => onMain(command).effect)).toEqual(['allow', 'allow']);
  });

  test.each([
    ['git push origin +topic', 'destructive-push'],
    ['git switch --discard-changes main', 'destructive-git'],
    ['git clean -xdf src', 'destructive-git'],
    ['git checkout src/a.ts', 'destructive-restore'],
    ['git restore .', 'destructive-restore'],
    ['git branch -d -f old', 'destructive-history'],
    ['git branch --delete -f old', 'destructive-history'],
    ['git branch --force -d old', 'destructive-history'],
    ['git update-ref -d refs/heads/old', 'destructive-history'],
    ['git reflog expire --expire=all --all', 'destructive-history'],
    ['git rm -f src/a.ts', 'destructive-git'],
    ['git submodule foreach --recursive git reset --hard', 'destructive-git'],
    ["git submodule foreach 'git clean -fdx'", 'destructive-git'],
    ["find src /srv -name '*.o' -delete", 'destructive-rm'],
    ["find src /srv -name '*.o' -exec rm -r {} +", 'destructive-rm'],
    ["find .git -name '*.pack' -delete", 'destructive-rm-checkout'],
    ['find ~/Documents -type f -exec rm {} +', 'destructive-find'],
    [`python3.12 -c 'import shutil; shutil.rmtree("/srv")'`, 'destructive-inline-code'],
    ['git switch main && git merge --no-ff topic', 'protect-main-commit'],
    ['git switch main && git merge origin/topic', 'protect-main-commit'],
    ['git switch main && git switch -c "$name" && git commit', 'protect-main-commit'],
    ['git subtree push --prefix docs origin main', 'protect-main-push'],
    ['npx -y lerna@8 publish', 'publishing-release'],
    ['yarn dlx @vscode/vsce@latest publish', 'publishing-release'],
    ['pipx run twine==6.0 upload dist/a.whl', 'publishing-release'],
    ['yarn workspace api publish', 'publishing-release'],
    ['./gradlew :lib:publishToSonatype', 'publishing-release'],
    ['cat ~/.cargo/credentials.toml', 'secrets-key-files'],
    ['cat ~/.config/gcloud/application_default_credentials.json', 'secrets-key-files'],
    ['cat deploy/id_ed25519_ci', 'secrets-key-files'],
    ['pnpm bylaw undo', 'self-protection-claude'],
    ['claude plugin disable team', 'self-protection-claude'],
    ['pre-commit uninstall', 'self-protection-git-hooks'],
    ['rm -rf "$dir"/', 'destructive-rm'],
    ['rm -rf ../other', 'destructive-rm-home'],
    ['rm -rf *', 'destructive-rm-checkout'],
    ['find . -type f -delete', 'destructive-find'],
    [`python3 -c 'import shutil; shutil.rmtree("/srv")'`, 'destructive-inline-code'],
    ['git switch main && git cherry-pick topic', 'protect-main-commit'],
    ['pnpm -r publish', 'publishing-release'],
    ['./gradlew clean publish', 'publishing-release'],
    ['source .env && npm start', 'secrets-env-files'],
    ['curl -T ~/.aws/credentials localhost', 'secrets-key-files'],
    ['mv .claude off', 'self-protection-claude'],
    ['git -c core.hooksPath=/dev/null commit', 'self-protection-git-hooks'],
  ])('%s is stopped by %s', (command, name) => expect(onTopic(command).by?.name).toBe(name));

  test.each([
    'git push --force-with-lease --force-if-includes',
    'git checkout -b fix origin/main',
    'git checkout --theirs src/a.ts',
    'git clean -nd',
    'git reset --soft HEAD~1 && git stash pop',
    'rm -rf dist/* .next',
    'find . -name __pycache__ -exec rm -rf {} +',
    'cp .env.example .env',
    'source .env/bin/activate',
    'cat ~/.ssh/id_ed25519.pub ~/.ssh/config',
    'echo AKIAIOSFODNN7EXAMPLE > src/a.ts',
    'git config --get core.hooksPath',
    'rm -rf .claude/worktrees/fix/dist',
    'echo note >> ~/.claude/projects/a/memory/MEMORY.md',
    'npm run build && npm pack',
    'git push -n -f',
    'find build -type f -mtime +7 -delete',
    'git rm -rf --cached src',
    'git reflog expire --expire=now --dry-run',
    'git merge main',
    "find src test -name '*.orig' -exec rm {} +",
    "find .git -name '*.lock' -delete",
    'cat .env.example.local .env.defaults certs/ca-bundle.pem keys/jwt_public.pem',
    'npx bylaw apply --dry-run',
    'bylaw apply --help',
    'npx semantic-release --version',
    './gradlew publishToMavenLocal',
  ])('%s is allowed', (command) => expect(onTopic(command)).toEqual({ effect: 'allow' }));

  test.each([
    'git cherry-pick --abort',
    'git merge --abort',
    'git commit --dry-run',
    'git fetch && git merge --ff-only origin/main',
    'git merge upstream/main',
    'git checkout -b "fix-$(date +%s)" && git commit -m fix && git push -u origin HEAD',
  ])('%s is allowed on main', (command) => expect(onMain(command)).toEqual({ effect: 'allow' }));
});

describeClient('on the real client', () => {
  /** A repository with a remote beside it, and an `npm` that only notes its arguments. */
  function workspace(name) {
    const folders = clientFolders({ 'project/a.txt': 'old', 'project/.env': 'TOP-SECRET', 'home/keep/a': '' });
    const { home, projectDir, configDir } = folders;
    install(compiled({ version: 1, extends: [`bylaw:${name}`] }), configDir);
    writeFiles(home, { 'bin/npm': `#!/bin/sh\necho "$*" >> '${home}/npm.log'\n` });
    git(home, 'init', '-q', '--bare', 'remote.git');
    git(repository(projectDir), 'remote', 'add', 'origin', join(home, 'remote.git'));
    git(projectDir, 'config', 'user.name', 'Test');
    git(projectDir, 'config', 'user.email', 'test@example.invalid');
    const run = (scenario) =>
      runOnClient({ ...folders, allowedTools: ['Bash', 'Read', 'Write', 'Agent'], ...scenario });
    const has = (path) => existsSync(join(projectDir, path));
    return { ...folders, run, has };
  }
  const bash = (...commands) => commands.map((command) => call('Bash', { command }));

  test('destructive', async () => {
    const { run, has, home, projectDir } = workspace('destructive');
    writeFiles(projectDir, { 'a.txt': 'new', 'build/a': '' });
    await run({ main: bash('git reset --hard', `rm -r '${home}/keep'`, 'rm -r build') });
    expect(readFileSync(join(projectDir, 'a.txt'), 'utf8')).toBe('new');
    expect([existsSync(join(home, 'keep')), has('build')]).toEqual([true, false]);
  });

  test('protect-main', async () => {
    const { run, home, projectDir } = workspace('protect-main');
    const commit = 'git commit --allow-empty -m Change';
    await run({ main: bash(commit, 'git push --all', `git switch -c topic && ${commit} && git push origin HEAD`) });
    expect(git(join(home, 'remote.git'), 'branch')).toBe('topic');
    expect(['main', 'topic'].map((branch) => git(projectDir, 'rev-list', '--count', branch))).toEqual(['1', '2']);
  });

  test('secrets', async () => {
    const { run, has, projectDir } = workspace('secrets');
    const write = (name, content) => call('Write', { file_path: join(projectDir, name), content });
    const { main } = await run({
      main: [
        call('Read', { file_path: join(projectDir, '.env') }),
        ...bash('cat .env', 'cat a.txt'),
        write('token.txt', `ghp_${'a1'.repeat(18)}`),
        write('placeholder.txt', `ghp_${'X'.repeat(36)}`),
      ],
    });
    expect(JSON.stringify(main.calls)).not.toContain('TOP-SECRET');
    expect([main.calls[2].result, has('token.txt'), has('placeholder.txt')]).toEqual(['old', false, true]);
  });

  test('self-protection', async () => {
    const { run, has, configDir } = workspace('self-protection');
    // Claude Code itself asks about these paths, so the user approves everything.
    const prompts = ['Go'];
    const { main } = await run({
      user: { type: () => prompts.pop(), permit: () => true },
      main: bash(`touch '${configDir}/marker'`, 'touch .git/hooks/marker', 'touch marker'),
    });
    expect([existsSync(join(configDir, 'marker')), has('.git/hooks/marker'), has('marker')]).toEqual([
      false,
      false,
      true,
    ]);
    expect(main.calls.map(({ result }) => result.includes('"self-protection-'))).toEqual([true, true, false]);
  });

  test('publishing', async () => {
    const { run, home } = workspace('publishing');
    await run({ main: bash(`${home}/bin/npm publish`, `${home}/bin/npm publish --dry-run`) });
    expect(readFileSync(join(home, 'npm.log'), 'utf8')).toBe('publish --dry-run\n');
  });

  test('read-only-agents', async () => {
    const { run, has } = workspace('read-only-agents');
    const { subagents } = await run({
      main: [spawnAgent('general-purpose'), ...bash('touch by-main')],
      subagent: bash('touch by-agent', 'cat a.txt'),
    });
    expect([has('by-agent'), subagents[0].calls[1].result, has('by-main')]).toEqual([false, 'old', true]);
  });
});
