/** A rule on one command of a shell line. `any` stands for a rule that names the whole tool. */
export type CommandRule =
  | { kind: 'any' }
  /** `group:inspect`, or with `forge` set `group:forge-read`. */
  | { kind: 'inspect'; forge?: true }
  | { kind: 'sandboxed' }
  | { kind: 'command'; pattern: string; condition?: Condition };

/** The policy's `shell` key. `readers` are the patterns inside its `Bash(...)` rules. */
export interface ShellSettings {
  wrappers: string[];
  readers: string[];
}

/** A change of branch earlier in the line. */
export interface BranchSwitch {
  folder: string;
  /** Absent for a detached HEAD. */
  branch?: string;
  /** `folder` is a worktree that the line adds. */
  isNewWorktree?: boolean;
  /** `git checkout NAME` restores a file instead, if there is one of that name. */
  mayBeFile?: boolean;
  /** `git branch -m OLD NEW` changes the branch only if this one is checked out. */
  renamed?: string;
}

/** Where a command acts. A path is absolute, starts with `~`, or is relative to the folder that the line starts in. */
export interface Site {
  path: string;
  switches: readonly BranchSwitch[];
}

/** A file that a command names. */
export interface FileUse extends Site {
  access: 'edit' | 'read';
  /** The word that names it, for messages. */
  word: string;
  isGlob?: boolean;
  /** If it is a folder, all that it contains is changed too. */
  isRecursive?: boolean;
  /** The word is a file only if there is one of that name, as after `git checkout`. */
  ifExists?: boolean;
  /** The file is meant only if this is a folder, as the last operand of `cp` may be. */
  ifFolder?: string;
}

/** What a push updates. With neither field it is no branch, as a tag is not. */
export interface PushedRef {
  /** May contain `*`. */
  branch?: string;
  /** It is the branch that is checked out here. */
  currentAt?: Site;
}

/** What one command acts on. */
export interface Targets {
  /** Its operands, without the files of its redirections. */
  files: FileUse[];
  pushed: PushedRef[];
}

/** What a command must also do to match. Says what it does, such as "it pushes to main", or gives undefined. */
export type Condition = (targets: Targets) => string | undefined;

/** A program with the sandbox's name, and the folders in which the line may start it. Both are spelled like `Site.path`. */
export interface SandboxUse {
  path: string;
  folders: string[];
}

export interface LineOptions {
  /** Set if `except` has `group:sandboxed`. */
  isOwnSandbox?(use: SandboxUse): boolean;
  settings?: ShellSettings;
  isPowerShell?: boolean;
  /** Set if `tools` has a path rule. Gives the number to report as `rule` for a file that one covers. */
  fileRule?(file: FileUse): number | undefined;
  /** Called for each place where a covered command acts. With it, the whole line is judged. */
  onSite?(site: Site): void;
}

export type LineCoverage =
  | { kind: 'open' }
  /** `rule` indexes `tools`, unless `file` is set. `detail` says why, such as "it redirects into out.txt". */
  | { kind: 'covered'; command: string; rule: number; detail?: string; file?: FileUse }
  /** `advice` says what could not be read and how to rewrite it. */
  | { kind: 'unknown'; advice: string; rule: number };

/** A line is covered if some command in it matches `tools` and no `except` rule. */
export type JudgeLine = (
  line: string,
  tools: readonly CommandRule[],
  except: readonly CommandRule[],
  options?: LineOptions,
) => LineCoverage;
