// What a rule does to a call to which it objects.

/** Strongest first. */
export const EFFECTS = ['deny', 'ask', 'warn'] as const;

export type Effect = (typeof EFFECTS)[number];

/** A question can be answered with yes. */
const STOPS: Record<Effect, 'always' | 'maybe' | 'never'> = { deny: 'always', ask: 'maybe', warn: 'never' };

export function alwaysStops(effect: Effect): boolean {
  return STOPS[effect] === 'always';
}

export function mayStop(effect: Effect): boolean {
  return STOPS[effect] !== 'never';
}

export function isStronger(effect: Effect, than: Effect | 'allow'): boolean {
  return than === 'allow' || EFFECTS.indexOf(effect) < EFFECTS.indexOf(than);
}

/** The first of those with the strongest effect. */
export function strongest<Item extends { effect: Effect | 'allow' }>(items: readonly Item[]): Item | undefined {
  let found: Item | undefined;
  for (const item of items) {
    if (item.effect !== 'allow' && isStronger(item.effect, found?.effect ?? 'allow')) found = item;
  }
  return found;
}
