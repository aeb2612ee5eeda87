// The sandbox program, and the part of a prompt that says how to use it.
import { render } from '#assets';
import type { Model } from '../model/model.ts';
import { callerNamed } from '../model/names.ts';
import { hidingCapabilities, needsSandbox, SANDBOX_PROGRAM, usesSandbox } from '../model/sandbox.ts';
import { EXIT_NOT_RUN, SANDBOX_BUNDLE, SANDBOX_CONFIG, SANDBOX_SAYS, type SandboxConfig } from '../sandbox/config.ts';
import { executableFile, notice, type OutputFile } from './file.ts';
import { hiddenSetOf } from './hidden-paths.ts';
import { MIN_NODE, REPAIR_ADVICE } from './protocol.ts';
import { bundleFile, dataFile } from './runtime-files.ts';

declare module '#assets' {
  interface Templates {
    sandboxed: { notice: string; says: string; exitNotRun: number; minNode: number; repairAdvice: string };
    'sandbox-section.md': { program: string };
  }
}

function sandboxConfig({ project, rules }: Model): SandboxConfig {
  const { urlEnv, tokenEnv, userEnv, passwordEnv } = project.policy.forge ?? {};
  return {
    scope: rules.scope,
    hidden: hidingCapabilities(rules).map(hiddenSetOf),
    variables: [urlEnv, tokenEnv, userEnv, passwordEnv].filter((name) => name !== undefined),
  };
}

/** Relative to the guard's folder. None unless the policy names `group:sandboxed`. */
export function sandboxFiles(model: Model): OutputFile[] {
  const { project, rules } = model;
  if (!usesSandbox(rules)) return [];
  const script = render('sandboxed', {
    notice: notice(project),
    says: SANDBOX_SAYS,
    exitNotRun: EXIT_NOT_RUN,
    minNode: MIN_NODE,
    repairAdvice: REPAIR_ADVICE,
  });
  return [
    executableFile(SANDBOX_PROGRAM, script),
    bundleFile(model, SANDBOX_BUNDLE),
    dataFile(model, SANDBOX_CONFIG, sandboxConfig(model)),
  ];
}

/** `program` is the word that the agent types. */
export function sandboxSection({ rules }: Model, agent: string, program: string): string {
  return needsSandbox(rules, callerNamed(rules, agent)) ? render('sandbox-section.md', { program }) : '';
}
