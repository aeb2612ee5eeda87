import { posix } from 'node:path';
import type { PolicyPath } from '../diagnostics/types.ts';
import type { InputFile, Project } from '../policy/project.ts';

/** A file of the user's that is installed byte for byte. `path` is its destination. */
export interface Copy extends InputFile {
  /** The part of the policy that asks for it. */
  origin: PolicyPath;
}

/** The copies of one file or folder. */
export function copiesOf(project: Project, source: string, destination: string, origin: PolicyPath): Copy[] {
  return (project.files.get(source) ?? []).map((file) => {
    // A file goes into a destination that is spelled as a folder.
    const name = file.path === '' && /(^|\/)\.?$/.test(destination) ? posix.basename(source) : file.path;
    return { ...file, path: posix.join(destination, name), origin };
  });
}

/** What the policy's `files` names. */
export function listedCopies(project: Project): Copy[] {
  return Object.entries(project.policy.files).flatMap(([destination, source]) =>
    copiesOf(project, source, destination, ['files', destination]),
  );
}
