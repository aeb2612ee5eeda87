import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { UserError } from '../diagnostics/user-error.ts';
import { userConfigDir } from '../engine/machine/home.ts';
import { replay } from '../history/replay/index.ts';
import type { Rules } from '../model/rules.ts';
import { formatReplay } from '../report/history/replay.ts';
import { printable } from '../report/terminal.ts';
import { listSome } from '../util/words.ts';
import { type Build, buildPolicy } from './build.ts';
import { type CommonOptions, type ExitStatus, print, printJson, stdoutPaint } from './io.ts';
import { policyAt } from './policy-at.ts';
import { parseSince } from './since.ts';

export interface ReplayOptions extends CommonOptions {
  since?: string;
  against?: string;
}

const CLEAR_LINE = '\r\u001b[K';

function progressLine(): (bytesRead: number, bytes: number) => void {
  let shown = -1;
  return (bytesRead, bytes) => {
    const percent = Math.floor((100 * bytesRead) / Math.max(bytes, 1));
    if (percent !== shown) process.stderr.write(`${CLEAR_LINE}Replaying ${Math.ceil(bytes / 1e6)} MB: ${percent}%`);
    shown = percent;
  };
}

function oldRules(build: Build, ref: string): { rules: Rules; unreadBases: string[] } {
  const { before, uncommittedBases } = policyAt(build, ref);
  if (before !== undefined) return { rules: before.rules, unreadBases: uncommittedBases };
  throw new UserError(
    `The policy at ${ref} does not compile without ${listSome(uncommittedBases)}, which cannot be read there.`,
    'Put that base back as it was, or name another commit.',
  );
}

export function run(options: ReplayOptions, given: string[]): ExitStatus {
  const since = parseSince(options.since);
  const missing = given.find((path) => !existsSync(path));
  if (missing !== undefined) {
    throw new UserError(
      `There is no file or folder "${missing}".`,
      "Name a transcript or a folder of them, or no path for those in Claude Code's folder.",
    );
  }
  const build = buildPolicy(options);
  if (build === undefined) return 2;
  const { rules, source } = build;
  const paths = given.length > 0 ? given : [join(userConfigDir(), 'projects')];
  const old = options.against === undefined ? undefined : oldRules(build, options.against);
  const showsProgress = process.stderr.isTTY && process.env.TERM !== 'dumb';
  const result = replay({
    rules,
    against: old?.rules,
    paths: paths.filter((path) => existsSync(path)),
    since,
    within: given.length === 0 && rules.scope === 'project' ? source.dir : undefined,
    onProgress: showsProgress ? progressLine() : undefined,
  });
  if (showsProgress) process.stderr.write(CLEAR_LINE);
  if (options.json) {
    const { sessions, otherSessions, calls, verdicts, unreadable, unjudged, doubts, stopped, allowed, unused } = result;
    printJson({
      sessions,
      otherSessions,
      calls,
      verdicts,
      unreadable: unreadable.count,
      unjudged,
      stopped,
      allowed,
      unused,
      doubts,
      problems: unreadable.first,
      unreadBases: old?.unreadBases,
    });
  } else {
    print(formatReplay(result, { paths, against: options.against, since: options.since }, stdoutPaint()));
    for (const name of old?.unreadBases ?? []) {
      const note = `The base ${name} cannot be read at ${options.against}, so it may have stopped more calls than this shows.`;
      print(`\n${stdoutPaint().yellow(printable(note))}`);
    }
  }
  return 0;
}
