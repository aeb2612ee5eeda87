import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { compile } from '../src/compile.ts';
import { CATALOGUE } from '../src/diagnostics/catalogue.ts';
import { policySchema } from '../src/policy/schema/policy.ts';
import { emptyBase } from '../src/policy/sources/base.ts';
import { bylaw, ROOT, scratch } from './support/project.ts';

const read = (path) => readFileSync(join(ROOT, path), 'utf8');
const PAGES = ['README.md', ...readdirSync(join(ROOT, 'docs')).map((name) => `docs/${name}`)];
const BLOCKS = PAGES.flatMap((page) =>
  [...read(page).matchAll(/^```yaml\n([\s\S]*?)^```/gm)].map(([, text], index) => ({
    page,
    index,
    text,
    data: parse(text),
  })),
);
const [, EXAMPLE_LOCK] = /^```json\n([\s\S]*?)^```/m.exec(read('docs/servers.md'));
const isPolicy = ({ data }) => Object.keys(data).every((key) => key in policySchema.shape);

describe.each(BLOCKS.filter(isPolicy))('policy $index in $page', ({ text, data }) => {
  test('compiles', () => {
    const bytes = Buffer.from('version' in data ? text : `version: 1\n${text}`);
    const anyFile = (path) => [
      { path: /\.\w+$/.test(path) ? '' : 'file.md', bytes: Buffer.from('Text.\n'), executable: false },
    ];
    const lock = [{ path: '', bytes: Buffer.from(EXAMPLE_LOCK), executable: false }];
    const readFile = (path) => (path === 'servers.lock.json' ? lock : anyFile(path));
    const { diagnostics } = compile({ file: 'policy.yaml', bytes, read: readFile, readBase: emptyBase });
    // The other targets warn of what they cannot hold, which their page is about.
    expect(diagnostics.filter(({ severity }) => severity === 'error' || !('targets' in data))).toEqual([]);
  });

  if (data.tests !== undefined && 'version' in data) {
    test('passes its own tests', () => {
      expect(bylaw(['test'], { cwd: scratch({ 'policy.yaml': text }) })).toMatchObject({ status: 0 });
    });
  }
});

test('every other YAML block is a workflow, a playbook, or one line to paste into a policy', () => {
  const isKnown = (block) => isPolicy(block) || block.data.jobs || block.data[0]?.hosts;
  expect(BLOCKS.filter((block) => !isKnown(block) && block.text.trim().includes('\n'))).toEqual([]);
});

const actionlint = process.env.BYLAW_ACTIONLINT ?? 'actionlint';

test.skipIf(spawnSync(actionlint, ['-version']).status !== 0)('the workflow passes actionlint', () => {
  const lint = (input) => spawnSync(actionlint, ['-'], { input, encoding: 'utf8' });
  const workflows = BLOCKS.filter(({ data }) => data.jobs).map(({ text }) => text);
  expect(workflows.map(lint)).toMatchObject([{ status: 0, stdout: '' }]);
  expect(lint(workflows[0].replace('runs-on', 'run-on')).status).toBe(1);
});

test('links lead somewhere, and the README lists every page', () => {
  const anchors = (path) =>
    [...read(path).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = PAGES.flatMap((page) =>
    [
      ...read(page)
        .replace(/```[\s\S]*?```|`[^`\n]*`/g, '')
        .matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g),
    ].flatMap(([link, file, anchor]) => {
      const target = file === '' ? page : join(dirname(page), file);
      return existsSync(join(ROOT, target)) && (anchor === '' || anchors(target).includes(anchor))
        ? []
        : [`${page}: ${link}`];
    }),
  );
  expect(broken).toEqual([]);
  expect(PAGES.slice(1).filter((page) => !read('README.md').includes(`](${page})`))).toEqual([]);
});

test('the diagnostics page is the catalogue', async () => {
  const table = (wanted) => [
    '| Code | Meaning |',
    '|---|---|',
    ...Object.entries(CATALOGUE).flatMap(([code, { severity, meaning }]) =>
      severity === wanted ? [`| \`${code}\` | ${meaning} |`] : [],
    ),
  ];
  const [introduction] = read('docs/diagnostics.md').split('## Errors');
  const page = [`${introduction}## Errors`, '', ...table('error'), '', '## Warnings', '', ...table('warning'), ''];
  await expect(page.join('\n')).toMatchFileSnapshot(join(ROOT, 'docs/diagnostics.md'));
});
