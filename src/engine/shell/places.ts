// Follows the folder and the branch through a line: cd, git -C, git switch, git checkout and git branch -m.
import type { BranchSwitch } from '../../model/shell-line.ts';
import { type Arg, inList, programName, UNKNOWN_TEXT } from './arg.ts';
import { findOption, parseOptions } from './options.ts';

/** One of the places where the shell may be. `folder` is spelled like `Site.path`. */
export type Place = {
  folder: string;
  /** Where `cd -` leads. */
  previous?: string;
  /** The folders that `pushd` left. `popd` leads to the last. */
  stack?: readonly string[];
  switches: readonly BranchSwitch[];
  /** The shell is here only if a `cd` has just failed. */
  afterFailedCd?: boolean;
};

export const START: Place = { folder: '.', switches: [] };

/** Stands for a folder that an expansion gives. Only a rule that applies in every folder matches below it. */
const UNKNOWN_FOLDER = '/unknown-folder';
const MAX_PLACES = 32;
const MAX_FOLDER_LENGTH = 4096;
const MAX_SWITCHES = 16;
const MAX_STACK = 16;

/** The text of a word, with `$HOME` and `$PWD` at its start written as `~` and `.`, and `$TMPDIR` as /tmp. */
export function pathText({ text, source }: Pick<Arg, 'text' | 'source'>): string {
  if (!text.startsWith(UNKNOWN_TEXT)) return text;
  // Where TMPDIR is unset, `$TMPDIR/*` is `/*`, so a name must follow.
  if (/^"?\$(?:TMPDIR|\{TMPDIR(?::-\/tmp\/?)?\})"?(?:\/\w|$)/.test(source)) return `/tmp${text.slice(1)}`;
  const name = /^"?\$(?:\{?(HOME|PWD)\}?|\(pwd\))"?(?:\/|$)/.exec(source);
  return name ? `${name[1] === 'HOME' ? '~' : '.'}${text.slice(1)}` : text;
}

/** `..` is kept, since what it means depends on symlinks. */
export function joinPath(folder: string, text: string): string {
  const path = text.replaceAll(UNKNOWN_TEXT, '_');
  if (text.startsWith(UNKNOWN_TEXT)) return `${UNKNOWN_FOLDER}/${path}`;
  if (path.startsWith('/') || path === '~' || path.startsWith('~/') || folder === '.') return path;
  return folder.length > MAX_FOLDER_LENGTH ? `${UNKNOWN_FOLDER}/${path}` : `${folder}/${path}`;
}

export function mergePlaces(left: readonly Place[], right: readonly Place[]): readonly Place[] {
  if (left === right) return left;
  const merged = [...left];
  for (const place of right) {
    const isSame = (other: Place): boolean =>
      other.folder === place.folder && other.switches === place.switches && other.afterFailedCd === place.afterFailedCd;
    if (merged.length < MAX_PLACES && !merged.some(isSame)) merged.push(place);
  }
  return merged;
}

function inFolder({ folder: previous, stack, switches }: Place, folder: string): Place {
  return { folder, previous, stack, switches };
}

/** A folder that is known only when the line runs may also be the current one. */
export function movedTo(places: readonly Place[], target: Arg): readonly Place[] {
  const text = pathText(target);
  const moved = places.map((place) => inFolder(place, joinPath(place.folder, text)));
  return text.startsWith(UNKNOWN_TEXT) ? mergePlaces(places, moved) : moved;
}

/** Where a `cd`, `pushd` or `popd` leads. Undefined for any other command. */
export function afterCd(places: readonly Place[], [program, ...args]: readonly Arg[]): readonly Place[] | undefined {
  if (!program || !inList('cd pushd popd', program.text)) return undefined;
  const [target] = parseOptions(args, {}).operands;
  if (program.text === 'cd') return changedTo(places, target ?? { ...program, text: '~' });
  if (program.text === 'popd') return places.map(popped);
  return target ? changedTo(places.map(pushed), target) : places.map(swapped);
}

