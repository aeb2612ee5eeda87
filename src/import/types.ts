import type { Diagnostic } from '../diagnostics/types.ts';
import type { InputFile } from '../policy/project.ts';
import type { Policy } from '../policy/schema/policy.ts';
import type { JsonObject } from '../util/data.ts';
import type { SourceText } from './source-text.ts';

export type InstallScope = Policy['scope'];

/** A file of the Claude folder, whose `path` starts there. */
export type FolderFile = InputFile;

export interface LeftOut {
  /** A folder ends in a slash. */
  path: string;
  reason: string;
}

/** What import reports along with the result. Files are named by their path in the Claude folder. */
export interface Notes {
  diagnostics: Diagnostic[];
  leftOut: LeftOut[];
}

/** Frontmatter or settings. */
export interface SourceValues {
  source: SourceText;
  values: JsonObject;
  /** The keys that go under `extra`. */
  extraKeys: Set<string>;
}

export interface SourceDefinition extends SourceValues {
  section: 'agents' | 'skills';
  name: string;
  body: string;
  file: FolderFile;
  supporting: FolderFile[];
}

export interface SourceSettings extends SourceValues {
  /** For an event, how many of its groups come before the first that goes under `extra`. */
  validGroups: Map<string, number>;
}

/** The policy while it is being made to compile. */
export interface Draft {
  name: string;
  scope: InstallScope;
  /** The fields of the manifest, if the folder is a plugin. `settings` then has only its hooks. */
  plugin?: JsonObject;
  definitions: SourceDefinition[];
  /** Agents that are defined elsewhere, which a skill may name. */
  externalAgents?: string[];
  settings: SourceSettings | undefined;
  /** Files that `files` copies unchanged. */
  copies: FolderFile[];
}
