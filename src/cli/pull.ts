import { existsSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { SETTINGS } from '../clients/claude/facts/settings.ts';
import { UserError } from '../diagnostics/user-error.ts';
import type { Entry } from '../install/entry.ts';
import type { Step, WriteFailure } from '../install/write.ts';
import { type PullPlan, planPull, writePull } from '../pull/index.ts';
import { formatChanges } from '../report/diff.ts';
import { printable } from '../report/terminal.ts';
import { paintDiff, unifiedDiff } from '../report/unified-diff.ts';
import { groupBy, unique } from '../util/data.ts';
import { decodeText } from '../util/decode.ts';
import { isContained, parentsOf, withSlashes } from '../util/paths.ts';
import { maskSecrets } from '../util/secrets.ts';
import { suggest } from '../util/suggest.ts';
import { realPath } from '../util/system.ts';
import { count, listSome, toLf } from '../util/words.ts';
import { buildPolicy } from './build.ts';
import { commandLine, type InstallOptions, installTargetOf } from './install-options.ts';
import { type ExitStatus, print, printJson, stdoutPaint } from './io.ts';

type PullOptions = InstallOptions & { dryRun?: boolean };

/** A path is taken from the current folder if it leads into the Claude folder, and else from the Claude folder. */
function pathInFolder(dir: string, known: string[], given: string): string {
  const candidates = [
    relative(dir, resolve(given)),
    relative(realPath(dir), realPath(resolve(given))),
    relative(dir, resolve(dir, given)),
  ];
  const found = candidates
    .map(withSlashes)
    .find((path) => isContained(path) && (known.includes(path) || existsSync(join(dir, path))));
  if (found !== undefined) return found;
  if (candidates.includes(''))
    throw new UserError(`"${given}" names the whole Claude folder.`, 'To pull every edit, name no path.');
  const hint = suggest(
    given,
    known,
    'Name a file or folder inside it, such as agents/qa.md, or name none to pull every edit.',
  );
  throw new UserError(`${dir} has no "${given}".`, hint);
}

function diffOf({ path, before, after }: Step): string {
  const contentOf = (entry: Entry): string | Buffer | undefined => {
    if (entry.kind !== 'file') return undefined;
    const text = decodeText(entry.bytes);
    return text === undefined ? entry.bytes : toLf(text);
  };
  if (before.kind === 'file' && after.kind === 'file' && before.bytes.equals(after.bytes))
    return `${path}: mode ${before.mode.toString(8)} becomes ${after.mode.toString(8)}\n`;
  return unifiedDiff({ label: path, content: contentOf(before) }, { label: path, content: contentOf(after) });
}

function summaryOf(plan: PullPlan, failure: WriteFailure | undefined, dir: string, options: PullOptions): string[] {
  const { changes, refusals, steps, alsoChanged, ownEntries } = plan;
  if (failure !== undefined) return [`Cannot write ${failure.path}: ${failure.cause}. Nothing was changed.`];
  const [apply, pull] = [commandLine('apply', options), commandLine('pull', options)];
  const amount = `${count(changes.length, 'edit')} into ${count(steps.length, 'file')}`;
  const lines: string[] = [];
  if (changes.length > 0) lines.push(options.dryRun ? `Dry run: would pull ${amount}.` : `Pulled ${amount}.`);
  else lines.push(refusals.length > 0 ? 'Nothing was pulled.' : `${dir} has no edits to pull.`);
  if (alsoChanged.length > 0) lines.push(`That also changes ${listSome(alsoChanged, 5)}, from the same source.`);
  if (ownEntries > 0)
    lines.push(
      `Your own entries in the policy's lists of settings (${ownEntries}) stay yours. "${pull} ${SETTINGS}" adds them.`,
    );
  if (refusals.length > 0)
    lines.push(`What was not pulled is still installed. "${apply} --force" replaces it, after a backup.`);
  else if (changes.length > 0 && !options.dryRun)
    lines.push(`Run "${commandLine('gen', { ...options, dir: undefined })}" and "${apply}".`);
  return lines;
}

function formatPlan({ changes, refusals, steps, widenings }: PullPlan): string[] {
  const paint = stdoutPaint();
  const line = (path: string, text: string): string =>
    `  ${paint.bold(printable(path))}: ${printable(maskSecrets(text))}`;
  const pulled = Array.from(
    groupBy(changes, ({ path }) => path),
    ([path, group]) => line(path, group.map(({ summary }) => summary).join(', ')),
  );
  const left = refusals.map(({ path, message }) => line(path, message));
  return [
    ...(pulled.length > 0 ? [[paint.yellow('edits'), ...pulled].join('\n')] : []),
    ...steps.map((step) => paintDiff(diffOf(step).trimEnd(), paint)),
    ...(widenings.length > 0 ? [formatChanges(widenings, '', paint)] : []),
    ...(left.length > 0 ? [[paint.red('not pulled'), ...left].join('\n')] : []),
  ];
}

export async function run(given: Omit<PullOptions, 'target'>, args: string[]): Promise<ExitStatus> {
  const options: PullOptions = { ...given, target: 'claude' };
  const build = buildPolicy(options);
  if (build === undefined) return 2;
  const target = installTargetOf(build, options);
  const { dir } = target;
  if (!existsSync(dir))
    throw new UserError(`${dir} does not exist.`, 'Run "bylaw apply" first, or pass another --dir.');
  const known = unique(target.files.flatMap(({ path }) => [...parentsOf(path), path]));
  const plan = planPull(
    build,
    target,
    args.map((path) => pathInFolder(dir, known, path)),
  );
  const failure = options.dryRun ? undefined : await writePull(build, target, plan);
  if (options.json) {
    printJson({
      dir,
      pulled: plan.changes.map(({ path, summary }) => ({ path, summary })),
      notPulled: plan.refusals.map((refusal) => ({ ...refusal, message: maskSecrets(refusal.message) })),
      sources: plan.steps.map((step) => ({ path: step.path, diff: diffOf(step) })),
      alsoChanged: plan.alsoChanged,
      widenings: plan.widenings.map(({ message, file, line }) => ({ message, file, line })),
      failure,
    });
  } else {
    print([...formatPlan(plan), printable(summaryOf(plan, failure, dir, options).join('\n'))].join('\n\n'));
  }
  return failure === undefined && plan.refusals.length === 0 ? 0 : 1;
}
