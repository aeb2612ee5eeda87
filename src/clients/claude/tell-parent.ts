// Claude Code shows a parent nothing that a stop hook says. This hook passes on the guard's note when the agent's result
// arrives: with the call that started it, or for a background agent as a prompt. On 2.1.358 a teammate's result fires no
// hook, nor does that of a subagent's background agent, so what is left is told when the session stops.
// It is not the guard, which would block every prompt when it is broken.
import { render } from '#assets';
import { CHECK_STATE_FOLDER, checksAt } from '../../model/checks.ts';
import type { Model } from '../../model/model.ts';
import { notice } from '../../output/file.ts';
import type { HookScript } from '../../output/hook-script.ts';
import { toolMatcher } from './facts/hooks.ts';

declare module '#assets' {
  interface Templates {
    'tell-parent.sh': { notice: string; folder: string };
  }
}

export const TELL_PARENT_SCRIPT = 'tell-parent.sh';

export function parentScripts({ project, rules }: Model): HookScript[] {
  const hasParent = (agent: string): boolean => agent !== 'main';
  if (!checksAt(rules, 'stop').some(([, { agents }]) => agents === undefined || agents.some(hasParent))) return [];
  return [
    {
      fileName: TELL_PARENT_SCRIPT,
      content: render('tell-parent.sh', { notice: notice(project), folder: CHECK_STATE_FOLDER }),
      triggers: [
        { event: 'PostToolUse', matcher: toolMatcher(['Agent', 'Skill']) },
        { event: 'UserPromptSubmit' },
        { event: 'Stop' },
      ],
      timeout: 10,
    },
  ];
}
