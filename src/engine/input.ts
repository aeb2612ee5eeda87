// The `input` of a capability, a check or a label transition.
import { WRITE_TOOLS } from '../clients/claude/facts/tools.ts';
import type { Call, Environment } from '../model/event.ts';
import type { CallSelector } from '../model/rules.ts';
import { getOwn, isObject } from '../util/data.ts';

type ToolInput = Pick<Call, 'tool' | 'input'>;

function valuesOf({ tool, input }: ToolInput, field: string): unknown[] {
  if (field !== 'content' || !WRITE_TOOLS.includes(tool)) return [getOwn(input, field)].flat();
  const edits: unknown[] = Array.isArray(input.edits) ? input.edits : [];
  return [input.content, input.new_string, input.new_source, ...edits.filter(isObject).map((edit) => edit.new_string)];
}

export function inputMatches(
  { input = {} }: Pick<CallSelector, 'input'>,
  call: ToolInput,
  environment: Pick<Environment, 'matchesPattern'>,
): boolean {
  return Object.entries(input).every(([field, pattern]) =>
    valuesOf(call, field).some(
      (value) =>
        value !== undefined &&
        environment.matchesPattern(pattern, typeof value === 'string' ? value : JSON.stringify(value)),
    ),
  );
}
