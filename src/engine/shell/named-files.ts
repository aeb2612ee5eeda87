// From the word that names a file to its path.
import type { FileUse } from '../../model/shell-line.ts';
import { type Arg, UNKNOWN_TEXT } from './arg.ts';
import { joinPath, type Place, pathText } from './places.ts';

/** A file before it is known which folder the command runs in. */
export type NamedFile = { arg: Arg; access: FileUse['access']; isRecursive?: boolean; ifFolder?: Arg };

export function filesAt(places: readonly Place[], named: readonly NamedFile[]): FileUse[] {
  const files: FileUse[] = [];
  for (const { arg, access, isRecursive, ifFolder } of named) {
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
        ifFolder: ifFolder && joinPath(folder, pathText(ifFolder)),
      });
    }
  }
  return files;
}
