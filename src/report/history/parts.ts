// What the reports of `log` and `replay` share.
import type { UnreadableList } from '../../history/lines.ts';
import { oneLine } from '../../util/escape.ts';
import { maskSecrets } from '../../util/secrets.ts';

const MAX_NAMED = 5;

/** With thousands separated, the same in every locale. */
export function amount(value: number): string {
  return String(value).replace(/\B(?=(\d{3})+$)/g, ',');
}

export function amountOf(value: number, noun: string, plural = `${noun}s`): string {
  return `${amount(value)} ${value === 1 ? noun : plural}`;
}

/** Most rules are capabilities, so only the others show their kind. */
export function ruleText({ kind, name }: { kind: string; name: string }): string {
  if (kind === 'capability') return oneLine(name);
  return oneLine(kind === 'native' ? `its "${name}" list` : `${kind} ${name}`);
}

export function formatUnreadable({ count, first }: UnreadableList): string {
  const named = first
    .slice(0, MAX_NAMED)
    .map(
      ({ file, line, cause }) =>
        `  ${maskSecrets(oneLine(`${file}${line === undefined ? '' : `:${line}`}: ${cause}`))}`,
    );
  const rest = count > named.length ? [`  and ${amount(count - named.length)} more`] : [];
  return [`${amountOf(count, 'line or file', 'lines or files')} could not be read:`, ...named, ...rest].join('\n');
}
