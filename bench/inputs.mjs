// The same team for each tool: N agents and N skills with 1 KB bodies, skill i forking to agent i. Every agent is kept
// from seven MCP tools, two in three are read-only, and there are a spawn gate, briefings and three label hooks.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { stringify } from 'yaml';

const DOCS_WRITES = 'create_note update_note delete_note update_note_links create_project create_repo update_repo'
  .split(' ')
  .map((tool) => `mcp__pal-e-docs__${tool}`);
const LABEL_HOOKS = { branch: 'create_issue_and_branch', pr: 'submit_pr', verdict: 'comment_on_pr' };

const range = (size) => Array.from({ length: size }, (_, index) => index);
const isReadOnly = (index) => index % 3 !== 0;
const body = (name) =>
  `# ${name}\n\n${range(14)
    .map((step) => `${step + 1}. Read the issue, follow the SOP for this step, and report what changed.\n`)
    .join('')}`;
const document = (frontmatter) => `---\n${stringify(frontmatter)}---\n${body(frontmatter.name)}`;
const agent = (index) => ({ name: `agent-${index}`, description: `Agent number ${index}` });
const skill = (index) => ({ name: `skill-${index}`, description: `Skill number ${index}` });

export function write(folder, path, text) {
  mkdirSync(dirname(join(folder, path)), { recursive: true });
  writeFileSync(join(folder, path), text);
}

export function bylawInput(folder, size) {
  const agents = {};
  const skills = {};
  for (const index of range(size)) {
    for (const [section, { name, description }, fields] of [
      [agents, agent(index), isReadOnly(index) ? {} : { can: ['write-tools'], isolation: 'worktree' }],
      [skills, skill(index), { agent: `agent-${index}` }],
    ]) {
      section[name] = { description, prompt: { file: `prompts/${name}.md` }, ...fields };
      write(folder, `prompts/${name}.md`, body(name));
    }
  }
  const transitions = Object.entries(LABEL_HOOKS).map(([name, tool]) => [
    name,
    { after: `mcp__forgejo__${tool}`, about: 'issue', label: `status:${name}` },
  ]);
  const policy = {
    version: 1,
    capabilities: {
      'docs-writes': { tools: DOCS_WRITES },
      'write-tools': { tools: ['group:write', 'group:shell'], gate: 'issue' },
    },
    gates: { issue: { match: ['#\\d+'] } },
    others: { briefing: 'Follow the plan.' },
    agents,
    skills,
    forge: {
      kind: 'forgejo',
      urlEnv: 'FORGEJO_URL',
      tokenEnv: 'FORGEJO_TOKEN',
      transitions: Object.fromEntries(transitions),
    },
    // The checks still run. Only their printing is left out.
    silence: ['escalation', 'no-search-tool', 'fork-ignores-isolation'],
  };
  write(folder, 'policy.yaml', stringify(policy));
}

/** N agents and N capabilities, each on one MCP tool or one command. Each agent holds three. */
export function matrixInput(folder, size) {
  const rule = (index) => (index % 4 === 0 ? `Bash(tool-${index} *)` : `mcp__server__tool_${index}`);
  const capabilities = range(size).map((index) => [`capability-${index}`, { tools: [rule(index)] }]);
  const agents = range(size).map((index) => [
    `agent-${index}`,
    { description: agent(index).description, can: range(3).map((step) => `capability-${(index + step) % size}`) },
  ]);
  const policy = { capabilities: Object.fromEntries(capabilities), agents: Object.fromEntries(agents) };
  write(folder, 'policy.yaml', stringify({ version: 1, ...policy, silence: ['escalation'] }));
}

/** One server with N tools, half of which write, and twenty agents, of which half have a list of their own. */
export function serverInput(folder, size) {
  const tools = range(size).map((index) => `${index % 2 === 0 ? 'get' : 'set'}_${index}`);
  const agents = range(20).map((index) => [
    `agent-${index}`,
    { description: agent(index).description, tools: index % 2 === 0 ? ['Read', 'Grep', 'mcp__server'] : undefined },
  ]);
  const capabilities = { writes: { tools: ['mcp__server'], except: ['mcp__server__get_*'] } };
  const policy = { version: 1, servers: { server: { tools } }, capabilities, agents: Object.fromEntries(agents) };
  write(folder, 'policy.yaml', stringify(policy));
}

export function rulesyncInput(folder, size) {
  const guard = (matcher, name) => ({
    matcher,
    hooks: [{ type: 'command', command: `"$CLAUDE_PROJECT_DIR"/.claude/hooks/${name}.sh` }],
  });
  for (const index of range(size)) {
    const claudecode = {
      ...(isReadOnly(index) ? { disallowedTools: ['Write', 'Edit', 'Bash'] } : { isolation: 'worktree' }),
      mcpServers: ['pal-e-docs', 'forgejo'],
      hooks: {
        PreToolUse: [
          guard(DOCS_WRITES.join('|'), 'block-docs-writes'),
          ...(isReadOnly(index) ? [guard('Write|Edit|Bash', 'block-write-tools')] : []),
        ],
      },
    };
    write(folder, `.rulesync/subagents/agent-${index}.md`, document({ ...agent(index), claudecode }));
    write(
      folder,
      `.rulesync/skills/skill-${index}/SKILL.md`,
      document({ ...skill(index), claudecode: { context: 'fork', agent: `agent-${index}` } }),
    );
  }
  const hook = (matcher, name) => ({ matcher, command: `.claude/hooks/${name}.sh` });
  const hooks = {
    preToolUse: [hook('Agent|Task', 'check-agent-spawn')],
    subagentStart: [hook('agent-.*', 'inject-subagent-context')],
    postToolUse: Object.entries(LABEL_HOOKS).map(([name, tool]) => hook(`mcp__forgejo__${tool}`, `label-on-${name}`)),
  };
  write(folder, '.rulesync/hooks.jsonc', JSON.stringify({ version: 1, hooks }));
  write(
    folder,
    'rulesync.jsonc',
    JSON.stringify({ targets: ['claudecode'], features: ['subagents', 'skills', 'hooks'] }),
  );
}

/** Ruler has no way to say any of the restrictions, so it gets only the names and bodies. */
export function rulerInput(folder, size) {
  for (const index of range(size)) {
    write(folder, `.ruler/agents/agent-${index}.md`, document(agent(index)));
    write(
      folder,
      `.ruler/skills/skill-${index}/SKILL.md`,
      document({ ...skill(index), context: 'fork', agent: `agent-${index}` }),
    );
  }
  write(folder, '.ruler/AGENTS.md', '# Rules\n');
  write(folder, '.ruler/ruler.toml', 'default_agents = ["claude"]\n');
}
