import { render } from '#assets';
import type { Model } from '../../model/model.ts';
import { agentTypes } from '../../model/names.ts';
import { notice } from '../../output/file.ts';
import type { HookScript } from '../../output/hook-script.ts';
import { textOf } from '../../policy/project.ts';
import type { Text } from '../../policy/schema/parts.ts';
import { shellQuote } from '../../util/escape.ts';
import { teammateFunctions } from './teammate-functions.ts';

declare module '#assets' {
  interface Templates {
    'briefing.sh': {
      notice: string;
      event: string;
      teammateFunctions: string;
      cases: { patterns: string; words: string }[];
    };
  }
}

const BRIEFING_SECONDS = 10;

/** The briefing as shell words that make up the inside of a JSON string, one for each line so that its diff is small. */
function briefingWords({ project }: Model, briefing: Text | undefined): string {
  const text = textOf(project, briefing);
  if (text.trim() === '') return '';
  const lines = text.split(/(?<=\n)/).map((line) => shellQuote(JSON.stringify(line).slice(1, -1)));
  return lines.join(' \\\n    ');
}

/** These payloads hold no tool input, so the shell can find the caller by itself and no Node is needed. */
function briefingScript(model: Model, fileName: string, event: string, fallback: Text | undefined): HookScript[] {
  const otherwise = briefingWords(model, fallback);
  // A teammate in a pane starts as a session, and is no more the main one than a subagent is.
  const forTeammates = briefingWords(model, model.project.policy.others.briefing);
  const cases: { patterns: string; words: string }[] = [];
  for (const [name, { briefing }] of Object.entries(model.project.policy.agents)) {
    const words = briefingWords(model, briefing);
    if (words === '' && otherwise === '' && forTeammates === '') continue;
    const fields = agentTypes(model.rules, name).flatMap((type) =>
      ['', ' '].map((space) => `"agent_type":${space}${JSON.stringify(type)}`),
    );
    cases.push({ patterns: fields.map((text) => `*${shellQuote(text)}*`).join(' | '), words });
  }
  if (forTeammates !== otherwise) cases.push({ patterns: 'teammate*', words: forTeammates });
  if (otherwise !== '') cases.push({ patterns: '*', words: otherwise });
  if (cases.length === 0) return [];
  const content = render('briefing.sh', {
    notice: notice(model.project),
    event,
    teammateFunctions: teammateFunctions(),
    cases,
  });
  return [{ fileName, content, triggers: [{ event }], timeout: BRIEFING_SECONDS }];
}

export function briefingScripts(model: Model): HookScript[] {
  const { main, others } = model.project.policy;
  return [
    ...briefingScript(model, 'inject-main-context.sh', 'SessionStart', main.briefing),
    ...briefingScript(model, 'inject-subagent-context.sh', 'SubagentStart', others.briefing),
  ];
}
