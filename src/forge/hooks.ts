import { render } from '#assets';
import { toolMatcher } from '../clients/claude/facts/hooks.ts';
import { inAnyPlugin } from '../clients/claude/facts/tools.ts';
import type { Model } from '../model/model.ts';
import { agentNames, callerNamed } from '../model/names.ts';
import { jsonText, notice, type OutputFile, plainFile } from '../output/file.ts';
import type { HookScript } from '../output/hook-script.ts';
import { MIN_NODE, REPAIR_ADVICE } from '../output/protocol.ts';
import { bundleFile } from '../output/runtime-files.ts';
import { getOwn } from '../util/data.ts';
import { markdownCode } from '../util/escape.ts';
import { listWords } from '../util/words.ts';
import { canTrigger, shellRuleOf } from './after.ts';
import { headingFor } from './runtime/body.ts';
import {
  answerJson,
  CONFIG_FILE,
  DEADLINE_MS,
  EXIT_ANSWERED,
  type LabelConfig,
  patternWords,
  SHELL_BUNDLE,
} from './runtime/config.ts';
import { type LabelTransition, type Outcome, transitionsOf } from './schema.ts';

declare module '#assets' {
  interface Templates {
    'label.sh': {
      notice: string;
      about: string[];
      name: string;
      /** An extended regex that the payload of every matching command matches. */
      commandFilter: string | undefined;
      bundle: string;
      exitAnswered: number;
      withoutNode: string;
      damaged: string;
    };
    'label-section.md': {
      hasPull: boolean;
      hasCommand: boolean;
      transitions: {
        after: string;
        issue: string;
        effect: string;
        body: string;
        cases: { line: string; effect: string }[] | undefined;
      }[];
    };
  }
}

const BUNDLE = 'labels.cjs';
const LABEL_SECONDS = DEADLINE_MS / 1000 + 15;
const ISSUE_WORDS = { issue: 'the issue', pull: "the pull request's issue" };

function effectOf({ label, comment }: Outcome, quote: (label: string) => string = String): string {
  const effects: string[] = [];
  if (label) effects.push(`sets ${quote(label)}`);
  if (comment) effects.push('posts a comment');
  return listWords(effects);
}

/** `after` with its `input`, such as: mcp__gitea__pull_request_write with method matching ^create$ */
export function triggerText(
  { after, input = {} }: Pick<LabelTransition, 'after' | 'input'>,
  quote: (text: string) => string = String,
): string {
  const conditions = Object.entries(input).map(([field, pattern]) => `${quote(field)} matching ${quote(pattern)}`);
  return conditions.length > 0 ? `${quote(after)} with ${listWords(conditions)}` : quote(after);
}

/** The pattern's words in order, inside the JSON string of the payload's `command`. */
function commandFilter(pattern: string): string {
  return ['"command": *"', ...patternWords(pattern)].join(String.raw`([^"\\]|\\.)*`);
}

function labelScript({ project }: Model, name: string, transition: LabelTransition): HookScript {
  const { after, agents, about, cases } = transition;
  const pattern = shellRuleOf(transition)?.pattern;
  const effects = cases?.map((entry) => `"${entry.line}" ${effectOf(entry)}`) ?? [effectOf(transition)];
  const failure = (cause: string): string => answerJson(name, { error: `Did not update the issue, ${cause}` });
  const content = render('label.sh', {
    notice: notice(project),
    about: [
      `Transition:  ${name}`,
      `After:       ${triggerText(transition)}`,
      `For:         ${agents?.join(', ') ?? 'everyone'}`,
      `Acts on:     ${ISSUE_WORDS[about]}`,
      ...effects.map((effect) => `Effect:      ${effect}`),
    ],
    name,
    commandFilter: pattern && commandFilter(pattern),
    bundle: BUNDLE,
    exitAnswered: EXIT_ANSWERED,
    withoutNode: failure(
      `because there is no node on the PATH. Install Node ${MIN_NODE} or later, then restart Claude Code.`,
    ),
    damaged: failure(`because ${BUNDLE} is missing or damaged, or Node is older than ${MIN_NODE}. ${REPAIR_ADVICE}`),
  });
  return {
    fileName: `label-on-${name}.sh`,
    content,
    triggers: [
      { event: 'PostToolUse', matcher: toolMatcher(pattern === undefined ? [after, inAnyPlugin(after)] : ['Bash']) },
    ],
    timeout: LABEL_SECONDS,
    origin: ['forge', 'transitions', name],
  };
}

export function labelScripts(model: Model): HookScript[] {
  return transitionsOf(model.project.policy).map(([name, transition]) => labelScript(model, name, transition));
}

/** What the label scripts need beside them. */
export function labelFiles(model: Model): OutputFile[] {
  const { project, rules } = model;
  const { forge } = project.policy;
  const transitions = transitionsOf(project.policy);
  if (forge === undefined || transitions.length === 0) return [];
  const isExternal = (name: string): boolean => getOwn(rules.callers, name)?.external === true;
  const config: LabelConfig = {
    ...forge,
    transitions: Object.fromEntries(
      transitions.map(([name, transition]) => [name, { ...transition, pattern: shellRuleOf(transition)?.pattern }]),
    ),
    callers: {
      prefixes: rules.prefixes,
      agents: agentNames(rules).filter((name) => !isExternal(name)),
      external: agentNames(rules).filter(isExternal),
    },
  };
  const hasCommand = transitions.some(([, transition]) => shellRuleOf(transition));
  return [
    bundleFile(model, BUNDLE),
    ...(hasCommand ? [bundleFile(model, SHELL_BUNDLE)] : []),
    plainFile(CONFIG_FILE, jsonText({ $comment: notice(project), ...config })),
  ];
}

function sectionText(transitions: readonly LabelTransition[]): string {
  if (transitions.length === 0) return '';
  return render('label-section.md', {
    hasPull: transitions.some(({ about }) => about === 'pull'),
    hasCommand: transitions.some(shellRuleOf),
    transitions: transitions.map((transition) => ({
      after: triggerText(transition, markdownCode),
      issue: ISSUE_WORDS[transition.about],
      effect: effectOf(transition, markdownCode),
      body: shellRuleOf(transition) ? 'text' : markdownCode(transition.fields?.body ?? 'body'),
      cases: transition.cases?.map((entry) => ({
        line: markdownCode(headingFor(entry)),
        effect: effectOf(entry, markdownCode),
      })),
    })),
  });
}

/** For an agent, the generated section of its prompt and of a skill wired to it. Empty if it can trigger no transition. */
export function labelSections({ project, rules }: Model): (agent: string) => string {
  const all = transitionsOf(project.policy);
  const texts = new Map<string, string>();
  return (agent) => {
    const caller = callerNamed(rules, agent);
    const own = all.filter(([, transition]) => canTrigger(rules, caller, transition));
    const key = own.map(([name]) => name).join(' ');
    const text = texts.get(key) ?? sectionText(own.map(([, transition]) => transition));
    texts.set(key, text);
    return text;
  };
}
