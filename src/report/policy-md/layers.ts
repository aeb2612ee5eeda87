import { guardScripts } from '../../clients/claude/hooks/guards.ts';
import { checkApplies, holds } from '../../model/callers.ts';
import type { Model } from '../../model/model.ts';
import { knownTools, strippedBy } from '../../model/strip.ts';
import { ownAgents } from '../../policy/walk.ts';
import { markdownCode, markdownTable, markdownText } from '../../util/escape.ts';
import { count, listWords } from '../../util/words.ts';

/** Names while they fit, so that a row stays short with 100 agents. */
function someAgents(names: readonly string[]): string {
  if (names.length === 0) return '–';
  return names.length > 6 ? count(names.length, 'agent') : markdownText(listWords(names));
}

/** Which of the three layers hold each rule, and for whom. */
export function layersTable(model: Model): string | undefined {
  const { project, rules } = model;
  const agents = ownAgents(project.policy).map(([name]) => name);
  const known = knownTools(project.policy);
  const hasFrontmatter = project.policy.targets.includes('claude');
  const rows = guardScripts(model).flatMap(({ guard, fileName }) => {
    if (guard === undefined) return [];
    const row = (rule: string, stripped: string, guarded: string): string[][] => [
      [rule, stripped, hasFrontmatter ? guarded : '–', markdownCode(fileName)],
    ];
    if (guard.kind === 'gates') return row('gates', '–', 'agents that can start others');
    const capability = guard.kind === 'capability' ? rules.capabilities[guard.name] : undefined;
    const check = rules.checks[guard.name];
    if (capability === undefined)
      return row(
        `check ${markdownText(guard.name)}`,
        '–',
        someAgents(agents.filter((agent) => check && checkApplies(check, agent))),
      );
    const lacking = agents.filter((agent) => !holds(rules, agent, guard.name));
    const stripped = lacking.length > 0 ? strippedBy(capability, known, rules.skills) : [];
    return row(
      markdownText(guard.name),
      stripped.length > 0 ? count(stripped.length, 'name') : '–',
      someAgents(lacking),
    );
  });
  return rows.length > 0
    ? markdownTable(['Rule', 'In `disallowedTools`', 'Hook in the frontmatter of', 'Hook for every caller'], rows)
    : undefined;
}
