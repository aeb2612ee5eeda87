// What the compiler tells the sandbox program, in sandbox.json.

import { SANDBOX_PROGRAM } from '../model/sandbox.ts';
import type { PathRule } from '../model/tool-rules/path.ts';

export const SANDBOX_CONFIG = 'sandbox.json';
export const SANDBOX_BUNDLE = 'sandbox.cjs';

/** In the guard's folder. */
export const SANDBOX_FILES = [SANDBOX_PROGRAM, SANDBOX_BUNDLE, SANDBOX_CONFIG];

/** The status when the command was not run, as for env, timeout and docker. */
export const EXIT_NOT_RUN = 125;

/** The start of each line that the program itself prints. */
export const SANDBOX_SAYS = 'bylaw sandbox:';

export type PathPattern = Pick<PathRule, 'base' | 'prefix' | 'regex'>;

export interface HiddenPath extends PathPattern {
  /** A regex for the name of each file or folder that can match. It spares most files the slower `regex`. */
  name: string;
  /** How many folders below `prefix` a match can lie. Absent means any number. */
  depth?: number;
  /** The pattern is for folders, which are hidden with all that they contain. Otherwise a glob hides only files. */
  isFolder?: true;
}

/** What one capability hides. */
export interface HiddenSet {
  paths: HiddenPath[];
  except: PathPattern[];
}

export interface SandboxConfig {
  scope: 'user' | 'project';
  hidden: HiddenSet[];
  /** The variables with the forge's credentials. */
  variables: string[];
}
