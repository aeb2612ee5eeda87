// Programs that run another command, such as env, xargs and sudo.
import { getOwn } from '../../util/data.ts';
import { type Arg, inList, literalArg, mayStartOption, programName, UNKNOWN_TEXT, unquote } from './arg.ts';
import { readFind } from './find.ts';
import { excerpt, UnreadableError } from './limits.ts';
import { findOption, type OptionSyntax, type ParsedOptions, parseOptions } from './options.ts';
import { type Input, literalScript, type Unwrapped, unwrapInput, unwrapShell } from './shells.ts';
import { whyUnsafeEnvironment } from './variables.ts';

/** A program that runs the command in its remaining words. */
type Wrapper = OptionSyntax & {
  /**
   * `tools` looks through every wrapper. `except` looks only through a `plain` one, may name an `opaque` one,
   * and never applies to a `privileged` one.
   */
  trust: 'plain' | 'opaque' | 'privileged';
  /** Listed options that make a plain wrapper opaque, as every option that is not listed does. */
  opaqueOptions?: string;
  /** Operands that come before the command. */
  skip?: number;
  /** Options whose value is a script for a shell. */
  script?: string;
  /** Options whose value is the folder that the command runs in. */
  folder?: string;
  /** The command starts after `--`, if there is one. */
  afterDashes?: boolean;
  /** The command is a package, which may have a version: `lerna@8`. */
  runsPackage?: boolean;
};

const SWITCH_USER: Wrapper = {
  trust: 'privileged',
  valued: '-c --command --session-command -g --group -G --supp-group -s --shell -u --user -w',
  script: '-c --command --session-command',
  inOrder: false,
};

const AFTER_DASHES: Wrapper = { trust: 'opaque', afterDashes: true };
const NPX: Wrapper = { trust: 'opaque', valued: '-p --package -c --call', script: '-c --call', runsPackage: true };
const DLX: Wrapper = { trust: 'opaque', valued: '-p --package', runsPackage: true };
const UVX: Wrapper = { trust: 'opaque', valued: '--from --with -p --python', runsPackage: true };
const MISE: Wrapper = { ...AFTER_DASHES, valued: '-c --command', script: '-c --command', inOrder: false };

/** rtk hands these their own words. Under other names, such as `read` and `grep`, it runs something else. */
const RTK_PASSES_ON = 'git gh glab ls wc';

