/** A rule on one command of a shell line. `any` stands for a rule that names the whole tool. */
export type CommandRule = { kind: 'any' } | { kind: 'inspect' } | { kind: 'command'; pattern: string };

export type LineCoverage =
  | { kind: 'open' }
  /** `rule` indexes `tools`. `detail` says why `except` did not apply, such as "it redirects into out.txt". */
  | { kind: 'covered'; command: string; rule: number; detail?: string }
  /** `advice` says what could not be read and how to rewrite it. */
  | { kind: 'unknown'; advice: string };

/** A line is covered if some command in it matches `tools` and no `except` rule. */
export type JudgeLine = (line: string, tools: readonly CommandRule[], except: readonly CommandRule[]) => LineCoverage;
