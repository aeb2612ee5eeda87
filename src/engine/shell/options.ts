import { type Arg, inList } from './arg.ts';

/** A program's options, as lists of names with their dashes. */
export type OptionSyntax = {
  /** Options without a value. */
  flags?: string;
  /** Options whose value is attached or is the next word. */
  valued?: string;
  /** Options whose value, if they have one, is attached. */
  attached?: string;
  /** The first operand ends the options. */
  inOrder?: boolean;
  /** Options whose value ends the options. */
  final?: string;
  /** An abbreviation stands for the option with a value that it begins. */
  abbreviates?: boolean;
  /** A word holds one option: to xxd, `-ps` is not `-p -s`. */
  withoutClusters?: boolean;
};

export type Option = { name: string; value?: Arg; known: boolean; afterOperand: boolean };

export type ParsedOptions = {
  options: Option[];
  operands: Arg[];
  /** The first expansion that could change how the other words are read. */
  ambiguous?: Arg;
};

/** Reads words as getopt_long does. An option that the syntax does not list is taken to have no value. */
export function parseOptions(args: readonly Arg[], syntax: OptionSyntax): ParsedOptions {
  const parsed: ParsedOptions = { options: [], operands: [] };
  let ended = false;
  let waiting: Option | undefined;
  for (const arg of args) {
    if (ended) parsed.operands.push(arg);
    else if (waiting) {
      waiting.value = arg;
      ended = inList(syntax.final, waiting.name);
      waiting = undefined;
      if (arg.maySplit) parsed.ambiguous ??= arg;
    } else if (arg.text === '--') ended = true;
    else {
      if (arg.mayBeOption) parsed.ambiguous ??= arg;
      if (arg.text.startsWith('-') && arg.text !== '-') {
        for (const option of optionsIn(arg, syntax)) {
          option.afterOperand = parsed.operands.length > 0;
          parsed.options.push(option);
          waiting = !option.value && inList(syntax.valued, option.name) ? option : undefined;
          ended = !waiting && inList(syntax.final, option.name);
        }
      } else {
        parsed.operands.push(arg);
        ended = syntax.inOrder === true;
      }
    }
  }
  return parsed;
}

/** The options in one word: a long one, or a cluster of short ones. */
export function optionsIn(arg: Arg, syntax: OptionSyntax): Option[] {
  const { text } = arg;
  const option = (name: string, valueAt: number): Option => ({
    name,
    value: valueAt > 0 ? { ...arg, text: text.slice(valueAt) } : undefined,
    known: inList(syntax.flags, name) || takesValue(syntax, name),
    afterOperand: false,
  });
  if (text.startsWith('--')) {
    const equals = text.indexOf('=');
    const name = equals < 0 ? text : text.slice(0, equals);
    const mayBeShort = syntax.abbreviates && !inList(syntax.flags, name);
    const full = mayBeShort ? abbreviated(`${syntax.valued} ${syntax.attached}`, name) : undefined;
    return [option(full ?? name, equals + 1)];
  }
  if (syntax.withoutClusters && (takesValue(syntax, text) || !takesValue(syntax, text.slice(0, 2))))
    return [option(text, 0)];
  const options: Option[] = [];
  for (let at = 1; at < text.length; at++) {
    const name = `-${text.charAt(at)}`;
    if (takesValue(syntax, name) && at + 1 < text.length) return [...options, option(name, at + 1)];
    options.push(option(name, 0));
  }
  return options;
}

function takesValue(syntax: OptionSyntax, name: string): boolean {
  return inList(syntax.valued, name) || inList(syntax.attached, name);
}

export function findOption({ options }: ParsedOptions, names: string | undefined): Option | undefined {
  return options.findLast((option) => inList(names, option.name));
}

/** The long option of the list that `name` abbreviates. */
export function abbreviated(list: string | undefined, name: string): string | undefined {
  return name.length > 2 ? list?.split(' ').find((full) => full.startsWith(name)) : undefined;
}
