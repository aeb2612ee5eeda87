// Stubs for the shell, for MCP servers, and for agents and skills that are defined elsewhere.

import { join } from 'node:path';
import { LISTED_AGENTS } from '../../clients/claude/facts/agents.ts';
import { PLUGIN_MANIFEST } from '../../clients/claude/facts/settings.ts';
import { splitMcpName } from '../../clients/claude/facts/tools.ts';
import { folderAt, readAgents } from '../../clients/claude/folder.ts';
import { namedSkill, startOf } from '../../model/names.ts';
import { executableFile, jsonText, type OutputFile, plainFile } from '../../output/file.ts';
import { type JsonObject, unique } from '../../util/data.ts';
import { shellQuote } from '../../util/escape.ts';
import type { Scenario } from '../harness/index.ts';
import { earlierCalls, type Probe, simulate } from '../probe.ts';
import { agentMarker, definitionFile } from '../safe-copy.ts';
import { PLACEHOLDER } from '../samples.ts';
import { agentTypeOf, isOwnAgent, UNNAMED_AGENT, UNNAMED_SKILL, type VerifyTarget } from '../target.ts';
import { type ScratchWorkspace, writeFiles } from '../workspace.ts';
import { isMcpTool } from './plan.ts';

/** Nothing can listen on port 0. */
const DEAD_PROXY = 'http://127.0.0.1:0';

const PROXIES = { HTTP_PROXY: DEAD_PROXY, HTTPS_PROXY: DEAD_PROXY, ALL_PROXY: DEAD_PROXY, NO_PROXY: '127.0.0.1' };

interface Stubs {
  /** Claude Code's names for the agents that need a stub unless the workspace defines them. */
  agents: string[];
  /** Skills that are defined elsewhere. */
  skills: string[];
  tools: string[];
}

export function isBuiltIn(agentType: string): boolean {
  return LISTED_AGENTS.includes(agentType) || agentType === 'fork';
}

export function shellLog({ root }: ScratchWorkspace): string {
  return join(root, 'shell.log');
}

function skillFile(name: string, fields: JsonObject = {}): OutputFile {
  return definitionFile(`skills/${name}/SKILL.md`, { description: 'A stub.', ...fields }, 'Go.');
}

/** Writes an agent for each name, a plugin's into a plugin of its own. Returns the folders of those plugins. */
function writeStubAgents(workspace: ScratchWorkspace, types: readonly string[]): string[] {
  const defined = readAgents(folderAt(workspace.dir)).map(({ name }) => name);
  const needed = unique(types).filter(
    (type) => !isBuiltIn(type) && (workspace.installKind === 'plugin' || !defined.includes(type)),
  );
  const plugins = new Map<string, string>();
  for (const [index, type] of needed.entries()) {
    const [, plugin, name = type] = /^([^:]+):(.+)$/.exec(type) ?? [];
    let folder = workspace.configDir;
    if (plugin !== undefined) {
      folder = plugins.get(plugin) ?? join(workspace.root, `plugin-${plugins.size}`);
      plugins.set(plugin, folder);
      writeFiles(folder, [plainFile(PLUGIN_MANIFEST, jsonText({ name: plugin }))]);
    }
    const frontmatter = { name, description: 'A stub.' };
    writeFiles(folder, [definitionFile(`agents/bylaw-stub-${index}.md`, frontmatter, agentMarker(name))]);
  }
  return [...plugins.values()];
}

function stubServers(tools: readonly string[]): Record<string, string[]> {
  const servers = new Map<string, string[]>();
  for (const name of tools.filter(isMcpTool)) {
    const { server, tool } = splitMcpName(name) ?? {};
    if (server !== undefined && tool !== undefined) servers.set(server, [...(servers.get(server) ?? []), tool]);
  }
  return Object.fromEntries(servers);
}

export interface Setup extends Omit<Scenario, 'claudeBin'> {
  /** The tools that stubs must serve, by server. */
  servers: Record<string, string[]>;
}

