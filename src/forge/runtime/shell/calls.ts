// The calls that a finished Bash line made, for a transition whose `after` is a `Bash(...)` rule.
import { join, resolve } from 'node:path';
import { loadBundle } from '../../../engine/machine/bundles.ts';
import { isObject, type JsonObject } from '../../../util/data.ts';
import type { LabelTransition } from '../../schema.ts';
import { siteOf } from '../address.ts';
import { backgroundError, type LabelCall } from '../call.ts';
import { patternWords, SHELL_BUNDLE } from '../config.ts';
import { ForgeError } from '../errors.ts';
import { type IssueRef, issueRefOf, LINK_PATHS } from '../issue-ref.ts';
import { reportsFailure } from '../result.ts';
import type { MatchedCommand } from './bundle.ts';
import { checkoutRepository, namedRepository } from './repository.ts';

interface FinishedLine {
  text: string;
  cwd: string;
  response: JsonObject;
  isBackground: boolean;
  /** The link that gh and tea print on a line of its own. tea first repeats the description, so the last one counts. */
  link: string | undefined;
}

function outputLines({ stdout, stderr }: JsonObject): string[] {
  return [stdout, stderr].flatMap((text) => (typeof text === 'string' ? text.split(/\r?\n/) : []));
}

function numberIn({ target }: MatchedCommand): string | undefined {
  return /^#?(\d+)$/.exec(target ?? '')?.[1];
}

function linkOf(
  commands: readonly MatchedCommand[],
  response: JsonObject,
  { about }: LabelTransition,
): string | undefined {
  const [command, ...more] = commands;
  // With several commands, nothing says whose link it is.
  if (command === undefined || more.length > 0) return undefined;
  const given = numberIn(command);
  return outputLines(response).findLast((line) => {
    const linked = /^https?:\/\/\S+$/.test(line) ? LINK_PATHS[about].exec(line)?.[3] : undefined;
    return linked !== undefined && (given === undefined || given === linked);
  });
}

function checkSuccess(command: MatchedCommand, { response, isBackground, link }: FinishedLine): void {
  if (isBackground) throw backgroundError();
  // Claude Code counts some exit statuses as a success, such as grep's 1, and then says how it read them.
  const exitedWithZero = response.interrupted !== true && response.returnCodeInterpretation === undefined;
  if (command.decidesStatus && exitedWithZero) return;
  // Only the link to something new, a comment too, shows a success. tea indents the text that it repeats.
  const isNew = link !== undefined && (command.target === undefined || link.includes('#'));
  const texts = outputLines(response).filter((line) => !line.startsWith(' '));
  if (isNew && !reportsFailure({ objects: [], texts })) return;
  throw new ForgeError(
    'The line does not show whether the command succeeded. Next time run it alone, or with only && after it.',
  );
}

function refOf(command: MatchedCommand, line: FinishedLine, transition: LabelTransition, api: string): IssueRef {
  const { repo, target, branch, folder } = command;
  const link = target?.includes('://') ? target : line.link;
  const number = numberIn(command);
  const input = { number, branch, repo: repo ? namedRepository(repo, api) : undefined };
  if (link !== undefined) {
    if (!repo && siteOf(link) !== siteOf(api)) throw new ForgeError("The command's link leads to another forge.");
  } else if (number === undefined && !branch) {
    throw new ForgeError('Neither the command nor its output gives a number. Write the number out in the command.');
  } else if (!repo) {
    const isChosenElsewhere = repo === null || line.text.includes('GH_REPO') || Boolean(process.env.GH_REPO);
    const checkout = isChosenElsewhere || folder === undefined ? undefined : resolve(line.cwd, folder);
    input.repo = checkoutRepository(checkout, api);
  }
  return issueRefOf(input, { objects: [], texts: link === undefined ? [] : [link] }, transition, api);
}

/** Throws a ForgeError for a line that may contain the command, and cannot be judged. */
export function shellCalls(transition: LabelTransition, pattern: string, payload: JsonObject): LabelCall[] {
  const input = isObject(payload.tool_input) ? payload.tool_input : {};
  const response = isObject(payload.tool_response) ? payload.tool_response : {};
  const text = typeof input.command === 'string' ? input.command : '';
  if (!patternWords(pattern).every((word) => text.includes(word))) return [];
  const { matchLine } = loadBundle<typeof import('./bundle.ts')>(join(__dirname, SHELL_BUNDLE));
  const match = matchLine(text, pattern);
  if ('advice' in match) throw new ForgeError(`The line cannot be judged. ${match.advice}`);

  const line: FinishedLine = {
    text,
    cwd: String(payload.cwd),
    response,
    isBackground: input.run_in_background === true || response.backgroundTaskId !== undefined,
    link: linkOf(match.commands, response, transition),
  };
  return match.commands.map((command) => ({
    body: command.body ?? undefined,
    withoutBody: 'the hook cannot see the text. Write it out in the command, not in a file or a variable.',
    checkSuccess: () => checkSuccess(command, line),
    refOn: (api) => refOf(command, line, transition, api),
  }));
}
