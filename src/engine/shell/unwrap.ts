import { type Arg, entry, HOLE, listed, literalArg, programName, startsWild } from './arg.ts';
import { readFind } from './find.ts';
import { excerpt, Unreadable } from './limits.ts';
import { findOption, type ParsedOptions, parseOptions } from './options.ts';
import { inputStep, shellStep } from './shells.ts';
import { type Input, literalScript, type Step } from './step.ts';
import { GIT_OPTIONS, WRAPPERS, type Wrapper } from './wrappers.ts';

/** What the command's program runs in its turn, if it is known to run anything. */
export function unwrap([program, ...args]: readonly Arg[], input: Input): Step | undefined {
  if (!program) return undefined;
  const name = programName(program);
  if (name === 'find') return { commands: readFind(args).commands };
  if (name === 'git') return gitStep(program, args);
  if (name === 'command' && /^-p?[vV]/.test(args[0]?.text ?? '')) return undefined;
  const pair = `${name} ${args[0]?.text}`;
  const wrapper = entry(WRAPPERS, name) ?? entry(WRAPPERS, pair);
  if (!wrapper) return shellStep(program, args, input);
  return entry(WRAPPERS, name)
    ? wrapperStep(name, wrapper, args, input)
    : wrapperStep(pair, wrapper, args.slice(1), input);
}

function gitStep(program: Arg, args: Arg[]): Step | undefined {
  if (!args[0]?.text.startsWith('-')) return undefined;
  const parsed = parseOptions(args, { ...GIT_OPTIONS, inOrder: true });
  if (parsed.operands.length === 0) return undefined;
  return { inner: [program, ...parsed.operands], opaque: riskyOption('git', GIT_OPTIONS, parsed) };
}

function wrapperStep(name: string, wrapper: Wrapper, args: Arg[], input: Input): Step {
  const parsed = parseOptions(args, { inOrder: true, abbreviates: true, ...wrapper });
  const step = commandOf(name, wrapper, parsed, input);
  if (wrapper.trust === 'privileged') return { ...step, objection: `it raises privileges with ${name}` };
  const opaque = wrapper.trust === 'opaque' ? `it runs through ${name}` : riskyOption(name, wrapper, parsed);
  return { ...step, opaque: opaque ?? step.opaque };
}

function riskyOption(name: string, wrapper: Wrapper, parsed: ParsedOptions): string | undefined {
  const option = parsed.options.find((given) => !given.known || listed(wrapper.risky, given.name));
  if (option) return `it gives ${name} the option ${excerpt(option.name)}`;
  const doubt = parsed.doubt ?? parsed.operands.slice(0, wrapper.skip ?? 0).find((arg) => arg.kind !== 'literal');
  return doubt && `it gives ${name} the expansion ${excerpt(doubt.source)}, which could be any option`;
}

function commandOf(name: string, wrapper: Wrapper, parsed: ParsedOptions, input: Input): Step {
  const words = parsed.operands.slice(wrapper.skip ?? 0);
  const script =
    findOption(parsed, wrapper.script)?.value ?? (listed(wrapper.script, words[0]?.text ?? '-') && words[1]);
  if (script) return { scripts: [literalScript(name, [script])], posix: true };
  switch (name) {
    case 'env':
      return envStep(parsed);
    case 'su':
      return inputStep(name, undefined, input) ?? {};
    case 'sudo':
      if (words.length > 0 || !findOption(parsed, wrapper.flags)) return withoutAssignments(words);
      return inputStep(name, undefined, input) ?? {};
    case 'watch':
      if (findOption(parsed, '-x --exec')) return { inner: words };
      return { scripts: [literalScript(name, words)], posix: true, carrier: true };
    case 'xargs':
      return { inner: xargsCommand(parsed) };
    default:
      return { inner: words };
  }
}

function withoutAssignments(words: Arg[]): Step {
  const start = words.findIndex((arg) => !arg.text.includes('=') || arg.text.startsWith(HOLE));
  const inner = start < 0 ? [] : words.slice(start);
  if (inner.length === words.length) return { inner };
  return { inner, objection: `it sets the variable ${excerpt(words[0]?.text.split('=', 1)[0] ?? '')}` };
}

function envStep(parsed: ParsedOptions): Step {
  const { operands } = parsed;
  const split = findOption(parsed, '-S --split-string')?.value;
  if (split) {
    const text = literalScript('env -S', [split]);
    if (/[\\$]/.test(text)) throw new Unreadable('`env -S` is given escapes or variables. Run the command without -S.');
    const words = text.match(/(?:'[^']*'|"[^"]*"|[^\s'"])+/g) ?? [];
    const unquoted = words.map((word) => literalArg(word.replace(/'([^']*)'|"([^"]*)"/g, '$1$2')));
    return { inner: [literalArg('env'), ...unquoted, ...operands] };
  }
  if (operands[0]?.text !== '-') return withoutAssignments(operands);
  return { ...withoutAssignments(operands.slice(1)), opaque: 'it clears the environment' };
}

const FROM_INPUT: Arg = { text: HOLE, source: 'the input of xargs', kind: 'expanded', several: true, wild: true };

function xargsCommand(parsed: ParsedOptions): Arg[] {
  const words = parsed.operands.length > 0 ? parsed.operands : [literalArg('echo')];
  const replace = findOption(parsed, '-I -i --replace -J');
  if (!replace) return [...words, FROM_INPUT];
  const mark = literalScript('xargs -I', [replace.value ?? literalArg('{}')]);
  const replaced = words.map((arg): Arg => {
    const at = arg.text.indexOf(mark);
    // The mark could also appear once the word has been expanded.
    if (at < 0) return arg.kind === 'literal' ? arg : { ...arg, wild: true };
    const wild = arg.kind !== 'literal' || startsWild(arg.text.slice(0, at));
    return { ...arg, text: arg.text.replaceAll(mark, HOLE), kind: 'expanded', wild };
  });
  // In GNU xargs these options can cancel -I, and the input is then appended after all.
  return findOption(parsed, '-n --max-args -L -l --max-lines') ? [...replaced, FROM_INPUT] : replaced;
}
