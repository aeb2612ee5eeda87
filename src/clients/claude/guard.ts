// The guard's files: one script for all rules, and a small script for each rule alone.

import { render } from '#assets';
import { ruleApplies, ruleWords } from '../../model/callers.ts';
import type { Model } from '../../model/model.ts';
import { agentNames, agentTypes, callerOf } from '../../model/names.ts';
import type { RuleRef, Rules } from '../../model/rules.ts';
import { selectorOf } from '../../model/selectors.ts';
import { executableFile, notice, type OutputFile } from '../../output/file.ts';
import { GUARD_SCRIPT } from '../../output/hook-script.ts';
import {
  EXIT_DENIED,
  EXIT_NOT_DENIED,
  EXIT_WITH_ANSWER,
  GUARD_FAILED,
  MIN_NODE,
  REPAIR_ADVICE,
} from '../../output/protocol.ts';
import { bundleFile, ruleFiles } from '../../output/runtime-files.ts';
import { sandboxFiles } from '../../output/sandbox.ts';
import { getOwn, groupBy, memoize, unique } from '../../util/data.ts';
import { shellWord } from '../../util/escape.ts';
import { type RuleLayers, type ToolSet, toolsFor } from '../layers.ts';
import { runGuardScript } from './hooks.ts';
import { teammateFunctions } from './teammate-functions.ts';

/** One line of the script that tells whether a rule may object. */
interface RuleLine {
  title: string;
  tools: string;
  except: string;
  callerTest: string;
}

declare module '#assets' {
  interface Templates {
    'guard.sh': {
      notice: string;
      teammateFunctions: string;
      agents: { type: string; caller: string }[];
      rules: RuleLine[];
      /** Absent if the guard is registered for no finished call and no stop. */
      later?: { finished: RuleLine[]; stop: RuleLine[] };
      exitWithAnswer: number;
      minNode: number;
      exitDenied: number;
      exitNotDenied: number;
      guardFailed: string;
      repairAdvice: string;
    };
    'rule.sh': { notice: string; title: string; covers: string; guardScript: string; run: string };
  }
}

/** Names the callers that differ from `others`, so that most new agents leave the line as it is. */
function callerTest(rules: Rules, callers: readonly string[]): string {
  const listed = new Set(callers);
  const hasOthers = listed.has('others');
  const names = Object.keys(rules.callers).filter((caller) => listed.has(caller) !== hasOthers);
  if (names.length === 0) return '';
  return `is ${names.map(shellWord).join(' ')} ${hasOthers ? '||' : '&&'} `;
}

/** One line for each set of tools that the rule has for some of its callers. */
function ruleLines(rules: Rules, rule: RuleRef, toolsOf: (caller: string) => ToolSet): RuleLine[] {
  // A tool's name contains only word characters, `-` and `*`, so it is a `case` pattern as it is.
  const patternsOf = memoize(({ globs, except }: ToolSet) => `${globs.join('|')} ${except.join('|')}`);
  const callers = Object.keys(rules.callers).filter((caller) => ruleApplies(rules, rule, caller));
  return [...groupBy(callers, (caller) => patternsOf(toolsOf(caller)))].map(([patterns, alike]) => {
    const [tools = '', except = ''] = patterns.split(' ');
    return { title: ruleWords(rule).join(' '), tools, except, callerTest: callerTest(rules, alike) };
  });
}

function guardScript({ project, rules }: Model, layers: readonly RuleLayers[]): string {
  const linesOf = (toolsOf: (layer: RuleLayers, caller: string) => ToolSet): RuleLine[] =>
    layers
      .flatMap((layer) => ruleLines(rules, layer.rule, (caller) => toolsOf(layer, caller)))
      .filter(({ tools }) => tools !== '');
  const finished = linesOf(({ finishedTools }) => finishedTools);
  const stop = layers
    .filter(({ judgesStops }) => judgesStops)
    .flatMap(({ rule, tools }) => ruleLines(rules, rule, () => tools));
  return render('guard.sh', {
    notice: notice(project),
    teammateFunctions: teammateFunctions(),
    agents: unique(agentNames(rules).flatMap((name) => agentTypes(rules, name))).map((type) => ({
      type: shellWord(type),
      caller: shellWord(callerOf(rules, type, true)),
    })),
    rules: linesOf((layer, caller) => toolsFor(rules, layer, caller)),
    later: finished.length + stop.length > 0 ? { finished, stop } : undefined,
    exitWithAnswer: EXIT_WITH_ANSWER,
    minNode: MIN_NODE,
    exitDenied: EXIT_DENIED,
    exitNotDenied: EXIT_NOT_DENIED,
    guardFailed: GUARD_FAILED,
    repairAdvice: REPAIR_ADVICE,
  });
}

function coverageText(rules: Rules, rule: RuleRef): string {
  if (rule.kind === 'gates') return 'starting an agent that holds a capability with a gate';
  if (rule.kind === 'check' && getOwn(rules.checks, rule.name)?.when === 'stop') return 'stops';
  const { tools, except = [], input = {} } = selectorOf(rules, rule);
  const parts = [tools.map(({ text }) => text).join(', ')];
  if (except.length > 0) parts.push(`except ${except.map(({ text }) => text).join(', ')}`);
  for (const [field, pattern] of Object.entries(input)) parts.push(`when ${field} matches /${pattern}/`);
  return parts.join(', ');
}

/** bylaw registers none of these. They are for a hook that a person writes, and for agent files of release 0.1.0. */
function ruleScript({ project, rules }: Model, rule: RuleRef): OutputFile {
  const words = ruleWords(rule);
  const content = render('rule.sh', {
    notice: notice(project),
    title: words.join(' '),
    covers: coverageText(rules, rule),
    guardScript: GUARD_SCRIPT,
    run: runGuardScript(words),
  });
  switch (rule.kind) {
    case 'capability':
      return executableFile(`block-${rule.name}.sh`, content, ['capabilities', rule.name]);
    case 'check':
      return executableFile(`check-${rule.name}.sh`, content, ['checks', rule.name]);
    case 'gates':
      return executableFile('check-agent-spawn.sh', content);
  }
}

/** All that the guard needs, relative to its folder. */
export function guardFiles(model: Model, layers: readonly RuleLayers[]): OutputFile[] {
  if (layers.length === 0) return [];
  return [
    executableFile(GUARD_SCRIPT, guardScript(model, layers)),
    bundleFile(model, 'guard.cjs'),
    bundleFile(model, 'verdict.cjs'),
    ...ruleFiles(model),
    ...sandboxFiles(model),
    ...layers.map(({ rule }) => ruleScript(model, rule)),
  ];
}
