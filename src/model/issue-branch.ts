/** `42-fix-login`, but not a date. */
const LEADING = /^(?!\d{4}-\d\d-\d\d\b)(\d{1,15})-/;
/** `fix/42-login` or `issue-42`, but not a version or a date, as in `release/1-2`. */
const PREFIXED = /^[\w.-]+\/(\d{1,15})-\p{L}|^(?:[\w.-]+\/)?issues?[-/](\d{1,15})(?:-|$)/iu;

/** The number of the issue that a branch is named after. */
export function issueInBranch(ref: string): number | undefined {
  const branch = ref.replace(/^refs\/heads\//, '');
  const digits = (LEADING.exec(branch) ?? PREFIXED.exec(branch))?.slice(1).find(Boolean);
  return Number(digits) || undefined;
}
