import { createHash } from 'node:crypto';
import { jsonText, type OutputFile, plainFile } from '../../../output/file.ts';
import type { Policy } from '../../../policy/schema/policy.ts';
import { compareText } from '../../../util/words.ts';

/** `plugin update` compares versions and nothing else, so a fixed one would keep a changed rule from the team. */
function versionOf(files: readonly OutputFile[]): string {
  const hash = createHash('sha256');
  for (const { path, mode, content } of files.toSorted((left, right) => compareText(left.path, right.path))) {
    hash.update(`${path}\0${mode}\0${Buffer.byteLength(content)}\0`).update(content);
  }
  return `0.0.0+${hash.digest('hex').slice(0, 12)}`;
}

/** The plugin's manifest, and a marketplace that lists only this plugin. */
export function manifestFiles({ name, plugin = {} }: Policy, files: readonly OutputFile[]): OutputFile[] {
  const { version = versionOf(files), description = `The agents, skills and guards of the policy ${name}.` } = plugin;
  const author = typeof plugin.author === 'object' ? plugin.author : { name: plugin.author ?? name };
  const marketplace = { name, description, owner: author, plugins: [{ name, description, source: './' }] };
  return [
    plainFile('.claude-plugin/plugin.json', jsonText({ name, ...plugin, version, description, author })),
    plainFile('.claude-plugin/marketplace.json', jsonText(marketplace)),
  ];
}
