// The entry point of pi.cjs. pi calls `register` once for the main session, and once for each subagent.

import { readInstalled } from '../../../engine/machine/environment.ts';
import { errorMessage } from '../../../util/data.ts';
import { ask, lendUi } from './ask.ts';
import { type Briefings, brief } from './briefing.ts';
import { type Block, type Context, type Installation, PI_REPAIR_ADVICE, type Pi, type ToolCallEvent } from './host.ts';
import { objectionTo } from './judge.ts';

/**
 * The orchestrator opens a subagent's system prompt with its name, before any text of a model's or a user's,
 * and calls the session `name#id`. Either one marks a subagent; only the two together say which.
 */
function agentTypeOf(context: Context, sessionName = ''): string | undefined {
  const tagged = /^<active_agent name="(.*)"\/>\n/.exec(context.getSystemPrompt())?.[1];
  const isNamedLikeOne = !context.hasUI && /#[0-9a-f]{8}$/.test(sessionName);
  if (tagged === undefined && !isNamedLikeOne) return undefined;
  const isAgreed = tagged !== undefined && (sessionName === tagged || sessionName.startsWith(`${tagged}#`));
  return isAgreed ? tagged : 'an unidentified agent';
}

export function register(pi: Pi, installation: Installation): void {
  // Read once, at the start: later, other extensions may rewrite the prompt and rename the session.
  let session: { agentType: string | undefined } | undefined;
  function agentType(context: Context): string | undefined {
    session ??= { agentType: agentTypeOf(context, pi.getSessionName()) };
    return session.agentType;
  }

  async function reasonToBlock(event: ToolCallEvent, context: Context): Promise<string | undefined> {
    const objection = objectionTo(event, { agentType: agentType(context), cwd: context.cwd }, installation);
    if (objection?.effect !== 'ask') return objection?.message;
    const answer = await ask(context, objection.message);
    if (answer) return undefined;
    return `${objection.message} ${answer === undefined ? 'There is nobody to ask here.' : 'The user said no.'}`;
  }

  pi.on('session_start', (_event, context) => {
    if (agentType(context) === undefined) lendUi(context);
  });

  pi.on('before_agent_start', ({ systemPromptOptions }, context) => {
    brief(systemPromptOptions, readInstalled<Briefings>(installation.folder, 'briefings.json'), agentType(context));
  });

  pi.on('tool_call', async (event, context): Promise<Block | undefined> => {
    const reason = await reasonToBlock(event, context).catch(
      (error) => `Blocked because the bylaw guard failed: ${errorMessage(error).split('\n')[0]}. ${PI_REPAIR_ADVICE}`,
    );
    return reason === undefined ? undefined : { block: true, reason };
  });
}
