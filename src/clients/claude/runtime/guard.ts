// The entry point of guard.cjs: node guard.cjs capability NAME | check NAME | gates
import { readFileSync, writeSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { decide } from '../../../engine/decide.ts';
import { machineEnvironment, userConfigDir } from '../../../engine/machine/environment.ts';
import { runCheck } from '../../../engine/machine/run-check.ts';
import type { JudgeLine } from '../../../model/shell-line.ts';
import type { Effect, Guard, Rules } from '../../../model/types.ts';
import { EXIT_DENIED, EXIT_NOT_DENIED, REPAIR_ADVICE } from '../../../output/protocol.ts';
import { errorMessage } from '../../../util/data.ts';
import { readStdin } from '../../../util/system.ts';
import { parsePayload } from '../facts/payload.ts';
import { callIn } from './payload.ts';

function answer(event: unknown, effect: Effect, reason: string): number {
  const hookEventName = event === 'PreSkillShellCommand' ? event : 'PreToolUse';
  const json =
    event === 'UserPromptExpansion'
      ? { decision: 'block', reason }
      : { hookSpecificOutput: { hookEventName, permissionDecision: effect, permissionDecisionReason: reason } };
  writeSync(1, `${JSON.stringify(json)}\n`);
  if (effect === 'ask') return EXIT_NOT_DENIED;
  // Older clients show stderr rather than the JSON after exit 2.
  writeSync(2, `${reason}\n`);
  return EXIT_DENIED;
}

function guardIn(rules: Rules, [kind, name = '']: string[]): Guard {
  if (kind === 'gates') return { kind };
  if (kind === 'capability' && Object.hasOwn(rules.capabilities, name)) return { kind, name };
  if (kind === 'check' && Object.hasOwn(rules.checks, name)) return { kind, name };
  throw new Error(`rules.json has no ${kind} "${name}"`);
}

function configDirOf({ scope }: Rules, projectDir: string): string {
  if (scope === 'user') return userConfigDir();
  const installedIn = resolve(__dirname, '../..');
  return basename(installedIn) === '.claude' ? installedIn : join(projectDir, '.claude');
}

/** A file of its own, which only a policy with command rules has and only a shell call loads. */
const judgeLine: JudgeLine = (...args) => {
  const shell: { judgeLine: JudgeLine } = require(join(__dirname, 'shell.cjs'));
  return shell.judgeLine(...args);
};

function main(): number {
  let event: unknown;
  try {
    const bytes = readStdin();
    const payload = parsePayload(bytes);
    event = payload.hook_event_name;
    const rules: Rules = JSON.parse(readFileSync(join(__dirname, 'rules.json'), 'utf8').replace(/^\ufeff/, ''));
    const call = callIn(rules, payload);
    const projectDir = process.env.CLAUDE_PROJECT_DIR || undefined;
    const environment = machineEnvironment({
      configDir: configDirOf(rules, projectDir ?? call.cwd),
      projectDir,
      runCheck: (run) => runCheck(run, __dirname, bytes, call.cwd),
      judgeLine,
    });
    const verdict = decide(rules, call, environment, guardIn(rules, process.argv.slice(2)));
    return verdict.effect === 'allow' ? EXIT_NOT_DENIED : answer(event, verdict.effect, verdict.message);
  } catch (error) {
    const cause = errorMessage(error).split('\n')[0]?.slice(0, 500);
    return answer(event, 'deny', `Blocked because a bylaw guard failed: ${cause}. ${REPAIR_ADVICE}`);
  }
}

// Every write above is synchronous, and this skips Node's orderly shutdown.
process.exit(main());
