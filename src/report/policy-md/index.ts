import { render } from '#assets';
import { clientsOf } from '../../clients/index.ts';
import type { LayerPlan } from '../../clients/layers.ts';
import type { Target } from '../../clients/targets.ts';
import type { Model } from '../../model/model.ts';
import { notice } from '../../output/file.ts';
import { markdownText } from '../../util/escape.ts';
import { allowancesTable, type SandboxFacts, sandboxFacts } from './allowances.ts';
import { limitsOf } from './limits.ts';
import { picture } from './picture.ts';
import * as tables from './tables.ts';

type TableName =
  | 'callers'
  | 'capabilities'
  | 'allowances'
  | 'native'
  | 'copiedAgents'
  | 'gates'
  | 'skills'
  | 'checks'
  | 'labels'
  | 'hooks'
  | 'layers';

declare module '#assets' {
  interface Templates {
    'POLICY.md': Record<TableName, string | undefined> & {
      notice: string;
      name: string;
      scope: string;
      targets: string;
      picture: string;
      guards: (LayerPlan & { target: Target; hasFrontmatterHooks: boolean })[];
      sandbox: SandboxFacts | undefined;
      limits: string[];
    };
  }
}

/** POLICY.md: who may do what, for the reviewer of the pull request. */
export function policyReport(model: Model): string {
  const { project, rules } = model;
  const { policy } = project;
  const plans = clientsOf(model)
    .map(([target, client]): [Target, LayerPlan] => [target, client.plan(model)])
    .filter(([, plan]) => plan.rules.length > 0);
  return render('POLICY.md', {
    notice: notice(project).replaceAll('>', ''),
    name: markdownText(policy.name),
    scope: policy.scope,
    targets: policy.targets.join(', '),
    callers: tables.callersTable(model),
    capabilities: tables.capabilitiesTable(rules, policy),
    allowances: allowancesTable(rules),
    sandbox: sandboxFacts(rules),
    native: tables.nativeTable(rules),
    copiedAgents: tables.copiedAgentsTable(model),
    picture: picture(rules),
    gates: tables.gatesTable(rules),
    skills: tables.skillsTable(model),
    checks: tables.checksTable(rules, project),
    labels: tables.labelsTable(policy),
    hooks: tables.hooksTable(model),
    guards: plans.map(([target, plan]) => ({
      ...plan,
      target,
      hasFrontmatterHooks: plan.rules.some(({ hookedAgents }) => hookedAgents.length > 0),
    })),
    layers: tables.layersTable(plans),
    limits: limitsOf(model, plans).map(markdownText),
  });
}
