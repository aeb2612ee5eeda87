// The entry point of label-shell.cjs: the commands of a line that a `Bash(...)` rule matches.
import { type AndOr, type PipelineNode, parse, type Statement } from 'unbash';
import { type Command, readCommands } from '../../../engine/shell/commands.ts';
import { surelyMatchedArgs } from '../../../engine/shell/line.ts';
import * as parser from '../../../engine/shell/parser.ts';
import { type CommandValues, valuesOf } from './programs.ts';

export interface MatchedCommand extends CommandValues {
  /** The line's exit status is 0 only if this command ran and succeeded. */
  decidesStatus: boolean;
  /** Absolute, or `.` for the caller's folder. Undefined if it is not certain where the command ran. */
  folder: string | undefined;
}

export type LineMatch = { commands: MatchedCommand[] } | { advice: string };

function stepsOf({ command }: Statement): Pick<AndOr, 'commands' | 'operators'> {
  return command.type === 'AndOr' ? command : { commands: [command], operators: [] };
}

/** The commands that must all have succeeded: those of the last statement that only `&&` joins to its end. */
function decidingNodes(last: Statement | undefined): PipelineNode[] {
  if (last === undefined || last.background) return [];
  const { commands, operators } = stepsOf(last);
  const lastOr = operators.lastIndexOf('||');
  return commands.slice(lastOr === -1 ? 0 : lastOr + 2).flatMap((node) => {
    if (node.type !== 'Pipeline') return [node];
    return node.prefixes.some(({ type }) => type === 'Negation') ? [] : node.commands.slice(-1);
  });
}

function changesFolder({ forms }: Command): boolean {
  return ['cd', 'pushd', 'popd'].includes(forms.at(-1)?.args[0]?.text ?? '');
}

/** The payload's folder may be the one before a `cd` or after it, so only an absolute `cd` at the start is followed. */
function folderOf(line: string, commands: readonly Command[]): string | undefined {
  const [move, ...more] = commands.filter(changesFolder);
  if (move === undefined) return '.';
  const target = move.forms.at(-1)?.args[1];
  const isFirst = more.length === 0 && line.trimStart().startsWith(move.text);
  return isFirst && target?.kind === 'literal' && target.text.startsWith('/') ? target.text : undefined;
}

export function matchLine(line: string, pattern: string): LineMatch {
  const { commands, advice } = readCommands(line, () => parser);
  if (advice !== undefined) return { advice };
  const deciding = decidingNodes(parse(line).commands.at(-1)).map(({ pos, end }) => line.slice(pos, end));
  const folder = folderOf(line, commands);
  const matched: MatchedCommand[] = [];
  for (const command of commands) {
    const args = surelyMatchedArgs(pattern, command);
    const values = args && valuesOf(args);
    if (values === undefined) continue;
    matched.push({ ...values, folder, decidesStatus: command.parent === undefined && deciding.includes(command.text) });
  }
  return { commands: matched };
}
