// Usage: pnpm bench [guards] [gen] [scale] [drift] [limits]
import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { ensureBuilt, root } from '../scripts/ensure.mjs';
import { medians, peakMegabytes, printTable, runJob } from './measure.mjs';

await ensureBuilt();
// It needs the dependencies that were just installed.
const { bylawInput, rulerInput, rulesyncInput, write } = await import('./inputs.mjs');

const peers = join(root, 'bench/peers');
const CLI = join(root, 'dist/bylaw.cjs');
const scratch = mkdtempSync(join(tmpdir(), 'bylaw-bench-'));
const folder = () => mkdtempSync(join(scratch, 'work-'));
const env = {
  PATH: `${dirname(process.execPath)}:/usr/bin:/bin`,
  HOME: folder(),
  CLAUDE_CONFIG_DIR: join(scratch, 'no-claude'),
  PI_CODING_AGENT_DIR: join(scratch, 'no-pi'),
};

function inputFor(make, size) {
  const cwd = folder();
  make(cwd, size);
  return cwd;
}

function bylawJobs(node, size) {
  const cwd = inputFor(bylawInput, size);
  const job = (name, args, before) => ({ name, argv: [node, CLI, ...args], cwd, env, before });
  return [
    job('bylaw gen, into an empty folder', ['gen'], () =>
      rmSync(join(cwd, 'generated'), { recursive: true, force: true }),
    ),
    job('bylaw gen', ['gen']),
    job('bylaw gen --check', ['gen', '--check']),
  ];
}

/** Under the Node that rulesync needs, for all three tools. */
function gen() {
  const node = join(peers, 'node_modules/node/bin/node');
  if (!existsSync(node))
    spawnSync('npm', ['install', '--no-package-lock', '--no-audit', '--no-fund'], {
      cwd: peers,
      stdio: ['ignore', 2, 2],
    });
  const version = spawnSync(node, ['--version'], { encoding: 'utf8' }).stdout.trim();
  for (const [size, rounds] of [
    [10, 15],
    [1000, 5],
  ]) {
    const [rulesync, ruler] = [inputFor(rulesyncInput, size), inputFor(rulerInput, size)];
    const peer = (name, cwd, [program, ...args], before) => ({
      name,
      argv: [node, join(peers, 'node_modules/.bin', program), ...args],
      cwd,
      env,
      before,
    });
    const jobs = [
      { name: 'node -e 0', argv: [node, '-e', '0'], env },
      ...bylawJobs(node, size),
      peer('rulesync generate, into an empty folder', rulesync, ['rulesync', 'generate'], () =>
        rmSync(join(rulesync, '.claude'), { recursive: true, force: true }),
      ),
      peer('rulesync generate', rulesync, ['rulesync', 'generate']),
      peer('rulesync generate --check', rulesync, ['rulesync', 'generate', '--check']),
      peer('ruler apply', ruler, ['ruler', 'apply', '--subagents', '--local-only', '--no-backup', '--no-gitignore']),
    ];
    const ms = medians(jobs, rounds);
    for (const cwd of [rulesync, ruler])
      if (readdirSync(join(cwd, '.claude/agents')).length < size)
        throw new Error(`A peer wrote too few agents in ${cwd}.`);
    const rows = jobs.map((job) => {
      const rival = ms[job.name.replace('bylaw gen', 'rulesync generate')];
      return [
        job.name,
        ms[job.name],
        job.name.startsWith('bylaw') ? rival / ms[job.name] : '',
        peakMegabytes(job, scratch),
      ];
    });
    printTable(
      `${size} agents and ${size} skills, Node ${version}`,
      ['Command', 'ms', 'Times faster than rulesync', 'Peak MB'],
      rows,
    );
  }
}

function scale() {
  const [small, large] = [1000, 10_000].map((size) =>
    bylawJobs(process.execPath, size).map((job) => ({ ...job, name: `${job.name} ${size}` })),
  );
  const ms = medians([...small, ...large], 3);
  const rows = large.map((job, index) => {
    const [peak, smallPeak] = [job, small[index]].map((each) => peakMegabytes(each, scratch));
    return [job.name.replace(/ \d+$/, ''), ms[job.name], ms[job.name] / ms[small[index].name], peak, peak / smallPeak];
  });
  printTable('10,000 agents and 10,000 skills', ['Command', 'ms', 'Times 1,000', 'Peak MB', 'Times 1,000'], rows);
}

function installed() {
  const configDir = folder();
  runJob({ name: 'apply', argv: [process.execPath, CLI, 'apply', '--dir', configDir], cwd: root, env });
  return configDir;
}

