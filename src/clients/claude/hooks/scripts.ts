import { labelFiles, labelScripts } from '../../../forge/hooks.ts';
import type { Model } from '../../../model/model.ts';
import { executableFile, inFolder, type OutputFile } from '../../../output/file.ts';
import { HOOKS_FOLDER, type HookScript } from '../../../output/hook-script.ts';
import { bundleFile, ruleFiles } from '../../../output/runtime-files.ts';
import { briefingScripts } from './briefings.ts';
import { guardScripts } from './guards.ts';

export function hookScripts(model: Model): HookScript[] {
  return [...guardScripts(model), ...briefingScripts(model), ...labelScripts(model)];
}

/** The scripts, with only those bundles that they need. */
export function hookFiles(model: Model, scripts: readonly HookScript[]): OutputFile[] {
  const hasGuard = scripts.some(({ guard }) => guard !== undefined);
  return inFolder(HOOKS_FOLDER, [
    ...(hasGuard ? [bundleFile(model, 'guard.cjs'), ...ruleFiles(model)] : []),
    ...labelFiles(model),
    ...scripts.map(({ fileName, content, origin }) => executableFile(fileName, content, origin)),
  ]);
}
