// "Not enforced": what this policy might be taken to stop, and does not. Each limit is one plain sentence.

import { escalationOf, reachText } from '../../analysis/escalation.ts';
import { callerNames, collisionText, copyCollisions } from '../../analysis/matrix.ts';
import { clientsOf } from '../../clients/index.ts';
import type { LayerPlan } from '../../clients/layers.ts';
import type { Target } from '../../clients/targets.ts';
import { holds } from '../../model/callers.ts';
import { mayStop } from '../../model/effects.ts';
import type { Model } from '../../model/model.ts';
import type { Check, Rules } from '../../model/rules.ts';
import { selectorOf } from '../../model/selectors.ts';
import { matchesAllCalls, type ToolRule } from '../../model/tool-rules/index.ts';
import type { PathRule } from '../../model/tool-rules/path.ts';
import { unique } from '../../util/data.ts';
import { allowanceLimits } from './allowances.ts';
import { serverLimits } from './servers.ts';

const COMMAND_LIMIT = 'A rule on commands stops mistakes, and is no sandbox. A script can still do the same.';

/** No sentence names the rules of its kind, so that one more such rule changes no line. */
const KIND_LIMITS: Record<ToolRule['kind'], string | undefined> = {
  tool: undefined,
  group: undefined,
  inspect: undefined,
  sandboxed: undefined,
  command: COMMAND_LIMIT,
  commandOnPath: COMMAND_LIMIT,
  push: "A rule on pushes reads the git push command. It does not see a script, a forge's own tools, or git settings that send a push to another branch.",
  path: 'A rule on paths sees the files that a command names. It does not see what a script, an interpreter or a formatter touches, or which files a search of a folder reads.',
  agent: 'A rule on an agent sees only the Agent tool and the skills of this policy, not other ways to start it.',
  skill: 'A rule on a skill stops the model, not a user who types the command.',
  domain: 'A rule on a domain sees only the fetch tool, not a search or a shell command such as curl.',
};

const HOOKS_OFF = 'With disableAllHooks in any settings file, Claude Code enforces only tool lists and deny rules.';
const TEAMMATES = [
  "A teammate's type is read from undocumented flags and files of Claude Code. An agent that can edit those files can change it.",
  "Claude Code ignores the isolation in a teammate's definition, and for an in-process teammate also the hooks.",
];
const MANAGED = [
  'With disableAllHooks in managed settings, Claude Code enforces only tool lists and deny rules.',
  'By default Claude Code skips the drop-in when managed settings also come from a server or a device profile.',
  "A user's own environment chooses the programs that run the guard, through PATH, BYLAW_NODE and CLAUDE_CODE_SHELL_PREFIX, unless the policy's env sets them.",
  "With allowManagedHooksOnly, or disableAllHooks in any settings file, an agent's or skill's own hooks do not run. No rule needs them.",
  'With --bare or --safe-mode the guard runs, but no agent or skill is loaded. With --bare there is no briefing either.',
  ...TEAMMATES,
];
const EXTENSIONS_OFF = 'With --no-extensions, pi runs without the guard.';

/** When a target runs without its guard. */
const GUARD_LIMITS: Record<Target, Record<Rules['scope'], string[]>> = {
  claude: {
    user: [`${HOOKS_OFF} "bylaw drift" reports that.`, ...TEAMMATES],
    project: [
      `${HOOKS_OFF} "bylaw drift" reports that.`,
      "Claude Code skips the project's settings.json when it starts in a subfolder, and frontmatter hooks when it does not trust the project.",
      ...TEAMMATES,
    ],
  },
  plugin: { user: [HOOKS_OFF, ...TEAMMATES], project: [HOOKS_OFF, ...TEAMMATES] },
  managed: { user: MANAGED, project: MANAGED },
  pi: {
    user: [EXTENSIONS_OFF],
    project: [
      EXTENSIONS_OFF,
      "pi's main session loads the guard only if it starts in the project's folder and trusts the project.",
    ],
  },
};

const NATIVE_FOLDERS = 'A path in permissions.deny also stops what lies in a folder of that name.';

const NATIVE_PATH_LIMITS: Record<PathRule['access'], string[]> = {
  read: [NATIVE_FOLDERS, 'A Read rule in permissions.deny also stops writing and listing that file.'],
  edit: [NATIVE_FOLDERS, 'An Edit rule in permissions.deny also stops cp from that file.'],
};

const UNGATED_TOOLS =
  'Workflow, SendMessage and skills defined elsewhere are not gated. Only a capability on group:spawn restricts them.';

const UNGATED_STARTS: Record<Target, string> = {
  claude: UNGATED_TOOLS,
  plugin: UNGATED_TOOLS,
  managed: UNGATED_TOOLS,
  pi: 'In pi, an agent that is started from the /agents menu or by another extension is not gated.',
};

