// What compiles, looks like a rule, and does less than it seems to.
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { importFiles, settings } from '../import/support.ts';
import { call, clientFolders, describeClient, runOnClient } from '../support/client.ts';
import { compileText, writeFiles } from '../support/project.ts';

const findings = (policy, files) =>
  compileText({ version: 1, ...policy }, files).diagnostics.map(
    ({ severity, code, hint }) => `${severity} ${code}: ${hint}`,
  );
const denying = (...deny) => ({ settings: { permissions: { deny } } });

describe('a native permission rule', () => {
  test.each([
    ['Write(vault/**)', 'Edit(vault/**)'],
    ['NotebookEdit(*.ipynb)', 'Edit(*.ipynb)'],
    ['Glob(vault/**)', 'Read(vault/**)'],
    ['Read(/etc/passwd)', 'Read(//etc/passwd)'],
    ['Read($HOME/.ssh/**)', 'Read(~/.ssh/**)'],
    ['Webfetch', 'WebFetch'],
  ])('%s is dead, for gen and for import', (rule, meant) => {
    expect(findings(denying(rule))).toEqual([`warning dead-permission: Write "${meant}".`]);
    expect(importFiles(settings(denying(rule).settings)).found).toEqual(['settings.json:4:7 dead-permission']);
    expect(findings(denying(rule, meant))).toEqual([]);
  });

  test('that works gets no warning', () => {
    expect(findings(denying('Write', 'Write(*)', 'Task(x)', 'Read(/src/**)', 'mcp__a__b', 'NewerTool'))).toEqual([]);
  });

  test('is checked in a copied settings file too', () => {
    const files = { 'local.json': JSON.stringify(denying('Write(vault/**)').settings) };
    expect(findings({ files: { 'settings.local.json': 'local.json' } }, files)).toContainEqual(
      expect.stringContaining('dead-permission'),
    );
  });
});

describeClient('on the real client', () => {
  test('the dead rules stop nothing, and those that the hints offer do', async () => {
    async function stopped(rules) {
      const folders = clientFolders();
      const { projectDir: cwd, home, configDir } = folders;
      const notebook = {
        cells: [{ id: 'a', cell_type: 'code', source: '' }],
        metadata: {},
        nbformat: 4,
        nbformat_minor: 5,
      };
      writeFiles(cwd, { 'glob/found': 'x', 'grep/found': 'x', absolute: 'x', 'n.ipynb': JSON.stringify(notebook) });
      writeFiles(home, { key: 'x' });
      writeFiles(configDir, settings({ permissions: { deny: rules(cwd) } }));
      const { main } = await runOnClient({
        ...folders,
        allowedTools: ['Read', 'Write', 'Glob', 'Grep', 'NotebookEdit'],
        main: [
          call('Read', { file_path: join(cwd, 'n.ipynb') }),
          call('NotebookEdit', { notebook_path: join(cwd, 'n.ipynb'), cell_id: 'a', new_source: 'x' }),
          call('Write', { file_path: join(cwd, 'vault/a'), content: 'x' }),
          call('Glob', { pattern: '*', path: join(cwd, 'glob') }),
          call('Grep', { pattern: 'x', path: join(cwd, 'grep') }),
          call('Read', { file_path: join(cwd, 'absolute') }),
          call('Read', { file_path: join(home, 'key') }),
        ],
      });
      return main.calls.map(({ isError }) => isError);
    }
    const dead = (cwd) => [
      'NotebookEdit(*.ipynb)',
      'Write(vault/**)',
      'Glob(glob/**)',
      'Grep(grep/**)',
      `Read(${cwd}/absolute)`,
      'Read($HOME/key)',
    ];
    const meant = (cwd) => [
      'Edit(*.ipynb)',
      'Edit(vault/**)',
      'Read(glob/**)',
      'Read(grep/**)',
      `Read(/${cwd}/absolute)`,
      'Read(~/key)',
    ];
    expect(await stopped(dead)).toEqual(Array(7).fill(false));
    expect(await stopped(meant)).toEqual([false, ...Array(6).fill(true)]);
  });
});

test.each([
  [{ mcpServers: { docs: { command: 'x' } } }, 'misplaced-setting'],
  [{ deny: ['Bash'] }, 'misplaced-setting'],
  [{ permissions: { denny: ['Bash'] } }, 'unknown-setting'],
])('the settings %j get the warning %s, from gen and from import', (values, code) => {
  expect(findings({ settings: values })).toEqual([expect.stringContaining(`warning ${code}`)]);
  expect(importFiles(settings(values)).found).toEqual([expect.stringContaining(code)]);
});

test("a test's agent must be known, however far it is from a known name", () => {
  const testing = (agent) =>
    findings({ agents: { qa: { description: 'QA' } }, tests: [{ agent, tool: 'Read', expect: 'allow' }] });
  expect(testing('reviwer')).toEqual([expect.stringContaining('warning rule-matches-nothing: Write "others"')]);
  expect(['qa', 'others', 'Explore', 'tools:helper'].flatMap(testing)).toEqual([]);
});

test.each(['You review.\n', '---\ntools: Read\n---\nYou review.\n', '---\nname: qa\n---\n'])(
  'the agent file %j is reported as not loaded, by gen and by import, and a README is not',
  (text) => {
    const files = { 'agents/qa.md': text, 'agents/README.md': 'Our agents.\n' };
    expect(findings({ files: { agents: 'agents' } }, files)).toEqual([expect.stringContaining('warning not-loaded')]);
    expect(importFiles(files).found).toEqual([expect.stringMatching(/^agents\/qa.md:.* not-loaded/)]);
  },
);

describe('a path rule without a slash', () => {
  const covering = (rule) =>
    findings({ capabilities: { files: { tools: [rule] } } }).filter((text) => text.includes('root-only'));

  test.each(['Read(.env)', 'Read(.env*)', 'Edit(*.lock)', 'Write(package.json)', 'Edit(Dockerfile)'])(
    '%s is offered **/',
    (rule) => {
      expect(covering(rule)).toEqual([
        expect.stringContaining(`warning root-only-path: Write "${rule.replace('(', '(**/')}"`),
      ]);
    },
  );

  test('gets no warning if it plainly means the root', () => {
    const rules = [
      'Edit(docs)',
      'Edit(docs/)',
      'Edit(src/**)',
      'Edit(.github)',
      'Edit(**)',
      'Read(./.env)',
      'Read(~/.netrc)',
    ];
    expect(rules.flatMap(covering)).toEqual([]);
  });
});
