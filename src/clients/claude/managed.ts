// The policy as a mirror of Claude Code's managed folder, for a fleet's own configuration tool to install.

import { keyProblem, type Problem, problem } from '../../diagnostics/types.ts';
import { agentPath } from '../../model/definitions.ts';
import type { Model } from '../../model/model.ts';
import { jsonText, type OutputFile, plainFile } from '../../output/file.ts';
import { type Client, orSilence } from '../client.ts';
import type { LayerPlan } from '../layers.ts';
import { DROP_IN, managedPath } from './facts/managed.ts';
import { LOCAL_SETTINGS, SETTINGS } from './facts/settings.ts';
import { namesClaudeFolder } from './hooks.ts';
import { claudeContents, claudePlan, settingsWith } from './index.ts';

/**
 * The drop-in alone registers the guard. Frontmatter hooks are off under `allowManagedHooksOnly`, and on 2.1.358 they
 * get the project's `env`, which managed hooks do not.
 */
function managedPlan(model: Model): LayerPlan {
  const plan = claudePlan(model);
  return { ...plan, registeredIn: DROP_IN, rules: plan.rules.map((layers) => ({ ...layers, hookedAgents: [] })) };
}

function managedFiles(model: Model): OutputFile[] {
  const plan = managedPlan(model);
  const marked: Model = { ...model, rules: { ...model.rules, isManaged: true } };
  const { files, hooks } = claudeContents(marked, { kind: 'managed', plan, agentPath });
  return [
    plainFile(DROP_IN, jsonText(settingsWith(model, plan, hooks))),
    ...files.map((file) => ({ ...file, path: managedPath(file.path) })),
  ];
}

const CODE = 'managed-differs';

/** What Claude Code reads in a Claude folder, and not in the managed folder. */
const UNREAD_FILES = ['keybindings.json', SETTINGS, LOCAL_SETTINGS];

function scopeLimits({ project: { policy } }: Model): Problem[] {
  if (policy.scope === 'user') return [];
  const message = 'The managed folder binds every project on the machine, although the scope is "project".';
  return [problem(CODE, ['scope'], message, orSilence('Keep the rules for the fleet in a policy of their own', CODE))];
}

function fileLimits({ copies }: Model): Problem[] {
  return copies
    .filter(({ path }) => UNREAD_FILES.includes(path))
    .map(({ path, origin }) => {
      const message = `Claude Code does not read ${path} in the managed folder.`;
      return keyProblem(CODE, origin, message, orSilence('Use the claude target where it matters', CODE));
    });
}

function hookLimits({ project: { policy }, hooks }: Model): Problem[] {
  const hasOnlyManagedHooks = { ...policy.settings, ...policy.extra }.allowManagedHooksOnly === true;
  const limits: Problem[] = [];
  for (const { owner, event, handler, path } of hooks) {
    if (owner !== undefined && hasOnlyManagedHooks) {
      const message = `With allowManagedHooksOnly, the ${event} hook of the ${owner.kind} "${owner.name}" does not run.`;
      limits.push(problem(CODE, path, message, orSilence('Move it to the top-level "hooks"', CODE)));
    } else if (namesClaudeFolder(handler)) {
      const message = `A ${event} hook names a file in the Claude folder, where the managed target puts nothing.`;
      limits.push(problem(CODE, path, message, orSilence('Use "script" instead of "command"', CODE)));
    }
  }
  return limits;
}

export const managed: Client = {
  plan: managedPlan,
  files: managedFiles,
  errors: () => [],
  limits: (model) => [...scopeLimits(model), ...fileLimits(model), ...hookLimits(model)],
};