/** GNU and BSD spellings together. A key may be two words. */
export const WRAPPERS: Readonly<Record<string, Wrapper>> = {
  builtin: { trust: 'plain' },
  command: { trust: 'plain', flags: '-p' },
  env: {
    trust: 'plain',
    flags: '-0 --null',
    valued: '-C --chdir -u --unset -S --split-string -P -a --argv0',
    opaqueOptions: '-u --unset -S --split-string -P -a --argv0',
    final: '-S --split-string',
    folder: '-C --chdir',
  },
  exec: { trust: 'plain', valued: '-a', opaqueOptions: '-a' },
  nice: { trust: 'plain', flags: '-0 -1 -2 -3 -4 -5 -6 -7 -8 -9', valued: '-n --adjustment' },
  nohup: { trust: 'plain' },
  rtk: { trust: 'plain', flags: '-u --ultra-compact -v --verbose' },
  stdbuf: { trust: 'plain', valued: '-i --input -o --output -e --error' },
  time: {
    trust: 'plain',
    flags: '-p --portability -v --verbose -l',
    valued: '-f --format -o --output',
    opaqueOptions: '-o --output',
  },
  timeout: {
    trust: 'plain',
    flags: '--foreground --preserve-status -v --verbose',
    valued: '-k --kill-after -s --signal',
    skip: 1,
  },
  watch: {
    trust: 'plain',
    flags: '-b --beep -c --color -e --errexit -g --chgexit -p --precise -t --no-title -w --no-wrap -x --exec',
    valued: '-n --interval -q --equexit',
    attached: '-d --differences',
  },
  xargs: {
    trust: 'plain',
    flags: '-0 --null -r --no-run-if-empty -t --verbose -x --exit',
    valued:
      '-a --arg-file -d --delimiter -E -I -J -L -n --max-args -P --max-procs -R -s --max-chars -S --process-slot-var',
    attached: '-e --eof -i --replace -l --max-lines',
    opaqueOptions: '-J --process-slot-var',
  },

  busybox: { trust: 'opaque' },
  caffeinate: { trust: 'opaque', valued: '-t -w' },
  chrt: { trust: 'opaque', skip: 1 },
  flock: { trust: 'opaque', valued: '-w --timeout -E --conflict-exit-code', skip: 1, script: '-c --command' },
  gtimeout: { trust: 'opaque', valued: '-k --kill-after -s --signal', skip: 1 },
  ionice: { trust: 'opaque', valued: '-c --class -n --classdata' },
  noglob: { trust: 'opaque' },
  parallel: { trust: 'opaque', valued: '-a --arg-file -d --delimiter -I -j --jobs -n -N -P --halt --joblog --timeout' },
  sandboxed: { trust: 'opaque' },
  script: { trust: 'opaque', valued: '-c --command', skip: 1, script: '-c --command' },
  setsid: { trust: 'opaque' },
  strace: { trust: 'opaque', valued: '-e -o -p -s -u -E -P' },
  taskset: { trust: 'opaque', skip: 1 },
  unbuffer: { trust: 'opaque' },
  npx: NPX,
  'bundle exec': { trust: 'opaque' },
  'bun x': DLX,
  bunx: DLX,
  'conda run': { trust: 'opaque', valued: '-n --name -p --prefix --cwd', folder: '--cwd' },
  'direnv exec': { trust: 'opaque', skip: 1 },
  'doppler run': AFTER_DASHES,
  dotenv: AFTER_DASHES,
  'mise exec': MISE,
  'mise x': MISE,
  'npm exec': { ...NPX, valued: `${NPX.valued} -w --workspace` },
  'op run': AFTER_DASHES,
  'pipenv run': { trust: 'opaque' },
  'pipx run': { ...UVX, valued: '--spec --python' },
  'pnpm dlx': DLX,
  pnpx: DLX,
  'rtk err': { trust: 'opaque' },
  'rtk proxy': { trust: 'opaque' },
  'rtk summary': { trust: 'opaque' },
  'rtk test': { trust: 'opaque' },
  uvx: UVX,
  'yarn dlx': DLX,
  'yarn exec': { trust: 'opaque' },
  'pnpm exec': { trust: 'opaque' },
  'poetry run': { trust: 'opaque' },
  'uv run': {
    trust: 'opaque',
    valued: '-p --python --with --project --directory --package --extra --group --env-file',
  },

  chroot: { trust: 'privileged', valued: '--userspec --groups', skip: 1 },
  doas: { trust: 'privileged', valued: '-u -C -a' },
  pkexec: { trust: 'privileged', valued: '--user' },
  runuser: SWITCH_USER,
  su: SWITCH_USER,
  sudo: {
    trust: 'privileged',
    flags: '-i --login -s --shell',
    folder: '-D --chdir',
    valued:
      '-C --close-from -D --chdir -g --group -h --host -p --prompt -R --chroot -r --role -T --command-timeout -t --type -U --other-user -u --user',
  },
};

/** What may stand between `git` and its subcommand. */
const GIT_OPTIONS: Wrapper = {
  trust: 'plain',
  flags: '-P --no-pager --no-optional-locks --literal-pathspecs --no-replace-objects --version',
  valued: '-C -c --config-env --git-dir --work-tree --namespace --super-prefix --attr-source',
  opaqueOptions: '-c --config-env --git-dir --work-tree --namespace --super-prefix --attr-source',
};

