import { render } from '#assets';
import type { Model } from '../../model/model.ts';
import type { CallSelector, Rules } from '../../model/rules.ts';
import { SANDBOX_PROGRAM } from '../../model/sandbox.ts';
import type { ToolRule } from '../../model/tool-rules/index.ts';
import { inFolder, jsonText, notice, type OutputFile, plainFile } from '../../output/file.ts';
import { bundleFile, ruleFiles } from '../../output/runtime-files.ts';
import { sandboxFiles } from '../../output/sandbox.ts';
import { type Project, textOf } from '../../policy/project.ts';
import type { CallerEntry } from '../../policy/schema/definitions.ts';
import { hasRules } from '../../policy/walk.ts';
import { mapValues } from '../../util/data.ts';
import { piSpelling } from './facts/tools.ts';
import { type Briefings, EXTENSION_FOLDER, PI_REPAIR_ADVICE } from './runtime/host.ts';

declare module '#assets' {
  interface Templates {
    'pi-extension.js': { notice: string; repairAdvice: string };
  }
}

function inPi(rule: ToolRule): ToolRule[] {
  switch (rule.kind) {
    case 'tool':
      return [{ ...rule, name: piSpelling(rule.name) }];
    case 'path': {
      // A rule that protects the guard in the Claude folder protects it in pi's too.
      const isAboutHooks = rule.base === 'config' && /^hooks(\/bylaw)?$/.test(rule.prefix);
      return isAboutHooks ? [rule, { ...rule, prefix: rule.prefix.replace('hooks', 'extensions') }] : [rule];
    }
    case 'group':
      return [{ ...rule, members: rule.members?.map(piSpelling) }];
    case 'inspect':
    case 'sandboxed':
    case 'command':
    case 'commandOnPath':
    case 'push':
    case 'agent':
    case 'skill':
    case 'domain':
      return [rule];
  }
}

function selectorInPi<Entry extends CallSelector>(entry: Entry): Entry {
  return { ...entry, tools: entry.tools.flatMap(inPi), except: entry.except?.flatMap(inPi) };
}

/** The rules with pi's names for things. */
function piRules(rules: Rules): Rules {
  const { capabilities, checks, callers } = rules;
  return {
    ...rules,
    prefixes: [''],
    capabilities: mapValues(capabilities, selectorInPi),
    checks: mapValues(checks, selectorInPi),
    callers: mapValues(callers, (caller) => ({ ...caller, allow: caller.allow?.flatMap(inPi) })),
    skills: {},
  };
}

/** The word that an agent's prompt tells it to type. */
export function sandboxProgram({ scope }: Rules): string {
  return `${scope === 'user' ? '~/.pi/agent' : '.pi'}/${EXTENSION_FOLDER}/${SANDBOX_PROGRAM}`;
}

export function briefingLines(project: Project, { briefing }: CallerEntry): string[] {
  const text = textOf(project, briefing).trim();
  return text === '' ? [] : text.split('\n');
}

/** The extension, if the policy has a rule or a briefing. */
export function extensionFiles(model: Model): OutputFile[] {
  const { project, rules } = model;
  const { main, others, agents } = project.policy;
  const lines = (entry: CallerEntry): string[] => briefingLines(project, entry);
  const briefings: Briefings = {
    section: `bylaw_${rules.scope}_briefing`,
    main: lines(main),
    others: lines(others),
    agents: mapValues(agents, lines),
  };
  const hasBriefing = [main, others, ...Object.values(agents)].some((entry) => lines(entry).length > 0);
  if (!hasBriefing && !hasRules(rules)) return [];
  return inFolder(EXTENSION_FOLDER, [
    plainFile('index.js', render('pi-extension.js', { notice: notice(project), repairAdvice: PI_REPAIR_ADVICE })),
    bundleFile(model, 'pi.cjs'),
    plainFile('briefings.json', jsonText({ $comment: notice(project), ...briefings })),
    ...ruleFiles({ ...model, rules: piRules(rules) }),
    ...sandboxFiles(model),
  ]);
}
