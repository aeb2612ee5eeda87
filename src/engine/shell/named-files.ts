// From the word that names a file to its path.
import type { FileUse } from '../../model/shell-line.ts';
import { type Arg, UNKNOWN_TEXT } from './arg.ts';
import { joinPath, type Place, pathText } from './places.ts';

/** A file before it is known which folder the command runs in. */
export type NamedFile = Pick<FileUse, 'access' | 'isRecursive' | 'ifExists'> & { arg: Arg; ifFolder?: Arg };

/** A word that takes its value from a glob names the files of that glob. */
export function asGlob(arg: Arg): Arg {
  return arg.glob === undefined ? arg : { ...arg, text: arg.glob, maySplit: true, glob: undefined };
}

export function filesAt(places: readonly Place[], named: readonly NamedFile[]): FileUse[] {
  const files: FileUse[] = [];
  for (const { arg: word, access, isRecursive, ifExists, ifFolder } of named) {
    const arg = asGlob(word);
    const text = pathText(arg);
    if (text === '' || text === '-' || text === UNKNOWN_TEXT || text.startsWith('/dev/')) continue;
    for (const { folder, switches } of places) {
      files.push({
        path: joinPath(folder, text),
        switches,
        access,
        word: text.includes(UNKNOWN_TEXT) ? arg.source : text,
        isGlob: arg.maySplit,
        isRecursive,
        ifExists,
        ifFolder: ifFolder && joinPath(folder, pathText(ifFolder)),
      });
    }
  }
  return files;
}
