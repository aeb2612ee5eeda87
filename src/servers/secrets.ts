// Keeps the secrets in a server's entry out of what `servers sync` prints.
import { isSecretName, maskSecrets } from '../util/secrets.ts';

/** Shorter values, such as `1` or `debug`, would hide ordinary words. */
const MIN_SECRET_LENGTH = 8;

/** The values of its query, and the password before its host. */
export function secretsInUrl(url: string): string[] {
  return url.match(/(?<=[?&][^=&]+=)[^&#]+|(?<=:\/\/[^\s/:@]*:)[^\s/]+(?=@)/g) ?? [];
}

function takesSecret(name: string): boolean {
  return name === '-H' || /key|header/i.test(name) || isSecretName(name);
}

/** The values of options and variables that are named like a secret, and the secrets of any URL. */
export function secretsInArguments(args: readonly string[]): string[] {
  const named = args.flatMap((word, index) => {
    // `--token=VALUE`, or `TOKEN=VALUE` after docker's `-e`.
    const [, name, value] = /^([\w-]+)=(.*)$/s.exec(word) ?? [];
    if (name !== undefined) return takesSecret(name) ? (value ?? []) : [];
    return word.startsWith('-') && takesSecret(word) ? (args[index + 1] ?? []) : [];
  });
  return [...named, ...args.filter((word) => word.includes('://')).flatMap(secretsInUrl)];
}

export function hideSecrets(text: string, secrets: readonly string[]): string {
  const longestFirst = secrets.filter(({ length }) => length >= MIN_SECRET_LENGTH).sort((a, b) => b.length - a.length);
  return maskSecrets(longestFirst.reduce((rest, secret) => rest.replaceAll(secret, '***'), text));
}
