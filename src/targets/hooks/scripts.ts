import { executableFile, inFolder, type Model, type OutputFile } from '../output.ts';
import { briefingScripts } from './briefings.ts';
import { guardScripts } from './guards.ts';
import { labelFiles, labelScripts } from './labels.ts';
import { bundleFile, ruleFiles } from './runtime-files.ts';
import { HOOKS_FOLDER, type HookScript } from './types.ts';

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
