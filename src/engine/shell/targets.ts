// What one command acts on, for the rules that ask more than its words: `Push(...)` and `Bash(...) and Edit(...)`.
import type { PushedRef, Targets } from '../../model/shell-line.ts';
import { type Arg, inList, programName, UNKNOWN_TEXT } from './arg.ts';
import type { Command } from './commands.ts';
import { namedFiles } from './files.ts';
import { filesAt, type NamedFile } from './named-files.ts';
import { findOption, parseOptions } from './options.ts';
import type { Place } from './places.ts';

export function targetsOf({ forms, places }: Command): Targets {
  const args = forms.at(-1)?.args ?? [];
  const [program, subcommand, first] = args;
  const isGit = program !== undefined && programName(program) === 'git';
  if (isGit && inList('-h --help', first?.text ?? '')) return { files: [], pushed: [] };
  return {
    files: filesAt(places, namedFiles(args).map(withUnknownName)),
    pushed: isGit && subcommand?.text === 'push' ? pushedRefs(args.slice(2), places) : [],
  };
}

/** A path rule alone skips a name that is wholly unknown. Here it is a file in an unknown folder, as `~bob/x` is. */
function withUnknownName(file: NamedFile): NamedFile {
  const { arg } = file;
  const isUnknown = (arg.glob ?? arg.text) === UNKNOWN_TEXT || /^~[^/]/.test(arg.source);
  return isUnknown ? { ...file, arg: { ...arg, text: `${UNKNOWN_TEXT}/` } } : file;
}

const RUNNING = '--receive-pack --exec';

function pushedRefs(args: readonly Arg[], places: readonly Place[]): PushedRef[] {
  const parsed = parseOptions(args, { valued: `-o --push-option --repo --recurse-submodules ${RUNNING}` });
  const dryRun = findOption(parsed, '-n --dry-run --no-dry-run');
  if (dryRun && dryRun.name !== '--no-dry-run') return [];
  const current = places.map(({ folder, switches }): PushedRef => ({ currentAt: { path: folder, switches } }));
  const refspecs = parsed.operands.slice(1).map(({ text }) => text);
  const refs = refspecs.flatMap((refspec, at) =>
    refspec === 'tag' || refspecs[at - 1] === 'tag' ? [{}] : destinationOf(refspec, current),
  );
  if (findOption(parsed, '--all --branches --mirror')) refs.push({ branch: '*' });
  if (findOption(parsed, '--tags')) refs.push({});
  if (refs.length === 0) refs.push(...current);
  return findOption(parsed, `--follow-tags ${RUNNING}`) ? [...refs, {}] : refs;
}

function destinationOf(refspec: string, current: PushedRef[]): PushedRef[] {
  const [source = '', given] = refspec.replace(/^\+/, '').split(':');
  if (source === '' && given === '') return [{ branch: '*' }];
  const name = given || source;
  if (name === 'refs/*') return [{ branch: '*' }];
  const branch = name.replace(/^(?:refs\/)?heads\//, '');
  if (branch.startsWith('refs/')) return [{}];
  // An expansion is most often `$(git branch --show-current)`.
  return inList(`HEAD @ ${UNKNOWN_TEXT}`, branch) ? current : [{ branch }];
}
