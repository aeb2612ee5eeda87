import type { Model } from '../../../model/model.ts';
import { jsonText, notice, type OutputFile, plainFile } from '../../../output/file.ts';
import { claudeContents } from '../contents.ts';
import { pluginLayout } from './layout.ts';
import { manifestFiles } from './manifests.ts';

/** A Claude Code plugin that is also its own marketplace. */
export function pluginFiles(model: Model): OutputFile[] {
  const { files, hooks } = claudeContents(model, pluginLayout(model));
  const description = notice(model.project);
  const contents = [
    ...(hooks === undefined ? [] : [plainFile('hooks/hooks.json', jsonText({ description, hooks }))]),
    // The client does not read it there, and `plugin validate --strict` refuses it.
    ...files.filter(({ path }) => path !== 'CLAUDE.md'),
  ];
  return [...manifestFiles(model.project.policy, contents), ...contents];
}
