// Decides whether a command is in `group:inspect`, that is, whether it only reads.
import { getOwn } from '../../util/data.ts';
import { type Arg, inList, literalArg, trustedName, UNKNOWN_TEXT } from './arg.ts';
import { readFind } from './find.ts';
import { excerpt } from './limits.ts';
import { abbreviated, findOption, optionsIn, type ParsedOptions, parseOptions } from './options.ts';
import type { AllowList, DenyList } from './program.ts';
import { ALWAYS_READ_ONLY, READ_ONLY_BY_OPTIONS, VERSION_OPTIONS } from './program-lists.ts';
import { sedOnlyReads } from './sed.ts';

/** Why a command is not in `group:inspect`, or nothing if it is. What `find -exec` starts is judged separately. */
export function whyNotReadOnly([program, ...args]: readonly Arg[]): string | undefined {
  const name = program ? trustedName(program) : '';
  if (inList(ALWAYS_READ_ONLY, name)) return undefined;
  if (asksForVersion(name, args)) return undefined;
  if (name === 'find') {
    const { unsafe } = readFind(args);
    return unsafe && (unsafe.kind === 'literal' ? unknownOption(name, unsafe.text) : unsafeExpansion(name, unsafe));
  }
  for (let length = Math.min(args.length, 2); length >= 0; length--) {
    const words = [name, ...args.slice(0, length).map((arg) => arg.text)];
    const key = words.join(' ');
    const syntax = words.some((word) => word.includes(' ')) ? undefined : getOwn(READ_ONLY_BY_OPTIONS, key);
    if (!syntax) continue;
    const rest = args.slice(length);
    return 'deny' in syntax ? checkDenyList(key, syntax, rest) : checkAllowList(key, syntax, rest);
  }
  return unknownCommand(name, args[0]);
}

function asksForVersion(name: string, args: readonly Arg[]): boolean {
  const option = args.length === 1 ? args[0]?.text : undefined;
  if (option === undefined || !option.startsWith('-')) return false;
  if (option === '--version' && Object.hasOwn(READ_ONLY_BY_OPTIONS, name)) return true;
  const program = name.startsWith('python3.') ? name.replace(/\.\d+$/, '') : name;
  return inList(getOwn(VERSION_OPTIONS, program), option);
}

/** For what agents often try in order to read: the nearest thing that passes. */
const INSTEAD: readonly [string, string][] = [
  ['python python3 node perl ruby', 'jq, grep, sed -n and awk do'],
  ['less more bat vi vim', 'cat, head and sed -n do'],
  ['git', 'git status, log, diff, show and blame do'],
  ['fd', 'find does'],
  ['ag ack', 'grep and rg do'],
  ['tee', 'leave it out'],
];

function unknownCommand(name: string, subcommand: Arg | undefined): string {
  const subcommands = Object.keys(READ_ONLY_BY_OPTIONS).filter((key) => key.startsWith(`${name} `));
  const instead = INSTEAD.find(([names]) => inList(names, name))?.[1];
  const hasSubcommand = subcommands.length > 0 && subcommand !== undefined && !subcommand.text.startsWith('-');
  const command = hasSubcommand ? `${name} ${subcommand.source}` : name;
  const nearest = instead ?? (subcommands.length > 0 ? `${subcommands.join(', ')} do` : undefined);
  return `${excerpt(command)} is not one of the commands that only read${nearest ? `; ${nearest}` : ''}`;
}

function unknownOption(name: string, option: string): string {
  return `${name} ${excerpt(option)} is not known to only read; leave it out`;
}

function unsafeExpansion(name: string, arg: Arg): string {
  const advice =
    arg.kind === 'glob'
      ? 'quote it, or start it with ./'
      : 'find its value first and write that out, or put it in double quotes after other text, as in "./$name"';
  return `${excerpt(arg.source)} could give ${name} an option that writes; ${advice}`;
}

function checkDenyList(name: string, syntax: DenyList, args: readonly Arg[]): string | undefined {
  // After an option that is not listed, the next word may be its value, even if that word is `--`.
  let next: 'word' | 'value' | 'either' = 'word';
  for (const arg of args) {
    if (next === 'value' ? arg.maySplit : arg.mayBeOption) return unsafeExpansion(name, arg);
    if (next === 'word' && arg.text === '--' && syntax.endsAtDashes) return undefined;
    if (next === 'value' || !arg.text.startsWith('-')) {
      // A word that may split may also vanish, and leave the next one as the value.
      if (!arg.maySplit) next = 'word';
      continue;
    }
    const options = optionsIn(arg, syntax);
    const denied = options.find(
      (option) => inList(syntax.deny, option.name) || (!option.known && abbreviated(syntax.deny, option.name)),
    );
    if (denied) return `${name} ${denied.name} can write or execute`;
    const last = options.at(-1);
    if (last?.value) next = 'word';
    else if (!options.every((option) => option.known)) next = 'either';
    else if (last && inList(syntax.valued, last.name)) next = next === 'word' ? 'value' : 'either';
    else next = 'word';
  }
  return undefined;
}

