import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { installTargetOf } from '../../src/cli/install-options.ts';
import { readFrontmatter } from '../../src/clients/claude/facts/frontmatter.ts';
import { compile } from '../../src/compile.ts';
import { apply } from '../../src/install/apply.ts';
import { meaningOf } from '../../src/install/meaning.ts';
import { scanDrift } from '../../src/install/scan.ts';
import { handlersOf } from '../../src/install/settings/units.ts';
import { openPolicy } from '../../src/policy/sources/disk.ts';
import { planPull, writePull } from '../../src/pull/index.ts';
import { scratch, writeFiles } from '../support/project.ts';
import { SOURCES } from './support.ts';

const DEFINITIONS = ['agents/qa.md', 'agents/dev.md', 'skills/review/SKILL.md', 'skills/notes/SKILL.md'];
const COPIES = [
  'skills/review/list.md',
  'skills/review/new/é.txt',
  'skills/notes/a b.md',
  'commands/hello.md',
  'hooks/done.sh',
];

const text = fc
  .array(fc.constantFrom('a', 'yes', '#', ': ', '"', "'", '- ', '[', ', ', 'é', '$&', '\\', '{{x}}', '*', '007'), {
    minLength: 1,
    maxLength: 4,
  })
  .map((parts) => `${parts.join('')}.`);
const maybe = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 3 });

function inDefinition(path, change) {
  return (dir) => {
    const definition = readFrontmatter(readFileSync(join(dir, path), 'utf8'));
    change(definition);
    writeFileSync(join(dir, path), `---\n${stringify(definition.values)}---\n${definition.body}`);
  };
}

function inSettings(change) {
  return (dir) => {
    const settings = JSON.parse(readFileSync(join(dir, 'settings.json'), 'utf8'));
    change(settings);
    writeFileSync(join(dir, 'settings.json'), JSON.stringify(settings, null, 2));
  };
}

const definition = fc.constantFrom(...DEFINITIONS);
const agent = fc.constantFrom(...DEFINITIONS.slice(0, 2));
const tool = fc.constantFrom('WebFetch', 'WebSearch', 'Glob');

const edit = fc.oneof(
  fc
    .tuple(definition, fc.constantFrom('description', 'note'), text)
    .map(([path, key, value]) => inDefinition(path, ({ values }) => Object.assign(values, { [key]: value }))),
  fc
    .tuple(definition, maybe(fc.constantFrom('haiku', 'sonnet')))
    .map(([path, model]) => inDefinition(path, ({ values }) => Object.assign(values, { model }))),
  fc.tuple(agent, tool).map(([path, name]) =>
    inDefinition(path, ({ values }) => {
      const old = values.disallowedTools ?? [];
      const list = old.includes(name) ? old.filter((other) => other !== name) : [name, ...old];
      values.disallowedTools = list.length > 0 ? list : undefined;
    }),
  ),
  fc.tuple(definition, text).map(([path, command]) =>
    inDefinition(path, ({ values }) => {
      values.hooks ??= {};
      values.hooks.PreToolUse = [
        ...(values.hooks.PreToolUse ?? []),
        { matcher: 'Read', hooks: [{ type: 'command', command }] },
      ];
    }),
  ),
  // A line is added, replaced or removed below the shared prompt, or added below the generated section.
  fc.tuple(definition, fc.nat(4), fc.nat(1), maybe(text)).map(([path, position, removed, line]) =>
    inDefinition(path, (file) => {
      const lines = file.body.split('\n');
      const first = path.startsWith('agents') ? 3 : 0;
      const section = lines.indexOf('## Issue labels');
      const end = section === -1 ? lines.length : section - 1;
      if (first + position >= end) lines.push(line ?? '');
      else lines.splice(first + position, removed, ...(line === undefined ? [] : [line]));
      file.body = lines.join('\n');
    }),
  ),
  fc.tuple(fc.constantFrom(...COPIES), text).map(
    ([path, line]) =>
      (dir) =>
        writeFiles(dir, { [path]: path.endsWith('.sh') ? `#!/bin/sh\n# ${line}\n` : line }),
  ),
  maybe(text).map((model) => inSettings((settings) => Object.assign(settings, { model }))),
  fc
    .tuple(fc.nat(2), fc.nat(1), maybe(tool))
    .map(([at, removed, name]) =>
      inSettings(({ permissions }) => permissions.allow?.splice(at, removed, ...(name ? [name] : []))),
    ),
  fc
    .tuple(fc.constantFrom('command', 'statusMessage'), text)
    .map(([key, value]) => inSettings(({ hooks }) => Object.assign(hooks.Notification[0].hooks[0], { [key]: value }))),
);

/** What the folder says, apart from order and blank lines. */
function contentOf(dir) {
  const read = (path) => {
    try {
      return readFileSync(join(dir, path), 'utf8');
    } catch {
      return undefined;
    }
  };
  const definitions = DEFINITIONS.map((path) => {
    const { values, body } = meaningOf('claude', path, read(path));
    const hooks = [...new Set(handlersOf(values).map(({ sha256 }) => sha256))].sort();
    return { ...values, hooks, lines: body.split('\n').filter(Boolean).sort() };
  });
  return { definitions, copies: COPIES.map(read), settings: JSON.parse(read('settings.json')) };
}

test('after random edits, pull and apply, there is no drift and no edit is lost', async () => {
  await fc.assert(
    fc.asyncProperty(
      fc.array(fc.array(edit, { minLength: 1, maxLength: 6 }), { minLength: 1, maxLength: 2 }),
      async (rounds) => {
        const [cwd, dir] = [scratch(SOURCES), scratch()];
        const load = () => {
          const source = openPolicy(join(cwd, 'policy.yaml'));
          const build = { ...compile(source).compiled, source };
          return [build, installTargetOf(build, { dir, target: 'claude' })];
        };
        await apply(load()[1]);
        for (const edits of rounds) {
          for (const make of edits) make(dir);
          const [build, target] = load();
          const plan = planPull(build, target, []);
          expect(plan.refusals).toEqual([]);
          expect(await writePull(build, target, plan)).toBeUndefined();
        }
        const edited = contentOf(dir);
        expect((await apply(load()[1])).refusals).toEqual([]);
        expect(scanDrift(load()[1]).findings).toEqual([]);
        expect(contentOf(dir)).toEqual(edited);
        const policy = readFileSync(join(cwd, 'policy.yaml'), 'utf8');
        expect(policy).toContain('  edits:   { tools: [Write, Edit] }   # main only\n');
        expect(policy + readFileSync(join(cwd, 'prompts/qa.md'), 'utf8')).not.toMatch(/Issue labels|guard\.sh/);
      },
    ),
    { seed: 1, numRuns: 60, endOnFailure: true },
  );
});
