// The files that a command names, by the table in programs.ts.

import { getOwn } from '../../util/data.ts';
import { type Arg, inList, literalArg, programKey, programName, UNKNOWN_TEXT } from './arg.ts';
import { readFind } from './find.ts';
import { asGlob, type NamedFile } from './named-files.ts';
import { findOption, type Option, type ParsedOptions, parseOptions } from './options.ts';
import { pathText } from './places.ts';
import type { Operands } from './program.ts';
import { OPERANDS } from './program-lists.ts';
import { sedFiles } from './sed.ts';

export function namedFiles(words: readonly Arg[]): NamedFile[] {
  const name = words[0] ? programName(words[0]) : '';
  if (name === 'find') return readFind(words.slice(1)).deleted.map((arg) => ({ arg, access: 'edit' }));
  const key = programKey(name, words[1]?.text);
  const syntax = getOwn(OPERANDS, key);
  if (!syntax) return [];
  if (name === 'dd') return optionFiles(syntax, ddOptions(words));
  const args = withoutOtherWords(name, words.slice(name === 'git' ? 2 : 1).map(asGlob));
  const files = filesIn(key, syntax, args);
  const { maybeValued } = syntax;
  const takesNextWord = ({ text }: Arg, at: number): boolean =>
    inList(maybeValued, text) && args[at + 1]?.text.startsWith('-') === false;
  if (maybeValued === undefined || !args.some(takesNextWord)) return files;
  return [...files, ...filesIn(key, { ...syntax, valued: `${syntax.valued} ${maybeValued}` }, args)];
}

function filesIn(key: string, syntax: Operands, args: readonly Arg[]): NamedFile[] {
  const parsed = parseOptions(args, syntax);
  const use = useOf(key, syntax, parsed);
  const files = usedOperands({ ...syntax, use }, fileOperands(key, syntax, parsed), parsed);
  return [
    ...optionFiles(syntax, parsed),
    ...(key === 'git checkout' ? checkedOut(files, args) : files),
    ...(inList('sed gsed', key) ? scriptFiles(syntax, parsed) : []),
  ];
}

/** The files that sed's scripts name. */
function scriptFiles(syntax: Operands, parsed: ParsedOptions): NamedFile[] {
  const scripts = findOption(parsed, syntax.firstUnless)
    ? parsed.options.flatMap(({ name, value }) => (value && inList('-e --expression', name) ? [value] : []))
    : parsed.operands.slice(0, 1);
  return scripts.flatMap(({ text, source }) =>
    sedFiles(text).map(({ name, access }) => ({ arg: literalArg(name, source), access })),
  );
}

/** What the command does to its operands, given its options. */
function useOf(name: string, syntax: Operands, parsed: ParsedOptions): Operands['use'] {
  const editing = findOption(parsed, syntax.editing);
  // gawk's -i loads a library, and only one of those edits.
  const edits = name.endsWith('awk') ? editing?.value?.text.startsWith('inplace') : editing !== undefined;
  if (edits) return syntax.use === 'remove' ? 'remove' : 'edit';
  if (findOption(parsed, syntax.reading)) return 'read';
  if (findOption(parsed, syntax.downloading)) return 'download';
  return findOption(parsed, syntax.inert) ? undefined : syntax.use;
}

function optionFiles(syntax: Operands, parsed: ParsedOptions): NamedFile[] {
  const folder = findOption(parsed, syntax.folder)?.value;
  const files: NamedFile[] = [];
  for (const { name, value } of parsed.options) {
    if (!value) continue;
    if (inList(syntax.reads, name)) files.push({ arg: value, access: 'read' });
    if (inList(syntax.writes, name)) {
      // wget's folder does not apply to the files that its options name.
      const isInFolder = folder !== undefined && syntax.use !== 'download' && inList('-o --output', name);
      files.push({ arg: isInFolder ? { ...value, text: `${pathText(folder)}/${value.text}` } : value, access: 'edit' });
    }
    if (inList(syntax.globs, name) && !value.text.startsWith('!')) {
      files.push({ arg: { ...value, maySplit: true }, access: 'read' });
    }
    const text = inList(syntax.readsAfterAt, name) ? /^(?:[\w-]+=)?@([^;]+)/.exec(value.text)?.[1] : undefined;
    if (text !== undefined) files.push({ arg: { ...value, text }, access: 'read' });
  }
  return files;
}

/** dd's options are written `if=file`. */
function ddOptions(args: readonly Arg[]): ParsedOptions {
  const options = args.map((arg): Option => {
    const [name = ''] = arg.text.split('=', 1);
    return { name, value: { ...arg, text: arg.text.slice(name.length + 1) }, known: true, afterOperand: false };
  });
  return { options, operands: [] };
}

/** Leaves out what getopt would misread. */
function withoutOtherWords(name: string, args: readonly Arg[]): readonly Arg[] {
  const isSuffix = (text: string, at: number): boolean =>
    /^-[Enr]*[iI]$/.test(args[at - 1]?.text ?? '') && /^(?:\.\w+)?$/.test(text);
  // To BSD's grep the number of context lines is optional.
  const lacksNumber = (text: string, next: Arg | undefined): boolean =>
    inList('-C --context', text) && next?.kind === 'literal' && !/^\d+$/.test(next.text);
  switch (name) {
    case 'egrep':
    case 'fgrep':
    case 'grep':
    case 'zgrep':
      return args.filter(({ text }, at) => !lacksNumber(text, args[at + 1]));
    case 'chmod':
      return args.map((arg) => (/^-[rwxX][\w,+=-]*$/.test(arg.text) ? literalArg('mode') : arg));
    case 'jq':
      return jqWords(args);
    case 'sed':
      // BSD's -i takes its suffix from the next word.
      return args.filter(({ text }, at) => !(isSuffix(text, at) && at < args.length - 1));
    case 'yq':
      return args.filter(({ text }) => !inList('e ea eval eval-all', text));
    default:
      return args;
  }
}

