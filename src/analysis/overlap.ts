// Compares two tool rules on the calls of one tool. Where it is in doubt, it gives the answer that raises no warning.
import { looseName } from '../clients/claude/facts/agents.ts';
import { inList, literalArg, trustedName } from '../engine/shell/arg.ts';
import { ALWAYS_READ_ONLY, READ_ONLY_BY_OPTIONS } from '../engine/shell/program-lists.ts';
import { FORGE_PROGRAMS, whyNotForgeRead, whyNotReadOnly } from '../engine/shell/readers.ts';
import { WRAPPERS } from '../engine/shell/wrappers.ts';
import { namedSkill } from '../model/names.ts';
import type { Rules } from '../model/rules.ts';
import type { InspectRule } from '../model/tool-rules/command.ts';
import { ANY_WORDS, parsePattern } from '../model/tool-rules/command-pattern.ts';
import { includesRule, matchesAllCalls, type ToolRule, toolsOf } from '../model/tool-rules/index.ts';
import { isWithinPrefix, type PathRule } from '../model/tool-rules/path.ts';
import { PUSH_PATTERN } from '../model/tool-rules/push.ts';
import { getOwn } from '../util/data.ts';
import { foldCase } from '../util/paths.ts';
import { matchesStars, mayOverlap } from '../util/stars.ts';

/** Whether `wide` matches every call of the tool that `narrow` matches. The tool may be a glob. */
export function containsCalls(rules: Rules, wide: ToolRule, narrow: ToolRule, tool: string): boolean {
  if (matchesAllCalls(wide, tool)) return true;
  const isSpawn = wide.kind === 'group' && wide.group === 'spawn';
  switch (narrow.kind) {
    case 'agent':
      return isSpawn || (wide.kind === 'agent' && matchesStars(looseName(wide.name), looseName(narrow.name)));
    case 'skill':
      if (isSpawn) return !mayBeInlineSkill(rules, narrow.name);
      return wide.kind === 'skill' && matchesStars(wide.name, narrow.name);
    case 'domain':
      return wide.kind === 'domain' && matchesStars(wide.host, narrow.host);
    case 'path':
      if (wide.kind !== 'path' || !isWithinPrefix(narrow.prefix, wide.prefix)) return false;
      return includesRule([wide], narrow) || globMatchesFile(wide, narrow);
    case 'command':
      // Every pair of capabilities is compared, so the cheap test comes first.
      return (
        wide.kind === 'command' && narrow.pattern.startsWith(wide.pattern.slice(0, -2)) && includesRule([wide], narrow)
      );
    case 'tool':
    case 'group':
    case 'inspect':
    case 'sandboxed':
    case 'commandOnPath':
    case 'push':
      return wide.kind === narrow.kind && includesRule([wide], narrow);
  }
}

/** `group:spawn` leaves out the policy's inline skills. */
function mayBeInlineSkill(rules: Rules, name: string): boolean {
  const named = namedSkill(rules, name);
  return Object.entries(rules.skills).some(
    ([skill, { agent }]) => agent === undefined && (skill === named || matchesStars(name, skill)),
  );
}

