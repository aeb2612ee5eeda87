import { render } from '#assets';
import type { Model } from '../../model/model.ts';
import { agentTypes } from '../../model/names.ts';
import { notice } from '../../output/file.ts';
import type { HookScript } from '../../output/hook-script.ts';
import { textOf } from '../../policy/project.ts';
import type { Text } from '../../policy/schema/parts.ts';
import { shellQuote } from '../../util/escape.ts';

declare module '#assets' {
  interface Templates {
    'briefing.sh': { notice: string; event: string; cases: Case[]; closing: string };
  }
}

const BRIEFING_SECONDS = 10;

interface Case {
  patterns: string;
  /** The briefing as the inside of a JSON string, a line at a time so that its diff is small. */
  lines: string[];
}

function jsonLines({ project }: Model, briefing: Text | undefined): string[] {
  const text = textOf(project, briefing);
  return text.trim() === '' ? [] : text.split(/(?<=\n)/).map((line) => JSON.stringify(line).slice(1, -1));
}

/** These payloads hold no tool input, so the shell can find the caller by itself and no Node is needed. */
function briefingScript(model: Model, fileName: string, event: string, fallback: Text | undefined): HookScript[] {
  const otherwise = jsonLines(model, fallback);
  const cases = Object.entries(model.project.policy.agents).flatMap(([name, { briefing }]): Case[] => {
    const lines = jsonLines(model, briefing);
    if (lines.length === 0 && otherwise.length === 0) return [];
    const spellings = agentTypes(model.rules, name).flatMap((type) =>
      ['', ' '].map((gap) => `"agent_type":${gap}${JSON.stringify(type)}`),
    );
    return [{ patterns: spellings.map((text) => `*${shellQuote(text)}*`).join(' | '), lines }];
  });
  if (otherwise.length > 0) cases.push({ patterns: '*', lines: otherwise });
  if (cases.length === 0) return [];
  const content = render('briefing.sh', { notice: notice(model.project), event, cases, closing: '"}}' });
  return [{ fileName, content, triggers: [{ event }], timeout: BRIEFING_SECONDS }];
}

export function briefingScripts(model: Model): HookScript[] {
  const { main, others } = model.project.policy;
  return [
    ...briefingScript(model, 'inject-main-context.sh', 'SessionStart', main.briefing),
    ...briefingScript(model, 'inject-subagent-context.sh', 'SubagentStart', others.briefing),
  ];
}