/** What the command's program runs, if it is known to run anything. */
export function unwrap(
  [program, ...args]: readonly Arg[],
  input: Input,
  own: readonly string[],
): Unwrapped | undefined {
  if (!program) return undefined;
  const name = programName(program);
  if (name === 'find') return { commands: readFind(args).commands };
  if (name === 'git') return unwrapGit(program, args);
  if (name === 'command' && /^-p?[vV]/.test(args[0]?.text ?? '')) return undefined;
  const twoWords = `${name} ${args[0]?.text}`;
  const subcommand = getOwn(WRAPPERS, twoWords) ?? ownWrapper(own, twoWords);
  if (subcommand) return unwrapWrapper(twoWords, subcommand, args.slice(1), input);
  const wrapper = getOwn(WRAPPERS, name);
  if (!wrapper) {
    const shell = unwrapShell(program, args, input);
    const listed = ownWrapper(own, name);
    return shell ?? (listed && unwrapWrapper(name, listed, args, input));
  }
  const unwrapped = unwrapWrapper(name, wrapper, args, input);
  const isOpaque = name === 'rtk' && !own.includes(name) && !inList(RTK_PASSES_ON, unwrapped.inner?.[0]?.text ?? '');
  return isOpaque ? { ...unwrapped, opaqueReason: 'it runs through rtk; run the command itself' } : unwrapped;
}

function ownWrapper(own: readonly string[], name: string): Wrapper | undefined {
  return own.some((listed) => listed.toLowerCase() === name) ? { trust: 'plain' } : undefined;
}

function foldersIn({ options }: ParsedOptions, names: string | undefined): Arg[] {
  return options.flatMap(({ name, value }) => (value && inList(names, name) ? [value] : []));
}

function unwrapGit(program: Arg, args: Arg[]): Unwrapped | undefined {
  if (!args[0]?.text.startsWith('-')) return undefined;
  const parsed = parseOptions(args, { ...GIT_OPTIONS, inOrder: true });
  if (parsed.operands.length === 0) return undefined;
  const folders = foldersIn(parsed, '-C --git-dir').map((arg) => ({
    ...arg,
    text: arg.text.replace(/(^|\/)\.git\/?$/, '$1.'),
  }));
  return {
    inner: [program, ...parsed.operands],
    folders,
    opaqueReason: whyOptionsAreOpaque('git', GIT_OPTIONS, parsed),
  };
}

function unwrapWrapper(name: string, wrapper: Wrapper, args: Arg[], input: Input): Unwrapped {
  const dashes = wrapper.afterDashes ? args.findIndex(({ text }) => text === '--') : 0;
  const parsed = parseOptions(args.slice(Math.max(dashes, 0)), { inOrder: true, abbreviates: true, ...wrapper });
  const unwrapped = { ...commandOf(name, wrapper, parsed, input), folders: foldersIn(parsed, wrapper.folder) };
  if (wrapper.trust === 'privileged') return { ...unwrapped, unsafeReason: `it raises privileges with ${name}` };
  const opaqueReason =
    wrapper.trust === 'opaque' ? `it runs through ${name}` : whyOptionsAreOpaque(name, wrapper, parsed);
  return { ...unwrapped, opaqueReason: opaqueReason ?? unwrapped.opaqueReason };
}

function whyOptionsAreOpaque(name: string, wrapper: Wrapper, parsed: ParsedOptions): string | undefined {
  const option = parsed.options.find((given) => !given.known || inList(wrapper.opaqueOptions, given.name));
  if (option) return `it gives ${name} the option ${excerpt(option.name)}`;
  const ambiguous =
    parsed.ambiguous ?? parsed.operands.slice(0, wrapper.skip ?? 0).find((arg) => arg.kind !== 'literal');
  return ambiguous && `it gives ${name} the expansion ${excerpt(ambiguous.source)}, which could be any option`;
}

