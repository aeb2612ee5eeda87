import { homedir } from 'node:os';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { UserError } from '../diagnostics/user-error.ts';
import { userConfigDir } from '../engine/machine/environment.ts';
import { importFolder } from '../import/index.ts';
import { formatSummary, formatWarnings, type Step } from '../import/report.ts';
import { writeImport } from '../import/write.ts';
import { policyIn } from '../policy/sources/disk.ts';
import { paintFor } from '../report/terminal.ts';
import { shellWord } from '../util/escape.ts';
import { isInside } from '../util/paths.ts';
import { realPath } from '../util/system.ts';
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
  const text = displayPath(path).replace(/^-/, './-');
  return shellWord(text);
}

function policyPath({ policy, out }: ImportOptions): string {
  if (policy === undefined) return resolve(policyIn(out ?? '.') ?? join(out ?? '.', 'policy.yaml'));
  const path = resolve(basename(policy) === policy ? (out ?? '.') : '.', policy);
  if (out === undefined || dirname(path) === resolve(out)) return path;
  const hint = 'Give only one of them: the files go beside the policy.';
  throw new UserError(`--policy ${policy} is not in the folder that --out names.`, hint);
}

function policyFlagFor(policy: string): string {
  return displayPath(policy) === 'policy.yaml' ? '' : ` --policy ${pathArgument(policy)}`;
}

function pluginSteps(policy: string): Step[] {
  return [
    { command: `bylaw gen${policyFlagFor(policy)}`, why: 'compile it' },
    {
      command: `claude --plugin-dir ${pathArgument(join(dirname(policy), 'generated/plugin'))}`,
      why: 'try the plugin',
    },
  ];
}

function nextSteps(policy: string, dir: string, defaultDir: string): Step[] {
  const policyFlag = policyFlagFor(policy);
  const dirFlag = realPath(dir) === realPath(defaultDir) ? '' : ` --dir ${pathArgument(dir)}`;
  return [
    { command: `bylaw gen${policyFlag}`, why: 'compile it' },
    { command: `bylaw drift${policyFlag}${dirFlag}`, why: 'see that it matches the folder' },
    { command: `bylaw apply${policyFlag}${dirFlag}`, why: 'adopt the folder, changing none of its files' },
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
    throw new UserError(message, `Pass --out ${pathArgument(dirname(dir))}.`);
  }
  const written = writeImport(out, basename(policy), imported);

  const next = imported.isPlugin
    ? pluginSteps(policy)
    : nextSteps(policy, dir, scope === 'user' ? userDir : join(out, '.claude'));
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
