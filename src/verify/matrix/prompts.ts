import { passesGate } from '../../engine/gates.ts';
import { gatesOf } from '../../model/callers.ts';
import type { Gate } from '../../model/rules.ts';
import { getOwn, mapValues } from '../../util/data.ts';
import type { Subject } from '../subject.ts';
import { regexSamples } from './text-samples.ts';

export interface Prompts {
  /** Passes every gate of the agent. */
  passing(agent: string): string | undefined;
  /** Fails this gate, and if possible no other of the agent's. */
  failing(agent: string, gate: string): string | undefined;
}

const PLAIN = ['Go', 'Tidy up', '0', '?'];

function samplesOf({ match, unless }: Gate): string[] {
  return [...match.flatMap((pattern) => regexSamples(pattern).slice(0, 1)), ...(unless?.anyWord.slice(0, 1) ?? [])];
}

/** Finds prompts from the gates' own patterns, and else among the policy's tests. */
export function promptsFor({ rules, project }: Subject): Prompts {
  const samples = mapValues(rules.gates, samplesOf);
  const tested = project.policy.tests.flatMap(({ prompt }) => prompt?.trim() || []);
  const passes = (name: string, prompt: string): boolean => {
    const gate = getOwn(rules.gates, name);
    return gate === undefined || passesGate(gate, prompt);
  };

  function passingAll(gates: readonly string[]): string[] {
    const each = gates.map((gate) => getOwn(samples, gate) ?? []);
    const firsts = each.flatMap((texts) => texts.slice(0, 1));
    const guesses = [firsts.join(' '), firsts.toReversed().join(' '), ...each.flat(), ...PLAIN, ...tested];
    // The client trims a command's arguments, so a prompt must pass without its outer spaces.
    return guesses
      .map((text) => text.trim())
      .filter((text) => text !== '' && gates.every((gate) => passes(gate, text)));
  }

  return {
    passing: (agent) => passingAll(gatesOf(rules, agent))[0],
    failing: (agent, gate) =>
      [...passingAll(gatesOf(rules, agent).filter((other) => other !== gate)), ...PLAIN].find(
        (text) => !passes(gate, text),
      ),
  };
}
