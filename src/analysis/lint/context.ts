import { BUILT_IN_AGENTS } from '../../clients/claude/facts/agents.ts';
import { mcpSpelling } from '../../clients/claude/facts/tools.ts';
import type { PolicyPath } from '../../diagnostics/types.ts';
import type { Model } from '../../model/model.ts';
import type { Policy } from '../../policy/schema/policy.ts';

/** What the checks share. The names include entries that were left out for a fault, so that no fault is told twice. */
export interface LintContext extends Model {
  policy: Policy;
  /** By their names as the client spells them. True if the server's tools are listed. */
  servers: Map<string, boolean>;
  capabilities: Set<string>;
  gates: Set<string>;
  /** Those of the policy and the built-in ones. */
  agents: Set<string>;
}

export function lintContext(model: Model, dropped: readonly PolicyPath[]): LintContext {
  const { policy } = model.project;
  const names = (section: 'capabilities' | 'gates' | 'agents'): string[] => [
    ...Object.keys(policy[section]),
    ...dropped.filter((path) => path[0] === section && path.length === 2).map((path) => String(path[1])),
  ];
  return {
    ...model,
    policy,
    servers: new Map(
      Object.entries(policy.servers).map(([name, { tools = [] }]) => [mcpSpelling(name), tools.length > 0]),
    ),
    capabilities: new Set(names('capabilities')),
    gates: new Set(names('gates')),
    agents: new Set([...names('agents'), ...BUILT_IN_AGENTS]),
  };
}
