// The end of a denial, for a caller that may run the same line in the sandbox.

import { lackedCapabilities } from '../model/allowances.ts';
import { alwaysStops } from '../model/effects.ts';
import type { Call, Environment } from '../model/event.ts';
import type { Capability, Rules } from '../model/rules.ts';
import { SANDBOX_PROGRAM, USUAL_SANDBOX_PATHS } from '../model/sandbox.ts';
import { escapeDirectionMarks, shellQuote, shellWord } from '../util/escape.ts';
import { coverageOf } from './coverage.ts';
import { isOwnSandbox, programPath } from './sandbox.ts';

/** A longer line is not repeated. */
const MAX_LINE_LENGTH = 2000;

/** The program starts other programs, and only a shell knows these. */
const SHELL_BUILTIN =
  /^(?:\.|builtin|cd|command|declare|eval|exec|export|set|source|time|type|ulimit|umask|unset)(?: |$)/;

/** The user's permission rule matches the text, so the spelling in the agent's prompt is kept where it is right. */
function programWord({ scope }: Rules, call: Call, environment: Environment): string {
  const path = USUAL_SANDBOX_PATHS[scope];
  return isOwnSandbox({ path, folders: ['.'] }, call, environment) ? path : shellWord(programPath(environment));
}

/** The words to put after the program. */
function wrapped(line: string): string {
  // The line may name the program already: in the wrong folder, or before only a part of it.
  const path = `/bylaw/${SANDBOX_PROGRAM}`;
  const misplaced = `^(?:[\\w./~-]*/)?${SANDBOX_PROGRAM} +|(?<![^\\s;&|('"])(?:'[^']*${path}'|"[^"]*${path}"|[^\\s;&|('"]*${path}) +`;
  const inner = line.trim().replace(new RegExp(misplaced, 'g'), '');
  const isOneCommand = /^[\w./][\w./-]*(?: +(?:[\w./:,@%+=-]|'[^']*'|"[^"$`\\]*")+)*$/.test(inner);
  return isOneCommand && !SHELL_BUILTIN.test(inner) ? inner : `bash -c ${shellQuote(inner)}`;
}

function isDenied(rules: Rules, call: Call, environment: Environment): boolean {
  return lackedCapabilities(rules, call.caller).some(
    ([, capability]) =>
      alwaysStops(capability.effect) && coverageOf(rules, capability, call, environment) !== undefined,
  );
}

/** Empty if this capability would object in the sandbox too, or another would deny the line there. */
export function sandboxAdvice(rules: Rules, capability: Capability, call: Call, environment: Environment): string {
  const { command } = call.input;
  if (typeof command !== 'string') return '';
  const words = command.length > MAX_LINE_LENGTH ? "bash -c 'YOUR COMMANDS'" : wrapped(command);
  const line = `${programWord(rules, call, environment)} ${words}`;
  const rewritten = { ...call, input: { ...call.input, command: line } };
  if (coverageOf(rules, capability, rewritten, environment) !== undefined) return '';
  if (isDenied(rules, rewritten, environment)) return '';
  return `\nYou may run it in the sandbox, which has no network and discards what is written:\n${escapeDirectionMarks(line)}\n`;
}