/** Some options of jq take two values, of which the second may be a file. After `--args` no operand is a file. */
function jqWords(args: readonly Arg[]): Arg[] {
  const [words, files]: [Arg[], Arg[]] = [[], []];
  const pending = args.toReversed();
  let hasFilter = false;
  let takesFiles = true;
  for (let arg = pending.pop(); arg; arg = pending.pop()) {
    if (inList('--arg --argjson', arg.text)) pending.splice(-2);
    else if (inList('--slurpfile --rawfile', arg.text)) files.push(...pending.splice(-2).slice(0, 1));
    else if (inList('--args --jsonargs', arg.text)) takesFiles = false;
    else if (takesFiles || !hasFilter) {
      words.push(arg);
      hasFilter ||= !arg.text.startsWith('-');
    }
  }
  return [...words, ...files];
}

function fileOperands(key: string, syntax: Operands, parsed: ParsedOptions): readonly Arg[] {
  const skipsFirst = syntax.firstUnless !== undefined && !findOption(parsed, syntax.firstUnless);
  const operands = parsed.operands.slice(skipsFirst ? 1 : 0);
  if (key.endsWith('awk')) return operands.filter(({ text }) => !/^\w+=/.test(text));
  if (key === 'source' || key === '.') return operands.slice(0, 1);
  if (key === 'git clean' && operands.length === 0) return [literalArg('.')];
  if (!key.startsWith('git ')) return operands;
  // Git expands a quoted glob itself. In `HEAD:a.ts` and `:0:a.ts` the file follows the revision; `:!a.ts` leaves one out.
  return operands
    .filter(({ text }) => !/^:(?:[!^]|\(exclude)/.test(text))
    .map((arg) => ({
      ...arg,
      text: arg.text.replace(/^:\d:|^[^:]*:/, ''),
      maySplit: arg.maySplit || arg.text.includes('*'),
    }));
}

/** The first operand of `git checkout` is a revision if `--` follows, and otherwise unless there is such a file. */
function checkedOut(files: NamedFile[], args: readonly Arg[]): NamedFile[] {
  const dashes = args.findIndex(({ text }) => text === '--');
  if (dashes >= 0) return files.slice(Math.max(0, files.length - (args.length - dashes - 1)));
  return files.map((file, at) => ({ ...file, ifExists: at === 0 && !/^[./]|\/$/.test(file.arg.text) }));
}

function usedOperands(syntax: Operands, operands: readonly Arg[], parsed: ParsedOptions): NamedFile[] {
  const { use, writesSecond, recursive } = syntax;
  switch (use) {
    case undefined:
      return [];
    case 'read':
      return operands.map((arg, at) => ({ arg, access: writesSecond && at === 1 ? 'edit' : 'read' }));
    case 'edit':
    case 'remove': {
      const isRecursive = use === 'remove' || findOption(parsed, recursive) !== undefined;
      return operands.map((arg) => ({ arg, access: 'edit', isRecursive }));
    }
    case 'copy':
    case 'move':
    case 'link':
      return transferredFiles(use, operands, parsed);
    case 'download':
      return downloadedFiles(operands, findOption(parsed, syntax.folder)?.value);
  }
}

/** An operand that is no URL is the value of an option that is not listed. */
function downloadedFiles(operands: readonly Arg[], folder: Arg | undefined): NamedFile[] {
  const urls = operands.filter(({ text }) => /^[^\s/]+\//.test(text) || text.includes(UNKNOWN_TEXT));
  return urls.map((url) => {
    const [path = ''] = url.text.replace(/^\w+:\/\/[^/]*/, '').split(/[?#]/, 1);
    const name = path.slice(path.lastIndexOf('/') + 1) || 'index.html';
    return { arg: { ...url, text: `${folder ? pathText(folder) : '.'}/${name}`, maySplit: false }, access: 'edit' };
  });
}

function transferredFiles(use: 'copy' | 'move' | 'link', operands: readonly Arg[], parsed: ParsedOptions): NamedFile[] {
  const here = use === 'link' && operands.length === 1 ? literalArg('.') : undefined;
  const folder = findOption(parsed, '-t --target-directory')?.value ?? here;
  const target = folder ?? operands.at(-1);
  const sources = folder ? operands : operands.slice(0, -1);
  if (!target) return [];
  const isFolder = folder !== undefined || sources.length > 1 || /(?:^|\/)\.{0,2}$/.test(target.text);
  const files: NamedFile[] = isFolder ? [] : [{ arg: target, access: 'edit' }];
  for (const source of sources) {
    // A moved file can be read under its new name.
    if (use !== 'link') files.push({ arg: source, access: 'read' });
    if (use === 'move') files.push({ arg: source, access: 'edit', isRecursive: true });
    const text = `${pathText(target).replace(/\/$/, '')}/${source.text.split('/').findLast(Boolean)}`;
    const arg = { ...target, text, maySplit: source.maySplit };
    files.push({ arg, access: 'edit', ifFolder: isFolder ? undefined : target });
  }
  return files;
}
