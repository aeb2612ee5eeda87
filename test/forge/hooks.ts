// Runs generated label hooks as Claude Code does. Every address comes from the test's own server.
import { spawn } from 'node:child_process';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect } from 'vitest';
import { compiled, install, scratch } from '../support/project.ts';

export const TOOLS = {
  branch: 'mcp__forgejo__create_issue_and_branch',
  pr: 'mcp__forgejo__submit_pr',
  verdict: 'mcp__forgejo__comment_on_pr',
};

export const STATUSES = ['status:in-progress', 'status:qa', 'status:approved', 'status:needs-fix'];

export const TRANSITIONS = {
  branch: { after: TOOLS.branch, about: 'issue', label: 'status:in-progress' },
  pr: { after: TOOLS.pr, about: 'pull', label: 'status:qa', comment: 'PR #{{pull}} submitted: {{url}}' },
  verdict: {
    after: TOOLS.verdict,
    about: 'pull',
    agents: ['qa', 'main'],
    cases: [
      { line: 'VERDICT: APPROVED', label: 'status:approved', comment: 'PR #{{pull}} approved.\n\n{{body}}' },
      { line: 'VERDICT: NOT APPROVED', label: 'status:needs-fix', comment: 'PR #{{pull}} needs fixes.\n\n{{body}}' },
    ],
  },
};

/** A policy with label hooks and no guard. */
export function labelPolicy(forge: object = {}, rest: object = {}) {
  return {
    version: 1,
    agents: { dev: { description: 'Dev', prompt: 'You implement.' }, qa: { description: 'QA', prompt: 'You review.' } },
    forge: { kind: 'forgejo', urlEnv: 'FORGEJO_URL', tokenEnv: 'FORGEJO_TOKEN', transitions: TRANSITIONS, ...forge },
    ...rest,
  };
}

/** The folder of the installed hooks, on a path that needs quoting. */
export function installHooks(forge: object = {}, rest: object = {}) {
  return join(install(compiled(labelPolicy(forge, rest)), join(scratch(), "Zoë's config")), 'hooks/bylaw');
}

export const blocks = (value: unknown) => [
  { type: 'text', text: typeof value === 'string' ? value : JSON.stringify(value) },
];

export function payloadFor(name: string, input: object, { response = blocks({ ok: true }), agent, ...rest } = {}) {
  const caller = agent && { agent_id: 'a1', agent_type: agent };
  const call = { tool_name: TOOLS[name], tool_input: input, tool_response: response };
  return { hook_event_name: 'PostToolUse', ...caller, ...call, ...rest };
}

/** What the hook reported to the model and the user. It fails the test if the hook would have blocked. */
export async function runHook(folder: string, name: string, payload: object | string, env: object) {
  const child = spawn('/bin/sh', [join(folder, `label-on-${name}.sh`)], {
    cwd: '/',
    env: { PATH: process.env.PATH, TMPDIR: tmpdir(), ...env },
  });
  // A hook that finds no Node leaves its input unread.
  child.stdin.on('error', () => {}).end(typeof payload === 'string' ? payload : JSON.stringify(payload));
  const exited = new Promise((resolve) => child.on('close', resolve));
  const [stdout, stderr, status] = await Promise.all([text(child.stdout), text(child.stderr), exited]);
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  if (stdout === '') return {};
  const { systemMessage, hookSpecificOutput, ...rest } = JSON.parse(stdout);
  expect(rest).toEqual({});
  expect(hookSpecificOutput).toEqual({ hookEventName: 'PostToolUse', additionalContext: expect.any(String) });
  return { model: hookSpecificOutput.additionalContext, user: systemMessage };
}

export function expectDone(report, words: string | RegExp = '') {
  expect(report).toEqual({ model: expect.stringMatching(/: On issue /), user: undefined });
  expect(report.model).toMatch(words);
}

/** Both the model and the user must hear of it. */
export function expectError(report, words: string | RegExp) {
  expect(report.model).toMatch(words);
  expect(report.user).toBe(report.model);
}
