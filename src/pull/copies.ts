// Edits to the files that the policy copies: supporting files, scripts, and what `files` names.
import { posix } from 'node:path';
import type { Compiled } from '../compile.ts';
import type { FolderFile } from '../import/types.ts';
import { skillPath } from '../model/definitions.ts';
import type { OutputFile } from '../output/file.ts';
import { withoutCrlf } from '../util/crlf.ts';
import { getAt } from '../util/data.ts';
import { decodeText, toBytes } from '../util/decode.ts';
import { parentsOf } from '../util/paths.ts';
import type { Change, FileEdit } from './change.ts';

export interface CopySource {
  /** Relative to the policy. */
  file: string;
  /** A hook's or a check's script, which is installed as UTF-8 with LF however it is saved. */
  isScript: boolean;
  /** The policy names its folder, and not the file. */
  isInFolder?: boolean;
}

/** Undefined for a generated file. */
export function sourceOf({ project }: Compiled, { path, origin = [] }: OutputFile): CopySource | undefined {
  const given = getAt(project.policy, origin);
  const inputs = typeof given === 'string' ? project.files.get(given) : undefined;
  if (typeof given !== 'string' || inputs === undefined) return undefined;
  const isScript = origin[0] !== 'files' && origin.at(-1) !== 'files';
  // A check's libraries have the origin of its script. They are also installed where `files` puts them.
  if (isScript) return posix.basename(path) === posix.basename(given) ? { file: given, isScript } : undefined;
  const [inside] = inputs
    .map((input) => input.path)
    .filter((inner) => inner === '' || `/${path}`.endsWith(`/${inner}`))
    .sort((left, right) => right.length - left.length);
  return inside === undefined ? undefined : { file: posix.join(given, inside), isScript, isInFolder: inside !== '' };
}

function hasCopy({ path, bytes, executable }: FolderFile): Change['isCarried'] {
  return ({ files }) => {
    const file = files.get(path);
    if (file === undefined || (file.mode === 0o755) !== executable) return false;
    return withoutCrlf(toBytes(file.content)).equals(withoutCrlf(toBytes(bytes)));
  };
}

export function editedCopy({ file, isScript }: CopySource, found: FolderFile): Change {
  const { path, bytes, executable } = found;
  const text = isScript ? decodeText(bytes) : undefined;
  const edit: FileEdit = text === undefined ? { kind: 'bytes', file, bytes, executable } : { kind: 'text', file, text };
  return { path, summary: 'changed', files: [edit], isCarried: hasCopy(found) };
}

export function deletedCopy({ file }: CopySource, path: string): Change {
  return { path, summary: 'deleted', files: [{ kind: 'delete', file }], isCarried: ({ files }) => !files.has(path) };
}

/** The name of each of the policy's skills, by its folder in the Claude folder. */
type SkillFolders = Map<string, string>;

export function skillFolders({ project }: Compiled): SkillFolders {
  const { skills } = project.policy;
  return new Map(Object.entries(skills).map(([name, skill]) => [posix.dirname(skillPath(name, skill)), name]));
}

/** A new file in a skill's folder, or in one that `files` copies. Undefined if it lies in neither. */
export function addedCopy(compiled: Compiled, skills: SkillFolders, found: FolderFile): Change | undefined {
  const { policy, files } = compiled.project;
  const { path, bytes, executable } = found;
  const inside = (folder: string): string | undefined => {
    const relative = posix.relative(`/${folder}`, `/${path}`);
    return relative === '' || relative.startsWith('../') ? undefined : relative;
  };
  const copyTo = (source: string, inner: string): Change => ({
    path,
    summary: 'added',
    files: [{ kind: 'bytes', file: posix.join(source, inner), bytes, executable, isNew: true }],
    isCarried: hasCopy(found),
  });
  for (const folder of parentsOf(path)) {
    const name = skills.get(folder);
    if (name === undefined) continue;
    const inner = posix.relative(folder, path);
    const given = policy.skills[name]?.files;
    if (given !== undefined) return copyTo(given, inner);
    const source = `prompts/skills/${name}`;
    return {
      ...copyTo(source, inner),
      keys: [{ kind: 'set', path: ['skills', name, 'files'], value: source }],
      namesFiles: true,
    };
  }
  for (const [destination, source] of Object.entries(policy.files)) {
    const inner = inside(destination);
    if (inner !== undefined && files.get(source)?.[0]?.path !== '') return copyTo(source, inner);
  }
  return undefined;
}
