import { type Arg, entry, listed, trustedName } from '../arg.ts';
import { readFind } from '../find.ts';
import { excerpt } from '../limits.ts';
import { abbreviated, findOption, optionsIn, type ParsedOptions, parseOptions } from '../options.ts';
import { awkOnlyReads, sedOnlyReads } from './languages.ts';
import { ALWAYS_READING, type ListedReader, READERS, type ScreenedReader } from './programs.ts';

/** Why a command is not in `group:inspect`, or nothing if it is. What `find -exec` starts is judged apart. */
export function inspectProblem([program, ...args]: readonly Arg[]): string | undefined {
  const name = program ? trustedName(program) : '';
  if (listed(ALWAYS_READING, name)) return undefined;
  if (name === 'find') {
    const { doubt } = readFind(args);
    return doubt && (doubt.kind === 'literal' ? optionProblem(name, doubt.text) : expansionProblem(name, doubt));
  }
  for (let length = Math.min(args.length, 2); length >= 0; length--) {
    const words = [name, ...args.slice(0, length).map((arg) => arg.text)];
    const key = words.join(' ');
    const reader = words.some((word) => word.includes(' ')) ? undefined : entry(READERS, key);
    if (!reader) continue;
    const rest = args.slice(length);
    return 'refuse' in reader ? screenedProblem(key, reader, rest) : listedProblem(key, reader, rest);
  }
  return notReading(name);
}

function notReading(command: string): string {
  return `${excerpt(command)} is not one of the commands that only read`;
}

function optionProblem(name: string, option: string): string {
  return `${name} ${excerpt(option)} is not known to only read`;
}

function expansionProblem(name: string, arg: Arg): string {
  const advice =
    arg.kind === 'glob'
      ? 'quote it, or start it with ./'
      : 'find its value first and write that out, or for a path write "./$name"';
  return `${excerpt(arg.source)} could give ${name} an option that writes; ${advice}`;
}

function screenedProblem(name: string, reader: ScreenedReader, args: readonly Arg[]): string | undefined {
  // After an option that is not listed, the next word may be its value, even if that word is `--`.
  let next: 'word' | 'value' | 'either' = 'word';
  for (const arg of args) {
    if (next === 'value' ? arg.several : arg.wild) return expansionProblem(name, arg);
    if (next === 'word' && arg.text === '--' && reader.endsAtDashes) return undefined;
    if (next === 'value' || !arg.text.startsWith('-')) {
      next = 'word';
      continue;
    }
    const options = optionsIn(arg, reader);
    const refused = options.find(
      (option) => listed(reader.refuse, option.name) || (!option.known && abbreviated(reader.refuse, option.name)),
    );
    if (refused) return `${name} ${refused.name} can write or execute`;
    const last = options.at(-1);
    if (last?.value) next = 'word';
    else if (!options.every((option) => option.known)) next = 'either';
    else if (last && listed(reader.valued, last.name)) next = next === 'word' ? 'value' : 'either';
    else next = 'word';
  }
  return undefined;
}

function listedProblem(name: string, reader: ListedReader, args: readonly Arg[]): string | undefined {
  if (name === 'git' && args[0] && !args[0].text.startsWith('-')) return notReading(`git ${args[0].source}`);
  const parsed = parseOptions(args, reader);
  const unknown = parsed.options.find((option) => !option.known);
  if (parsed.doubt) return expansionProblem(name, parsed.doubt);
  if (unknown) return optionProblem(name, unknown.name);
  if (
    name === 'set' &&
    parsed.options.some(({ value }) => value && !listed('pipefail errexit nounset xtrace', value.text))
  ) {
    return optionProblem(name, '-o');
  }
  if (reader.language) return languageProblem(reader.language, parsed);
  if (findOption(parsed, reader.listing)) return undefined;
  const { operands: most = Number.POSITIVE_INFINITY, operand: shape } = reader;
  const extra = parsed.operands.find(
    (arg, at) => at >= most || (arg.several && reader.operands !== undefined) || shape?.test(arg.text) === false,
  );
  return extra && `${name} may write when it is given ${excerpt(extra.source)}`;
}

function languageProblem(language: 'sed' | 'awk', { options, operands }: ParsedOptions): string | undefined {
  const expressions = language === 'sed' ? options.filter((option) => option.value) : [];
  // BSD sed takes its first operand as the script even if -e follows.
  const first = expressions[0]?.afterOperand === false ? [] : operands.slice(0, 1);
  const scripts = [...first, ...expressions.flatMap((option) => option.value ?? [])];
  const onlyReads = language === 'sed' ? sedOnlyReads : awkOnlyReads;
  const unsafe = scripts.find((script) => script.kind !== 'literal' || !onlyReads(script.text));
  return unsafe && `the ${language} program ${excerpt(unsafe.source)} is not known to only read`;
}