function ruleLimits({ capabilities, checks, shell }: Rules): string[] {
  const selectors = [...Object.values(capabilities), ...Object.values(checks)];
  const kinds = new Set<string>(selectors.flatMap(({ tools }) => tools.map(({ kind }) => kind)));
  const limits: string[] = [];
  if (selectors.some((rule) => !mayStop(rule.effect) && !('when' in rule && rule.when))) {
    limits.push('A rule that says "warn" stops nothing: the call runs, and the model is told.');
  }
  for (const [kind, limit] of Object.entries(KIND_LIMITS)) {
    if (limit !== undefined && kinds.has(kind)) limits.push(limit);
  }
  for (const [name, { tools }] of Object.entries(capabilities)) {
    const covers = (tool: string): boolean => tools.some((rule) => matchesAllCalls(rule, tool));
    if (['Write', 'Edit'].some(covers) && !['Write', 'Edit', 'Bash'].every(covers)) {
      limits.push(`${name}: a caller that keeps its shell, or another writing tool, can still write.`);
    }
    if (covers('Agent') && !covers('Workflow')) {
      limits.push(`${name}: a main session, also one under --agent, can still start any agent through Workflow.`);
    }
  }
  const isOnFiles = (rule: ToolRule): boolean => matchesAllCalls(rule, 'Write');
  const seesShell = (rule: ToolRule): boolean =>
    (rule.kind === 'path' && rule.access === 'edit') || matchesAllCalls(rule, 'Bash');
  if (Object.values(checks).some(({ tools }) => tools.some(isOnFiles) && !tools.some(seesShell))) {
    limits.push(
      'A check on the file tools does not see a file that a shell command writes. Add Edit(**) to its tools.',
    );
  }
  for (const pattern of shell?.readers ?? [])
    limits.push(`Bash(${pattern}) counts as group:inspect on the policy's word. Nothing checks that it only reads.`);
  for (const name of shell?.wrappers ?? [])
    limits.push(`${name} counts as a wrapper on the policy's word. Nothing checks that it only runs its command.`);
  return limits;
}

function checkLimits({ checks }: Rules): string[] {
  const limits: [applies: (check: Check) => unknown, limit: string][] = [
    [({ when }) => when === 'after', 'A check after a call undoes nothing: the model is told, and may go on.'],
    [
      ({ when }) => when === 'stop',
      'A check at a stop holds nobody for good. It does not run for an agent that is interrupted or reaches maxTurns, or when the guard cannot start.',
    ],
    [
      ({ called }) => called,
      '"called" sees that a call succeeded, not what it achieved. A shell line counts if it contains the command and exits with 0.',
    ],
    [
      ({ command }) => command,
      "A check's command runs what the checkout contains, with your rights and no prompt. An agent that can edit the checkout can make it pass.",
    ],
    [({ git, issue }) => git ?? issue, 'Outside a git checkout, "git" and "issue" hold.'],
    [({ issue }) => issue, 'An issue that was open counts as open for five more minutes.'],
  ];
  return limits.filter(([applies]) => Object.values(checks).some(applies)).map(([, limit]) => limit);
}

function reachLimits(rules: Rules): string[] {
  const escalation = escalationOf(rules);
  const limits: string[] = [];
  for (const caller of callerNames(rules)) {
    const reach = reachText(escalation, caller);
    if (reach !== undefined) limits.push(`${caller} can reach ${reach}.`);
  }
  return limits;
}

/** Only a deny rule of Claude Code's own sees `@file`, which is no tool call. Such a rule also stops more than ours. */
function pathLimits(rules: Rules, plan: LayerPlan): string[] {
  const limits: string[] = [];
  for (const { rule, denials } of plan.rules) {
    if (rule.kind !== 'capability' || holds(rules, 'main', rule.name)) continue;
    for (const [index, toolRule] of selectorOf(rules, rule).tools.entries()) {
      if (toolRule.kind !== 'path') continue;
      if (denials.some((denial) => denial.rule === index)) limits.push(...NATIVE_PATH_LIMITS[toolRule.access]);
      else if (toolRule.access === 'read')
        limits.push(`${rule.name} does not stop a file that the user attaches to a prompt.`);
    }
  }
  return limits;
}

export function limitsOf(model: Model, plans: readonly [Target, LayerPlan][]): string[] {
  const guarded = plans.map(([target]) => target);
  const { rules } = model;
  const clients = clientsOf(model);
  const limits = [
    ...reachLimits(rules),
    ...ruleLimits(rules),
    ...allowanceLimits(rules),
    ...checkLimits(rules),
    ...serverLimits(model),
  ];
  if (guarded.length === 0) limits.unshift('No rule of the policy can stop a call, so no guard is generated.');
  else if (rules.log === false) limits.push('The log is off, so nothing records what the guard stops.');
  // pi gets no copies.
  if (clients.some(([target]) => target !== 'pi')) limits.unshift(...copyCollisions(model).map(collisionText));
  if (Object.keys(rules.gates).length > 0) {
    limits.push(...clients.map(([target]) => UNGATED_STARTS[target]));
    limits.push('A gate reads the prompt. It does not check that the issue or plan exists.');
  }
  const ofTargets = clients.flatMap(([target, client]) => {
    const withoutGuard = guarded.includes(target) ? GUARD_LIMITS[target][rules.scope] : [];
    return [...withoutGuard, ...client.limits(model).map(({ message }) => message)].map((text) => `${target}: ${text}`);
  });
  const ofPaths = plans.flatMap(([target, plan]) => pathLimits(rules, plan).map((text) => `${target}: ${text}`));
  return unique([...limits, ...ofPaths, ...ofTargets]);
}
