import * as z from 'zod/mini';
import { TARGETS } from '../../clients/targets.ts';
import { forgeSchema } from '../../forge/schema.ts';
import { agentSchema, callerSchema, skillSchema } from './definitions.ts';
import { hooksSchema } from './hooks.ts';
import { anyMapping, filledString, mapping, named, optional, orEmpty, required, section, strings } from './parts.ts';
import { capabilitySchema, checkSchema, gateSchema, serverSchema, testSchema } from './rules.ts';

const address = z.string().check(z.refine((text) => URL.canParse(text), 'must be a URL, such as https://example.com'));

const author = mapping({
  name: required(filledString, 'A person or a team.'),
  email: optional(filledString, 'Where to write.'),
  url: optional(address, 'A website.'),
});

/** Only fields that describe the plugin. The others move or add parts, and an error in one unloads the guards. */
const pluginSchema = mapping({
  displayName: optional(filledString, 'The name that menus show.'),
  version: optional(filledString, 'Installed copies update only when it changes. By default it follows the contents.'),
  description: optional(filledString, 'What the plugin is for.'),
  author: optional(z.union([filledString, author]), 'Who keeps the plugin and its marketplace.'),
  homepage: optional(address, 'Where it is documented.'),
  repository: optional(filledString, 'Where its source is.'),
  license: optional(filledString, 'An SPDX identifier, such as MIT.'),
  keywords: optional(strings, 'Words to find it by.'),
  metadata: optional(anyMapping, 'Free-form data.'),
});

const wrapperName = z
  .string()
  .check(
    z.regex(/^\w[\w.+-]*( \w[\w:-]*)?$/, 'must be a program, or a program and its subcommand, such as "doppler run"'),
  );

const shellSchema = mapping({
  wrappers: optional(z.array(wrapperName), 'Programs that do nothing but run the command after their name.'),
  readers: optional(strings, '`Bash(...)` rules for commands that count as `group:inspect`.'),
});

/** A schema of its own, so that the editor schema can offer the presets here. */
export const baseEntry = filledString.clone();

const targets = z.array(z.enum(TARGETS)).check(z.minLength(1));

/** The only definition of the policy format. */
export const policySchema = mapping({
  version: required(z.literal(1), 'The version of the policy format.'),
  extends: optional(
    orEmpty(z.union([baseEntry, z.array(baseEntry)]), []),
    'Policy files to build on: a relative path, a file in an installed npm package, or a preset `bylaw:<name>`.',
  ),
  name: required(z._default(filledString, 'policy'), "The policy's name, which also names its plugin."),
  scope: required(
    z._default(z.enum(['user', 'project']), 'user'),
    'Install into `$CLAUDE_CONFIG_DIR`, else `~/.claude`, or into `.claude` beside the policy.',
  ),
  targets: required(z._default(targets, ['claude']), 'What to generate.'),
  plugin: optional(orEmpty(pluginSchema, {}), 'Further fields of the plugin manifest.'),
  servers: section(
    named(orEmpty(serverSchema, {})),
    {},
    'MCP servers, by name. Under `tools`, each may list its tools: a typo is then an error, and globs expand to these names.',
  ),
  extraTools: section(strings, [], 'Built-in tools that are newer than this release of bylaw.'),
  capabilities: section(named(capabilitySchema), {}, 'Named sets of calls, which only their holders may make.'),
  gates: section(named(gateSchema), {}, 'What a prompt must say to start an agent.'),
  checks: section(
    named(checkSchema),
    {},
    'Conditions on the workspace that must hold before a call, after one or at a stop.',
  ),
  shell: optional(orEmpty(shellSchema, {}), 'Your own wrappers and reading commands, for the rules on shell commands.'),
  main: section(callerSchema, {}, 'The main session: its `can`, `cannot`, `allow` and `briefing`.'),
  others: section(callerSchema, {}, 'The same keys, for every agent that the policy does not name.'),
  agents: section(named(orEmpty(agentSchema, {})), {}, 'The agents, by name.'),
  skills: section(named(orEmpty(skillSchema, {})), {}, 'The skills, by folder name.'),
  hooks: section(hooksSchema, {}, 'Your own hooks, in the shape of settings.json.'),
  settings: section(
    anyMapping,
    {},
    'Other keys of settings.json, such as `permissions`. A value that would make Claude Code drop the file is an error.',
  ),
  extra: section(
    anyMapping,
    {},
    'Keys of settings.json, `hooks` too, that are written as they are and only warned about.',
  ),
  files: section(
    named(filledString),
    {},
    'Files or folders to copy as they are, such as commands and rules: `destination: source`.',
  ),
  forge: optional(forgeSchema, 'Label automation.'),
  log: required(z._default(z.boolean(), true), 'Whether the guards log each denial, question and warning.'),
  silence: section(strings, [], 'Warning codes to drop everywhere.'),
  tests: section(z.array(testSchema), [], 'Expected verdicts, for `bylaw test` and `bylaw verify`.'),
});

export type Policy = z.output<typeof policySchema>;