function globMatchesFile(glob: PathRule, file: PathRule): boolean {
  const isAnywhere = glob.base === 'absolute' && glob.prefix === '';
  if (glob.access !== file.access || (glob.base !== file.base && !isAnywhere)) return false;
  if (glob.regex === '' || file.regex !== '') return false;
  return new RegExp(glob.regex).test(file.prefix.slice(glob.prefix.length).replace(/^\//, ''));
}

/** Whether some call of the tool may match both rules. The tool may be a glob. */
export function mayShareCalls(rule: ToolRule, other: ToolRule, tool: string, readers: readonly string[] = []): boolean {
  if (!toolsOf(other).some((glob) => mayOverlap(glob, tool))) return false;
  switch (rule.kind) {
    case 'tool':
    case 'group':
    case 'sandboxed':
      return true;
    case 'inspect':
      if (other.kind === 'inspect') return rule.forge === other.forge;
      return other.kind !== 'command' || mayBeInGroup(rule, other.pattern, readers);
    case 'command':
      if (other.kind === 'inspect') return mayBeInGroup(other, rule.pattern, readers);
      return other.kind !== 'command' || patternsMayOverlap(rule.pattern, other.pattern);
    case 'commandOnPath':
      return mayShareCalls(rule.command, other, tool, readers);
    case 'push':
      return mayShareCalls({ kind: 'command', pattern: PUSH_PATTERN, text: rule.text }, other, tool, readers);
    case 'path':
      return other.kind !== 'path' || pathsMayOverlap(rule, other);
    case 'agent':
      return other.kind !== 'agent' || mayOverlap(looseName(rule.name), looseName(other.name));
    case 'skill':
      return other.kind !== 'skill' || mayOverlap(rule.name, other.name);
    case 'domain':
      // Hosts differ at the end rather than at the start.
      return other.kind !== 'domain' || mayOverlap(reverse(rule.host), reverse(other.host));
  }
}

function reverse(text: string): string {
  return [...text].reverse().join('');
}

function pathsMayOverlap(left: PathRule, right: PathRule): boolean {
  const [one, other] = [foldCase(left.prefix), foldCase(right.prefix)];
  return left.base !== right.base || isWithinPrefix(one, other) || isWithinPrefix(other, one);
}

/** The words of a pattern before its first `*`, without wrappers or the program's folder. */
function leadingWords(pattern: string): string[] {
  const leading: string[] = [];
  for (const word of parsePattern(pattern).words) {
    if (word === ANY_WORDS || word.length > 1) break;
    const text = word.join('');
    leading.push(leading.length === 0 ? trustedName(literalArg(text)).replace(/^\.\//, '') : text);
  }
  return withoutWrappers(leading);
}

/** The command that a wrapper runs is judged too. After an option it is not known where that starts. */
function withoutWrappers(words: string[]): string[] {
  const length = [2, 1].find(
    (count) => words.length >= count && Object.hasOwn(WRAPPERS, words.slice(0, count).join(' ')),
  );
  if (length === undefined) return words;
  const inner = words.slice(length).filter((word) => !/^\d|=/.test(word));
  return inner[0]?.startsWith('-') ? [] : withoutWrappers(inner);
}

function startAlike(left: readonly string[], right: readonly string[]): boolean {
  return left.slice(0, right.length).every((word, index) => word === right[index]);
}

function patternsMayOverlap(left: string, right: string): boolean {
  const [one, other] = [leadingWords(left), leadingWords(right)];
  // Options may come in any order.
  const operands = (words: string[]): string[] => words.filter((word) => !word.startsWith('-'));
  return startAlike(operands(one), operands(other));
}

function mayBeInGroup({ forge }: InspectRule, pattern: string, readers: readonly string[]): boolean {
  if (!forge) return mayOnlyRead(pattern) || readers.some((reader) => patternsMayOverlap(reader, pattern));
  const words = leadingWords(pattern);
  if (words.length > 0 && !inList(FORGE_PROGRAMS, words[0] ?? '')) return false;
  return words.length < 3 || whyNotForgeRead(words.map((word) => literalArg(word))) === undefined;
}

/** Whether some command that matches the pattern may be in `group:inspect`. */
function mayOnlyRead(pattern: string): boolean {
  const words = leadingWords(pattern);
  const [program = '', subcommand = '-'] = words;
  if (words.length === 0 || inList(ALWAYS_READ_ONLY, program)) return true;
  if (whyNotReadOnly(words.map((word) => literalArg(word))) === undefined) return true;
  const readers = Object.keys(READ_ONLY_BY_OPTIONS).filter((command) => command.startsWith(`${program} `));
  // Without subcommands, only an operand that is still to come can make it a reader, as sed's script does.
  if (readers.length === 0) return getOwn(READ_ONLY_BY_OPTIONS, program) !== undefined && words.length === 1;
  return subcommand.startsWith('-') || readers.some((command) => startAlike(command.split(' '), words));
}
