import { matrixOf } from '../analysis/matrix.ts';
import { BUILT_IN_AGENTS } from '../clients/claude/facts/agents.ts';
import { canonicalTool } from '../clients/claude/facts/tools.ts';
import { UserError } from '../diagnostics/user-error.ts';
import { decide, objectionsIn } from '../engine/decide.ts';
import { machineEnvironment } from '../engine/machine/environment.ts';
import { gitFailure } from '../engine/machine/git-state.ts';
import { judgeLine } from '../engine/shell/judge.ts';
import { otherPolicyFindings, otherVerdicts, type Subject } from '../install/other-policies.ts';
import { defaultFolder } from '../install/target.ts';
import { strongest } from '../model/effects.ts';
import type { Call, Environment } from '../model/event.ts';
import { agentNames, callerOf } from '../model/names.ts';
import { callerReport, formatCaller, formatMatrix } from '../report/explain/overview.ts';
import { laterReasons, ownRulesFor, type Reason, reasonsFor } from '../report/explain/reasons.ts';
import { paintOutcome, printable } from '../report/terminal.ts';
import { nearest, suggest } from '../util/suggest.ts';
import { shorten } from '../util/words.ts';
import { type Build, buildPolicy } from './build.ts';
import { type CommonOptions, type ExitStatus, print, printError, printJson, stdoutPaint } from './io.ts';
import { inputFrom } from './tool-input.ts';

export interface ExplainOptions extends CommonOptions {
  branch?: string;
}

interface LocatedReason {
  file: string;
  line: number;
  column: number;
  sourceLine: string;
  text: string;
}

function callerFromArgument({ rules }: Build, agent: string): Pick<Call, 'caller' | 'agentType'> {
  if (Object.hasOwn(rules.callers, agent)) return { caller: agent };
  const caller = callerOf(rules, agent, true);
  if (caller === 'others') {
    const near = BUILT_IN_AGENTS.includes(agent) ? undefined : nearest(agent, ['main', ...agentNames(rules)]);
    printError(
      printable(
        `The policy does not name "${agent}", so it is one of "others".${near ? ` Did you mean "${near}"?` : ''}`,
      ),
    );
  }
  return { caller, agentType: agent };
}

/** This machine as it is now, except that no script or command is run, and no forge is asked. */
function environmentFor({ rules, source }: Build, branch: string | undefined): Environment {
  const configDir = defaultFolder('claude', rules.scope, source.dir);
  const runCheck: Environment['runCheck'] = (question) => (question.kind === 'git' ? gitFailure(question) : undefined);
  const environment = machineEnvironment({ configDir, projectDir: process.cwd(), runCheck, judgeLine });
  if (branch === undefined) return environment;
  return {
    ...environment,
    checkoutOf: (path) => ({ root: environment.checkoutOf(path)?.root ?? process.cwd(), branch }),
  };
}

/** Where the policy is installed for Claude Code. Undefined if only pi runs it. */
function subjectOf({ project: { policy }, rules, source }: Build): Subject | undefined {
  if (policy.targets.every((target) => target === 'pi')) return undefined;
  return { client: 'claude', dir: defaultFolder('claude', policy.scope, source.dir), policy, rules };
}

function printOverview(build: Build, { json }: ExplainOptions, data: object, text: () => string): void {
  const subject = subjectOf(build);
  const notes = (subject ? otherPolicyFindings(subject) : []).map(({ path, message }) => `${path}: ${message}`);
  if (json) printJson({ ...data, notes: notes.length > 0 ? notes : undefined });
  else print([text(), ...notes.map(printable)].join('\n\n'));
}

function explainCall(build: Build, call: Call, { branch, json }: ExplainOptions): void {
  const environment = environmentFor(build, branch);
  const decision = decide(build.rules, call, environment);
  const subject = subjectOf(build);
  const others = subject ? otherVerdicts(subject, call, environment) : [];
  const verdict = strongest([decision.verdict, ...others.map((other) => other.verdict)]) ?? decision.verdict;
  const objections = objectionsIn(decision);
  const located = (reasons: Reason[]): LocatedReason[] =>
    reasons.map(({ path, text }) => {
      const { file, line, column, sourceLine } = build.locate(path, true);
      return { file, line, column, sourceLine, text };
    });
  const later = decision.verdict.effect === 'deny' ? [] : laterReasons(build, call, environment);
  const reasons = located([...reasonsFor(build, call, decision), ...later]);
  const ownRules = located(ownRulesFor(build, call, environment));
  if (json) {
    const warnings = objections.filter(({ effect }) => effect === 'warn');
    const otherPolicies =
      others.length > 0 ? others.map(({ name, dir, verdict: theirs }) => ({ name, dir, ...theirs })) : undefined;
    const { caller, tool, input } = call;
    printJson({ caller, tool, input, ...verdict, warnings, reasons, ownRules, otherPolicies });
    return;
  }
  const paint = stdoutPaint();
  const show = ({ file, line, sourceLine, text }: LocatedReason): string =>
    `  ${printable(`${file}:${line}: ${text}`)}\n    ${paint.dim(printable(shorten(sourceLine.trim(), 160)))}`;
  const open = reasons.length === 0 ? 'No capability, gate or check covers this call.' : 'bylaw has no objection.';
  const deciding = others.find((other) => other.verdict === verdict);
  if (deciding !== undefined && verdict.effect !== 'allow') {
    print(`${paintOutcome(verdict.effect, paint)}: ${printable(verdict.message)}`);
    print(printable(`  That is the policy "${deciding.name}" in ${deciding.dir}. This policy alone says:`));
  }
  if (decision.verdict.effect === 'allow') print(`${paintOutcome('allow', paint)}: ${open}`);
  for (const { effect, message } of objections) print(`${paintOutcome(effect, paint)}: ${printable(message)}`);
  for (const reason of reasons) print(show(reason));
  for (const { name, dir, verdict: theirs } of others.filter((other) => other !== deciding))
    print(printable(`  The policy "${name}" in ${dir} applies too, and says ${theirs.effect}.`));
  if (ownRules.length > 0)
    print(`\nThese also see ${call.tool}, and may decide otherwise:\n${ownRules.map(show).join('\n')}`);
}

export function run(options: ExplainOptions, [agent, toolName, argument]: string[]): ExitStatus {
  const build = buildPolicy(options);
  if (build === undefined) return 2;
  if (agent === undefined) {
    printOverview(build, options, { matrix: matrixOf(build.rules) }, () => formatMatrix(build, stdoutPaint()));
    return 0;
  }
  const caller = callerFromArgument(build, agent);
  if (toolName === undefined) {
    const report = callerReport(build, caller);
    printOverview(build, options, report, () => formatCaller(build, report, stdoutPaint()));
    return 0;
  }
  const tool = canonicalTool(toolName);
  const known = [...build.tools];
  if (!known.includes(tool) && !/^mcp__[\w-]+__[\w-]+$/.test(tool)) {
    throw new UserError(
      `Unknown tool "${toolName}".`,
      suggest(toolName, known, 'Name one tool, such as Bash or mcp__server__tool.'),
    );
  }
  explainCall(build, { kind: 'call', ...caller, tool, input: inputFrom(tool, argument), cwd: process.cwd() }, options);
  return 0;
}
