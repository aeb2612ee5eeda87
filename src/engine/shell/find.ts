import { type Arg, inList, UNKNOWN_TEXT } from './arg.ts';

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
  /** The first word that writes, is not known, or could expand to either. */
  unsafe?: Arg;
};

export function readFind(args: readonly Arg[]): FindCall {
  const call: FindCall = { commands: [] };
  let command: Arg[] | undefined;
  let isValue = false;
  for (const arg of args) {
    const { text } = arg;
    let safe = true;
    if (command) {
      const batched = text === '+' && command.at(-1)?.text === '{}';
      if (text === ';' || batched) {
        call.commands.push(command.map((word) => withFoundPaths(word, batched)));
        command = undefined;
      } else command.push(arg);
      // An expansion could be the `;` that ends the command, and turn the next words into primaries.
      safe = arg.kind === 'literal' || (!arg.mayBeOption && /^[\w./~-]/.test(text));
    } else if (isValue) {
      isValue = false;
      safe = !arg.maySplit;
    } else if (inList(RUNNING, text)) command = [];
    else {
      isValue = inList(VALUED, text) || /^-newer[aBcm][aBcmt]$/.test(text);
      safe = !arg.mayBeOption && (isValue || inList(PLAIN, text) || !text.startsWith('-'));
    }
    if (!safe) call.unsafe ??= arg;
  }
  if (command) call.commands.push(command.map((word) => withFoundPaths(word, false)));
  return call;
}

/** A found path begins with a starting point or `./`, so it is never an option. */
function withFoundPaths(arg: Arg, maySplit: boolean): Arg {
  if (!arg.text.includes('{}')) return arg;
  return {
    ...arg,
    text: arg.text.replaceAll('{}', UNKNOWN_TEXT),
    kind: 'expanded',
    maySplit: arg.maySplit || maySplit,
    mayBeOption: arg.mayBeOption || arg.text.startsWith('-'),
  };
}
