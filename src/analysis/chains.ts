// The words for what a caller reaches by starting other agents, the same in the lint, POLICY.md and `explain`.
import { listWords } from '../util/words.ts';
import type { Chain, Escalation } from './escalation.ts';

const MAX_CHAINS = 3;
const MAX_NAMED = 4;

/** The shortest chain to each gain, nearest first. A gain is listed in one chain only. */
export function chainsFrom(escalation: Escalation, caller: string, max = Number.POSITIVE_INFINITY): Chain[] {
  const chains: Chain[] = [];
  const left = new Set(escalation.gainsOf(caller));
  for (const gain of left) {
    if (chains.length >= max) break;
    const chain = escalation.chainFrom(caller, gain);
    if (chain !== undefined) chains.push({ ...chain, gains: chain.gains.filter((name) => left.delete(name)) });
  }
  return chains;
}

/** A long list ends without a count, so that one more capability changes no line of POLICY.md. */
export function chainText({ routes, gains }: Chain, maxNamed = MAX_NAMED): string {
  const named = gains.length > maxNamed ? [...gains.slice(0, maxNamed), 'more'] : gains;
  const starts = routes.map(({ agent, way }) => `${agent === 'others' ? 'an unnamed agent' : agent} through ${way}`);
  return `${listWords(named)} by starting ${starts.join(', which starts ')}`;
}

/** What follows "can reach", or undefined if the caller gains nothing. */
export function reachText(escalation: Escalation, caller: string): string | undefined {
  const chains = chainsFrom(escalation, caller, MAX_CHAINS + 1);
  const texts = chains.slice(0, MAX_CHAINS).map((chain) => chainText(chain));
  if (chains.length > MAX_CHAINS) texts.push('and more through other agents');
  return texts.join('; ') || undefined;
}
