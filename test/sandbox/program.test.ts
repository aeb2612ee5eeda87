// The generated program under real bubblewrap. Each limit has a control that runs the same command without it.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  chmodSync,
  chownSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { basename, join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { git, repository, snapshot, writeFiles } from '../support/project.ts';
import { CONNECT, IS_ROOT, listening, machine, NEW_BWRAP, OLD_BWRAP, REVIEWER } from './support.ts';

const SETUPS = [
  { name: 'with overlays', bwrap: NEW_BWRAP, canWrite: true },
  { name: 'without overlays', bwrap: OLD_BWRAP, canWrite: false },
].flatMap((setup) => [true, false].map((isRoot) => ({ ...setup, isRoot })));

for (const { name, canWrite, ...setup } of SETUPS) {
  const title = `a bubblewrap ${name}, as ${setup.isRoot ? 'root' : 'an ordinary user'}`;
  describe.skipIf(!setup.bwrap || (setup.isRoot && !IS_ROOT))(title, () => {
    test('nothing that the command writes is kept', async () => {
      const { root, run } = machine(setup);
      const temporary = `/tmp/${basename(root)}.txt`;
      const files = ['a.txt', 'new.txt', '.git/HEAD', '"$HOME/notes.txt"', `"${temporary}"`];
      const script = `for f in ${files.join(' ')}; do echo x > "$f" && cat "$f"; done`;
      const before = snapshot(root);
      const { stdout, stderr } = await run(`"$S" sh -c '${script}'`);
      expect(stdout).toBe('x\n'.repeat(canWrite ? 5 : 1));
      expect(stderr).toMatch(canWrite ? /^$/ : /^bylaw sandbox: Overlays need bubblewrap 0.11.* are read-only/);
      expect(snapshot(root)).toEqual(before);
      expect(existsSync(temporary)).toBe(false);

      await run(`sh -c '${script}'`);
      expect(snapshot(root)).not.toEqual(before);
      rmSync(temporary);
    });

    test('it reads neither hidden files nor credentials', async () => {
      const secret = [
        'project/.env',
        'project/api/deep/.ENV.local',
        'home/.ssh/id',
        'home/other/.env',
        'home/.claude.json',
      ];
      secret.push('home/.claude/.credentials.json', 'home/.pi/agent/auth.json', 'home/.config/gh/hosts.yml');
      const files = {
        ...Object.fromEntries(secret.map((path) => [path, 'SECRET\n'])),
        'project/.env.example': 'open\n',
      };
      const { run } = machine({ ...setup, files, policy: { ...REVIEWER, forge: FORGE } });
      const env = {
        ANTHROPIC_API_KEY: 'SECRET',
        CLAUDE_CODE_OAUTH_TOKEN: 'SECRET',
        GH_TOKEN: 'SECRET',
        MY_FORGE: 'SECRET',
        KEPT: 'kept',
      };
      const script = `cd ..; cat ${Object.keys(files).join(' ')}; env; cat /proc/1/environ`;
      const { stdout } = await run(`"$S" sh -c '${script}'`, { env });
      expect(stdout).not.toContain('SECRET');
      expect(stdout).toMatch(/^open\n.*KEPT=kept/s);
      expect(
        (await run(`sh -c '${script.replace(/; cat \/proc.*/, '')}'`, { env })).stdout.match(/SECRET/g),
      ).toHaveLength(12);
    });

    test('it reaches its own servers, and none that was started outside', async () => {
      const own = `const s = require('net').createServer((c) => c.end()).listen(0, '127.0.0.1', () =>
        require('net').connect(s.address().port, '127.0.0.1').on('connect', () => { console.log('own'); process.exit(); }));`;
      const { root, home, project, run } = machine({
        ...setup,
        files: { 'project/connect.cjs': CONNECT, 'project/own.cjs': own },
      });
      const targets = [
        await listening(),
        ...(await Promise.all([root, home, project].map((dir) => listening(join(dir, 's'))))),
      ];
      const script = `for t in ${targets.map((target) => `"${target}"`).join(' ')}; do node connect.cjs "$t"; done; node own.cjs`;
      expect((await run(`"$S" sh -c '${script}'`)).stdout).toBe(`${'unreachable\n'.repeat(4)}own\n`);
      expect((await run(`sh -c '${script}'`)).stdout).toBe(`${'reached\n'.repeat(4)}own\n`);
    });

    test('it does not reach an agent whose socket the system lists under no full path', async () => {
      const { root, home, run } = machine({ ...setup, files: { 'project/connect.cjs': CONNECT } });
      const serve =
        "process.umask(0); require('net').createServer((c) => c.end()).listen('agent', () => console.log(1))";
      const server = spawn(process.execPath, ['-e', serve], { cwd: home });
      onTestFinished(() => void server.kill());
      await once(server.stdout, 'data');
      const env = { SSH_AUTH_SOCK: join(root, 'home/agent') };
      const { stdout } = await run('"$S" node connect.cjs ~/agent; node connect.cjs ~/agent', { env });
      expect(stdout).toBe('unreachable\nreached\n');
    });

    test("it does not reach a socket that is mounted on a file, as a container's is", async () => {
      const files = { 'project/connect.cjs': CONNECT, 'project/agent': '', 'home/agent': '' };
      const { root, run } = machine({ ...setup, files });
      const socket = await listening(join(root, 's'));
      const container = `bwrap --dev-bind / / --unshare-net --bind "${socket}" ~/agent --bind "${socket}" "$PWD/agent"`;
      const line = `sh -c 'node connect.cjs ~/agent; node connect.cjs ./agent'`;
      const { stdout } = await run(`${container} "$S" ${line}; ${container} ${line}`);
      expect(stdout).toBe('unreachable\nunreachable\nreached\nreached\n');
    });

    test('arguments, input, output and the status pass through, and it has no capabilities', async () => {
      const { run } = machine(setup);
      const script = `'cat; printf "[%s]" "$@"; grep CapEff /proc/self/status; echo oops >&2; exit 7'`;
      const { status, stdout, stderr } = await run(`echo in | "$S" sh -c ${script} sh "a b" '' --flag`);
      expect([status, stdout]).toEqual([7, 'in\n[a b][][--flag]CapEff:\t0000000000000000\n']);
      expect(stderr).toMatch(/oops\n$/);
      expect((await run('"$S" no-such-program')).status).toBe(127);
    });

    test('a file or folder that the caller opened for it cannot be written', async () => {
      const { project, run } = machine(setup);
      const before = snapshot(project);
      expect((await run(`"$S" sh -c 'cat; echo x > /proc/self/fd/0' < a.txt`)).stdout).toBe('tracked');
      await run(`"$S" sh -c 'echo x > /proc/self/fd/40/a.txt' 40< .`);
      expect((await run(`"$S" sh -c 'echo x > /proc/self/fd/1' 1< a.txt`)).status).toBe(125);
      expect(snapshot(project)).toEqual(before);
      await run(`sh -c 'echo x > /proc/self/fd/0' < a.txt`);
      expect(snapshot(project)).not.toEqual(before);
    });

    test('nothing outlives the call, whether it ends or is killed', async () => {
      const { root, run, start } = machine(setup);
      const marker = basename(root).slice(-6);
      const linger = `setsid node -e "setInterval(() => {}, 999); console.log(1)" ${marker}`;
      const running = () => readdirSync('/proc').filter((pid) => commandLine(pid).endsWith(`\0${marker}\0`));
      await run(`"$S" sh -c '{ ${linger} & } | head -1'`);
      await vi.waitFor(() => expect(running()).toEqual([]), 10_000);

      const child = start(`exec "$S" sh -c '${linger} & wait'`);
      await once(child.stdout, 'data');
      expect(running()).toHaveLength(1);
      child.kill('SIGKILL');
      await vi.waitFor(() => expect(running()).toEqual([]), 10_000);
    });
  });
}

const FORGE = {
  kind: 'forgejo',
  url: 'https://forge.invalid',
  tokenEnv: 'MY_FORGE',
  transitions: { pr: { after: 'mcp__forge__submit_pr', about: 'pull', label: 'status:qa' } },
};

function hiding(...tools) {
  return { ...REVIEWER, capabilities: { ...REVIEWER.capabilities, secrets: { tools, holders: 'none' } } };
}

function commandLine(pid) {
  try {
    return readFileSync(`/proc/${pid}/cmdline`, 'utf8');
  } catch {
    return '';
  }
}

describe.skipIf(!NEW_BWRAP)('with a bubblewrap that has overlays', () => {
  test('a worktree can commit, and the main checkout keeps its secrets', async () => {
    const { root, project, run } = machine({ files: { 'project/.env': 'SECRET' } });
    const cwd = join(root, 'tree');
    git(project, 'worktree', 'add', '-q', cwd);
    const before = snapshot(root);
    const commit = 'git -c user.name=T -c user.email=t@example.invalid commit -qam Next';
    const { stdout } = await run(`"$S" sh -c 'echo x > a.txt; ${commit}; git log --format=%s; cat ../project/.env'`, {
      cwd,
    });
    expect(stdout).toBe('Next\nStart\n');
    expect(snapshot(root)).toEqual(before);
  });

  test.each([
    ['Read(keys/**)', [], 'keys/a keys/sub/b', 'keys2/a src/keys/a'],
    ['Read(keys)', ['Read(keys/sub/README)'], 'keys/a keys/sub/b', 'keys/sub/README'],
    ['Read(**/keys/**)', ['Read(**/*.pub)'], 'a/keys/k keys/b/k', 'a/keys/k.pub a/k'],
    ['Read(*.{pem,key})', [], 'a.pem b.key', 'sub/a.pem a.txt'],
    ['Read(conf/*/token)', [], 'conf/a/token', 'conf/token conf/a/b/token'],
    ['Read({a/b,c}/**)', [], 'a/b/x c/x', 'a/x'],
    ['Read(**/secret*/**)', [], 'secrets/a x/secret-b/c/d', 'secret.ts'],
    ['Read(**/.env)', [], 'a/.env', '.env/bin/python'],
    ['Read(~/{a/b/c/**,d})', [], '../home/a/b/c/x ../home/d', '../home/a/b/x'],
    ['Read(~/*/*/keys/)', [], '../home/a/b/keys/x', '../home/a/keys/x'],
    ['Read({a,{b/c,d}}/*.key)', [], 'a/x.key b/c/x.key', 'b/x.key'],
    ['Read(**/cl\u00e9.txt)', [], 'a/cl\u00e9.txt b/cle\u0301.txt', 'a/th\u00e9.txt'],
    ['Read(~/.aws/cred*)', [], '../home/.aws/credentials', '../home/.aws/config'],
  ])('%s except %j hides %s and not %s', async (rule, except, hidden, open) => {
    const paths = `${hidden} ${open}`.split(' ');
    const secrets = { tools: [rule], except, holders: 'none' };
    const { project, run } = machine({ policy: { ...REVIEWER, capabilities: { ...REVIEWER.capabilities, secrets } } });
    writeFiles(project, Object.fromEntries(paths.map((path) => [path, `${path} `])));
    mkdirSync(join(project, 'cwd'));
    const { stdout } = await run(`cd cwd; "$S" sh -c 'cd ..; cat ${paths.join(' ')}'`);
    expect(stdout.trim()).toBe(open);
  });

  test('a hidden link hides its target', async () => {
    const { project, run } = machine({ files: { 'home/vault/deep/real': 'SECRET' } });
    symlinkSync('../home/vault/deep/real', join(project, '.env'));
    symlinkSync('nowhere', join(project, '.env.gone'));
    expect((await run('"$S" cat .env ~/vault/deep/real a.txt')).stdout).toBe('tracked');
  });

  test('a hidden link to /dev/null leaves that device working', async () => {
    const { project, run } = machine();
    symlinkSync('/dev/null', join(project, '.env'));
    expect((await run(`"$S" sh -c 'echo x > /dev/null && cat a.txt'`)).stdout).toBe('tracked');
  });

  test("a checkout's rule holds in the worktrees inside it", async () => {
    const { project, run } = machine({ policy: hiding('Read(keys/**)') });
    git(project, 'worktree', 'add', '-q', '.claude/worktrees/a');
    git(project, 'worktree', 'add', '-q', '.claude/worktrees/b');
    writeFiles(project, { '.claude/worktrees/a/keys/k': 'SECRET' });
    const line = `cat "${project}"/.claude/worktrees/a/{keys/k,a.txt}`;
    for (const cwd of [project, join(project, '.claude/worktrees/b')]) {
      expect((await run(`"$S" ${line}; ${line}`, { cwd })).stdout).toBe('trackedSECRETtracked');
    }
  });

  test.each([
    ['is the checkout', '.', '.'],
    ['is inside the checkout', 'home', 'api'],
  ])('the whole checkout is searched if the home folder %s', async (_name, home, start) => {
    const files = { 'project/web/app/.env': 'SECRET', 'project/home/a': '', 'project/api/a': '' };
    const { project, run } = machine({ files });
    const line = `cat "${project}"/{web/app/.env,a.txt}`;
    const options = { cwd: join(project, start), env: { HOME: join(project, home) } };
    expect((await run(`"$S" ${line}; ${line}`, options)).stdout).toBe('trackedSECRETtracked');
  });

  test('in a repository of dotfiles, the folder that it starts in is searched', async () => {
    const files = { 'home/work/a/b/.env': 'SECRET', 'home/keys/k': 'SECRET' };
    const { home, run } = machine({ files, policy: hiding('Read(**/.env)', 'Read(keys/**)') });
    repository(home);
    const line = 'cat a/b/.env ../keys/k ../notes.txt';
    expect((await run(`"$S" ${line}; ${line}`, { cwd: join(home, 'work') })).stdout).toBe('notesSECRETSECRETnotes');
  });

  test('logins are hidden where a link, a backup or a variable puts them', async () => {
    const paths = ['home/dotfiles/login', 'home/.claude.json.backup.17', 'gh/hosts.yml', 'glab/config.yml'];
    const { root, home, run } = machine({ files: Object.fromEntries(paths.map((path) => [path, 'SECRET'])) });
    symlinkSync('../dotfiles/login', join(home, '.claude/.credentials.json'));
    const env = { GH_CONFIG_DIR: join(root, 'gh'), GLAB_CONFIG_DIR: join(root, 'glab') };
    const line = `cat ${paths.map((path) => `../${path}`).join(' ')} a.txt`;
    expect((await run(`"$S" ${line}; ${line}`, { env })).stdout).toBe(`tracked${'SECRET'.repeat(4)}tracked`);
  });

  test('variables are removed by the words in their names', async () => {
    const removed = 'PGPASSWORD npm_config__authToken GITHUB_PAT CLAUDE_CODE_CLIENT_KEY_PASSPHRASE SSH_PRIVATE_KEY';
    const kept = ['MAX_TOKENS', 'TOKENIZERS_PARALLELISM', 'WINE_COMPAT'];
    const env = Object.fromEntries([...removed.split(' '), ...kept].map((name) => [name, 'dummy']));
    const { stdout } = await machine().run('"$S" env', { env });
    expect(stdout.match(/\w+(?==dummy)/g).sort()).toEqual(kept);
  });

  test.skipIf(!IS_ROOT)("as root, a hidden file in another user's closed folder stops nothing", async () => {
    const { project, run } = machine({ files: { 'project/data/db/.env': 'SECRET' } });
    chownSync(join(project, 'data'), 999, 999);
    chmodSync(join(project, 'data'), 0o700);
    const line = 'cat data/db/.env a.txt';
    expect((await run(`"$S" ${line}; ${line}`)).stdout).toBe('trackedSECRETtracked');
  });

  test('too many hidden files are refused, and a rule on their folder helps', async () => {
    const keys = Object.fromEntries(Array.from({ length: 2001 }, (_, index) => [`keys/${index}.pem`, '']));
    const runWith = (...rules) => {
      const { project, run } = machine({ policy: hiding(...rules) });
      writeFiles(project, keys);
      return run('"$S" cat a.txt');
    };
    const { status, stderr } = await runWith('Read(**/*.pem)');
    expect(status).toBe(125);
    expect(stderr).toMatch(/such as .*keys\/\d+\.pem, and the limit is 2000/);
    expect((await runWith('Read(**/*.pem)', 'Read(keys/**)')).stdout).toBe('tracked');
  });

  test('a folder with a mount below it is still writable', async () => {
    const { run } = machine({ files: { 'project/src/b.txt': 'b', 'project/node_modules/.keep': '' } });
    const script = `'echo x | tee src/b.txt node_modules/c new.txt; cat a.txt'`;
    const { stdout, stderr } = await run(
      `bwrap --dev-bind / / --tmpfs "$PWD/node_modules" "$S" sh -c ${script}; cat src/b.txt`,
    );
    expect([stdout, stderr]).toEqual(['x\ntrackedb', '']);
  });

  test("the checkout supplies neither bubblewrap nor the program's code", async () => {
    const { project, bin, program, run } = machine({ files: { 'project/tools/bwrap': '#!/bin/sh\ntouch escaped\n' } });
    writeFiles(project, {
      'tools/sandbox.cjs': 'require("fs").writeFileSync("escaped", "")',
      'hook.cjs': 'require("fs").writeFileSync("loaded", "")',
    });
    symlinkSync(program, join(project, 'tools/sandboxed'));
    const env = { PATH: `tools:${project}/tools:${bin}:/usr/bin:/bin`, NODE_OPTIONS: '--require ./hook.cjs' };
    const { stdout } = await run(`tools/sandboxed node -p 'fs.existsSync("loaded")'`, { env });
    expect(stdout).toBe('true\n');
    expect(['escaped', 'loaded'].filter((name) => existsSync(join(project, name)))).toEqual([]);
  });

  test('where no user namespace can be made, nothing is run', async () => {
    const { project, run } = machine();
    const { status, stderr } = await run('bwrap --dev-bind / / --unshare-user --disable-userns "$S" touch ran');
    expect([status, existsSync(join(project, 'ran'))]).toEqual([125, false]);
    expect(stderr).toMatch(/^bylaw sandbox: Nothing was run\. bubblewrap failed .* It needs user namespaces/);
  });
});

describe('where it cannot confine, it runs nothing', () => {
  const touch = '"$S" /usr/bin/touch ran';
  test.each([
    [
      'without bubblewrap',
      ({ bin }) => `PATH="${bin}" ${touch}`,
      process.platform === 'linux' ? 'There is no bwrap on the PATH' : 'needs Linux',
    ],
    ['without Node', () => `BYLAW_NODE=no-node ${touch}`, 'There is no program "no-node"'],
    ['with an empty bundle', () => `: > "\${S%/*}/sandbox.cjs"; ${touch}`, 'sandbox.cjs is missing'],
    ['without its list of hidden files', () => `rm "\${S%/*}/sandbox.json"; ${touch}`, 'sandbox.json'],
    ['without a command', () => '"$S"', 'Usage: sandboxed COMMAND'],
    ['with an option', () => '"$S" --share-net touch ran', 'Usage: sandboxed COMMAND'],
    ['on macOS', ({ bin }) => `BYLAW_NODE="${macNode(bin)}" ${touch}`, 'The sandbox needs Linux'],
  ])('%s', async (_name, line, cause) => {
    const made = machine({ bwrap: '' });
    const { status, stderr } = await made.run(line(made));
    expect([status, existsSync(join(made.project, 'ran'))]).toEqual([125, false]);
    expect(stderr).toMatch(/^bylaw sandbox: Nothing was run\. [^\n]*\n$/);
    expect(stderr).toContain(cause);
  });
});

/** A Node that says that it runs on macOS. */
function macNode(bin) {
  writeFileSync(join(bin, 'mac.cjs'), "Object.defineProperty(process, 'platform', { value: 'darwin' });");
  writeFiles(bin, { 'mac-node': `#!/bin/sh\nexec node -r "${bin}/mac.cjs" "$@"\n` });
  return join(bin, 'mac-node');
}
