// What a user of a release sees. fixtures/ holds the results of these functions with the CLI of release 0.1.0.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { bylaw, repository, scratch, snapshot } from '../support/project.ts';

/** No rule on commands and no labels, so that the installed folder has only the smallest bundle. */
export const POLICY = `version: 1
name: team
capabilities:
  writes: { tools: [group:write], gate: issue }
  merge: { tools: [mcp__forge__merge], effect: ask }
gates:
  issue: { match: '#\\d+' }
checks:
  branch: { tools: [Write], agents: [dev], notBranch: '^main$' }
others: { briefing: Be brief. }
agents:
  dev: { description: Implements., can: [writes] }
  qa: { description: Reviews., tools: [Read, Grep, Write] }
skills:
  build: { description: Build it., agent: dev }
settings:
  permissions: { deny: [WebSearch] }
tests:
  - { agent: qa, tool: Write, expect: deny }
`;

/** With every kind of generated file. */
const FULL_POLICY = `${POLICY.replace('[group:write]', '[group:write, Bash(rm *)]')}targets: [claude, plugin, pi]
main: { briefing: Lead. }
hooks:
  Stop: [{ hooks: [{ script: stop.sh }] }]
forge:
  kind: gitea
  urlEnv: FORGE_URL
  tokenEnv: FORGE_TOKEN
  transitions:
    pr: { after: mcp__forge__submit, about: pull, label: "status:qa" }
`;

/** The user's folder before the first apply. Their own qa.md is in the way, and so is backed up. */
export const USER_FILES = {
  'settings.json': '{\n  "model": "opus",\n  "permissions": { "allow": ["Bash(ls)"] }\n}\n',
  'agents/qa.md': '---\nname: qa\ndescription: Mine\n---\nMy own reviewer.\n',
  'agents/helper.md': '---\nname: helper\ndescription: Mine\n---\nHelp.\n',
};

/** The folder after two applies, with its record and backups. */
export function installedFolder(cli) {
  const dir = scratch(USER_FILES);
  for (const policy of [POLICY.replace('Be brief.', 'Be exact.'), POLICY]) {
    bylaw(['apply', '--force', '--dir', dir], { cwd: scratch({ 'policy.yaml': policy }), cli });
  }
  return snapshot(dir);
}

/** Each field of a JSON value, as `a.b[].c: type`. */
export function fieldsOf(value, path = '') {
  if (typeof value !== 'object' || value === null) return [`${path}: ${typeof value}`];
  const children = Object.entries(value).map(([key, item]) => [Array.isArray(value) ? '[]' : `.${key}`, item]);
  return [...new Set(children.flatMap(([step, item]) => fieldsOf(item, path + step)))];
}

/** The exit status and JSON fields of each command of a session, and the paths that `gen` writes. */
export function session(cli) {
  const cwd = repository(scratch({ 'policy.yaml': FULL_POLICY, 'stop.sh': 'true\n', 'bad.yaml': 'version: 2\n' }));
  const dir = scratch(USER_FILES);
  const commands = {};
  const run = (line, ...more) => {
    const { status, stdout } = bylaw([...line.split(' '), ...more, '--json'], {
      cwd,
      cli,
      env: { CLAUDE_CONFIG_DIR: dir },
    });
    commands[line] = { status, fields: fieldsOf(JSON.parse(stdout)) };
  };
  run('gen --check');
  run('gen');
  const paths = readFileSync(join(cwd, 'generated/.bylaw-files'), 'utf8').split('\n').slice(1);
  for (const line of ['test', 'explain', 'explain dev', 'explain qa', 'drift', 'apply', 'apply --force']) run(line);
  run('explain dev Write a.ts --branch topic');
  run('explain Explore Bash', 'rm a');
  run('explain main WebSearch news');
  run('undo');
  run('import --out imported');
  run('init --policy new.yaml');
  run('gen --policy bad.yaml');
  run('gen --policy missing.yaml');
  writeFileSync(join(cwd, 'policy.yaml'), FULL_POLICY.replace('effect: ask', 'holders: all'));
  run('diff');
  return { commands, paths: paths.filter(Boolean) };
}

export function verifyFields(cli, claudeBin) {
  const cwd = scratch({ 'policy.yaml': POLICY });
  const { status, stdout } = bylaw(['verify', '--claude', claudeBin, '--json'], { cwd, cli });
  return { status, fields: fieldsOf(JSON.parse(stdout)) };
}
