// Usage: pnpm bench [guards] [output] [gen] [scale] [matrix] [diff] [drift] [limits] [replay] [sandbox]
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { ensureBuilt, root } from '../scripts/ensure.mjs';
import { medians, peakMegabytes, printTable, runJob } from './measure.mjs';

await ensureBuilt();
// These need the dependencies that were just installed.
const { parse, stringify } = await import('yaml');
const { bylawInput, matrixInput, rulerInput, rulesyncInput, serverInput, write } = await import('./inputs.mjs');
const { PARSE_EVERY_LINE, transcriptInput } = await import('./transcripts.mjs');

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

function run(cwd, ...args) {
  runJob({ name: args.join(' '), argv: [process.execPath, CLI, ...args], cwd, env });
}

function git(cwd, ...args) {
  const argv = ['git', '-c', 'user.name=Bench', '-c', 'user.email=bench@example.invalid', ...args];
  return spawnSync(argv[0], argv.slice(1), { cwd, env, encoding: 'utf8', maxBuffer: 1 << 28 }).stdout;
}

function commitAll(cwd) {
  git(cwd, 'init', '-q');
  git(cwd, 'add', '-A');
  git(cwd, 'commit', '-qm', 'Start');
}

/** A copy of this repository's policy, changed by `edit`. */
function rootPolicy(edit = () => {}, cwd = folder()) {
  const policy = parse(readFileSync(join(root, 'policy.yaml'), 'utf8'));
  edit(policy);
  cpSync(join(root, 'prompts'), join(cwd, 'prompts'), { recursive: true });
  write(cwd, 'policy.yaml', stringify(policy));
  return cwd;
}

function installed(cwd = root) {
  const configDir = folder();
  run(cwd, 'apply', '--dir', configDir);
  return configDir;
}

/** Every hook that Claude Code would run for the call: from settings.json and the agent's file, each command once. */
function hookCommands(configDir, agent, tool) {
  const agentFile = join(configDir, `agents/${agent}.md`);
  const sources = [JSON.parse(readFileSync(join(configDir, 'settings.json'), 'utf8'))];
  if (existsSync(agentFile)) sources.push(parse(readFileSync(agentFile, 'utf8').split('---')[1]));
  const groups = sources.flatMap(({ hooks }) => hooks?.PreToolUse ?? []);
  const matching = groups.filter(({ matcher }) => new RegExp(matcher).test(tool));
  return [...new Set(matching.flatMap(({ hooks }) => hooks.map(({ command }) => command)))];
}

/** All the hooks of one call, with a payload of the size and key order that Claude Code sends. */
function callJob(name, configDir, agent_type, tool_name, tool_input, status) {
  const commands = hookCommands(configDir, agent_type, tool_name);
  if (commands.length !== 1) throw new Error(`${name} runs ${commands.length} hooks, and the benchmark times one.`);
  const captured = JSON.parse(readFileSync(join(root, 'test/fixtures/payloads/PreToolUse.mcp.subagent.json'), 'utf8'));
  const input = JSON.stringify({ ...captured, cwd: root, agent_type, tool_name, tool_input });
  return { name, argv: ['/bin/sh', '-c', commands[0]], input, env: { ...env, CLAUDE_CONFIG_DIR: configDir }, status };
}

