import { splitMcpName } from '../../clients/claude/facts/tools.ts';
import { namedSkill, startOf } from '../../model/names.ts';
import { getOwn, unique } from '../../util/data.ts';
import { FILLER } from '../matrix/text-samples.ts';
import { imagine, type Probe } from '../probe.ts';
import { agentTypeOf, type Subject } from '../subject.ts';
import type { Props } from './props.ts';

/** The agents that the probes involve, other than those whose file the policy writes. */
function outsideAgents(subject: Subject, probes: readonly Probe[]): string[] {
  const { rules } = subject;
  return probes
    .flatMap((probe) => {
      const [call] = imagine(subject, probe);
      return [{ caller: call.caller, name: probe.agent }, startOf(rules, call) ?? []].flat();
    })
    .filter(({ caller }) => caller !== 'main' && getOwn(rules.native ?? {}, caller) === undefined)
    .map(({ name }) => agentTypeOf(subject, name));
}

/** The client will not start an agent whose `tools` names nothing that exists, so each server in one gets a tool. */
function listedMcpTools({ rules }: Subject): string[] {
  return Object.values(rules.native ?? {})
    .flatMap(({ tools = [] }) => tools)
    .flatMap((entry) => splitMcpName(entry) ?? [])
    .map(({ server, tool = '*' }) => `mcp__${server}__${tool === '*' ? FILLER : tool}`)
    .filter((tool) => /^[\w-]+$/.test(tool));
}

/** What a stage must offer for these probes. */
export function needsOf(subject: Subject, probes: readonly Probe[]): Props {
  const skills = probes.flatMap(({ tool, input }) => (tool === 'Skill' ? [String(input.skill)] : []));
  return {
    standIns: outsideAgents(subject, probes),
    skills: skills.filter((skill) => namedSkill(subject.rules, skill) === undefined),
    tools: unique([...probes.map(({ tool }) => tool), ...listedMcpTools(subject)]),
  };
}
