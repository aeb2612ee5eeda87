import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { bylaw, scratch } from '../support/project.ts';

export const POLICY = `# The team.
version: 1
name: team
capabilities:
  edits:   { tools: [Write, Edit] }   # main only
  secrets: { tools: ['Read(**/.env)'], holders: none }
others: { can: [edits] }
agents:
  qa: # reviews
    description: 'Reviews.'
    tools: [ Read, Grep, mcp__forge ]
    disallowedTools: [WebFetch]
    prompt: [{ file: prompts/common.md }, { file: prompts/qa.md }]
    hooks:
      Stop:
        - hooks: [{ script: scripts/done.sh }]

  dev:
    description: Builds.
    can: [edits]
    model: opus # the best
    prompt:
      - file: prompts/common.md
      - |
        You build.
        Then you test.
skills:
  review: { description: Review., agent: qa, prompt: Review it., files: skills/review }
  notes: { description: Notes. }
settings:
  model: opus
  permissions:
    allow:
      - Bash(ls) # harmless
      - Bash(pwd)
hooks:
  Notification:
    - matcher: idle_prompt
      hooks:
        - { type: command, command: say hello, timeout: 5 }
files:
  commands: commands
forge:
  kind: gitea
  urlEnv: FORGE_URL
  tokenEnv: FORGE_TOKEN
  transitions:
    comment: { after: mcp__forge__comment, about: pull, label: 'status:seen' }
`;

export const SOURCES = {
  'policy.yaml': POLICY,
  'prompts/common.md': 'Be brief.\nBe kind.\n',
  'prompts/qa.md': 'You review.\n\nYou change nothing.\n',
  'scripts/done.sh': '#!/bin/sh\necho done\n',
  'skills/review/list.md': 'A list.\n',
  'commands/hello.md': 'Say hello.\n',
};

/** A policy that is applied to a folder of its own. */
export function applied(files = {}) {
  const [cwd, dir] = [scratch({ ...SOURCES, ...files }), scratch()];
  const run = (...args) => bylaw(args, { cwd, env: { CLAUDE_CONFIG_DIR: dir } });
  const first = run('apply');
  if (first.status !== 0) throw new Error(first.output);
  const [source, installed] = [cwd, dir].map((folder) => (path) => readFileSync(join(folder, path), 'utf8'));
  const [editSource, edit] = [cwd, dir].map((folder) => (path, from, to) => {
    const text = readFileSync(join(folder, path), 'utf8');
    if (text.replace(from, to) === text) throw new Error(`${path} has no ${from}`);
    writeFileSync(join(folder, path), text.replace(from, to));
  });
  return { cwd, dir, run, source, installed, editSource, edit };
}

export function expectSettled({ run }) {
  expect(run('apply')).toMatchObject({ status: 0 });
  expect(run('drift')).toMatchObject({ status: 0 });
}
