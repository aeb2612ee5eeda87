import { type Arg, inList, literalArg, UNKNOWN_TEXT } from './arg.ts';
import { pathText } from './places.ts';

/** GNU and BSD primaries that only read, by whether they take a value. */
const PLAIN =
  '-H -L -P -E -X -d -s -x -a -and -o -or -not -daystart -depth -empty -executable -false -follow -ignore_readdir_race ' +
  '-ls -mount -nogroup -noleaf -nouser -nowarn -print -print0 -prune -quit -readable -true -writable -xdev --help --version';
const VALUED =
  '-amin -anewer -atime -Bmin -Btime -cmin -cnewer -ctime -fstype -gid -group -ilname -iname -inum -ipath -iregex ' +
  '-iwholename -links -lname -maxdepth -mindepth -mmin -mtime -name -newer -path -perm -printf -regex -regextype ' +
  '-samefile -size -type -uid -used -user -wholename -xtype';
const RUNNING = '-exec -execdir -ok -okdir';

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
        call.commands.push(command.map((word) => withFoundPaths(word, found, batched)));
        command = undefined;
      } else command.push(arg);
      // An expansion could be the `;` that ends the command, and turn the next words into primaries.
      safe = arg.kind === 'literal' || (!arg.mayBeOption && /^[\w./~-]/.test(text));
    } else if (isValue) {
      isValue = false;
      safe = !arg.maySplit;
    } else if (inList(RUNNING, text)) command = [];
    else {
      if (text === '-delete') call.deleted = [withFoundPaths(literalArg('{}'), found, true)];
      isValue = inList(VALUED, text) || /^-newer[aBcm][aBcmt]$/.test(text);
      safe = !arg.mayBeOption && (isValue || inList(PLAIN, text) || !text.startsWith('-'));
    }
    if (!safe) call.unsafe ??= arg;
  }
  if (command) call.commands.push(command.map((word) => withFoundPaths(word, found, false)));
  return call;
}

/** A glob for some of the files that are found: those in the first starting point, with the name that all must have. */
function foundFiles(args: readonly Arg[]): string {
  const start = args.find(({ text }) => !inList('-E -H -L -P', text));
  const folder = start && !/^[-(!]/.test(start.text) ? pathText(start) : '.';
  const at = args.findIndex(({ text }) => text === '-name' || text === '-iname');
  const isRequired =
    at >= 0 && !inList('! -not', args[at - 1]?.text ?? '') && !args.some(({ text }) => inList('-o -or', text));
  return `${folder}/${(isRequired && args[at + 1]?.text) || UNKNOWN_TEXT}`;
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