function guards() {
  const configDir = installed();
  const handlers = JSON.parse(readFileSync(join(configDir, 'settings.json'), 'utf8')).hooks.PreToolUse.flatMap(
    (group) => group.hooks,
  );
  const guard = (name, script, agent_type, tool_name, tool_input, status) => ({
    name,
    argv: ['/bin/sh', '-c', handlers.find(({ command }) => command.includes(`/${script}.sh`)).command],
    input: JSON.stringify({
      cwd: root,
      agent_id: 'a1',
      agent_type,
      hook_event_name: 'PreToolUse',
      tool_name,
      tool_input,
    }),
    env: { ...env, CLAUDE_CONFIG_DIR: configDir },
    status,
  });
  const writing = (bytes) => ({
    file_path: join(root, 'a.txt'),
    content: 'a line of text.\n'.repeat(Math.ceil(bytes / 16)),
  });
  const search = { command: 'cd src && grep -rn needle . 2>/dev/null | head -20' };
  const jobs = [
    { name: 'node -e 0', argv: [process.execPath, '-e', '0'], env },
    { name: 'sh -c cat', argv: ['/bin/sh', '-c', 'cat'], input: 'x', env },
    guard('a caller that holds the capability', 'block-write-tools', 'dev', 'Bash', search),
    guard('a denied MCP tool', 'block-docs-writes', 'dev', 'mcp__pal-e-docs__create_note', {}, 2),
    guard('a read-only command', 'block-write-tools', 'Explore', 'Bash', search),
    guard('a command against a deny list', 'block-force-push', 'dev', 'Bash', {
      command: 'git add -A && git commit -m "Fix it" && git push',
    }),
    guard('a command with a substitution, which needs the parser', 'block-write-tools', 'Explore', 'Bash', {
      command: 'for f in $(ls); do cat "$f"; done',
    }),
  ];
  const ms = medians(jobs, 101);
  printTable(
    'One guard, as registered',
    ['Call', 'ms', 'Times node -e 0'],
    jobs.map(({ name }) => [name, ms[name], ms[name] / ms['node -e 0']]),
  );

  // Apart and last, since starting a child from a large process is slow, and that would flatter the ratios above.
  const writes = [0.001, 1, 10].map((size) =>
    guard(`${size} MB`, 'block-config-edits', 'dev', 'Write', writing(size * 1_000_000)),
  );
  printTable('A path rule on a Write', ['Size', 'ms'], Object.entries(medians(writes, 11)));
}

function drift() {
  const [bare, busy] = [installed(), installed()];
  for (let index = 0; index < 100_000; index += 1) write(busy, `projects/p${index % 100}/${index}.jsonl`, '{}\n');
  const job = (name, dir) => ({ name, argv: [process.execPath, CLI, 'drift', '--dir', dir], cwd: root, env });
  printTable(
    'drift',
    ['Folder', 'ms'],
    Object.entries(medians([job('no transcripts', bare), job('100,000 transcripts', busy)], 15)),
  );
}

function limits() {
  const aliases = Array.from(
    { length: 50 },
    (_, level) => `  a${level + 1}: &a${level + 1} [*a${level}, *a${level}]\n`,
  ).join('');
  const jobs = Object.entries({
    '100 MB of text': `#${'x'.repeat(100 << 20)}`,
    '9 MB of opening brackets': `settings: ${'['.repeat(9 << 20)}`,
    'aliases that double 50 times': `settings:\n  a0: &a0 [x]\n${aliases}`,
  }).map(([name, text]) => {
    const cwd = folder();
    write(cwd, 'policy.yaml', `version: 1\n${text}`);
    return { name, argv: [process.execPath, '--max-old-space-size=512', CLI, 'gen'], cwd, env, status: 2 };
  });
  const ms = medians(jobs, 5);
  printTable(
    'Refusing a policy past the limits',
    ['Policy', 'ms', 'Peak MB'],
    jobs.map((job) => [job.name, ms[job.name], peakMegabytes(job, scratch)]),
  );
}

const PARTS = { guards, gen, scale, drift, limits };
const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS);
try {
  if (chosen.some((name) => !Object.hasOwn(PARTS, name)))
    throw new Error(`The parts are ${Object.keys(PARTS).join(', ')}.`);
  console.log(`${cpus().length} cores of ${cpus()[0]?.model}, Node ${process.version} unless a table says otherwise`);
  for (const name of chosen) PARTS[name]();
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
