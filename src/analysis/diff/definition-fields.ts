import { toolsIn } from '../../clients/pi/facts/tools.ts';
import type {
  Agent,
  CallerEntry,
  nativeAgentFields,
  nativeSkillFields,
  PiAgent,
  Skill,
} from '../../policy/schema/definitions.ts';
import {
  type Compare,
  change,
  denyList,
  elsewhere,
  grantList,
  harmless,
  harmlessList,
  harmlessWord,
  looseIfTrue,
  nested,
  scale,
  silenceList,
  strictIfTrue,
  subjectOf,
  unclassified,
} from './change.ts';
import { permissionMode } from './settings.ts';

/** How many turns an agent gets is a budget. Having no limit at all is a widening. */
const turnLimit: Compare = (field) =>
  field.after ? harmlessWord(field) : change('widening', `${subjectOf(field)} is gone`);

const isolation = scale(['worktree'], ['remote'], [undefined]);

export const AGENT_FRONTMATTER: Record<keyof typeof nativeAgentFields, Compare> = {
  description: harmless,
  tools: elsewhere,
  disallowedTools: elsewhere,
  model: harmlessWord,
  effort: harmlessWord,
  permissionMode,
  maxTurns: turnLimit,
  skills: harmlessList,
  mcpServers: grantList,
  // The tools that it adds are compared with the tool lists.
  memory: harmlessWord,
  background: harmless,
  isolation,
  color: harmlessWord,
  omitClaudeMd: harmless,
  initialPrompt: harmless,
  observer: unclassified,
  observerMessage: harmless,
  experimental: unclassified,
  hooks: elsewhere,
};

export const SKILL_FRONTMATTER: Record<keyof typeof nativeSkillFields, Compare> = {
  name: elsewhere,
  description: harmless,
  when_to_use: harmless,
  'argument-hint': harmless,
  arguments: harmless,
  'disable-model-invocation': strictIfTrue,
  'user-invocable': harmless,
  'allowed-tools': grantList,
  'disallowed-tools': denyList,
  model: harmlessWord,
  effort: harmlessWord,
  context: elsewhere,
  agent: elsewhere,
  background: harmless,
  paths: harmlessList,
  shell: scale(['bash', undefined], ['powershell']),
  metadata: harmless,
  license: harmless,
  compatibility: harmless,
  hooks: elsewhere,
};

/** Without the field, the agent's other fields decide, and may allow more or less. */
const piTools: Compare = (field) =>
  field.before === undefined || field.after === undefined
    ? unclassified(field)
    : grantList({ ...field, before: toolsIn(field.before), after: toolsIn(field.after) });

const PI_FIELDS: Record<keyof PiAgent, Compare> = {
  display_name: harmless,
  description: harmless,
  tools: piTools,
  disallowed_tools: denyList,
  // The guard is an extension.
  extensions: scale([true, undefined]),
  isolated: looseIfTrue,
  skills: harmless,
  model: harmlessWord,
  thinking: harmlessWord,
  max_turns: turnLimit,
  prompt_mode: harmlessWord,
  inherit_context: harmless,
  run_in_background: harmless,
  memory: unclassified,
  isolation,
  handoff: harmless,
  prompt_compression: harmlessWord,
  enabled: scale([true, undefined]),
};

export const CALLER_FIELDS: Record<keyof CallerEntry, Compare> = {
  can: elsewhere,
  cannot: elsewhere,
  allow: elsewhere,
  briefing: ({ owner }) => change('other', `the briefing of ${owner} changed`),
};

/** The fields of an entry in the policy that are not frontmatter. */
export const ENTRY_FIELDS: Record<
  | Exclude<keyof Agent, keyof typeof nativeAgentFields | keyof CallerEntry>
  | Exclude<keyof Skill, keyof typeof nativeSkillFields>,
  Compare
> = {
  external: elsewhere,
  prompt: elsewhere,
  extra: elsewhere,
  output: elsewhere,
  files: elsewhere,
  silence: silenceList,
  pi: nested(PI_FIELDS),
};
