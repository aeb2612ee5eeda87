import type { Text } from './schema/parts.ts';
import type { Policy } from './schema/policy.ts';
import type { ServersLock } from './servers-lock.ts';
import type { Locate } from './yaml/positions.ts';

export const MAX_POLICY_BYTES = 10 * 1024 * 1024;

export interface InputFile {
  /** The path inside the folder that was named. Empty when a file was named. */
  path: string;
  bytes: Uint8Array;
  executable: boolean;
}

/** Where a policy comes from. The compiler reads through this and touches no disk itself. */
export interface PolicySource {
  /** The policy file as diagnostics show it. */
  file: string;
  bytes: Uint8Array;
  /** A file, or every file in a folder in sorted order, relative to the policy. Otherwise, why it cannot be read. */
  read(path: string): InputFile[] | { unreadable: string };
}

/** A policy with everything that it names. Both maps are keyed by the path as the policy spells it. */
export interface Project {
  policy: Policy;
  /** The name of the policy file, without its folder. */
  fileName: string;
  locate: Locate;
  /** Empty if there is no lock, and absent if it cannot be read. */
  lock?: ServersLock;
  files: Map<string, InputFile[]>;
  /** The decoded prompts and briefings. */
  texts: Map<string, { clean: string; verbatim: string }>;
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
