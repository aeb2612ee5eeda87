import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/** A job is {name, argv, cwd, env, input?, status?, before?}. One that ends otherwise than expected stops the benchmark. */
export function runJob({ name, argv: [program, ...args], cwd, env, input, status = 0, before }) {
  before?.();
  const start = performance.now();
  const result = spawnSync(program, args, { cwd, env, input, maxBuffer: 1 << 28 });
  const ms = performance.now() - start;
  if (result.status !== status)
    throw new Error(`${name} exited with ${result.status}:\n${result.stderr}${result.stdout}`);
  return ms;
}

/** Median milliseconds by name. The jobs take turns, so that a busy moment hits them all, after one round to warm up. */
export function medians(jobs, rounds) {
  const times = new Map(jobs.map((job) => [job.name, []]));
  for (let round = 0; round <= rounds; round += 1) for (const job of jobs) times.get(job.name).push(runJob(job));
  return Object.fromEntries(
    [...times].map(([name, [, ...ms]]) => [name, ms.sort((a, b) => a - b)[Math.floor(ms.length / 2)]]),
  );
}

/** Peak resident megabytes of a Node job, in a run of its own. */
export function peakMegabytes(job, scratch) {
  const report = join(scratch, 'peak');
  const probe = `import {writeFileSync} from 'node:fs'; process.on('exit', () => writeFileSync(${JSON.stringify(report)}, String(process.resourceUsage().maxRSS)))`;
  const [node, ...args] = job.argv;
  runJob({ ...job, argv: [node, '--import', `data:text/javascript,${encodeURIComponent(probe)}`, ...args] });
  return Number(readFileSync(report, 'utf8')) / 1024;
}

export function printTable(title, header, rows) {
  const cell = (value) => (typeof value === 'number' ? value.toFixed(value < 20 ? 2 : 0) : value);
  const line = (cells) => `| ${cells.map(cell).join(' | ')} |`;
  console.log([`\n${title}\n`, line(header), `|${'---|'.repeat(header.length)}`, ...rows.map(line)].join('\n'));
}
