import { agentNames, agentTypes } from '../../../model/names.ts';
import type { Rules } from '../../../model/rules.ts';

export interface FastPath {
  /** Text whose presence in the payload lets the call through. */
  pass: string[];
  /** Text whose presence sends it on to Node, although `othersPass`. */
  stop: string[];
  othersPass: boolean;
}

/** Each pattern scans the payload once, so past this many Node is quicker. */
const MAX_PATTERNS = 200;

function agentTypeText(type: string): string {
  return `"agent_type":${JSON.stringify(type)}`;
}

/**
 * Who the shell script may let through by itself. Nobody, unless main may pass: a single "agent_type" in the payload
 * may be a key of main's tool input, and the script cannot tell.
 */
export function fastPathFor(rules: Rules, mayPass: (caller: string) => boolean): FastPath | undefined {
  if (!mayPass('main')) return undefined;
  const typesOf = (passing: boolean): string[] =>
    agentNames(rules).flatMap((name) => (mayPass(name) === passing ? agentTypes(rules, name) : []));
  const stop = typesOf(false);
  // A name that JSON can spell in two ways might slip past its pattern.
  if (mayPass('others') && stop.length <= MAX_PATTERNS && stop.every((type) => /^[\w .:-]+$/.test(type))) {
    return { pass: [], stop: stop.map(agentTypeText), othersPass: true };
  }
  return { pass: typesOf(true).slice(0, MAX_PATTERNS).map(agentTypeText), stop: [], othersPass: false };
}
