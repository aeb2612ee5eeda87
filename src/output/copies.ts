import { posix } from 'node:path';
import type { PolicyPath } from '../diagnostics/types.ts';
import type { Project } from '../policy/project.ts';
import { executableFile, type OutputFile, plainFile } from './file.ts';

/** A file or folder of the user's, byte for byte and with its run bits. */
export function copiesOf(project: Project, source: string, destination: string, origin: PolicyPath): OutputFile[] {
  return (project.files.get(source) ?? []).map(({ path, bytes, executable }) => {
    // A file goes into a destination that is spelled as a folder.
    const name = path === '' && /(^|\/)\.?$/.test(destination) ? posix.basename(source) : path;
    return (executable ? executableFile : plainFile)(posix.join(destination, name), bytes, origin);
  });
}

/** What the policy's `files` names. */
export function listedCopies(project: Project): OutputFile[] {
  return Object.entries(project.policy.files).flatMap(([destination, source]) =>
    copiesOf(project, source, destination, ['files', destination]),
  );
}
