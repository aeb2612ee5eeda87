import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { compiled, install, writeFiles } from '../../support/project.ts';
import { payloadOf } from './run-guard.ts';

const POLICY = compiled({ version: 1, log: false, capabilities: { push: { tools: ['Bash(git push *)'] } } });
const NOBODY = 65534;

function machine({ mayBeRoot = true } = {}) {
  // Not in TMPDIR, which only the user of the tests may enter.
  const root = fs.mkdtempSync('/tmp/bylaw cache é-');
  const [configDir, guardFolder] = [join(root, 'claude'), join(root, 'installed/hooks/bylaw')];
  install(POLICY, join(root, 'installed'));
  fs.mkdirSync(configDir);
  onTestFinished(() => {
    fs.chmodSync(guardFolder, 0o755);
    fs.rmSync(root, { recursive: true });
  });
  const cache = join(configDir, '.bylaw/cache/v1');
  const user = process.getuid() === 0 && !mayBeRoot ? { uid: NOBODY, gid: NOBODY } : {};
  // Root's Node may be in its home folder.
  if (user.uid) fs.copyFileSync(process.execPath, join(root, 'node'));
  function run(command, env = {}) {
    if (user.uid) spawnSync('chown', ['-R', `${NOBODY}:${NOBODY}`, root]);
    return spawnSync('/bin/sh', [join(guardFolder, 'guard.sh')], {
      input: payloadOf({ agentType: 'dev', tool: 'Bash', input: { command } }),
      env: { PATH: `${root}:${process.env.PATH}`, HOME: root, CLAUDE_CONFIG_DIR: configDir, ...env },
      cwd: root,
      encoding: 'utf8',
      ...user,
    });
  }
  const names = () => (fs.existsSync(cache) ? fs.readdirSync(cache).filter((name) => name !== '.gitignore') : []);
  return {
    configDir,
    guardFolder,
    cache,
    run,
    names,
    verdicts: (env) => ['echo "$(git status)"', 'echo "$(git push)"'].map((line) => run(line, env).status),
    fileOf: (bundle) => join(cache, String(names().find((name) => name.startsWith(`${bundle}-`)))),
    writeTimes: () => names().map((name) => fs.statSync(join(cache, name)).mtimeMs),
  };
}

test('the first call fills the cache, and later ones only read it', () => {
  const { verdicts, names, writeTimes } = machine();
  expect(verdicts()).toEqual([0, 2]);
  expect(names().map((name) => name.split('-')[0])).toEqual(['parser', 'shell', 'verdict']);
  const filled = writeTimes();
  expect(verdicts()).toEqual([0, 2]);
  expect(writeTimes()).toEqual(filled);
});

test('it is private, ignores itself in git, and holds nothing of a call', () => {
  const { run, cache, names } = machine();
  expect(run('git log "$(echo unusual-word)"').status).toBe(0);
  expect(fs.statSync(cache).mode & 0o777).toBe(0o700);
  expect(fs.readFileSync(join(cache, '.gitignore'), 'utf8')).toBe('*\n');
  expect(names().map((name) => fs.readFileSync(join(cache, name)).includes('unusual-word'))).toEqual([
    false,
    false,
    false,
  ]);
});

test('an edit that keeps the length of a bundle counts at once', () => {
  const { run, guardFolder } = machine();
  expect(run('git push').stderr).toContain('Blocked by');
  const bundle = join(guardFolder, 'verdict.cjs');
  fs.writeFileSync(bundle, fs.readFileSync(bundle, 'utf8').replaceAll('Blocked by', 'Stopped by'));
  expect(run('git push').stderr).toContain('Stopped by');
});

test('a damaged file changes no verdict, and is written anew', () => {
  const { verdicts, fileOf } = machine();
  verdicts();
  const damages = [
    (bytes, at) => bytes.subarray(0, at),
    (bytes, at) => Buffer.from(bytes).fill(bytes[at] ^ 0xff, at, Math.min(at + 4096, bytes.length)),
    (bytes, at) => Buffer.concat([bytes, bytes.subarray(at)]),
  ];
  const check = (bundle, damage, percent) => {
    const bytes = fs.readFileSync(fileOf(bundle));
    const damaged = damage(bytes, Math.floor((bytes.length * percent) / 100));
    fs.writeFileSync(fileOf(bundle), damaged);
    expect(verdicts()).toEqual([0, 2]);
    expect(fs.readFileSync(fileOf(bundle)).equals(damaged)).toBe(false);
  };
  fc.assert(
    fc.property(fc.constantFrom('verdict', 'shell', 'parser'), fc.constantFrom(...damages), fc.nat(99), check),
    {
      seed: 3,
      numRuns: 20,
      examples: damages.flatMap((damage) => [0, 50, 99].map((percent) => ['verdict', damage, percent])),
    },
  );
});

test('bytecode that this Node refuses is replaced', () => {
  const { verdicts, fileOf, guardFolder } = machine();
  verdicts();
  const foreign = Buffer.concat([Buffer.alloc(2000, 1), fs.readFileSync(join(guardFolder, 'verdict.cjs'))]);
  fs.writeFileSync(fileOf('verdict'), foreign);
  expect(verdicts()).toEqual([0, 2]);
  expect(fs.readFileSync(fileOf('verdict')).equals(foreign)).toBe(false);
});

test('a cache that cannot be written changes no verdict', () => {
  const { verdicts, configDir } = machine();
  writeFiles(configDir, { '.bylaw/cache': 'a file' });
  expect(verdicts()).toEqual([0, 2]);
});

test('no Claude folder is made for it', () => {
  const { verdicts, configDir } = machine();
  fs.rmdirSync(configDir);
  expect([verdicts(), fs.existsSync(configDir)]).toEqual([[0, 2], false]);
});

test('a new file removes those of other versions after a week', () => {
  const { verdicts, cache, names } = machine();
  writeFiles(cache, { old: '', recent: '' });
  fs.utimesSync(join(cache, 'old'), 0, 0);
  verdicts();
  expect([names().includes('old'), names().includes('recent')]).toEqual([false, true]);
});

test.each([
  ['a guard that the user cannot change', ({ guardFolder }) => fs.chmodSync(guardFolder, 0o555), {}],
  ['a guard under BYLAW_NO_CACHE', () => {}, { BYLAW_NO_CACHE: '1' }],
])('%s neither reads nor writes the cache', (_, prepare, env) => {
  const made = machine({ mayBeRoot: false });
  const { run, verdicts, fileOf, guardFolder, cache, names } = made;
  // Bytecode with another message, stored as that of the real source, shows whether the cache is read.
  const bundle = join(guardFolder, 'verdict.cjs');
  const source = fs.readFileSync(bundle);
  fs.writeFileSync(bundle, String(source).replaceAll('Blocked by', 'Stopped by'));
  run('git push');
  const bytecode = fs.readFileSync(fileOf('verdict')).subarray(0, -source.length);
  fs.writeFileSync(fileOf('verdict'), Buffer.concat([bytecode, source]));
  fs.writeFileSync(bundle, source);
  expect(run('git push').stderr).toContain('Stopped by');

  prepare(made);
  expect(run('git push', env).stderr).toContain('Blocked by');
  fs.rmSync(cache, { recursive: true });
  expect([verdicts(env), names()]).toEqual([[0, 2], []]);
});
