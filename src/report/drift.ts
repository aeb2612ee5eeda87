import { type Finding, isChange, isDrift, needsForce, STATES, type State } from '../install/finding.ts';
import type { Target } from '../install/site.ts';
import { toBytes } from '../util/decode.ts';
import { holdsPrivateKey, maskSecrets } from '../util/secrets.ts';
import { type Paint, printable } from './colour.ts';
import { meaningOfFinding } from './drift-meaning.ts';
import { paintDiff, unifiedDiff } from './unified-diff.ts';

const HEADINGS: Record<State, string> = {
  missing: 'wanted, and not there',
  stale: 'the policy has moved on',
  orphaned: 'ours, and no longer wanted',
  edited: 'ours, and changed in place',
  conflict: 'in the way of ours',
  ineffective: 'the rules are not in force',
  unmanaged: 'not ours, and left alone',
};

/** A heading says as much as these do. */
const PLAIN_MESSAGES = [
  'Is not there.',
  'The policy has moved on.',
  'The policy no longer has it.',
  'Is not in the policy.',
];

/** Past this, a diff buries the rest of the report. */
const MAX_DIFF_LINES = 120;

export interface Style {
  target: Target;
  paint: Paint;
  withDiffs: boolean;
}

export function placeName({ path, pointer }: Pick<Finding, 'path' | 'pointer'>): string {
  return printable(pointer ? `${path} ${pointer}` : path);
}

function diffOf({ path, sides }: Finding): string | undefined {
  if (sides === undefined) return undefined;
  if (Object.values(sides).some((content) => holdsPrivateKey(toBytes(content).toString()))) return undefined;
  const diff = unifiedDiff(
    { label: `${path} (installed)`, content: sides.found },
    { label: `${path} (policy)`, content: sides.wanted },
  );
  // Masked after the comparison, so that a changed token still shows as a changed line.
  return maskSecrets(diff);
}

function formatFinding(finding: Finding, { target, paint, withDiffs }: Style): string[] {
  const message = PLAIN_MESSAGES.includes(finding.message) ? '' : `: ${printable(maskSecrets(finding.message))}`;
  const lines = (withDiffs ? diffOf(finding) : undefined)?.trimEnd().split('\n') ?? [];
  const diff = lines.slice(0, MAX_DIFF_LINES).map((line) => paintDiff(line, paint));
  if (lines.length > diff.length)
    diff.push(paint.dim(`${lines.length - diff.length} more lines; --json has them all.`));
  const details = [...meaningOfFinding(target, finding).map((line) => paint.yellow(printable(line))), ...diff];
  return [`  ${paint.bold(placeName(finding))}${message}`, ...details.map((line) => `    ${line}`)];
}

/** One paragraph for each state. */
export function formatFindings(findings: readonly Finding[], style: Style): string[] {
  const { paint } = style;
  return STATES.flatMap((state) => {
    const group = findings.filter((finding) => finding.state === state);
    const colour = needsForce({ state }) || state === 'ineffective' ? paint.red : paint.yellow;
    const heading = `${(state === 'unmanaged' ? paint.cyan : colour)(state)}: ${HEADINGS[state]}`;
    return group.length === 0
      ? []
      : [[heading, ...group.flatMap((finding) => formatFinding(finding, style))].join('\n')];
  });
}

export function findingsAsJson(findings: readonly Finding[], target: Target): object[] {
  return STATES.flatMap((state) => findings.filter((finding) => finding.state === state)).map((finding) => {
    const { path, pointer, state, isWarning } = finding;
    const message = [maskSecrets(finding.message), ...meaningOfFinding(target, finding).map((line) => `${line}.`)].join(
      ' ',
    );
    return { path, pointer, state, message, warning: isWarning || undefined, diff: diffOf(finding) };
  });
}

/** `apply` is that command with the flags that the user gave. */
export function nextStep(findings: readonly Finding[], apply: string): string | undefined {
  if (findings.some(({ isFatal }) => isFatal)) return `Mend by hand what is in the way, then run "${apply}".`;
  if (findings.some(needsForce))
    return `Move what you want to keep into the policy, then run "${apply} --force", which backs up what it replaces.`;
  if (findings.some(isChange)) return `Run "${apply}".`;
  return findings.some(isDrift) ? 'Only you can mend what is ineffective: "bylaw apply" does not.' : undefined;
}
