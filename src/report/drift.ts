import { resolve } from 'node:path';
import type { ClientName } from '../clients/targets.ts';
import { byState, type Finding, isChange, isDrift, needsForce, type State } from '../install/finding.ts';
import { GUARD } from '../install/registered.ts';
import type { Step } from '../install/write.ts';
import { maskSecrets } from '../util/secrets.ts';
import type { Annotation } from './annotations.ts';
import { meaningOfFinding } from './drift-meaning.ts';
import { type Paint, printable } from './terminal.ts';
import { paintDiff, unifiedDiff } from './unified-diff.ts';

/** The heading of each state, and the message in JSON for a finding that has none of its own. */
const STATE_TEXTS: Record<State, { heading: string; message: string }> = {
  missing: { heading: 'in the policy, but not installed', message: 'Is not installed.' },
  stale: { heading: 'the policy has changed', message: 'The policy has changed.' },
  orphaned: { heading: 'installed, but no longer in the policy', message: 'The policy no longer has it.' },
  edited: { heading: 'changed since the last apply', message: 'Was changed since the last apply.' },
  conflict: { heading: 'not written by bylaw, and different from the policy', message: 'Conflicts with the policy.' },
  ineffective: { heading: 'the rules are not in force', message: 'Keeps the rules from working.' },
  unmanaged: { heading: 'not in the policy, and left alone', message: 'Is not in the policy.' },
};

/** Past this, a diff buries the rest of the report. */
const MAX_DIFF_LINES = 120;

export interface ReportStyle {
  client: ClientName;
  paint: Paint;
  withDiffs: boolean;
}

export function findingLocation({ path, pointer }: Pick<Finding, 'path' | 'pointer'>): string {
  return printable(pointer ? `${path} ${pointer}` : path);
}

function diffOf({ path, contents }: Finding): string | undefined {
  if (contents === undefined) return undefined;
  const diff = unifiedDiff(
    { label: `${path} (installed)`, content: contents.found },
    { label: `${path} (policy)`, content: contents.wanted },
  );
  return diff || undefined;
}

function formatFinding(finding: Finding, { client, paint, withDiffs }: ReportStyle): string[] {
  const message = finding.message === undefined ? '' : `: ${printable(maskSecrets(finding.message))}`;
  const lines = (withDiffs ? diffOf(finding) : undefined)?.trimEnd().split('\n') ?? [];
  const diff = lines.slice(0, MAX_DIFF_LINES).map((line) => paintDiff(line, paint));
  if (lines.length > diff.length)
    diff.push(paint.dim(`${lines.length - diff.length} more lines; --json has them all.`));
  const details = [...meaningOfFinding(client, finding).map((line) => paint.yellow(printable(line))), ...diff];
  return [`  ${paint.bold(findingLocation(finding))}${message}`, ...details.map((line) => `    ${line}`)];
}

/** One paragraph for each state, and one for warnings. */
export function formatFindings(findings: readonly Finding[], style: ReportStyle): string[] {
  const { paint } = style;
  const warnings = findings.filter(({ isWarning }) => isWarning).flatMap((finding) => formatFinding(finding, style));
  const paragraphs = byState(findings.filter(({ isWarning }) => !isWarning)).map(([state, group]) => {
    const colour = needsForce({ state }) || state === 'ineffective' ? paint.red : paint.yellow;
    const heading = `${(state === 'unmanaged' ? paint.cyan : colour)(state)}: ${STATE_TEXTS[state].heading}`;
    return [heading, ...group.flatMap((finding) => formatFinding(finding, style))].join('\n');
  });
  if (warnings.length > 0)
    paragraphs.push([`${paint.cyan('warning')}: no drift, but worth knowing`, ...warnings].join('\n'));
  return paragraphs;
}

function fullMessage(finding: Finding, client: ClientName): string {
  return [
    maskSecrets(finding.message ?? STATE_TEXTS[finding.state].message),
    ...meaningOfFinding(client, finding).map((line) => `${line}.`),
  ].join(' ');
}

export function findingsAsJson(findings: readonly Finding[], client: ClientName): object[] {
  return byState(findings)
    .flatMap(([, group]) => group)
    .map((finding) => {
      const { path, pointer, state, isWarning } = finding;
      const message = fullMessage(finding, client);
      return { path, pointer, state, message, warning: isWarning || undefined, diff: diffOf(finding) };
    });
}

export function findingAnnotations(findings: readonly Finding[], dir: string, client: ClientName): Annotation[] {
  return findings.map((finding) => ({
    severity: isDrift(finding) ? 'error' : 'warning',
    title: finding.state,
    message: `${findingLocation(finding)}: ${fullMessage(finding, client)}\n${diffOf(finding) ?? ''}`,
    file: resolve(dir, finding.path),
  }));
}

/** Claude Code keeps the hooks that an agent's file had when the session started. */
export function restartAdvice(steps: readonly Step[]): string[] {
  const removesGuard = steps.some(({ path, after }) => path === GUARD && after.kind === 'none');
  return removesGuard ? [`Restart any running Claude Code: its agents may still call ${GUARD}, which is gone.`] : [];
}

/** The commands have the flags that the user gave. Only a Claude folder has a `pull`. */
export function nextStep(
  findings: readonly Finding[],
  { apply, pull }: { apply: string; pull?: string },
): string | undefined {
  if (findings.some(({ isFatal }) => isFatal)) return `Fix these by hand, then run "${apply}".`;
  if (pull !== undefined && findings.some(needsForce))
    return `Run "${pull}" to keep the edits in the policy, or "${apply} --force" to replace them, after a backup.`;
  if (findings.some(needsForce))
    return `Move what you want to keep into the policy, then run "${apply} --force", which backs up what it replaces.`;
  if (findings.some(isChange)) return `Run "${apply}".`;
  return findings.some(isDrift) ? 'Fix the ineffective items by hand: "bylaw apply" does not change them.' : undefined;
}