function checkAllowList(name: string, syntax: AllowList, args: readonly Arg[]): string | undefined {
  if (name === 'git' && args[0] && !args[0].text.startsWith('-')) return unknownCommand(name, args[0]);
  if (syntax.singleDash !== undefined) {
    const other = args.find(
      (arg) => arg.mayBeOption || (arg.text.startsWith('-') && !inList(syntax.singleDash, arg.text)),
    );
    return other && (other.kind === 'literal' ? unknownOption(name, other.text) : unsafeExpansion(name, other));
  }
  const parsed = parseOptions(syntax.language === 'sed' ? args.map(withSomeNumber) : args, syntax);
  const unknown = parsed.options.find((option) => !option.known);
  if (parsed.ambiguous) return unsafeExpansion(name, parsed.ambiguous);
  if (unknown) return unknownOption(name, unknown.name);
  if (
    name === 'set' &&
    parsed.options.some(({ value }) => value && !inList('pipefail errexit nounset xtrace', value.text))
  ) {
    return unknownOption(name, '-o');
  }
  if (syntax.language) return checkScripts(syntax.language, parsed);
  if (findOption(parsed, syntax.listing)) return undefined;
  const limit = syntax.operands ?? Number.POSITIVE_INFINITY;
  const shape = syntax.operand === undefined ? undefined : new RegExp(syntax.operand);
  const extra = parsed.operands.find(
    (arg, at) => at >= limit || (arg.maySplit && syntax.operands !== undefined) || shape?.test(arg.text) === false,
  );
  return extra && `${name} may write when it is given ${excerpt(extra.source)}`;
}

/** Any number does for a line number. A negative one makes an option that sed refuses. */
function withSomeNumber(arg: Arg): Arg {
  const isAddress = arg.hasOnlyNumbers && /^[\0\d,+$]+[pq]$/.test(arg.text);
  return isAddress ? literalArg(arg.text.replaceAll(UNKNOWN_TEXT, '1'), arg.source) : arg;
}

function checkScripts(language: 'sed' | 'awk', { options, operands }: ParsedOptions): string | undefined {
  const expressions = language === 'sed' ? options.filter((option) => option.value) : [];
  // BSD sed takes its first operand as the script even if -e follows.
  const first = expressions[0]?.afterOperand === false ? [] : operands.slice(0, 1);
  const scripts = [...first, ...expressions.flatMap((option) => option.value ?? [])];
  const onlyReads = language === 'sed' ? sedOnlyReads : awkOnlyReads;
  const unsafe = scripts.find((script) => script.kind !== 'literal' || !onlyReads(script.text));
  return unsafe && `the ${language} program ${excerpt(unsafe.source)} is not known to only read`;
}

/** Whether an awk program has no way to write or execute. Any `>` or `|` after a `print` counts as one. */
function awkOnlyReads(program: string): boolean {
  if (/\\\r?\n/.test(program)) return false;
  const code = withoutLiterals(program);
  if (/system|getline|extension|@/.test(code)) return false;
  const printAt = code.indexOf('print');
  return printAt < 0 || !/[>|]/.test(code.slice(printAt).replace(/\|\||>=/g, ''));
}

/**
 * Blanks strings and regexes, up to the first comment or slash that awks could read in two ways.
 * From there on a quote proves nothing, so all the rest counts as code.
 */
function withoutLiterals(program: string): string {
  const string = /"(?:\\.|[^"\\\n])*"/y;
  const regex = /\/(?:\\.|\[\^?[^[\]/\\^\n][^[\]/\\\n]*\]|[^[/\\\n])+\//y;
  let code = '';
  let previous = ';';
  for (let at = 0; at < program.length; ) {
    const char = program.charAt(at);
    if (char === '#' || (char === '/' && !'(,~!{};&|'.includes(previous))) return code + program.slice(at);
    if (char === '"' || char === '/') {
      const literal = char === '"' ? string : regex;
      literal.lastIndex = at;
      if (!literal.test(program)) return code + program.slice(at);
      code += '""';
      at = literal.lastIndex;
    } else {
      code += char;
      at++;
    }
    if (char.trim()) previous = char;
  }
  return code;
}
