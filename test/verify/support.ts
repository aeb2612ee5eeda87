import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

export const POLICY = `version: 1
name: team
servers:
  forge: { tools: [merge, comment] }
capabilities:
  edits:
    tools: [group:write, group:shell]
    except: [group:inspect]
    reason: This agent is read-only.
    gate: issue
  merge: { tools: [mcp__forge__merge], effect: ask }
gates:
  issue: { match: '#\\d+' }
checks:
  branch: { tools: [group:write], agents: [dev], branch: '^\\d+-' }
agents:
  dev: { description: Implements., prompt: You implement., can: [edits] }
  qa: { description: Reviews., prompt: You review. }
skills:
  build: { description: Build it., agent: dev, prompt: Build $ARGUMENTS. }
tests:
  - { agent: qa, tool: Write, expect: deny }
  - { agent: qa, tool: Bash, input: { command: git diff }, expect: allow }
  - { agent: others, tool: mcp__forge__merge, expect: ask }
  - { agent: dev, tool: Write, input: { file_path: a.ts }, expect: allow }
  - { agent: dev, tool: Write, input: { file_path: a.ts }, branch: main, expect: deny }
  - { agent: dev, tool: Write, input: { file_path: a.ts }, branch: 42-login, expect: allow }
  - { spawn: dev, prompt: Tidy up, expect: deny }
  - { spawn: dev, prompt: "Implement #42", expect: allow }
`;

export function editJson(path, change) {
  writeFileSync(path, JSON.stringify(change(JSON.parse(readFileSync(path, 'utf8')))));
}

/** Removes a guard from settings.json, at one event or at all. */
export function unregister(dir, script, only?) {
  editJson(join(dir, 'settings.json'), (settings) => {
    for (const event of only ? [only] : Object.keys(settings.hooks)) {
      settings.hooks[event] = settings.hooks[event].filter(({ hooks }) => !hooks[0].command.includes(script));
    }
    return settings;
  });
}

/** Makes one capability of the installed guard cover nothing. */
export function emptyCapability(dir, name) {
  editJson(join(dir, 'hooks/bylaw/rules.json'), (rules) => {
    rules.capabilities[name].tools = [];
    return rules;
  });
}

/** `second` covers only calls that `first` denies before it. */
export const OVERLAPPING = `version: 1
capabilities:
  first: { tools: [Bash] }
  second: { tools: ["Bash(git push *)"] }
tests:
  - { agent: others, tool: Bash, input: { command: git push }, expect: deny }
  - { agent: main, tool: Bash, input: { command: git push }, expect: allow }
`;

const FORKS_DEV = '---\ndescription: Ship it.\ncontext: fork\nagent: dev\n---\nShip $ARGUMENTS\n';

export const COPIED_SKILLS = {
  'policy.yaml': `${POLICY}files: { commands/a/b.md: fork.md, commands/c/skill.md: fork.md, skills/ship/SKILL.md: fork.md }\n`,
  'fork.md': FORKS_DEV,
};

/** No test names qa, and a copied agent has its name. */
export const COPIED_QA = {
  'policy.yaml': `${POLICY.replace(/.*agent: qa.*\n/g, '')}files: { agents/zz.md: copy.md }\n`,
  'copy.md': '---\nname: qa\ndescription: Another.\n---\nYou do anything.\n',
};
