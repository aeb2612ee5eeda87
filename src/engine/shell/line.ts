// Matches the commands of a line against rules.
import type { CommandRule, Condition, FileUse, JudgeLine, LineCoverage, LineOptions } from '../../model/shell-line.ts';
import type { PatternWord } from '../../model/tool-rules/command-pattern.ts';
import { type Arg, inList, literalArg, trustedName } from './arg.ts';
import { type Command, type ParsedLine, type Parser, readCommands } from './commands.ts';
import { namedFiles } from './files.ts';
import { excerpt, LIMITS } from './limits.ts';
import { matchesLoosely, matchesOtherWords, matchesStrictly, patternWords } from './match.ts';
import { filesAt } from './named-files.ts';
import { START } from './places.ts';
import type * as readers from './readers.ts';
import { hasLiteralWords, roughCommands, roughStarts, roughWords } from './rough.ts';
import { isSandboxed, namesSandbox } from './sandbox.ts';
import { targetsOf } from './targets.ts';

/** The parts that are loaded only when a line or a rule needs them. */
export type Parts = { parser(): Parser; readers(): typeof readers };

type PatternRule = CommandRule & { kind: 'command'; words: readonly PatternWord[] };

type Rule = Exclude<CommandRule, { kind: 'command' }> | PatternRule;

type Context = LineOptions & { parts: Parts; tools: Rule[]; except: Rule[] };

/** Each rule of a call asks about the same line, so the last one is kept. */
export function lineJudge(parts: Parts): JudgeLine {
  let last: { line: string; wrappers?: string[]; parsed: ParsedLine } | undefined;
  const read = (line: string, wrappers: string[] | undefined): ParsedLine => {
    if (last?.line !== line || last.wrappers !== wrappers) {
      last = { line, wrappers, parsed: readCommands(line, parts.parser, wrappers) };
    }
    return last.parsed;
  };
  return (line, tools, except, options = {}) => {
    if ((tools.length === 0 && !options.fileRule) || except.some((rule) => rule.kind === 'any'))
      return { kind: 'open' };
    const whole = tools.findIndex((rule) => rule.kind === 'any');
    if (whole >= 0 && except.length === 0) return { kind: 'covered', command: excerpt(line), rule: whole };
    const parsed = options.isPowerShell ? POWERSHELL : read(line, options.settings?.wrappers);
    // The spread comes last, since Node 20 is slow to add fields after one.
    return judge(line, parsed, { parts, tools: tools.map(withWords), except: except.map(withWords), ...options });
  };
}

const POWERSHELL: ParsedLine = {
  commands: [],
  advice: 'PowerShell text cannot be judged. Use the Bash tool instead.',
  hasStopped: true,
};

function withWords(rule: CommandRule): Rule {
  return rule.kind === 'command' ? { ...rule, words: patternWords(rule.pattern) } : rule;
}

