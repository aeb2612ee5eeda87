import { clientsOf } from '../../clients/index.ts';
import type { LayerPlan } from '../../clients/layers.ts';
import type { Model } from '../../model/model.ts';
import { markdownCode, markdownTable, markdownText } from '../../util/escape.ts';
import { count } from '../../util/words.ts';

function planTable({ strippedField, guardFile, rules }: LayerPlan): string {
  const rows = rules.map(({ rule, stripped, hookedAgents }) => [
    markdownText(rule.kind === 'gates' ? rule.kind : `${rule.kind} ${rule.name}`),
    stripped.length > 0 ? count(stripped.length, 'name') : '–',
    hookedAgents.length > 0 ? 'yes' : '–',
  ]);
  const header = ['Rule', `In ${markdownCode(strippedField)}`, "Guard in an agent's own file"];
  return `${markdownCode(guardFile)} judges every rule, for every caller.\n\n${markdownTable(header, rows)}`;
}

/** Which layers enforce each rule, for each target. */
export function layersTable(model: Model): string | undefined {
  const plans = clientsOf(model).map(([, client]) => client.plan(model));
  return (
    plans
      .filter(({ rules }) => rules.length > 0)
      .map(planTable)
      .join('\n\n') || undefined
  );
}
