// The entry point of pi.cjs. pi calls `register` once for the main session, and once for each subagent.
import { type Objection, warningText } from '../../../engine/decide.ts';
import { readInstalled } from '../../../engine/machine/environment.ts';
import type { PolicyEvent } from '../../../model/event.ts';
import { errorMessage, getOwn } from '../../../util/data.ts';
import {
  type Block,
  type Briefings,
  type Context,
  type Installation,
  PI_REPAIR_ADVICE,
  type Pi,
  type PromptOptions,
  type ToolCallEvent,
} from './host.ts';
import { objectionsTo } from './judge.ts';

interface Terminal {
  main?: Context;
  /** Settles when the questions so far are answered. */
  queue: Promise<unknown>;
}

/** A subagent has no UI, but runs in the process of the main session, maybe from another copy of this file. */
function terminal(): Terminal {
  const key = Symbol.for('bylaw.pi.terminal');
  const shared: Terminal = Reflect.get(globalThis, key) ?? { queue: Promise.resolve() };
  Reflect.set(globalThis, key, shared);
  return shared;
}

/** The user's answer, or undefined where there is nobody to ask. Questions are put one at a time. */
async function ask(context: Context, question: string): Promise<boolean | undefined> {
  const shared = terminal();
  const asker = context.hasUI ? context : shared.main;
  if (!asker?.hasUI) return undefined;
  const answer = shared.queue.then(() => asker.ui.confirm('Allow this call?', question));
  shared.queue = answer.catch(() => undefined);
  return answer;
}

/** Why the call may not run. Asks the user if the verdict is a question. */
async function refusalOf(
  verdict: Pick<Objection, 'effect' | 'message'> | undefined,
  context: Context,
): Promise<string | undefined> {
  switch (verdict?.effect) {
    case undefined:
    case 'warn':
      return undefined;
    case 'deny':
      return verdict.message;
    case 'ask': {
      const answer = await ask(context, verdict.message);
      if (answer) return undefined;
      return `${verdict.message} ${answer === undefined ? 'There is nobody to ask here.' : 'The user said no.'}`;
    }
  }
}

/** Puts the briefing of this agent, or of the main session, into the system prompt. */
function brief(options: PromptOptions, briefings: Briefings, agentType: string | undefined): void {
  const { section, main, others, agents } = briefings;
  const rendered = (lines: string[]): string => `<${section}>\n${lines.join('\n')}\n</${section}>`;
  // An agent in `append` mode starts from the main session's prompt, and must not take itself for that session.
  options.customPrompt &&= options.customPrompt.replace(rendered(main), '');
  options.forceSystemPrompt &&= options.forceSystemPrompt.replace(rendered(main), '');
  const lines = agentType === undefined ? main : (getOwn(agents, agentType) ?? others);
  if (lines.length === 0) return;
  options.sections[section] = lines.join('\n');
  options.forceSystemPrompt &&= `${options.forceSystemPrompt}\n\n${rendered(lines)}`;
}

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

  /** By the id of a call that is running. pi has no way to tell the model before the result. */
  const warnings = new Map<string, string>();

  async function reasonToBlock(event: ToolCallEvent, context: Context): Promise<string | undefined> {
    const origin = { agentType: agentType(context), cwd: context.cwd, session: context.sessionManager.getSessionId() };
    const objections = objectionsTo(event, origin, installation);
    const reason = await refusalOf(objections[0], context);
    const warning = warningText(objections);
    if (reason === undefined && warning !== undefined) warnings.set(event.toolCallId, warning);
    return reason;
  }

  pi.on('tool_result', ({ toolCallId, content, structuredContent }) => {
    const text = warnings.get(toolCallId);
    warnings.delete(toolCallId);
    return text === undefined ? undefined : { content: [...content, { type: 'text', text }], structuredContent };
  });

  pi.on('session_start', (_event, context) => {
    if (agentType(context) === undefined) terminal().main = context;
  });

  pi.on('before_agent_start', ({ systemPromptOptions }, context) => {
    brief(systemPromptOptions, readInstalled<Briefings>(installation.folder, 'briefings.json'), agentType(context));
  });

  const subscriptions: Record<PolicyEvent['kind'], (() => void) | undefined> = {
    call: () =>
      pi.on('tool_call', async (event, context): Promise<Block | undefined> => {
        const reason = await reasonToBlock(event, context).catch(
          (error) =>
            `Blocked because the bylaw guard failed: ${errorMessage(error).split('\n')[0]}. ${PI_REPAIR_ADVICE}`,
        );
        return reason === undefined ? undefined : { block: true, reason };
      }),
    // pi never forks a skill, so a typed command starts no agent.
    command: undefined,
    // `piLimits` reports the checks that these would judge.
    finished: undefined,
    stop: undefined,
  };
  for (const subscribe of Object.values(subscriptions)) subscribe?.();
}
