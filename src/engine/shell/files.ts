// The files that a command names, by the table in operands.ts.

import { type Arg, inList, literalArg, programName } from './arg.ts';
import type { NamedFile } from './named-files.ts';
import { type Operands, operandsOf } from './operands.ts';
import { findOption, type ParsedOptions, parseOptions } from './options.ts';
import { pathText } from './places.ts';

export function namedFiles(words: readonly Arg[]): NamedFile[] {
  const name = words[0] ? programName(words[0]) : '';
  if (name === 'dd') return ddFiles(words);
  const [syntax, length] = operandsOf(name, words[1]?.text) ?? [];
  if (!syntax) return [];
  const args = withoutOtherWords(name, words.slice(length));
  const parsed = parseOptions(args, syntax);
  const files: NamedFile[] = [];
  for (const { name: option, value } of parsed.options) {
    if (!value) continue;
    if (inList(syntax.reads, option)) files.push({ arg: value, access: 'read' });
    if (inList(syntax.writes, option)) files.push({ arg: value, access: 'edit' });
    if (inList(syntax.globs, option) && !value.text.startsWith('!')) {
      files.push({ arg: { ...value, maySplit: true }, access: 'read' });
    }
  }
  const operands = fileOperands(name, syntax, args, parsed);
  if (findOption(parsed, syntax.editing)) {
    const edited = operands.map((arg): NamedFile => ({ arg, access: 'edit', isRecursive: syntax.use === 'remove' }));
    return [...files, ...edited];
  }
  return findOption(parsed, syntax.inert) ? files : [...files, ...usedOperands(syntax, operands, parsed)];
}

function ddFiles(args: readonly Arg[]): NamedFile[] {
  return args
    .filter(({ text }) => text.startsWith('if=') || text.startsWith('of='))
    .map((arg) => ({ arg: { ...arg, text: arg.text.slice(3) }, access: arg.text.startsWith('i') ? 'read' : 'edit' }));
}

/** Leaves out what getopt would misread: jq's options with two values, and the suffix after BSD's `sed -i`. */
function withoutOtherWords(name: string, args: readonly Arg[]): readonly Arg[] {
  const follows = (at: number, options: string): boolean => inList(options, args[at - 1]?.text ?? '');
  if (name === 'sed') return args.filter(({ text }, at) => !(follows(at, '-i -I') && /^(?:\.\w+)?$/.test(text)));
  if (name === 'chmod') return args.map((arg) => (/^-[rwxX][\w,+=-]*$/.test(arg.text) ? literalArg('mode') : arg));
  if (name !== 'jq') return args;
  const [values, files] = ['--arg --argjson', '--slurpfile --rawfile'];
  const isFile = (at: number): boolean => follows(at - 1, files);
  const kept = args.filter((_, at) => !follows(at, `${values} ${files}`) && !follows(at - 1, values) && !isFile(at));
  return [...kept, ...args.filter((_, at) => isFile(at))];
}

function fileOperands(name: string, syntax: Operands, args: readonly Arg[], parsed: ParsedOptions): readonly Arg[] {
  const skipsFirst = syntax.firstUnless !== undefined && !findOption(parsed, syntax.firstUnless);
  const operands = parsed.operands.slice(skipsFirst ? 1 : 0);
  if (name === 'awk' || name === 'gawk') return operands.filter(({ text }) => !/^\w+=/.test(text));
  if (name === 'source' || name === '.') return operands.slice(0, 1);
  if (name !== 'git') return operands;
  // In `git show HEAD:a.ts`, the file follows the revision.
  if (syntax.use === 'read')
    return operands.map((arg) => ({ ...arg, text: arg.text.slice(arg.text.indexOf(':') + 1) }));
  if (!inList(syntax.valued, '-b')) return operands;
  // The first operand of `git checkout` is a revision, unless it follows `--` or cannot be one.
  const dashes = args.findIndex(({ text }) => text === '--');
  if (dashes >= 0) return args.slice(dashes + 1);
  return operands.filter(({ text }, at) => at > 0 || /^[./]|\/$/.test(text) || findOption(parsed, '--ours --theirs'));
}

function usedOperands({ use, writesSecond }: Operands, operands: readonly Arg[], parsed: ParsedOptions): NamedFile[] {
  switch (use) {
    case undefined:
      return [];
    case 'read':
      return operands.map((arg, at) => ({ arg, access: writesSecond && at === 1 ? 'edit' : 'read' }));
    case 'edit':
    case 'remove': {
      const isRecursive = use === 'remove' || findOption(parsed, '-R --recursive') !== undefined;
      return operands.map((arg) => ({ arg, access: 'edit', isRecursive }));
    }
    case 'copy':
    case 'move':
    case 'link':
      return transferredFiles(use, operands, parsed);
  }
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
