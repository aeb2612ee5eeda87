// What is in a Claude folder, on disk or in generated output: its settings, agents and skills, and what is private.

import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { OutputFile } from '../../output/file.ts';
import { errorCode, type JsonObject } from '../../util/data.ts';
import { decodeUtf8, toBytes } from '../../util/decode.ts';
import { foldCase } from '../../util/paths.ts';
import { isSecretFile } from '../../util/secrets.ts';
import { JUNK_NAMES, PACKAGE_FOLDERS, walkFolder } from '../../util/walk-folder.ts';
import { isAgentPath, readFrontmatter, skillNameAt } from './facts/frontmatter.ts';
import { fatalSettingsProblems } from './facts/settings.ts';
import { parseSettings } from './settings-file.ts';

const TRANSCRIPTS = [
  'history.jsonl',
  'projects',
  'sessions',
  'todos',
  'file-history',
  'shell-snapshots',
  'session-env',
];

/** What Claude Code and bylaw record at the top of the folder. */
export const STATE_NAMES = [
  ...TRANSCRIPTS,
  ...`.bylaw agent-memory agent-memory-local backups cache debug ide paste-cache plans statsig tasks teams telemetry
  worktrees`.split(/\s+/),
];

/** `auth.json` is pi's. */
const CREDENTIALS = /(^|\/)\.(credentials|claude)\.json$|^auth\.json$/;
const PERSONAL = /(^|\/)(\.claude\.json[^/]*|settings\.local\.json|history\.jsonl)$/i;

function isCredentialOrTranscript(path: string): boolean {
  const folded = foldCase(path);
  return CREDENTIALS.test(folded) || TRANSCRIPTS.includes(folded.replace(/\/.*/s, ''));
}

/** Credentials, transcripts and git's own files: never opened, whatever a policy or a record says. */
export function isPrivate(path: string): boolean {
  return isCredentialOrTranscript(path) || /(^|\/)\.git(\/|$)/i.test(path);
}

/** What may contain secrets, and so is never copied out of the folder. A policy may still install a `.env` of its own. */
export function isPersonal(path: string): boolean {
  return isCredentialOrTranscript(path) || PERSONAL.test(path) || isSecretFile(path);
}

/** The files of a folder, by paths with forward slashes. Only what is asked for is ever read. */
export interface Folder {
  /** Undefined if there is no such file. */
  read(path: string): Buffer | undefined;
  /** Every file below a subfolder. */
  list(subfolder: string): string[];
}

export interface Settings {
  path: string;
  data: JsonObject;
  /** Why Claude Code ignores the whole file, as a clause. */
  problem?: string;
}

/** An agent or a skill. */
export interface DefinitionFile {
  path: string;
  name: string;
  frontmatter: JsonObject;
}

function isUnlisted(_path: string, name: string): boolean {
  return JUNK_NAMES.includes(name) || PACKAGE_FOLDERS.includes(name);
}

/** All but folders below `dir/subfolder`, relative to `dir`. A link that is broken or not followed is one entry. */
export function pathsBelow(dir: string, subfolder: string, follow?: (path: string) => boolean): string[] {
  const paths: string[] = [];
  walkFolder(join(dir, subfolder), subfolder, { skip: isUnlisted, follow, maxVisits: 1 }, ({ kind, path }) => {
    if (path !== subfolder && kind !== 'folder' && kind !== 'loop' && kind !== 'too-many-links') paths.push(path);
  });
  return paths.sort();
}

export function folderAt(dir: string): Folder {
  return {
    list(subfolder: string): string[] {
      const files: string[] = [];
      walkFolder(join(dir, subfolder), subfolder, { skip: isUnlisted, maxVisits: 100 }, ({ kind, path }) => {
        if (kind === 'file') files.push(path);
      });
      return files;
    },
    read(path: string): Buffer | undefined {
      try {
        // Reading a pipe would never end.
        return statSync(join(dir, path)).isFile() ? readFileSync(join(dir, path)) : undefined;
      } catch (error) {
        if (['ENOENT', 'ENOTDIR', 'ELOOP'].includes(errorCode(error) ?? '')) return undefined;
        throw error;
      }
    },
  };
}

export function folderOf(files: readonly OutputFile[]): Folder {
  const contents = new Map(files.map(({ path, content }) => [path, toBytes(content)]));
  return {
    read: (path) => contents.get(path),
    list: (subfolder) => [...contents.keys()].filter((path) => path.startsWith(`${subfolder}/`)),
  };
}

/** Claude Code reads every file as UTF-8. */
export function textAt(folder: Folder, path: string): string | undefined {
  const bytes = folder.read(path);
  return bytes && decodeUtf8(bytes);
}

/** A missing or blank file contains no settings. */
export function readSettings(folder: Folder, path: string): Settings {
  const document = parseSettings(textAt(folder, path) ?? '');
  if ('problem' in document) return { path, data: {}, problem: `it ${document.problem}` };
  const { data } = document;
  return { path, data, problem: fatalSettingsProblems(data)[0]?.message };
}

export function frontmatterAt(folder: Folder, path: string): JsonObject | undefined {
  return readFrontmatter(textAt(folder, path) ?? '')?.values;
}

/** An agent is known by the `name` in its frontmatter, whatever its file is called. */
export function readAgents(folder: Folder): DefinitionFile[] {
  const agents: DefinitionFile[] = [];
  for (const path of folder.list('agents').filter(isAgentPath)) {
    const frontmatter = frontmatterAt(folder, path);
    if (typeof frontmatter?.name === 'string') agents.push({ path, name: frontmatter.name, frontmatter });
  }
  return agents;
}

/** A skill is known by the name of its folder. */
export function readSkills(folder: Folder): DefinitionFile[] {
  const skills: DefinitionFile[] = [];
  for (const path of folder.list('skills')) {
    const name = skillNameAt(path);
    if (name !== undefined) skills.push({ path, name, frontmatter: frontmatterAt(folder, path) ?? {} });
  }
  return skills;
}
