// Describes settings and hooks for a report, without their secrets.
import { mentionedScript } from '../../clients/claude/hooks.ts';
import { isObject, mapValues } from '../../util/data.ts';
import { isSecretName, maskSecrets } from '../../util/secrets.ts';
import { shorten } from '../../util/words.ts';
import { type HandlerUnit, matcherOf } from './units.ts';

/** Settings that often contain a secret, although their names do not say so. */
const MAY_HOLD_SECRET = /^(env|headers|pluginConfigs)$|helper/i;

function withoutSecrets(value: unknown, path: readonly string[]): unknown {
  if (Array.isArray(value)) return value.map((item) => withoutSecrets(item, path));
  if (isObject(value)) return mapValues(value, (inner, key) => withoutSecrets(inner, [...path, key]));
  if (path.some((key) => isSecretName(key) || MAY_HOLD_SECRET.test(key))) return '(hidden)';
  // Once it is escaped or shortened, a token may no longer look like one.
  return typeof value === 'string' ? maskSecrets(value) : value;
}

export function describeValue(value: unknown, path: readonly string[]): string {
  return shorten(JSON.stringify(withoutSecrets(value, path)), 80);
}

export function describeHandler({ group, value }: HandlerUnit, keys: readonly string[]): string {
  const handler = Object.fromEntries(keys.map((key) => [key, value[key]]).filter(([, inner]) => inner !== undefined));
  return `${JSON.stringify(withoutSecrets({ matcher: matcherOf(group), ...handler }, []), null, 2)}\n`;
}

export function scriptOf({ value }: HandlerUnit): string | undefined {
  return mentionedScript(value.command);
}

/** Names a hook by its script or its matcher. A command is never quoted, since people put tokens there. */
export function hookName(unit: HandlerUnit): string {
  const [script, matcher] = [scriptOf(unit), matcherOf(unit.group)];
  const detail = script ?? (typeof matcher === 'string' ? `on ${shorten(matcher, 60)}` : undefined);
  return [unit.at[1], 'hook', detail].filter(Boolean).join(' ');
}
