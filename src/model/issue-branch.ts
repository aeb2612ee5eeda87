/** The number of the issue that a branch is named after. */
export function issueInBranch(ref: string): number | undefined {
  // `42-fix-login`, but not a date.
  const leading = /^(?!\d{4}-\d\d-\d\d\b)(\d{1,15})-/;
  // `fix/42-login` or `issue-42`, but not a version or a date, as in `release/1-2`.
  // At the top of the module, every guard would build its `\p{L}` at start.
  const prefixed = /^[\w.-]+\/(\d{1,15})-\p{L}|^(?:[\w.-]+\/)?issues?[-/](\d{1,15})(?:-|$)/iu;
  const branch = ref.replace(/^refs\/heads\//, '');
  const digits = (leading.exec(branch) ?? prefixed.exec(branch))?.slice(1).find(Boolean);
  return Number(digits) || undefined;
}