function guards() {
  const team = installed();
  const tenRules = installed(
    rootPolicy((policy) => {
      const commands =
        'npm publish,git reset --hard,git clean,rm -rf,docker rm,kubectl delete,terraform apply,sudo,curl';
      for (const [index, command] of commands.split(',').entries()) {
        policy.capabilities[`rule-${index}`] = { tools: [`Bash(${command} *)`] };
      }
    }),
  );
  const mainLacks = installed(
    rootPolicy((policy) => {
      policy.capabilities['open-work'].holders = 'none';
    }),
  );
  const bash = (name, configDir, agent, command) => callJob(name, configDir, agent, 'Bash', { command });
  const commit = 'git add -A && git commit -m "Fix it" && git push';
  const loop = 'for f in $(ls); do cat "$f"; done';
  const hereDocument = `git commit -m "$(cat <<'EOF'\nFix it\nEOF\n)"`;
  const uncached = bash('the loop, with BYLAW_NO_CACHE', team, 'Explore', loop);
  const fresh = installed();
  const jobs = [
    { name: 'node -e 0', argv: [process.execPath, '-e', '0'], env },
    { name: 'sh -c cat', argv: ['/bin/sh', '-c', 'cat'], input: 'x', env },
    callJob('no rule can object: main holds the capability too', team, 'dev', 'mcp__forgejo__submit_pr', {}),
    callJob('no rule can object: main lacks it', mainLacks, 'dev', 'mcp__forgejo__submit_pr', {}),
    callJob('a denied MCP tool', team, 'dev', 'mcp__pal-e-docs__create_note', {}, 2),
    bash('ls, under ten command rules', tenRules, 'dev', 'ls'),
    bash('three git commands, under ten command rules', tenRules, 'dev', commit),
    bash('a search, for a read-only agent', team, 'Explore', 'cd src && grep -rn needle . 2>/dev/null | head -20'),
    bash('a loop, which needs the parser', team, 'Explore', loop),
    // The cache was filled by the lines above, so it lacks what only these run.
    bash('a commit with a here-document, which needs it too', team, 'dev', hereDocument),
    callJob('the same, denied', team, 'Explore', 'Bash', { command: hereDocument }, 2),
    { ...uncached, env: { ...uncached.env, BYLAW_NO_CACHE: '1' } },
    {
      ...bash('the loop, filling the cache', fresh, 'Explore', loop),
      before: () => rmSync(join(fresh, '.bylaw/cache'), { recursive: true, force: true }),
    },
  ];
  const ms = medians(jobs, 101);
  printTable(
    'All the guards of one call',
    ['Call', 'ms', 'Times node -e 0'],
    jobs.map(({ name }) => [name, ms[name], ms[name] / ms['node -e 0']]),
  );

  // Apart and last, since starting a child from a large process is slow, and that would flatter the ratios above.
  const writes = [0.001, 1, 10].map((size) => {
    const content = 'a line of text.\n'.repeat(Math.ceil((size * 1_000_000) / 16));
    return callJob(`${size} MB`, team, 'dev', 'Write', { file_path: join(scratch, 'a.txt'), content });
  });
  const rows = [500, 5000].map((length) => {
    const input = { rows: Array.from({ length }, (_, index) => ({ agent_id: `a${index}`, tool_input: { index } })) };
    const job = callJob(`${length} rows`, team, undefined, 'mcp__pal-e-docs__create_note', input);
    return { ...job, input: JSON.stringify({ ...JSON.parse(job.input), agent_id: undefined }) };
  });
  printTable("Main's input with keys like the payload's own", ['Size', 'ms'], Object.entries(medians(rows, 11)));
  printTable('A path rule on a Write', ['Size', 'ms'], Object.entries(medians(writes, 11)));

  const lines = [100, 1000].map((count) => {
    const commands = Array.from({ length: count }, (_, at) => `f=src/${at}.ts; sed -n 1p "$f" > /tmp/out-${at}`);
    return bash(`${count} commands`, team, 'dev', commands.join('\n'));
  });
  const [short, long] = Object.values(medians(lines, 11));
  printTable(
    '10 times the text in a shell line',
    ['100 commands, ms', '1,000 commands, ms', 'Times'],
    [[short, long, long / short]],
  );
}

/** The lines that git shows as added or removed in generated/, after an edit to this repository's policy. */
function changedLines(edit) {
  const cwd = rootPolicy();
  run(cwd, 'gen');
  commitAll(cwd);
  run(rootPolicy(edit, cwd), 'gen');
  git(cwd, 'add', '-A');
  const counts = git(cwd, 'diff', '--cached', '--numstat', '--no-renames', '--', 'generated', ':!*/agents/new.md');
  return String(counts.match(/\d+(?=\t)/g).reduce((sum, count) => sum + Number(count), 0));
}

function output() {
  const rows = ['WebSearch', 'mcp__tracker__close', 'Bash(npm publish *)', 'Read(**/.env)', 'group:web'].map((rule) => [
    `a new capability on ${rule}`,
    changedLines((policy) => {
      policy.capabilities.new = { tools: [rule], reason: 'Ask the main session.' };
    }),
  ]);
  const agent = changedLines((policy) => {
    policy.agents.new = { description: 'Writes tests.', can: ['write-tools', 'shell'], briefing: 'Read the plan.' };
  });
  const qa = readFileSync(join(installed(), 'agents/qa.md'), 'utf8').split('\n');
  printTable(
    'The generated diff',
    ['Change', 'Lines'],
    [...rows, ['a new agent, beside its own file', agent], ["qa's frontmatter", String(qa.indexOf('---', 1) + 1)]],
  );
}

function megabytesIn(dir) {
  const files = readdirSync(dir, { recursive: true }).map((path) => statSync(join(dir, path)));
  return files.reduce((sum, stats) => sum + (stats.isFile() ? stats.size : 0), 0) / 1e6;
}

