import type { FilePosition, PolicyPath } from '../diagnostics/types.ts';
import type { Text } from './schema/parts.ts';
import type { Policy } from './schema/policy.ts';
import type { ServersLock } from './servers-lock.ts';

export const MAX_POLICY_BYTES = 10 * 1024 * 1024;

export interface InputFile {
  /** The path inside the folder that was named. Empty when a file was named. */
  path: string;
  bytes: Uint8Array;
  executable: boolean;
}

/** An entry of `extends` that is not a preset. */
export interface BaseRequest {
  /** The folder of the file that has the entry, relative to the policy. */
  folder: string;
  path: string;
  /** Where to look if there is no file at `path`. */
  package?: { name: string; path: string };
}

export interface BaseFile extends Required<Omit<PolicyFile, 'kind'>> {
  isInPackage: boolean;
  bytes: Uint8Array;
}

export interface Unreadable {
  /** The cause, as a clause. */
  unreadable: string;
  isMissing?: boolean;
}

export const NO_SUCH_FILE: Unreadable = { unreadable: 'no such file or folder', isMissing: true };

/** Where a policy comes from. The compiler reads through this and touches no disk itself. */
export interface PolicySource {
  /** The policy file as diagnostics show it. */
  file: string;
  bytes: Uint8Array;
  /** A file, or every file in a folder in sorted order, relative to the policy. */
  read(path: string): InputFile[] | Unreadable;
  readBase(request: BaseRequest): BaseFile | Unreadable;
}

/** The policy's own file, or one that it extends. */
export interface PolicyFile {
  /** A base is `local` unless it is a preset or was reached through an npm package. */
  kind: 'root' | 'local' | 'package' | 'preset';
  /** As messages show it. */
  name: string;
  /** Relative to the policy's folder. A preset has none. It can differ between machines, so no output contains it. */
  path?: string;
}

/** Where a part of the merged policy is written. */
export interface Origin {
  file: PolicyFile;
  /** In that file. An index differs from the merged one if the list was appended to another. */
  path: PolicyPath;
  /** As it is written there: a path is still relative to that file. Undefined if no file has the part. */
  value: unknown;
}

/** A policy with everything that it names. Both maps are keyed by the path as `policy` spells it. */
export interface Project {
  /** Merged with its bases. Each path in it is relative to the policy's own file. */
  policy: Policy;
  /** The name of the policy file, without its folder. */
  fileName: string;
  /**
   * An entry that several files give comes from the first, and a key that it lacks belongs to the last.
   * For a prompt file or a script, ask about the key that names it.
   */
  originOf(path: PolicyPath): Origin;
  /** A path that is absent gives the position of its nearest parent. */
  locate(path: PolicyPath, atKey?: boolean): FilePosition;
  /** Empty if there is no lock, and absent if it cannot be read. */
  lock?: ServersLock;
  files: Map<string, InputFile[]>;
  /** The decoded prompts and briefings. */
  texts: Map<string, { clean: string; verbatim: string }>;
}

/** The path at `path` as its own file spells it, which is the same wherever a package is installed. */
export function spellingAt(project: Project, path: PolicyPath): string {
  return String(project.originOf(path).value);
}

/** A prompt or briefing, with its parts joined by a blank line. */
export function textOf(project: Project, text: Text | undefined): string {
  const parts = [text ?? []].flat().map((part) => {
    if (typeof part === 'string') return part;
    return project.texts.get(part.file)?.[part.verbatim ? 'verbatim' : 'clean'] ?? '';
  });
  return joinParagraphs(parts);
}

export function joinParagraphs(parts: readonly string[]): string {
  const filled = parts.filter((part) => part !== '');
  return filled.map((part, index) => (index === filled.length - 1 ? part : `${withNewline(part)}\n`)).join('');
}

export function withNewline(text: string): string {
  return text === '' || text.endsWith('\n') ? text : `${text}\n`;
}
