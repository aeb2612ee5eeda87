import { type Arg, inList, literalArg, UNKNOWN_TEXT } from './arg.ts';
import { pathText } from './places.ts';

/** GNU and BSD primaries that only read, by whether they take a value. */
const PLAIN =
  '-H -L -P -E -X -d -s -x -a -and -o -or -not -daystart -depth -empty -executable -false -follow -ignore_readdir_race ' +
  '-ls -mount -nogroup -noleaf -nouser -nowarn -print -print0 -prune -quit -readable -true -writable -xdev --help --version';
const VALUED =
  '-amin -anewer -atime -Bmin -Bnewer -Btime -cmin -cnewer -ctime -fstype -gid -group -ilname -iname -inum -ipath -iregex ' +
  '-iwholename -links -lname -maxdepth -mindepth -mmin -mnewer -mtime -name -newer -path -perm -printf -regex -regextype ' +
  '-samefile -size -type -uid -used -user -wholename -xtype';
const RUNNING = '-exec -execdir -ok -okdir';
const MAX_FOLDERS = 16;

export type FindCall = {
  /** The commands of `-exec` and the like. */
  commands: Arg[][];
  /** What `-delete` removes. */
  deleted: Arg[];
  /** The first word that writes, is not known, or could expand to either. */
  unsafe?: Arg;
};

export function readFind(args: readonly Arg[]): FindCall {
  const found = foundFiles(args);
  const call: FindCall = { commands: [], deleted: [] };
  let command: Arg[] | undefined;
  let isValue = false;
  for (const arg of args) {
    const { text } = arg;
    let safe = true;
    if (command) {
      const batched = text === '+' && command.at(-1)?.text === '{}';
      if (text === ';' || batched) {
        call.commands.push(...forEachFolder(command, found, batched));
        command = undefined;
      } else command.push(arg);
      // An expansion could be the `;` that ends the command, and turn the next words into primaries.
      safe = arg.kind === 'literal' || (!arg.mayBeOption && /^[\w./~-]/.test(text));
    } else if (isValue) {
      isValue = false;
      safe = !arg.maySplit;
    } else if (inList(RUNNING, text)) command = [];
    else {
      if (text === '-delete') call.deleted = forEachFolder([literalArg('{}')], found, true).flat();
      isValue = inList(VALUED, text) || /^-newer[aBcm][aBcmt]$/.test(text);
      safe = !arg.mayBeOption && (isValue || inList(PLAIN, text) || !text.startsWith('-'));
    }
    if (!safe) call.unsafe ??= arg;
  }
  if (command) call.commands.push(...forEachFolder(command, found, false));
  return call;
}

function startingFolders(args: readonly Arg[]): string[] {
  const words = args.filter(({ text }) => !inList('-d -E -f -H -L -P -s -x -X', text)).slice(0, MAX_FOLDERS);
  const end = words.findIndex(({ text }) => /^[-(!]/.test(text));
  const folders = (end < 0 ? words : words.slice(0, end)).map(pathText);
  return folders.length > 0 ? folders : ['.'];
}

/** Globs for some of the files that are found: those in each starting folder, with the name that all must have. */
function foundFiles(args: readonly Arg[]): string[] {
  const at = args.findIndex(({ text }) => text === '-name' || text === '-iname');
  const isRequired =
    at >= 0 && !inList('! -not', args[at - 1]?.text ?? '') && !args.some(({ text }) => inList('-o -or', text));
  const name = (isRequired && args[at + 1]?.text) || UNKNOWN_TEXT;
  return startingFolders(args).map((folder) => `${folder}/${name}`);
}

function forEachFolder(command: Arg[], found: string[], maySplit: boolean): Arg[][] {
  return found.map((glob) => command.map((word) => withFoundPaths(word, glob, maySplit)));
}

/** A found path begins with a starting point or `./`, so it is never an option. */
function withFoundPaths(arg: Arg, found: string, maySplit: boolean): Arg {
  if (!arg.text.includes('{}')) return arg;
  return {
    ...arg,
    text: arg.text.replaceAll('{}', UNKNOWN_TEXT),
    glob: arg.text === '{}' ? found : undefined,
    kind: 'expanded',
    maySplit: arg.maySplit || maySplit,
    mayBeOption: arg.mayBeOption || arg.text.startsWith('-'),
  };
}