function judge(line: string, { commands, advice, hasStopped }: ParsedLine, context: Context): LineCoverage {
  const { tools, onSite } = context;
  const guessed = hasStopped && context.fileRule ? roughCommands(line, context.isPowerShell === true) : [];
  const possible =
    advice !== undefined && tools.some(hasCondition)
      ? roughStarts(line, tools.filter(hasCondition).map(programOf))
      : [];
  if (hasTooManyPaths([...commands, ...guessed, ...possible], context)) {
    return { kind: 'unknown', advice: 'The line names too many files and folders. Split it.', rule: 0 };
  }
  let found: LineCoverage | undefined;
  const matched = new Map<Command | undefined, number>();
  for (const command of commands) {
    const own = command.hasUnknownName ? -1 : tools.findIndex((rule) => covers(rule, command, context));
    // What `find -exec` starts is part of what a rule on `find` covers.
    const rule = own >= 0 ? own : matched.get(command.parent);
    if (rule !== undefined) matched.set(command, rule);
    if (rule !== undefined && !command.isUnreadable && !isLetThrough(command, context)) {
      const matching = tools[own];
      const detail =
        matching && hasCondition(matching) ? matching.condition(targetsOf(command)) : whyNotExcepted(command, context);
      found ??= { kind: 'covered', command: excerpt(command.text), rule, ...(detail && { detail }) };
      reportPlaces(command, context);
    }
    const byFile = fileCoverage(command, context);
    found ??= byFile;
    if (found && !onSite) return found;
  }
  if (advice === undefined) return found ?? { kind: 'open' };

  const unreadable = commands.filter((command) => command.isUnreadable && !isSandboxed(command, context));
  if (unreadable.length === 0 && !hasStopped) return found ?? { kind: 'open' };
  const words = roughWords(line);
  const mayCover = (rule: Rule): boolean => {
    if (rule.kind === 'sandboxed') return line.includes('sandboxed');
    if (rule.kind !== 'command') return true;
    if (unreadable.some((command) => command.hasUnknownName && mayBeNamedBy(rule, command))) return true;
    if (!rule.condition) return hasLiteralWords(rule.words, words);
    return possible.some((command) => covers(rule, command, context));
  };
  const whole = tools.findIndex(({ kind }) => kind === 'any');
  const rule = whole >= 0 ? whole : tools.findIndex(mayCover);
  if (rule >= 0) {
    found ??= { kind: 'unknown', advice, rule };
    for (const command of unreadable) reportPlaces(command, context);
    if (hasStopped) onSite?.({ path: START.folder, switches: [] });
  }
  for (const command of guessed) {
    const byFile = fileCoverage({ ...command, unsafeReason: advice }, context);
    found ??= byFile;
  }
  return found ?? { kind: 'open' };
}

function hasCondition(rule: Rule): rule is PatternRule & { condition: Condition } {
  return rule.kind === 'command' && rule.condition !== undefined;
}

function programOf({ words: [first] }: PatternRule): string {
  return typeof first === 'object' ? first.join('') : '';
}

/** For a command whose name comes from an expansion. */
function mayBeNamedBy(rule: PatternRule, command: Command): boolean {
  const args = command.forms.at(-1)?.args ?? [];
  const forms = [{ args: [literalArg(programOf(rule)), ...args.slice(1)], exceptable: false }];
  return matchesOtherWords(rule.words, args) && meetsCondition(rule, { ...command, forms });
}

function matchesWords({ words }: PatternRule, { forms }: Command): boolean {
  return forms.some(({ args }) => matchesLoosely(words, args));
}

function meetsCondition({ condition }: PatternRule, command: Command): boolean {
  return !condition || condition(targetsOf(command)) !== undefined;
}

/** The words of a command, without its wrappers, if it surely is the one that the pattern names. */
export function surelyMatchedArgs(pattern: string, { forms }: Command): Arg[] | undefined {
  return forms.find(({ args }) => matchesStrictly(patternWords(pattern), args))?.args;
}

function hasTooManyPaths(commands: readonly Command[], { tools, except, fileRule, onSite }: Context): boolean {
  const conditional = [...tools, ...except].filter(hasCondition);
  let names = 0;
  for (const command of commands) {
    const hasTargets = conditional.some((rule) => matchesWords(rule, command));
    for (const { path } of fileRule || hasTargets ? filesOf(command) : []) names += path.split('/').length;
    for (const { folder } of onSite || hasTargets ? command.places : []) names += folder.split('/').length - 1;
    if (names > LIMITS.pathNames) return true;
  }
  return false;
}

function reportPlaces({ places }: Command, { onSite }: Context): void {
  for (const { folder, switches } of places) onSite?.({ path: folder, switches });
}

/** A command's files are the same for every rule. */
const knownFiles = new WeakMap<Command, FileUse[]>();

function filesOf(command: Command): FileUse[] {
  const { redirected = [], places, forms } = command;
  const files = knownFiles.get(command) ?? [...redirected, ...filesAt(places, namedFiles(forms.at(-1)?.args ?? []))];
  knownFiles.set(command, files);
  return files;
}

