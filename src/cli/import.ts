import { homedir } from 'node:os';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { UserError } from '../diagnostics/user-error.ts';
import { userConfigDir } from '../engine/machine/home.ts';
import { type Imported, importFolder } from '../import/index.ts';
import { formatSummary, formatWarnings, type Step } from '../import/report.ts';
import { writeImport } from '../import/write.ts';
import { defaultFolder } from '../install/target.ts';
import { policyIn } from '../policy/sources/disk.ts';
import { paintFor } from '../report/terminal.ts';
import { shellWord } from '../util/escape.ts';
import { isInside } from '../util/paths.ts';
import { isSamePath, realPath } from '../util/system.ts';
import { commandLine } from './install-options.ts';
import { type CommonOptions, type ExitStatus, print, printError, printJson, stdoutPaint } from './io.ts';

export interface ImportOptions extends CommonOptions {
  dir?: string;
  out?: string;
  exclude?: string[];
}

function displayPath(path: string): string {
  const near = relative('.', path);
  return near.startsWith('..') ? path : near || '.';
}

function pathArgument(path: string): string {
  return displayPath(path).replace(/^-/, './-');
}

function policyPath({ policy, out }: ImportOptions): string {
  if (policy === undefined) return resolve(policyIn(out ?? '.') ?? join(out ?? '.', 'policy.yaml'));
  const path = resolve(basename(policy) === policy ? (out ?? '.') : '.', policy);
  if (out === undefined || dirname(path) === resolve(out)) return path;
  const hint = 'Give only one of them: the files go beside the policy.';
  throw new UserError(`--policy ${policy} is not in the folder that --out names.`, hint);
}

function nextSteps({ isPlugin, scope }: Imported, policyFile: string, dir: string): Step[] {
  const out = dirname(policyFile);
  const policy = displayPath(policyFile) === 'policy.yaml' ? undefined : pathArgument(policyFile);
  const gen = { command: commandLine('gen', { policy }), why: 'compile it' };
  if (isPlugin) {
    const plugin = shellWord(pathArgument(join(out, 'generated/plugin')));
    return [gen, { command: `claude --plugin-dir ${plugin}`, why: 'try the plugin' }];
  }
  const flags = { policy, dir: isSamePath(dir, defaultFolder('claude', scope, out)) ? undefined : pathArgument(dir) };
  return [
    gen,
    { command: commandLine('drift', flags), why: 'see that it matches the folder' },
    { command: commandLine('apply', flags), why: 'adopt the folder, changing none of its files' },
  ];
}

export function run(options: ImportOptions): ExitStatus {
  const userDir = userConfigDir();
  const dir = resolve(options.dir ?? userDir);
  const policy = policyPath(options);
  const out = dirname(policy);
  const imported = importFolder({ dir, exclude: options.exclude ?? [], home: homedir(), userDir });
  const { name, scope, counts, suggestions, leftOut } = imported;
  if (scope === 'project' && isInside(realPath(out), realPath(dir))) {
    const message = "A project's policy installs into the .claude beside it, so it cannot be inside that folder.";
    throw new UserError(message, `Pass --out ${shellWord(pathArgument(dirname(dir)))}.`);
  }
  const written = writeImport(out, basename(policy), imported);

  const next = nextSteps(imported, policy, dir);
  const diagnostics = imported.diagnostics.map((one) => ({ ...one, file: join(displayPath(dir), one.file) }));
  if (options.json) {
    const commands = next.map(({ command }) => command);
    printJson({
      policy: displayPath(policy),
      name,
      scope,
      counts,
      written,
      diagnostics,
      suggestions,
      leftOut,
      next: commands,
    });
    return 0;
  }
  if (diagnostics.length > 0) printError(formatWarnings(diagnostics, paintFor(process.stderr)));
  print(formatSummary(imported, displayPath(dir), displayPath(policy), next, stdoutPaint()));
  return 0;
}
