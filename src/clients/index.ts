import { policyJsonSchema } from '#assets';
import type { Model } from '../model/model.ts';
import { inFolder, notice, type OutputFile, plainFile } from '../output/file.ts';
import type { Policy } from '../policy/schema/policy.ts';
import { unique } from '../util/data.ts';
import { claudeFiles } from './claude/index.ts';
import { pluginFiles } from './claude/plugin/index.ts';
import { piFiles } from './pi/index.ts';

const TARGETS: Record<Policy['targets'][number], (model: Model) => OutputFile[]> = {
  claude: claudeFiles,
  plugin: pluginFiles,
  pi: piFiles,
};

/** Keeps git from changing line endings, and folds the bundles away in a pull request. */
function gitAttributes({ project }: Model): string {
  return `# ${notice(project)}\n* -text\n**/bylaw/*.cjs linguist-generated\npolicy.schema.json linguist-generated\n`;
}

export function targetFiles(model: Model): OutputFile[] {
  return [
    plainFile('.gitattributes', gitAttributes(model)),
    plainFile('policy.schema.json', policyJsonSchema),
    ...unique(model.project.policy.targets).flatMap((target) => inFolder(target, TARGETS[target](model))),
  ];
}