function fileCoverage(command: Command, context: Context): LineCoverage | undefined {
  const { fileRule, onSite } = context;
  if (!fileRule) return undefined;
  let found: LineCoverage | undefined;
  for (const file of filesOf(command)) {
    const rule = fileRule(file);
    if (rule === undefined) continue;
    // The shell that starts the command opens the files of its redirections.
    if (isSandboxed(command.redirected?.includes(file) ? command.parent : command, context)) continue;
    if (!found && command.forms.length > 0 && isExcepted(command, context)) return undefined;
    const detail = `it ${file.access === 'read' ? 'reads' : 'changes'} ${excerpt(file.word)}`;
    found ??= { kind: 'covered', command: excerpt(command.text), rule, detail, file };
    if (!onSite) break;
    onSite(file);
  }
  return found;
}

function covers(rule: Rule, command: Command, context: Context): boolean {
  if (rule.kind === 'command') return matchesWords(rule, command) && meetsCondition(rule, command);
  if (rule.kind === 'sandboxed') return namesSandbox(command);
  return rule.kind === 'any' || onlyReads(rule, command.forms.at(-1)?.args, context);
}

function onlyReads(rule: Rule, args: readonly Arg[] | undefined, { parts, settings }: Context): boolean {
  if (rule.kind !== 'inspect' || !args) return false;
  if (rule.forge) return parts.readers().whyNotForgeRead(args) === undefined;
  if (settings?.readers.some((pattern) => matchesStrictly(patternWords(pattern), args))) return true;
  return parts.readers().whyNotReadOnly(args) === undefined;
}

function isLetThrough(command: Command, context: Context): boolean {
  return isSandboxed(command, context) || isExcepted(command, context);
}

function isExcepted(command: Command, context: Context): boolean {
  const { unsafeReason, opaqueReason, onlyRunsScripts, forms } = command;
  const { except, settings } = context;
  if (unsafeReason || except.length === 0) return false;
  if (onlyRunsScripts || forms.length === 0) return true;
  const isNamed = (words: readonly PatternWord[]): boolean =>
    forms.some(({ args, exceptable }) => exceptable && matchesStrictly(words, args));
  return except.some((rule) => {
    // An expansion could be any branch or file.
    if (hasCondition(rule) && forms.at(-1)?.args.some(({ kind }) => kind === 'expanded')) return false;
    if (rule.kind === 'command') return isNamed(rule.words) && meetsCondition(rule, command);
    // A reader of the user's may name a wrapper, as `uv run mypy *` does.
    if (rule.kind === 'inspect' && !rule.forge && settings?.readers.map(patternWords).some(isNamed)) return true;
    return !opaqueReason && onlyReads(rule, forms.at(-1)?.args, context);
  });
}

function whyNotExcepted(
  { unsafeReason, opaqueReason, forms }: Command,
  { except, parts, settings }: Context,
): string | undefined {
  if (except.length === 0) return undefined;
  const args = forms.at(-1)?.args;
  if (unsafeReason || opaqueReason || !args?.[0]) return unsafeReason ?? opaqueReason;
  const name = trustedName(args[0]);
  const groups = except.filter((rule) => rule.kind === 'inspect');
  if (groups.some(({ forge }) => forge) && inList(parts.readers().FORGE_PROGRAMS, name)) {
    return parts.readers().whyNotForgeRead(args);
  }
  const inspects = groups.some(({ forge }) => !forge);
  const patterns = except.flatMap((rule) => (rule.kind === 'command' && !rule.condition ? [rule.pattern] : []));
  const nearest = [...patterns, ...((inspects && settings?.readers) || [])].filter((text) =>
    text.startsWith(`${name} `),
  );
  if (nearest.length > 0) return `of ${excerpt(name)}, this passes: ${nearest.slice(0, 3).join(', ')}`;
  return inspects ? parts.readers().whyNotReadOnly(args) : undefined;
}
