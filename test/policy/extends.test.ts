import { mkdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { compile } from '../../src/compile.ts';
import { openPolicy } from '../../src/policy/sources/disk.ts';
import { scratch } from '../support/project.ts';

/** Each `.yaml` file gets its `version` line, so the lines of its text count from 2. */
function folderWith(files, links = {}) {
  const entries = Object.entries(files).map(([path, text]) => [
    path,
    path.endsWith('.yaml') && typeof text === 'string' ? `version: 1\n${text}\n` : text,
  ]);
  const folder = scratch(Object.fromEntries(entries));
  for (const [path, target] of Object.entries(links)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    symlinkSync(target, join(folder, path));
  }
  return folder;
}

function build(files, links = {}, policy = 'policy.yaml') {
  const folder = folderWith(files, links);
  const { compiled, diagnostics } = compile(openPolicy(join(folder, policy)));
  const short = (text) => text.replaceAll(`${folder}/`, '');
  const errors = diagnostics.filter(({ severity }) => severity === 'error');
  return {
    ...compiled,
    short,
    policy: compiled?.project.policy,
    places: errors.map(({ file, line, column, code }) => `${short(file)}:${line}:${column} ${code}`),
    texts: errors.map(({ message, hint }) => short(`${message} ${hint}`)),
    diagnostics,
  };
}

const hook = (handler) => `hooks: {Stop: [{hooks: [${handler}]}]}`;
const web = (rest) => `capabilities: {web: {${rest}}}`;

describe('the merge', () => {
  test('goes by name and then by key, and the extending file wins', () => {
    const { policy } = build({
      'policy.yaml': `extends: ./base.yaml\n${web('effect: ask, tools: [WebFetch]')}\nagents: {qa: {model: opus}, dev: }`,
      'base.yaml': `${web('tools: [WebSearch], reason: No.')}\nagents: {qa: {description: Tests., model: haiku}, dev: {description: Builds.}}\nlog: false`,
    });
    expect(policy.capabilities).toEqual({ web: { tools: ['WebFetch'], effect: 'ask', reason: 'No.' } });
    expect(policy.agents).toEqual({ qa: { description: 'Tests.', model: 'opus' }, dev: { description: 'Builds.' } });
    expect(policy.log).toBe(false);
  });

  test('appends hooks, tests, silence and permission lists, and inherits no name, scope or targets', () => {
    const part = (word) => `${hook(`{type: command, command: ${word}}`)}
tests: [{tool: Bash, input: {command: ${word}}, expect: allow}]
silence: [escalation]
settings: {permissions: {deny: [WebSearch, Bash(${word})]}, env: {${word}: '1'}, availableModels: [${word}]}`;
    const { policy } = build({
      'policy.yaml': `extends: [base.yaml]\n${part('own')}`,
      'base.yaml': `name: team\nscope: project\ntargets: [pi]\n${part('base')}`,
    });
    expect(policy).toMatchObject({ name: 'policy', scope: 'user', targets: ['claude'], silence: ['escalation'] });
    expect(policy.hooks.Stop.map(({ hooks }) => hooks[0].command)).toEqual(['base', 'own']);
    expect(policy.tests.map(({ input }) => input.command)).toEqual(['base', 'own']);
    expect(policy.settings).toEqual({
      permissions: { deny: ['WebSearch', 'Bash(base)', 'Bash(own)'] },
      env: { base: '1', own: '1' },
      availableModels: ['own'],
    });
  });

  test('an empty section takes nothing away, and one of the wrong type is reported in its file', () => {
    const base = web('tools: WebFetch');
    const { policy } = build({ 'policy.yaml': 'extends: a.yaml\ncapabilities:', 'a.yaml': base });
    expect(Object.keys(policy.capabilities)).toEqual(['web']);
    const { places } = build({ 'policy.yaml': `extends: a.yaml\n${base}`, 'a.yaml': 'capabilities: [web]' });
    expect(places).toEqual(['a.yaml:2:15 bad-value']);
  });

  test('a misspelt name gets that of the base as a hint', () => {
    const files = {
      'policy.yaml': 'extends: a.yaml\ncapabilities: {webb: {effect: ask}}',
      'a.yaml': web('tools: WebFetch'),
    };
    expect(build(files).texts).toEqual(['"webb" needs "tools". Add "tools". Or did you mean "web", from a base?']);
  });

  const rivals = { 'a.yaml': web('tools: WebFetch, effect: ask'), 'b.yaml': web('tools: WebFetch, effect: warn') };

  test('two bases that disagree are an error, until a file that extends both settles it', () => {
    const { places, texts } = build({ ...rivals, 'policy.yaml': 'extends: [a.yaml, b.yaml]' });
    expect(places).toEqual(['b.yaml:2:39 extends-conflict']);
    expect(texts[0]).toMatch(/"capabilities.web.effect": this one and a.yaml:2. Set /);
    const files = { ...rivals, 'both.yaml': 'extends: [a.yaml, b.yaml]' };
    const { policy } = build({ ...files, 'policy.yaml': `extends: both.yaml\n${web('effect: deny')}` });
    expect(policy.capabilities.web.effect).toBe('deny');
  });

  test('one spelling of a path in two folders is a disagreement', () => {
    const main = (file) => `main: {briefing: {file: ${file}}}`;
    const files = { 'policy.yaml': 'extends: [a/x.yaml, b/x.yaml]', 'a/m.md': 'A', 'b/m.md': 'B', 'm.md': 'M' };
    expect(build({ ...files, 'a/x.yaml': main('m.md'), 'b/x.yaml': main('m.md') }).places).toEqual([
      'b/x.yaml:2:19 extends-conflict',
    ]);
    expect(build({ ...files, 'a/x.yaml': main('../m.md'), 'b/x.yaml': main('../m.md') }).places).toEqual([]);
  });

  test.each(['[a.yaml, b.yaml]', '[b.yaml, a.yaml]', '[a.yaml, common.yaml, link.yaml]'])(
    'a base that %s reaches twice counts once',
    (list) => {
      const files = {
        'policy.yaml': `extends: ${list}`,
        'a.yaml': `extends: common.yaml\n${web('effect: ask')}`,
        'b.yaml': 'extends: ./x/../common.yaml',
        'common.yaml': `${web('tools: WebFetch, effect: warn')}\n${hook('{type: command, command: "true"}')}`,
      };
      const { policy } = build(files, { 'link.yaml': 'common.yaml' });
      expect([policy.capabilities.web.effect, policy.hooks.Stop.length]).toEqual(['ask', 1]);
    },
  );
});

describe('a bad entry', () => {
  test.each([
    ['./gone.yaml', 'missing-file', 'no such file or folder. Name a policy file'],
    ['"@acme/gone/base.yaml"', 'missing-file', 'If "@acme/gone" is an npm package, install it'],
    ['./folder', 'missing-file', 'it is a folder'],
    ['bylaw:nothing-like-it', 'unknown-preset', '"bylaw presets" lists them'],
    ['/etc/base.yaml', 'bad-value', 'one machine only'],
    ['~/base.yaml', 'bad-value', 'one machine only'],
    ['https://example.com/base.yaml', 'bad-value', 'does not download'],
    ['npm:team', 'bad-value', 'not a path, a package or a preset'],
    ['folder\\base.yaml', 'bad-value', 'forward slashes'],
    ['5', 'bad-value', 'must be text'],
    ['policy.yaml', 'extends-cycle', 'policy.yaml extends itself'],
  ])('%s is reported alone', (entry, code, text) => {
    const { places, texts } = build({ 'policy.yaml': `extends: [${entry}]\nmain: {can: web}`, 'folder/base.yaml': '' });
    expect(places).toEqual([`policy.yaml:2:11 ${code}`]);
    expect(texts[0]).toContain(text);
  });

  test('a cycle names its files', () => {
    const { places, texts } = build({
      'policy.yaml': 'extends: a.yaml',
      'a.yaml': 'extends: b.yaml',
      'b.yaml': 'extends: a.yaml',
    });
    expect(places).toEqual(['b.yaml:2:10 extends-cycle']);
    expect(texts[0]).toContain('a.yaml extends b.yaml, which extends a.yaml.');
  });

  test.each([
    ['', 'a.yaml:1:1 bad-value'],
    ['log: true', 'a.yaml:1:1 missing-key'],
    ['version: 2', 'a.yaml:1:10 bad-value'],
    ['version: 1\n\tlog: true', 'a.yaml:2:1 yaml-syntax'],
  ])('a base with the text %j', (text, place) => {
    expect(build({ 'policy.yaml': 'extends: a.yaml', 'a.yaml': Buffer.from(text) }).places).toContain(place);
  });
});

test('each diagnostic is in the file that has the mistake', () => {
  const { places } = build({
    'policy.yaml': `extends: team/a.yaml\n${web('gate: none')}\ntests: [{tool: Raed, expect: allow}]`,
    'team/a.yaml': `${web('tools: WebFtch')}\ntests: [{tool: Read, expect: allow}]\nmain: {briefing: {file: m.md}}\nlogg: true`,
    'm.md': 'Not beside the base.',
  });
  expect(places).toEqual([
    'policy.yaml:3:28 unknown-gate',
    'policy.yaml:4:16 unknown-tool',
    'team/a.yaml:2:29 unknown-tool',
    'team/a.yaml:4:25 missing-file',
    'team/a.yaml:5:1 unknown-key',
  ]);
});

describe('the limits count the whole chain', () => {
  const chain = (text) => ({ 'policy.yaml': 'extends: [a.yaml, b.yaml]', 'a.yaml': text, 'b.yaml': text });

  test('size', () => {
    const files = chain(`# ${'x'.repeat(6 << 20)}`);
    expect(build(files).places).toEqual(['policy.yaml:2:19 too-large']);
    expect(build({ ...files, 'b.yaml': '' }).places).toEqual([]);
  });

  test('aliases', () => {
    const files = chain(`name: [&a ${'x'.repeat(100_000)}${', *a'.repeat(300)}]`);
    expect(build(files).places).toEqual([expect.stringMatching(/^b.yaml:2:\d+ too-large/)]);
    expect(build({ ...files, 'b.yaml': '' }).places).toEqual([]);
  });

  test('entries', () => {
    const files = (count) => ({
      ...Object.fromEntries(
        Array.from({ length: count }, (_, index) => [`${index}.yaml`, `extends: ${index + 1}.yaml`]),
      ),
      [`${count}.yaml`]: '',
    });
    expect(build(files(201), {}, '0.yaml').places).toEqual(['200.yaml:2:10 too-large']);
    expect(build(files(200), {}, '0.yaml').places).toEqual([]);
  });
});

describe('packages', () => {
  const store = 'node_modules/.pnpm/team@1/node_modules';
  const files = {
    'app/policy.yaml': `extends: [team, ./local.yaml]\n${hook('{script: stop.sh}')}`,
    'app/local.yaml': 'agents: {qa: {model: opus}}',
    'app/stop.sh': '#!/bin/sh\necho app\n',
    [`${store}/team/policy.yaml`]: 'extends: [./more/qa.yaml, "@acme/core/base.yaml"]',
    [`${store}/team/more/qa.yaml`]: 'agents: {qa: {description: Tests., prompt: {file: qa.md}}}',
    [`${store}/team/more/qa.md`]: 'Test it.',
    [`${store}/@acme/core/base.yaml`]: hook('{script: stop.sh}'),
    [`${store}/@acme/core/stop.sh`]: '#!/bin/sh\necho core\n',
  };
  const buildApp = () => build(files, { 'node_modules/team': '.pnpm/team@1/node_modules/team' }, 'app/policy.yaml');

  test("are found above the policy and through pnpm's links, and no output says where", () => {
    const { files: output } = buildApp();
    const text = (path) => String(output.find((file) => file.path === `claude/${path}`).content);
    expect(text('agents/qa.md')).toContain('Test it.');
    expect([text('hooks/stop.sh'), text('hooks/2/stop.sh')]).toEqual([
      expect.stringContaining('core'),
      expect.stringContaining('app'),
    ]);
    expect(output.filter(({ path, content }) => `${path}${content}`.includes('.pnpm'))).toEqual([]);
  });

  test('originOf gives the file of each part, and its path there', () => {
    const { project } = buildApp();
    expect(project.originOf(['agents', 'qa', 'prompt', 'file'])).toMatchObject({
      file: { kind: 'package', path: `../${store}/team/more/qa.yaml` },
      value: 'qa.md',
    });
    expect(project.originOf(['agents', 'qa', 'model']).file).toMatchObject({ kind: 'local', path: 'local.yaml' });
    expect(project.originOf(['agents', 'qa', 'color'])).toMatchObject({ file: { kind: 'local' }, value: undefined });
    expect(project.originOf(['hooks', 'Stop', 1, 'hooks'])).toMatchObject({
      file: { kind: 'root', path: 'policy.yaml' },
      path: ['hooks', 'Stop', 0, 'hooks'],
    });
  });
});