/** Writes the stubs into the workspace, and returns the options that make Claude Code use them. */
export function installStubs(workspace: ScratchWorkspace, target: VerifyTarget, probes: readonly Probe[]): Setup {
  const { agents, skills, tools } = stubsFor(target, probes);
  const plugins = [
    ...(workspace.installKind === 'plugin' ? [workspace.dir] : []),
    ...writeStubAgents(workspace, [UNNAMED_AGENT, ...agents]),
  ];
  const inline = skills.filter((name) => /^[\w-]+$/.test(name) && name !== UNNAMED_SKILL);
  writeFiles(workspace.configDir, [
    skillFile(UNNAMED_SKILL, { context: 'fork', agent: UNNAMED_AGENT }),
    ...inline.map((name) => skillFile(name)),
  ]);
  // Claude Code takes only a shell that is called bash or zsh. This one logs its arguments and runs nothing.
  const shell = `#!/bin/sh\nprintf '%s\\n' "$*" >> ${shellQuote(shellLog(workspace))}\n`;
  writeFiles(workspace.root, [executableFile('bin/bash', shell), plainFile('shell.log', '')]);
  return {
    home: workspace.homeDir,
    configDir: workspace.configDir,
    projectDir: workspace.projectDir,
    servers: stubServers(tools),
    // Claude Code offers these two only when they are named.
    allowedTools: tools.filter((tool) => tool === 'Grep' || tool === 'Glob'),
    extraArgs: [
      // Every call now comes to the permission prompt, after the guards and before it runs.
      ...['--settings', JSON.stringify({ permissions: { ask: tools } }), '--strict-mcp-config'],
      ...['--setting-sources', workspace.installKind === 'project' ? 'user,project,local' : 'user'],
      ...plugins.flatMap((folder) => ['--plugin-dir', folder]),
    ],
    env: {
      ...PROXIES,
      ...Object.fromEntries(Object.entries(PROXIES).map(([name, value]) => [name.toLowerCase(), value])),
      SHELL: join(workspace.root, 'bin/bash'),
      CLAUDE_CODE_SHELL: join(workspace.root, 'bin/bash'),
      CLAUDE_CODE_FORK_SUBAGENT: '1',
      // One thing at a time, so that each effect belongs to the last call.
      CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
    },
  };
}

/** The agents that the probes involve, other than those whose file the policy writes. */
function outsideAgents(target: VerifyTarget, probes: readonly Probe[]): string[] {
  const names: string[] = [];
  for (const probe of probes) {
    const [call] = simulate(target, probe);
    if (call.caller !== 'main' && !isOwnAgent(target, call.caller)) names.push(probe.agent);
    const start = startOf(target.rules, call);
    if (start !== undefined && !isOwnAgent(target, start.caller)) names.push(start.name);
  }
  return names.map((name) => agentTypeOf(target, name));
}

/** Claude Code will not start an agent whose `tools` names nothing that exists, so each server in one gets a tool. */
function listedMcpTools({ rules }: VerifyTarget): string[] {
  return Object.values(rules.native ?? {})
    .flatMap(({ tools = [] }) => tools)
    .map(splitMcpName)
    .filter((name) => name !== undefined)
    .map(({ server, tool = '*' }) => `mcp__${server}__${tool === '*' ? PLACEHOLDER : tool}`)
    .filter((tool) => /^[\w-]+$/.test(tool));
}

/** What a workspace must offer for these probes. */
function stubsFor(target: VerifyTarget, given: readonly Probe[]): Stubs {
  const probes = given.flatMap((probe) => [probe, ...earlierCalls(probe)]);
  const skills = probes.filter(({ tool }) => tool === 'Skill').map(({ input }) => String(input.skill));
  return {
    agents: outsideAgents(target, probes),
    skills: skills.filter((skill) => namedSkill(target.rules, skill) === undefined),
    tools: unique([...probes.filter(({ when }) => when !== 'stop').map(({ tool }) => tool), ...listedMcpTools(target)]),
  };
}
