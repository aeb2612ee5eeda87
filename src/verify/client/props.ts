// What verify adds to a stage: stand-ins for the shell, for agents and skills defined elsewhere, and for MCP servers.
import { join } from 'node:path';
import { LISTED_AGENTS } from '../../clients/claude/facts/agents.ts';
import { splitMcpName } from '../../clients/claude/facts/tools.ts';
import { executableFile, jsonText, type OutputFile, plainFile } from '../../output/file.ts';
import { groupBy, type JsonObject, mapValues, unique } from '../../util/data.ts';
import { shellQuote } from '../../util/escape.ts';
import { folderAt, readAgents } from '../folder.ts';
import type { Scenario } from '../harness/index.ts';
import { agentMarker, definitionFile, PLUGIN_MANIFEST } from '../safe-copy.ts';
import { type Stage, writeFiles } from '../stage.ts';
import { UNNAMED_AGENT, UNNAMED_SKILL } from '../subject.ts';
import { isMcpTool } from './plan.ts';

/** Nothing can listen on port 0. */
const DEAD_PROXY = 'http://127.0.0.1:0';

const PROXIES = { HTTP_PROXY: DEAD_PROXY, HTTPS_PROXY: DEAD_PROXY, ALL_PROXY: DEAD_PROXY, NO_PROXY: '127.0.0.1' };

export interface Props {
  /** The client's names for the agents that need a stand-in unless the stage defines them. */
  standIns: string[];
  /** Skills that are defined elsewhere. */
  skills: string[];
  tools: string[];
}

export function isBuiltIn(agentType: string): boolean {
  return LISTED_AGENTS.includes(agentType) || agentType === 'fork';
}

export function shellLog({ root }: Stage): string {
  return join(root, 'shell.log');
}

function skillFile(name: string, wiring: JsonObject = {}): OutputFile {
  return definitionFile(`skills/${name}/SKILL.md`, { description: 'A stand-in.', ...wiring }, 'Go.');
}

/** Writes an agent for each name, a plugin's into a plugin of its own. Gives the folders of those plugins. */
function writeStandIns(stage: Stage, types: readonly string[]): string[] {
  const defined = readAgents(folderAt(stage.dir)).map(({ frontmatter }) => frontmatter.name);
  const needed = unique(types).filter(
    (type) => !isBuiltIn(type) && (stage.home === 'plugin' || !defined.includes(type)),
  );
  const plugins = new Map<string, string>();
  for (const [index, type] of needed.entries()) {
    const [, plugin, name = type] = /^([^:]+):(.+)$/.exec(type) ?? [];
    let folder = stage.configDir;
    if (plugin !== undefined) {
      folder = plugins.get(plugin) ?? join(stage.root, `plugin-${plugins.size}`);
      plugins.set(plugin, folder);
      writeFiles(folder, [plainFile(PLUGIN_MANIFEST, jsonText({ name: plugin }))]);
    }
    const frontmatter = { name, description: 'A stand-in.' };
    writeFiles(folder, [definitionFile(`agents/bylaw-stand-in-${index}.md`, frontmatter, agentMarker(name))]);
  }
  return [...plugins.values()];
}

function stubServers(tools: readonly string[]): Record<string, string[]> {
  const parts = tools.filter(isMcpTool).flatMap((name) => splitMcpName(name) ?? []);
  const servers = Object.fromEntries(groupBy(parts, ({ server }) => server));
  return mapValues(servers, (served) => served.flatMap(({ tool }) => tool ?? []));
}

export interface Setup extends Omit<Scenario, 'claudeBin'> {
  /** The tools that stubs must serve, by server. */
  servers: Record<string, string[]>;
}

/** Sets the stage, and gives the part of a scenario that goes with it. */
export function setUp(stage: Stage, { standIns, skills, tools }: Props): Setup {
  const plugins = [
    ...(stage.home === 'plugin' ? [stage.dir] : []),
    ...writeStandIns(stage, [UNNAMED_AGENT, ...standIns]),
  ];
  const inline = skills.filter((name) => /^[\w-]+$/.test(name) && name !== UNNAMED_SKILL);
  writeFiles(stage.configDir, [
    skillFile(UNNAMED_SKILL, { context: 'fork', agent: UNNAMED_AGENT }),
    ...inline.map((name) => skillFile(name)),
  ]);
  // The client takes only a shell that is called bash or zsh. This one writes down its arguments and runs nothing.
  const shell = `#!/bin/sh\nprintf '%s\\n' "$*" >> ${shellQuote(shellLog(stage))}\n`;
  writeFiles(stage.root, [executableFile('bin/bash', shell), plainFile('shell.log', '')]);
  return {
    home: stage.homeDir,
    configDir: stage.configDir,
    projectDir: stage.projectDir,
    servers: stubServers(tools),
    // The client offers these two only when they are named.
    allowedTools: tools.filter((tool) => tool === 'Grep' || tool === 'Glob'),
    extraArgs: [
      // Every call now comes to the permission prompt, after the guards and before it runs.
      ...['--settings', JSON.stringify({ permissions: { ask: tools } }), '--strict-mcp-config'],
      ...['--setting-sources', stage.home === 'project' ? 'user,project,local' : 'user'],
      ...plugins.flatMap((folder) => ['--plugin-dir', folder]),
    ],
    env: {
      ...PROXIES,
      ...Object.fromEntries(Object.entries(PROXIES).map(([name, value]) => [name.toLowerCase(), value])),
      SHELL: join(stage.root, 'bin/bash'),
      CLAUDE_CODE_SHELL: join(stage.root, 'bin/bash'),
      CLAUDE_CODE_FORK_SUBAGENT: '1',
      // One thing at a time, so that each effect belongs to the last call.
      CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
    },
  };
}