function matrix() {
  const jobs = [20, 200].map((size) => {
    const cwd = inputFor(matrixInput, size);
    const before = () => rmSync(join(cwd, 'generated'), { recursive: true, force: true });
    return { name: `${size} by ${size}`, argv: [process.execPath, CLI, 'gen'], cwd, env, before };
  });
  const ms = medians(jobs, 9);
  printTable(
    'gen, agents by capabilities',
    ['Policy', 'ms', 'Times the first', 'Output MB'],
    jobs.map(({ name, cwd }) => [name, ms[name], ms[name] / ms[jobs[0].name], megabytesIn(join(cwd, 'generated'))]),
  );
}

function diff() {
  const jobs = [200, 2000].map((size) => {
    const cwd = inputFor(serverInput, size);
    commitAll(cwd);
    serverInput(cwd, size + 1);
    return { name: `${size} MCP tools`, argv: [process.execPath, CLI, 'diff'], cwd, env };
  });
  const ms = medians(jobs, 9);
  printTable(
    'diff',
    ['Policy', 'ms', 'Times the first'],
    jobs.map(({ name }) => [name, ms[name], ms[name] / ms[jobs[0].name]]),
  );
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

function replay() {
  const transcripts = folder();
  const calls = transcriptInput(transcripts, 1000);
  const jobs = [
    { name: 'reading and parsing each line', argv: [process.execPath, '-e', PARSE_EVERY_LINE, transcripts], env },
    { name: 'bylaw replay', argv: [process.execPath, CLI, 'replay', transcripts], cwd: root, env },
  ];
  const ms = medians(jobs, 3);
  printTable(
    `replay: 1 GB, ${calls} calls`,
    ['Command', 'ms', 'Times the first', 'Peak MB'],
    jobs.map((job) => [job.name, ms[job.name], ms[job.name] / ms[jobs[0].name], peakMegabytes(job, scratch)]),
  );
  rmSync(transcripts, { recursive: true });
}

/** Needs a bubblewrap: BYLAW_BWRAP, or one on the PATH. */
function sandbox() {
  const [cwd, home] = [folder(), folder()];
  const agents = { qa: { description: 'Reviews', allow: ['group:sandboxed'] } };
  write(cwd, 'policy.yaml', stringify({ version: 1, extends: ['bylaw:read-only-agents', 'bylaw:secrets'], agents }));
  runJob({ name: 'gen', argv: [process.execPath, CLI, 'gen'], cwd, env });
  const program = join(cwd, 'generated/claude/hooks/bylaw/sandboxed');
  const { BYLAW_BWRAP } = process.env;
  const own = { ...env, HOME: home, PATH: BYLAW_BWRAP ? `${dirname(BYLAW_BWRAP)}:${env.PATH}` : env.PATH };
  const tried = spawnSync(program, ['true'], { cwd, env: own, encoding: 'utf8' });
  if (tried.stderr !== '') console.log(`\n${tried.stderr.trim()}`);
  if (tried.status !== 0) return;
  const checkout = (files) => {
    const dir = folder();
    write(dir, '.git/HEAD', 'ref: refs/heads/main\n');
    write(dir, '.env', 'SECRET=1\n');
    for (let index = 0; index < files; index += 1) {
      const leaf = Math.floor(index / 10);
      write(dir, `packages/p${Math.floor(leaf / 20)}/d${leaf % 20}/file-${index}.js`, '');
    }
    return dir;
  };
  const ms = medians(
    [
      { name: 'true', argv: ['true'], env: own },
      { name: 'node -e 0', argv: [process.execPath, '-e', '0'], env: own },
      { name: 'sandboxed true, 100 files', argv: [program, 'true'], cwd: checkout(100), env: own },
      { name: 'sandboxed true, 50,000 files', argv: [program, 'true'], cwd: checkout(50_000), env: own },
    ],
    21,
  );
  printTable('The sandbox with bylaw:secrets, ten files a folder', ['Command', 'ms'], Object.entries(ms));
}

const PARTS = { guards, output, gen, scale, matrix, diff, drift, limits, replay, sandbox };
const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS);
try {
  if (chosen.some((name) => !Object.hasOwn(PARTS, name)))
    throw new Error(`The parts are ${Object.keys(PARTS).join(', ')}.`);
  console.log(`${cpus().length} cores of ${cpus()[0]?.model}, Node ${process.version} unless a table says otherwise`);
  for (const name of chosen) PARTS[name]();
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