function changedTo(places: readonly Place[], target: Arg): readonly Place[] {
  if (target.text !== '-') return movedTo(places, target);
  const back = places.map((place) => inFolder(place, place.previous ?? place.folder));
  if (places.every(({ previous }) => previous !== undefined)) return back;
  // Before any `cd` of the line, `-` is a folder that an earlier call left.
  return mergePlaces(back, movedTo(places, { ...target, text: UNKNOWN_TEXT }));
}

function pushed(place: Place): Place {
  return { ...place, stack: [...(place.stack ?? []), place.folder].slice(-MAX_STACK) };
}

function popped(place: Place): Place {
  const { folder, stack = [] } = place;
  return { ...inFolder(place, stack.at(-1) ?? folder), stack: stack.slice(0, -1) };
}

/** A bare `pushd` swaps the folder with the last on the stack. */
function swapped(place: Place): Place {
  const { folder, stack = [] } = place;
  return stack.length === 0 ? place : { ...popped(place), stack: [...stack.slice(0, -1), folder] };
}

/** Each of the shell's `places` after a git command that ran in `folders`. Undefined if it changes no branch. */
export function afterSwitch(
  places: readonly Place[],
  folders: readonly Arg[],
  args: readonly Arg[],
): readonly Place[] | undefined {
  const change = args[0] && programName(args[0]) === 'git' ? branchSwitch(args.slice(1)) : undefined;
  if (!change || change.branch?.includes(UNKNOWN_TEXT)) return undefined;
  return places.map((place) => {
    const folder = [...folders.map(pathText), change.folder].reduce(joinPath, place.folder);
    return { ...place, switches: [...place.switches.slice(-MAX_SWITCHES), { ...change, folder }] };
  });
}

const CREATING = '-b -B -c -C --create --force-create --orphan';

/** `fix-$n` is not the branch that the line started on, whatever `$n` is. `$name` alone may be any branch. */
function newBranchName(text: string): string {
  return text.replaceAll(UNKNOWN_TEXT, '') === '' ? text : text.replaceAll(UNKNOWN_TEXT, '_');
}

function branchRename(args: readonly Arg[]): BranchSwitch | undefined {
  const parsed = parseOptions(args, {});
  const [first, second] = parsed.operands;
  if (!first || !findOption(parsed, '-m -M --move')) return undefined;
  return second ? { folder: '.', branch: second.text, renamed: first.text } : { folder: '.', branch: first.text };
}

function branchSwitch([subcommand, ...args]: readonly Arg[]): BranchSwitch | undefined {
  if (subcommand?.text === 'branch') return branchRename(args);
  if (!subcommand || !inList('switch checkout worktree', subcommand.text)) return undefined;
  const parsed = parseOptions(args, { valued: `${CREATING} --conflict --reason` });
  const name = findOption(parsed, CREATING)?.value?.text;
  const created = name && newBranchName(name);
  const detaches = findOption(parsed, '-d --detach') !== undefined;
  const [first, second, third] = parsed.operands;
  if (subcommand.text === 'worktree') {
    if (first?.text !== 'add' || !second) return undefined;
    const branch = created ?? third?.text ?? second.text.split('/').at(-1);
    return { folder: pathText(second), branch: detaches ? undefined : branch, isNewWorktree: true };
  }
  if (created !== undefined || detaches) return { folder: '.', branch: created };
  if (!first || second || first.kind === 'glob' || /^(?:-|HEAD|@.*)$/.test(first.text)) return undefined;
  if (findOption(parsed, '-t --track')) return { folder: '.', branch: first.text.slice(first.text.indexOf('/') + 1) };
  if (subcommand.text === 'switch') return { folder: '.', branch: first.text };
  const restores = args.at(-2)?.text === '--' || findOption(parsed, '-p --patch --ours --theirs');
  return restores || /^[.:/]|\/$/.test(first.text) ? undefined : { folder: '.', branch: first.text, mayBeFile: true };
}
