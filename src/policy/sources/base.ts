// Finds the file that an entry of `extends` names, on the disk or in a commit.
import { dirname, join, posix, relative, resolve, sep } from 'node:path';
import { isInside, withSlashes } from '../../util/paths.ts';
import { causeOf } from '../../util/system.ts';
import type { FileKind, FileTree } from '../../util/walk-folder.ts';
import type { BaseFile, BaseRequest, PolicySource } from '../project.ts';

/** Stands in for a base, where the rest of the policy is of use without it. */
export function emptyBase({ folder, path }: BaseRequest): BaseFile {
  return { name: path, path: posix.join(folder, path), isInPackage: false, bytes: Buffer.from('version: 1') };
}

function kindAt(tree: FileTree, location: string): FileKind | undefined {
  try {
    return tree.stat(location).kind;
  } catch {
    return undefined;
  }
}

/** As Node finds it: in the nearest `node_modules` that has it. */
function packageFolder(tree: FileTree, start: string, name: string): string | undefined {
  for (let folder = start; ; folder = dirname(folder)) {
    const candidate = join(folder, 'node_modules', name);
    if (kindAt(tree, candidate) === 'folder') return candidate;
    if (dirname(folder) === folder) return undefined;
  }
}

function locationOf(tree: FileTree, dir: string, request: BaseRequest): string {
  const folder = resolve(dir, request.folder);
  const local = resolve(folder, request.path);
  if (request.package === undefined || kindAt(tree, local) === 'file') return local;
  const installed = packageFolder(tree, folder, request.package.name);
  return installed === undefined ? local : join(installed, request.package.path);
}

/** `dir` is the policy's folder, and `nameOf` gives the name that messages show for an absolute path. */
export function readBaseIn(
  tree: FileTree,
  dir: string,
  request: BaseRequest,
  nameOf: (location: string) => string,
): ReturnType<PolicySource['readBase']> {
  try {
    const location = locationOf(tree, dir, request);
    const { kind } = tree.stat(location);
    if (kind !== 'file') return { unreadable: kind === 'folder' ? 'it is a folder' : 'it is not a regular file' };
    const bytes = tree.read(location);
    // pnpm links a package into node_modules, and keeps its dependencies beside the real folder.
    const [real, realDir] = [tree.realPath(location), tree.realPath(dir)];
    return {
      name: nameOf(location),
      path: withSlashes(relative(isInside(real, realDir) ? realDir : dir, real)),
      isInPackage: relative(dir, location).split(sep).includes('node_modules'),
      bytes,
    };
  } catch (error) {
    return { unreadable: causeOf(error) };
  }
}
