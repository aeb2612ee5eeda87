import { version } from '#assets';
import { namedServers, toolChanges } from '../analysis/servers.ts';
import { mcpSpelling } from '../clients/claude/facts/tools.ts';
import { compile } from '../compile.ts';
import { isError } from '../diagnostics/catalogue.ts';
import { UserError } from '../diagnostics/user-error.ts';
import { buildModel, type Model } from '../model/model.ts';
import { loadPolicy } from '../policy/load.ts';
import { LOCK_FILE, type LockedTool, lockText } from '../policy/servers-lock.ts';
import { openPolicy } from '../policy/sources/disk.ts';
import { changeRow, formatServers, formatSync, type SyncRows, serverRows } from '../report/servers.ts';
import { paintFor, printable } from '../report/terminal.ts';
import type { Definition } from '../servers/definitions.ts';
import { type Answers, askServers, updatedLock, writeLock } from '../servers/sync.ts';
import type { Failure } from '../servers/types.ts';
import { groupBy, unique } from '../util/data.ts';
import { oneLine } from '../util/escape.ts';
import { suggest } from '../util/suggest.ts';
import { buildPolicy, printDiagnostics } from './build.ts';
import { type CommonOptions, type ExitStatus, print, printError, printJson, stdoutPaint } from './io.ts';

export interface ServersOptions extends CommonOptions {
  check?: boolean;
  timeout?: string;
}

const DEFAULT_SECONDS = 30;
const MAX_SECONDS = 3600;
const NAME_ONE = 'Name one in a rule, as mcp__NAME, or with "servers: {NAME: {}}".';

function show(options: ServersOptions): ExitStatus {
  const build = buildPolicy(options);
  if (build === undefined) return 2;
  const servers = serverRows(build);
  if (options.json) printJson({ servers });
  else if (servers.length === 0) print(`The policy names no MCP server. ${NAME_ONE}`);
  else print(formatServers(build.rules, servers, stdoutPaint()));
  return 0;
}

function secondsOf({ timeout }: ServersOptions): number {
  const seconds = Number(timeout ?? DEFAULT_SECONDS);
  if (seconds > 0 && seconds <= MAX_SECONDS) return seconds;
  throw new UserError(`--timeout cannot be "${timeout}".`, `Give a number of seconds, up to ${MAX_SECONDS}.`);
}

function chosenServers(model: Model, given: readonly string[]): string[] {
  const named = namedServers(model);
  const unknown = given.find((name) => !named.includes(mcpSpelling(name)));
  if (unknown !== undefined) {
    throw new UserError(`The policy names no server "${unknown}".`, suggest(unknown, named, NAME_ONE));
  }
  if (named.length === 0 && model.servers.size === 0) throw new UserError('The policy names no MCP server.', NAME_ONE);
  return given.length > 0 ? unique(given.map(mcpSpelling)) : named;
}

function announce(server: string, { endpoint, file, shown }: Definition): void {
  printError(oneLine(`${endpoint.type === 'stdio' ? 'Starting' : 'Contacting'} ${server}, from ${file}: ${shown}`));
}

function stateOf(old: LockedTool[] | undefined, now: LockedTool[] | undefined): SyncRows['state'] {
  if (old === undefined) return 'added';
  if (now === undefined) return 'removed';
  return lockText(new Map([['', old]])) === lockText(new Map([['', now]])) ? 'unchanged' : 'changed';
}

function syncRows(before: Model, after: Model, answers: Answers): SyncRows[] {
  const [old, lock] = [before.project.lock, after.project.lock];
  const changes = groupBy(toolChanges(before, after), ({ server }) => server);
  const removed = [...(old?.keys() ?? [])].filter((server) => !lock?.has(server));
  return [...answers.keys(), ...removed].map((name) => {
    const answer = answers.get(name) ?? [];
    if (!Array.isArray(answer)) return { name, state: 'failed', error: answer, changes: [], staleTools: [] };
    return {
      name,
      state: stateOf(old?.get(name), lock?.get(name)),
      changes: (changes.get(name) ?? []).map((change) => changeRow(after.rules, change)),
      staleTools: (after.servers.get(name) ?? []).filter(({ locked }) => !locked).map((tool) => tool.name),
    };
  });
}

function printFailure(server: string, { message, hint, stderr }: Failure): void {
  const paint = paintFor(process.stderr);
  printError(`${paint.red('error')}: ${server}: ${oneLine(message)}`);
  if (stderr !== undefined) printError(printable(stderr).replace(/^/gm, '  | '));
  printError(`  ${paint.cyan('hint:')} ${oneLine(hint)}`);
}

async function sync(options: ServersOptions, given: string[]): Promise<ExitStatus> {
  const seconds = secondsOf(options);
  const source = openPolicy(options.policy);
  // The lint is left out: it may fail on a tool that only this run will add to the lock.
  const { project, problems } = loadPolicy(source);
  if (project?.lock === undefined || problems.some(isError)) {
    // This reports the errors.
    buildPolicy(options);
    return 2;
  }
  const before = buildModel(project);
  const answers = await askServers(
    chosenServers(before, given),
    { projectDir: source.dir, seconds, version },
    announce,
  );
  const lock = updatedLock(project.lock, answers, given.length === 0);
  const after = buildModel({ ...project, lock });
  const servers = syncRows(before, after, answers);
  const differs = lockText(lock) !== lockText(project.lock);
  const written = differs && !options.check;
  if (written) writeLock(source.dir, lock);

  for (const { name, error } of servers) if (error !== undefined) printFailure(name, error);
  const hasFailed = servers.some(({ state }) => state === 'failed');
  if (options.json) printJson({ written, servers });
  else {
    for (const server of servers) print(formatSync(after.rules, server, stdoutPaint()));
    if (written) print(`Wrote ${LOCK_FILE}. Review it, then run "bylaw gen".`);
    else if (differs) print(`${LOCK_FILE} is out of date. Run "bylaw servers sync".`);
    else if (!hasFailed) print(`${LOCK_FILE} is up to date.`);
  }
  if (written) {
    printDiagnostics(compile(source).diagnostics.filter((found) => isError(found) || found.code === 'open-tools'));
  }
  return hasFailed || (differs && !written) ? 1 : 0;
}

export function run(options: ServersOptions, [action, ...names]: string[]): ExitStatus | Promise<ExitStatus> {
  if (action === 'sync') return sync(options, names);
  if (action === undefined && !options.check && options.timeout === undefined) return show(options);
  throw new UserError(
    action === undefined ? '--check and --timeout belong to "bylaw servers sync".' : `Unknown action "${action}".`,
    'Run "bylaw servers" or "bylaw servers sync [NAME...]".',
  );
}