function commandOf(name: string, wrapper: Wrapper, parsed: ParsedOptions, input: Input): Unwrapped {
  const words = parsed.operands.slice(wrapper.skip ?? 0);
  const script =
    findOption(parsed, wrapper.script)?.value ?? (inList(wrapper.script, words[0]?.text ?? '-') && words[1]);
  if (script) return { scripts: [literalScript(name, [script])], posix: true };
  switch (name) {
    case 'env':
      return unwrapEnv(parsed);
    case 'su':
      return unwrapInput(name, undefined, input) ?? {};
    case 'sudo':
      if (words.length > 0 || !findOption(parsed, wrapper.flags)) return withoutAssignments(words);
      return unwrapInput(name, undefined, input) ?? {};
    case 'watch':
      if (findOption(parsed, '-x --exec')) return { inner: words };
      return { scripts: [literalScript(name, words)], posix: true, onlyRunsScripts: true };
    case 'xargs':
      return { inner: xargsCommand(parsed) };
    case 'parallel':
      return unwrapParallel(words);
    default:
      return { inner: wrapper.runsPackage ? withoutVersion(words) : words };
  }
}

function withoutVersion([program, ...args]: Arg[]): Arg[] {
  return program ? [{ ...program, text: program.text.replace(/(?<=\w)(?:@|==)[^/@=]+$/, '') }, ...args] : [];
}

function withoutAssignments(words: Arg[]): Unwrapped {
  const start = words.findIndex((arg) => !arg.text.includes('=') || arg.text.startsWith(UNKNOWN_TEXT));
  const inner = start < 0 ? [] : words.slice(start);
  const assignments = words.slice(0, words.length - inner.length);
  return { inner, unsafeReason: assignments.map(({ text }) => whyUnsafeEnvironment(text)).find(Boolean) };
}

function unwrapEnv(parsed: ParsedOptions): Unwrapped {
  const { operands } = parsed;
  const split = findOption(parsed, '-S --split-string')?.value;
  if (split) {
    const text = literalScript('env -S', [split]);
    if (/[\\$]/.test(text))
      throw new UnreadableError('`env -S` is given escapes or variables. Run the command without -S.');
    const words = text.match(/(?:'[^']*'|"[^"]*"|[^\s'"])+/g) ?? [];
    const unquoted = words.map((word) => literalArg(unquote(word)));
    return { inner: [literalArg('env'), ...unquoted, ...operands] };
  }
  if (operands[0]?.text !== '-') return withoutAssignments(operands);
  return { ...withoutAssignments(operands.slice(1)), opaqueReason: 'it clears the environment' };
}

const FROM_INPUT: Arg = {
  text: UNKNOWN_TEXT,
  source: 'the input of xargs',
  kind: 'expanded',
  maySplit: true,
  mayBeOption: true,
};

function xargsCommand(parsed: ParsedOptions): Arg[] {
  const words = parsed.operands.length > 0 ? parsed.operands : [literalArg('echo')];
  const replace = findOption(parsed, '-I -i --replace -J');
  if (!replace) return [...words, FROM_INPUT];
  const placeholder = literalScript('xargs -I', [replace.value ?? literalArg('{}')]);
  const replaced = words.map((arg): Arg => {
    const at = arg.text.indexOf(placeholder);
    // The placeholder could also appear once the word has been expanded.
    if (at < 0) return arg.kind === 'literal' ? arg : { ...arg, mayBeOption: true };
    const mayBeOption = arg.kind !== 'literal' || mayStartOption(arg.text.slice(0, at));
    return { ...arg, text: arg.text.replaceAll(placeholder, UNKNOWN_TEXT), kind: 'expanded', mayBeOption };
  });
  // In GNU xargs these options can cancel -I, and the input is then appended after all.
  return findOption(parsed, '-n --max-args -L -l --max-lines') ? [...replaced, FROM_INPUT] : replaced;
}

/** GNU parallel puts each input in place of `{}`, or appends it. Without a command, each input is a line to run. */
function unwrapParallel(words: Arg[]): Unwrapped {
  const end = words.findIndex(({ text }) => text.startsWith(':::'));
  if (end === 0) return { scripts: words.slice(1).map((arg) => literalScript('parallel', [arg])) };
  const operands = end < 0 ? words : words.slice(0, end);
  const hasPlaceholder = operands.some(({ text }) => text.includes('{}'));
  const options = hasPlaceholder ? [{ name: '-I', known: true, afterOperand: false }] : [];
  return { inner: xargsCommand({ options, operands }) };
}
