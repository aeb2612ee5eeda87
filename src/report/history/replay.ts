import { mostFirst, totalOf } from '../../history/counts.ts';
import type { Replay } from '../../history/replay/index.ts';
import type { Doubt } from '../../history/replay/judge.ts';
import type { Group } from '../../history/replay/tally.ts';
import { groupBy } from '../../util/data.ts';
import { oneLine } from '../../util/escape.ts';
import { listSome, listWords, shorten } from '../../util/words.ts';
import { formatTable, type Paint, paintOutcome } from '../terminal.ts';
import { amount, amountOf, formatUnreadable, ruleText } from './parts.ts';

const MAX_EXAMPLES = 3;
const EXAMPLE_WIDTH = 110;

/** What was replayed, for the report. */
export interface ReplaySubject {
  paths: readonly string[];
  /** The git ref of the older policy. */
  against?: string;
  since?: string;
}

function headline(replay: Replay, { against }: ReplaySubject, paint: Paint): string {
  const { calls, sessions, verdicts, stoppedCommands, unjudged } = replay;
  const { deny, ask, warn, allow } = verdicts;
  const ofAll = (part: number): string => `${amount(part)} of ${amountOf(calls, 'call')}`;
  const answer =
    against === undefined
      ? `${ofAll(deny + ask)} would be stopped`
      : `${ofAll(deny + ask + warn + allow)} would get another verdict than at ${oneLine(against)}`;
  const parts: [number, string][] = [
    [deny, 'denied'],
    [ask, 'put to the user'],
  ];
  if (against !== undefined) parts.push([warn, 'warned of'], [allow, 'allowed']);
  const detail = parts.filter(([part]) => part > 0).map(([part, text]) => `${amount(part)} ${text}`);
  const lines = [
    `${paint.bold(answer)}, in ${amountOf(sessions, 'session')}${detail.length > 0 ? `: ${listWords(detail)}` : ''}.`,
  ];
  if (against === undefined && warn > 0) lines.push(`${amountOf(warn, 'call')} would run with a warning.`);
  if (stoppedCommands > 0) lines.push(`${amountOf(stoppedCommands, 'typed command')} would be stopped.`);
  if (unjudged > 0) lines.push(paint.yellow(`${amountOf(unjudged, 'call')} could not be judged.`));
  return lines.join('\n');
}

interface Titled extends Group {
  title: string;
}

/** One of each tool first. */
function examplesOf(groups: readonly Group[]): string[] {
  const ranked = groups.flatMap(({ tool, examples }) =>
    (examples.length > 0 ? examples : ['']).map((example, rank) => ({ rank, text: `${tool} ${example}`.trimEnd() })),
  );
  return ranked
    .sort((left, right) => left.rank - right.rank)
    .slice(0, MAX_EXAMPLES)
    .map(({ text }) => shorten(text, EXAMPLE_WIDTH));
}

/** A paragraph for each agent, with its rules by their counts. */
function agentParagraphs({ stopped, allowed }: Replay, paint: Paint): string[] {
  const titled: Titled[] = [
    ...stopped.map((group) => {
      const was = group.was === undefined ? '' : ` (was ${group.was})`;
      return { ...group, title: `${paintOutcome(group.effect, paint)}${was}  ${ruleText(group.by)}` };
    }),
    ...allowed.map((group) => ({
      ...group,
      title: `${paintOutcome('allow', paint)} (was ${group.effect})  ${ruleText(group.by)}`,
    })),
  ];
  const byCount = (groups: Titled[], key: 'agent' | 'title'): { name: string; count: number; own: Titled[] }[] =>
    mostFirst([...groupBy(groups, (group) => group[key])].map(([name, own]) => ({ name, own, count: totalOf(own) })));
  const width = amount(totalOf(titled)).length + 2;
  return byCount(titled, 'agent').map((agent) => {
    const rules = byCount(agent.own, 'title').flatMap(({ name, count, own }) => [
      `${amount(count).padStart(width)}  ${name}`,
      ...examplesOf(own).map((example) => `${' '.repeat(width + 4)}${paint.dim(example)}`),
    ]);
    return [paint.bold(agent.name), ...rules].join('\n');
  });
}

function doubtText({ cause, detail = '' }: Doubt): string {
  switch (cause) {
    case 'check':
      return `the check ${detail} decides, and a transcript has no reliable branch and no script's answer`;
    case 'caller':
      return 'the transcript does not say which agent made the call, and the verdict depends on that';
    case 'folder':
      return 'the transcript names no folder of this system, and the verdict depends on a path';
    case 'failure':
      return `judging failed: ${detail}`;
  }
}

function unjudgedParagraph({ doubts }: Replay, paint: Paint): string[] {
  if (doubts.length === 0) return [];
  const width = amount(doubts[0]?.count ?? 0).length + 2;
  const lines = doubts.map((doubt) => `${amount(doubt.count).padStart(width)}  ${oneLine(doubtText(doubt))}`);
  return [[paint.bold('Not judged'), ...lines].join('\n')];
}

function unusedParagraph({ unused, idle }: Replay, paint: Paint): string[] {
  const rows = [...groupBy(unused, ({ agent }) => agent)].map(([agent, own]) => [
    `  ${oneLine(agent)}`,
    idle.includes(agent) ? paint.dim('(made no call)') : own.map(({ capability }) => capability).join(', '),
  ]);
  return rows.length === 0 ? [] : [`${paint.bold('Held and never used')}\n${formatTable(rows)}`];
}

function nothingFound({ files }: Replay, { paths, since }: ReplaySubject): string {
  const where = `${listSome(paths, 3)}${since === undefined ? '' : ` since ${since}`}`;
  if (files === 0) return oneLine(`No transcripts in ${where}, so there is nothing to replay.`);
  return oneLine(`No calls to replay in ${amountOf(files, 'file')} of ${where}.`);
}

export function formatReplay(replay: Replay, subject: ReplaySubject, paint: Paint): string {
  const { sessions, otherSessions, unreadable } = replay;
  const paragraphs =
    sessions === 0
      ? [nothingFound(replay, subject)]
      : [
          headline(replay, subject, paint),
          ...agentParagraphs(replay, paint),
          ...unjudgedParagraph(replay, paint),
          ...(subject.against === undefined ? unusedParagraph(replay, paint) : []),
        ];
  if (otherSessions > 0) {
    const left = amountOf(otherSessions, 'session');
    paragraphs.push(
      `Left out ${left} of other projects, where this policy does not apply. Name a path to judge all that it contains.`,
    );
  }
  if (unreadable.count > 0) paragraphs.push(formatUnreadable(unreadable));
  return paragraphs.join('\n\n');
}
