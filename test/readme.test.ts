// The README and the first page of the manual, followed as a newcomer would follow them.
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { call, claudeBin, clientFolders, describeClient, runOnClient, spawnAgent } from './support/client.ts';
import { CLI, compiled, install, ROOT, repository, scratch, snapshot } from './support/project.ts';

function blocks(page: string, language: string) {
  const text = readFileSync(join(ROOT, page), 'utf8');
  return [...text.matchAll(new RegExp(`^\`\`\`${language}\\n([^]*?)^\`\`\``, 'gm'))].map(([, block]) => block);
}

/** Runs lines in `cwd` with bylaw and the pinned Claude Code on the PATH, and gives what they print. */
function shellIn(cwd: string) {
  const home = scratch({
    'bin/bylaw': `#!/bin/sh\nexec "${process.execPath}" "${CLI}" "$@"\n`,
    'bin/claude': `#!/bin/sh\nexec "${claudeBin}" "$@"\n`,
    '.gitconfig': '[user]\nname = Test\nemail = test@example.invalid\n',
  });
  const PATH = `${join(home, 'bin')}${delimiter}${process.env.PATH}`;
  const env = { ...process.env, PATH, HOME: home, CLAUDE_CONFIG_DIR: join(home, '.claude') };
  return (lines: string) => {
    const { status, stdout } = spawnSync('sh', ['-ec', `exec 2>&1\n${lines}`], { cwd, env, encoding: 'utf8' });
    expect(status, `${lines}\n${stdout}`).toBe(0);
    return stdout;
  };
}

/** A transcript with the output that its commands give now. */
const rerun = (transcript: string, run) =>
  [...transcript.matchAll(/^\$ (.*)\n/gm)].map(([prompt, line]) => prompt + run(line)).join('');

const [POLICY] = blocks('README.md', 'yaml');
const [TRANSCRIPT] = blocks('README.md', 'console');

test("the README's transcript is what its ten-line policy gives", () => {
  expect(POLICY.trimEnd().split('\n')).toHaveLength(10);
  expect(rerun(TRANSCRIPT, shellIn(repository(scratch({ 'policy.yaml': POLICY }))))).toBe(TRANSCRIPT);
});

test('getting started works from top to bottom, with the output that it shows', () => {
  const page = 'docs/getting-started.md';
  const root = scratch({ 'shop/app.ts': '' });
  const cwd = repository(join(root, 'shop'));
  const run = shellIn(cwd);
  for (const block of blocks(page, '(?:sh|console|yaml)')) {
    if (block.startsWith('$ ')) expect(rerun(block, run).replaceAll(root, '/home/me')).toBe(block);
    else if (block.startsWith('version:'))
      expect(parse(readFileSync(join(cwd, 'policy.yaml'), 'utf8'))).toMatchObject(parse(block));
    else run(block);
  }
}, 180_000);

describeClient('on the real Claude Code', () => {
  test("the agent gets the README's denial", async () => {
    const folders = clientFolders();
    install(compiled(POLICY), folders.configDir);
    const [, command, denial] = /^\$ bylaw explain qa Bash "(.*)"\ndeny: (.*)/.exec(TRANSCRIPT);
    const subagent = [call('Bash', { command }), call('Bash', { command: 'echo harmless' })];
    const run = await runOnClient({
      ...folders,
      main: [spawnAgent('qa', 'Review.')],
      subagent,
      allowedTools: ['Agent', 'Bash'],
    });
    expect(run.subagents[0].calls.map(({ result }) => result)).toEqual([expect.stringContaining(denial), 'harmless']);
  });

  test('a hand-written folder goes from import to undo as the README says', () => {
    const qa = '---\nname: qa\ndescription: Reviews\ntools: Read, Grep, Bash\n---\nReview it.\n';
    const settings = '{ "permissions": { "allow": ["Bash(npm test *)"] } }\n';
    const cwd = repository(scratch({ '.claude/agents/qa.md': qa, '.claude/settings.json': settings }));
    const output = shellIn(cwd)(blocks('README.md', 'sh').find((block) => block.startsWith('bylaw import')));
    expect(output).toMatch(/^secrets-env-files +deny[\s\S]* passed, 0 failed/m);
    expect(readFileSync(join(cwd, 'prompts/agents/qa.md'), 'utf8')).toBe('Review it.\nRun the tests first.\n');
    const left = Object.entries(snapshot(join(cwd, '.claude'))).filter(([path]) => !path.startsWith('.bylaw/'));
    const expected = scratch({ 'agents/qa.md': qa, 'settings.json': settings });
    expect(Object.fromEntries(left)).toEqual(snapshot(expected));
  }, 300_000);
});
