import { rulesOn } from '../../analysis/access.ts';
import { keyProblem, type Problem, problem } from '../../diagnostics/types.ts';
import type { Model } from '../../model/model.ts';
import { textOf } from '../../policy/project.ts';
import type { Agent } from '../../policy/schema/definitions.ts';
import { ownAgents } from '../../policy/walk.ts';
import { suggest } from '../../util/suggest.ts';
import { listSome, listWords } from '../../util/words.ts';
import { piFrontmatter, piTools } from './agents.ts';
import { loadsExtensions, whyDisabled } from './facts/agents.ts';
import { ORCHESTRATOR_TOOLS, PI_TOOLS, piList } from './facts/tools.ts';

function toolProblems({ project, rules }: Model, name: string, agent: Agent): Problem[] {
  const known = [...Object.keys(PI_TOOLS), ...project.policy.extraTools];
  const { disallowed } = piTools(rules, name, agent);
  return (['tools', 'disallowed_tools'] as const).flatMap((field) =>
    piList(agent.pi?.[field]).flatMap((tool, index) => {
      const path = ['agents', name, 'pi', field, index];
      if (tool.startsWith('mcp__') || Object.hasOwn(ORCHESTRATOR_TOOLS, tool)) {
        return [problem('pi-refuses', path, `pi never gives a subagent "${tool}".`, 'Remove it.')];
      }
      if (!known.includes(tool) && !(tool === '*' && field === 'tools')) {
        const otherwise = `pi has ${listWords(Object.keys(PI_TOOLS))}. List an extension's tool under "extraTools".`;
        return [problem('unknown-tool', path, `pi has no tool "${tool}".`, suggest(tool, known, otherwise))];
      }
      if (field === 'disallowed_tools' || !disallowed.includes(tool)) return [];
      const message = `"${name}" would not get "${tool}": a capability or a list of disallowed tools takes it away.`;
      return [problem('pi-refuses', path, message, 'Remove it here, or lift that limit.')];
    }),
  );
}

function guardProblems({ rules }: Model, name: string, agent: Agent): Problem[] {
  const { extensions, isolated } = agent.pi ?? {};
  const fields = [...(loadsExtensions(extensions) ? [] : ['extensions']), ...(isolated ? ['isolated'] : [])];
  const guarded = rulesOn(rules, name).map(([rule]) => rule);
  if (guarded.length === 0) return [];
  const message = `This switches the guard off in "${name}", which is subject to ${listSome(guarded, 3)}.`;
  const hint = 'Remove it. An agent gets the tools of other extensions only if "tools" lists them.';
  return fields.map((field) => problem('pi-unguarded', ['agents', name, 'pi', field], message, hint));
}

function disabledProblems({ project, rules }: Model, name: string, agent: Agent): Problem[] {
  if (agent.pi?.enabled === false) {
    const message = 'pi starts a disabled agent all the same, with a shell and without the guard.';
    const hint = `Remove the agent, or cover Agent(${name}) with a capability that has "holders: none".`;
    return [problem('pi-refuses', ['agents', name, 'pi', 'enabled'], message, hint)];
  }
  const cause = whyDisabled(name, piFrontmatter(rules, name, agent), textOf(project, agent.prompt));
  if (cause === undefined) return [];
  const message = `pi would run "${name}" without its limits, because ${cause}.`;
  return [keyProblem('pi-refuses', ['agents', name], message, 'Change that, or remove pi from "targets".')];
}

/** Agents that pi would run unguarded, or otherwise than the policy says. */
export function piAgentProblems(model: Model): Problem[] {
  return ownAgents(model.project.policy).flatMap(([name, agent]) =>
    [toolProblems, guardProblems, disabledProblems].flatMap((check) => check(model, name, agent)),
  );
}
