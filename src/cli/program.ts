import { Command, Option } from 'commander';
import { version } from '#assets';
import { CLIENT_NAMES } from '../clients/targets.ts';
import { UserError } from '../diagnostics/user-error.ts';
import type { ExitStatus } from './io.ts';

/** Each command's code is loaded only when it runs. */
type Loader<Options> = () => Promise<{ run(options: Options, args: string[]): ExitStatus | Promise<ExitStatus> }>;

/** An unset variable in `--out "$DIR"` must not stand for the current folder. */
function refuseEmptyPaths(options: Record<string, unknown>): void {
  const empty = ['dir', 'out'].find((name) => options[name] === '');
  if (empty !== undefined) throw new UserError(`--${empty} is empty.`, 'Name a folder, or leave the flag out.');
}

function command<Options>(
  program: Command,
  usage: string,
  summary: string,
  examples: string[],
  load: Loader<Options>,
): Command {
  const added = program
    .command(usage)
    .description(summary)
    .option('--policy <file>', 'the policy (default: policy.yaml, here or in a folder above)')
    .option('--json', 'print JSON')
    .addHelpText('after', `\nExamples:\n${examples.map((example) => `  bylaw ${example}`).join('\n')}`);
  return added.action(async () => {
    refuseEmptyPaths(added.opts());
    const { run } = await load();
    // Commander has checked the options against what is declared below, which its types cannot show.
    process.exitCode = await run(added.opts() as Options, added.args);
  });
}

function installOptions(added: Command): Command {
  return added
    .option('--dir <dir>', "the folder to use (default: by the policy's scope)")
    .addOption(
      new Option('--target <target>', 'the target whose folder it is').choices(CLIENT_NAMES).default('claude'),
    );
}

function formatOption(): Option {
  return new Option('--format <format>', 'github prints annotations for GitHub Actions')
    .choices(['text', 'github'])
    .conflicts(['json', 'markdown']);
}

export function createProgram(): Command {
  const program = new Command('bylaw')
    .description('Compiles one policy.yaml into configuration that Claude Code enforces.')
    .version(version)
    .exitOverride()
    .showHelpAfterError('Run with --help for usage.')
    .addHelpText(
      'after',
      '\nExample:\n  bylaw init && bylaw gen && bylaw test && bylaw apply\n\nExit status: 0 done or clean, 1 differences or a failed expectation, 2 bad input.',
    );

  command(
    program,
    'init',
    'write a small starter policy, unless one exists',
    ['init', 'init --scope project'],
    () => import('./init.ts'),
  ).addOption(
    new Option('--scope <scope>', 'user binds all your projects, and project only this one')
      .choices(['user', 'project'])
      .default('user'),
  );

  command(
    program,
    'presets [name]',
    'list the ready-made rules that a policy can extend, or print one',
    ['presets', 'presets secrets'],
    () => import('./presets.ts'),
  );

  command(program, 'gen', 'compile the policy into generated/', ['gen', 'gen --check'], () => import('./gen.ts'))
    .option('--out <dir>', 'the output folder (default: generated, beside the policy)')
    .option('--check', 'write nothing, and fail with a diff if the output is out of date')
    .addOption(formatOption());

  installOptions(
    command(
      program,
      'drift',
      'compare the policy with the Claude folder',
      ['drift', 'drift --unmanaged'],
      () => import('./drift.ts'),
    ),
  )
    .option('--unmanaged', 'also list the files that the policy does not manage')
    .addOption(formatOption());

  installOptions(
    command(
      program,
      'apply',
      'install the policy, keeping all that is yours',
      ['apply --dry-run', 'apply'],
      () => import('./apply.ts'),
    ),
  )
    .option('--dry-run', 'show the plan and change nothing')
    .option('--force', 'also replace edited and conflicting files, after backing them up');

  command(
    program,
    'pull [paths...]',
    'carry edits in the Claude folder back into the policy, or add an agent or skill from there',
    ['pull --dry-run', 'pull', 'pull agents/helper.md'],
    () => import('./pull.ts'),
  )
    .option('--dir <dir>', "the folder to read (default: by the policy's scope)")
    .option('--dry-run', 'show the plan and change nothing');

  installOptions(command(program, 'undo', 'take the last apply back', ['undo'], () => import('./undo.ts')));

  command(
    program,
    'import',
    'turn a hand-written Claude folder into a policy',
    ["import --dir .claude --exclude 'skills/old-*'"],
    () => import('./import.ts'),
  )
    .option('--dir <dir>', 'the folder to read (default: $CLAUDE_CONFIG_DIR, else ~/.claude)')
    .option('--out <dir>', 'where to write the policy and its files (default: here)')
    .option('--exclude <glob>', 'leave out matching paths; may be repeated', (glob: string, globs: string[] = []) => [
      ...globs,
      glob,
    ]);

  const explainExamples = [
    'explain',
    'explain qa',
    'explain qa Bash "git diff"',
    'explain main Agent "dev: Implement #42"',
  ];
  command(
    program,
    'explain [agent] [tool] [argument]',
    'show who may do what, or why one call is decided as it is',
    explainExamples,
    () => import('./explain.ts'),
  ).option('--branch <name>', 'judge checks as on this branch (default: the current one)');

  command(
    program,
    'diff [git-ref]',
    'show what changed in effect since a commit (default: HEAD)',
    ['diff', 'diff origin/main --markdown', 'diff origin/main --fail-on widening'],
    () => import('./diff.ts'),
  )
    .option('--markdown', 'print a pull request comment')
    .addOption(new Option('--fail-on <direction>', 'exit with 1 if there is such a change').choices(['widening']))
    .addOption(formatOption());

  command(
    program,
    'servers [sync] [names...]',
    "show who may call each MCP server's tools; with sync, ask the servers for them and write servers.lock.json",
    ['servers', 'servers sync', 'servers sync github --check'],
    () => import('./servers.ts'),
  )
    .option('--check', 'with sync: write nothing, and fail if a server differs from the lock')
    .option('--timeout <seconds>', 'with sync: how long to wait for each server (default: 30)');

  command(
    program,
    'test',
    "run the policy's tests through the generated guards",
    ['test'],
    () => import('./test.ts'),
  ).addOption(formatOption());

  command(
    program,
    'verify',
    'try the policy on the real Claude Code, with a scripted local model',
    ['verify', 'verify --dir ~/.claude'],
    () => import('./verify.ts'),
  )
    .option('--claude <bin>', 'the Claude Code to run (default: claude on the PATH)')
    .option('--dir <dir>', 'try a copy of this installed folder instead of fresh output');

  command(
    program,
    'log',
    'show what the guards denied, asked about or warned of, newest first',
    ['log --since 2d', 'log --agent qa --rule write-tools', 'log --summary'],
    () => import('./log.ts'),
  )
    .option('--since <time>', 'only entries since then, such as 2d, 3h or 2026-03-01')
    .option('--agent <name>', "only this agent's entries")
    .option('--rule <name>', "only this rule's entries")
    .option('--summary', 'count the entries by rule and agent');

  command(
    program,
    'replay [paths...]',
    'judge the calls in past transcripts under the policy, and run nothing',
    ['replay --since 7d', 'replay --against HEAD', 'replay ~/.claude/projects/-home-me-app'],
    () => import('./replay.ts'),
  )
    .option('--since <time>', 'only calls since then, such as 7d, 3h or 2026-03-01')
    .option('--against <git-ref>', "only verdicts that differ from that commit's policy");

  return program;
}
