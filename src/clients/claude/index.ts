import { agentPath } from '../../model/definitions.ts';
import type { Model } from '../../model/model.ts';
import { jsonText, type OutputFile, plainFile } from '../../output/file.ts';
import { claudeContents } from './contents.ts';

/** The mirror of the Claude folder. */
export function claudeFiles(model: Model): OutputFile[] {
  const { scope, settings, extra } = model.project.policy;
  const { files, hooks } = claudeContents(model, { home: scope, agentPath });
  return [plainFile('settings.json', jsonText({ ...settings, ...extra, hooks: hooks ?? extra.hooks })), ...files];
}
