import { render } from '#assets';
import { checkApplies, gatesOf, holds } from '../../../model/callers.ts';
import type { Model } from '../../../model/model.ts';
import { skillStart } from '../../../model/names.ts';
import type { CallSelector, Capability, Check, RuleRef, Rules } from '../../../model/rules.ts';
import { notice } from '../../../output/file.ts';
import type { HookScript } from '../../../output/hook-script.ts';
import { EXIT_DENIED, EXIT_NOT_DENIED, REPAIR_ADVICE } from '../../../output/protocol.ts';
import { unique } from '../../../util/data.ts';
import { escapeRegex } from '../../../util/escape.ts';
import { listSome } from '../../../util/words.ts';
import { toolMatcher } from '../facts/hooks.ts';
import { type FastPath, fastPathFor } from './fast-path.ts';
import { triggersFor } from './matchers.ts';

declare module '#assets' {
  interface Templates {
    'guard.sh': {
      notice: string;
      about: string[];
      fastPath: FastPath | undefined;
      arguments: string[];
      exitDenied: number;
      exitNotDenied: number;
      repairAdvice: string;
    };
  }
}

/** Generous, since a guard that times out on a busy machine blocks the call. */
const GUARD_SECONDS = 30;

function guardText({ project }: Model, guard: RuleRef, about: string[], fastPath?: FastPath): string {
  return render('guard.sh', {
    notice: notice(project),
    about,
    fastPath,
    arguments: guard.kind === 'gates' ? [guard.kind] : [guard.kind, guard.name],
    exitDenied: EXIT_DENIED,
    exitNotDenied: EXIT_NOT_DENIED,
    repairAdvice: REPAIR_ADVICE,
  });
}

function line(label: string, value: string | undefined): string[] {
  return value ? [`${`${label}:`.padEnd(12)} ${value}`] : [];
}

function scopeLines({ tools, except = [], input = {} }: CallSelector): string[] {
  return [
    ...line('Covers', tools.map(({ text }) => text).join(', ')),
    ...line('Except', except.map(({ text }) => text).join(', ')),
    ...Object.entries(input).flatMap(([field, pattern]) => line('Only when', `${field} matches /${pattern}/`)),
  ];
}

function callersWho(rules: Rules, test: (caller: string) => boolean): string {
  return listSome(Object.keys(rules.callers).filter(test), 50) || 'nobody';
}

function capabilityScript(model: Model, name: string, capability: Capability): HookScript[] {
  const { rules } = model;
  const mayPass = (caller: string): boolean => holds(rules, caller, name);
  if (Object.keys(rules.callers).every(mayPass)) return [];
  const guard: RuleRef = { kind: 'capability', name };
  const about = [
    ...line('Capability', name),
    ...scopeLines(capability),
    ...line('May pass', callersWho(rules, mayPass)),
    ...line(
      capability.effect === 'ask' ? 'Must ask' : 'Denied',
      callersWho(rules, (caller) => !mayPass(caller)),
    ),
    ...line('Reason', capability.reason),
  ];
  const content = guardText(model, guard, about, fastPathFor(rules, mayPass));
  const triggers = triggersFor(capability);
  return [
    { fileName: `block-${name}.sh`, content, triggers, timeout: GUARD_SECONDS, guard, origin: ['capabilities', name] },
  ];
}

function checkScript(model: Model, name: string, check: Check): HookScript {
  const guard: RuleRef = { kind: 'check', name };
  const about = [
    ...line('Check', name),
    ...scopeLines(check),
    ...line('For', check.agents?.join(', ') ?? 'everyone'),
    ...line('Branch', check.branch && `must match /${check.branch}/`),
    ...line('Branch', check.notBranch && `must not match /${check.notBranch}/`),
    ...line('Runs', check.run?.script),
    ...line('Otherwise', check.effect),
    ...line('Reason', check.reason),
  ];
  const content = guardText(
    model,
    guard,
    about,
    fastPathFor(model.rules, (caller) => !checkApplies(check, caller)),
  );
  const timeout = GUARD_SECONDS + Math.ceil(check.run?.timeout ?? 0);
  return {
    fileName: `check-${name}.sh`,
    content,
    triggers: triggersFor(check),
    timeout,
    guard,
    origin: ['checks', name],
  };
}

function gateScript(model: Model): HookScript[] {
  const { rules } = model;
  const isGated = (agent: string | undefined): boolean =>
    agent !== undefined && agent !== 'main' && gatesOf(rules, agent).length > 0;
  if (!Object.keys(rules.callers).some(isGated)) return [];
  const skills = Object.entries(rules.skills).filter(([folder]) => isGated(skillStart(rules, folder)?.caller));
  const triggers = [{ event: 'PreToolUse', matcher: toolMatcher(skills.length > 0 ? ['Agent', 'Skill'] : ['Agent']) }];
  if (skills.length > 0) {
    const names = unique(skills.flatMap(([folder, { aliases = [] }]) => [folder, ...aliases])).map(escapeRegex);
    const prefixes = rules.prefixes.filter((prefix) => prefix !== '').map((prefix) => `(${escapeRegex(prefix)})?`);
    triggers.push({ event: 'UserPromptExpansion', matcher: `^${prefixes.join('')}(${names.join('|')})$` });
  }
  const about = Object.entries(rules.gates).flatMap(([name, { match, unless, reason }]) => [
    ...line('Gate', name),
    ...line(
      '  Starts',
      callersWho(rules, (agent) => agent !== 'main' && gatesOf(rules, agent).includes(name)),
    ),
    ...line('Needs', match.map((pattern) => `/${pattern}/`).join(' or ')),
    ...line('Or one of', unless?.anyWord.join(', ')),
    ...line('None of', unless?.noWord?.join(', ')),
    ...line('Reason', reason),
  ]);
  const guard: RuleRef = { kind: 'gates' };
  return [
    {
      fileName: 'check-agent-spawn.sh',
      content: guardText(model, guard, about),
      triggers,
      timeout: GUARD_SECONDS,
      guard,
    },
  ];
}

export function guardScripts(model: Model): HookScript[] {
  const { capabilities, checks } = model.rules;
  return [
    ...Object.entries(capabilities).flatMap(([name, capability]) => capabilityScript(model, name, capability)),
    ...gateScript(model),
    ...Object.entries(checks).map(([name, check]) => checkScript(model, name, check)),
  ].filter(({ triggers }) => triggers.length > 0);
}
