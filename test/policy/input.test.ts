import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { compiled, compileText, ROOT } from '../support/project.ts';
import { awkwardText } from '../support/text.ts';

const POLICY = `version: 1
agents:
  dev:
    description: Développe.
    background: true
    briefing: |
      One.
      Two.
    prompt: { file: my prompts/dév.md }
`;
const PROMPT = 'Première ligne.\n\nSecond.\n';

const utf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');
const output = (policy, prompt) => compiled(policy, { 'my prompts/dév.md': prompt }).files;
const codes = (...args) => compileText(...args).diagnostics.map(({ code }) => code);

describe('a value that needs quotes inside [ ] or { }', () => {
  const tools = (value) => `capabilities:\n  c:\n    tools: [Read, ${value}]\nlog: true\n`;
  const hints = (text) =>
    compileText(`version: 1\n${text}`)
      .diagnostics.filter(isError)
      .map(({ hint }) => hint);
  const isError = ({ severity }) => severity === 'error';

  test.each([
    ['Edit(**/{a,b}/**)', tools],
    ['Edit(app/[id]/**)', tools],
    ['Bash(find * -exec {} *)', tools],
    ['Bash(echo #1)', tools],
    ['Bash(echo a,b)', tools],
    ['Bash(cut -d, *)', tools],
    ['Bash(echo a,b)', (value) => `settings: { permissions: { deny: [${value}] } }`],
    ['\\d{1,3}', (value) => `gates: { g: { match: [${value}] } }`],
    ['Reads, then reviews', (value) => `agents: { qa: { description: ${value} } }`],
  ])('%s gets a hint that works', (value, policy) => {
    expect(hints(policy(value))[0]).toMatch(/in (single )?quotes\.$/);
    expect(hints(policy(`'${value}'`))).toEqual([]);
  });

  test('other mistakes keep their own hints', () => {
    expect(hints("capabilities: { c: { tools: ['Read' 'Write'] } }")).toEqual([expect.stringContaining('unclosed')]);
    expect(hints('agents: { qa: { description: QA, modle: opus } }')).toEqual([expect.stringContaining('"model"')]);
    expect(hints('agents: { a: { description: A } }\nagents: { b: { description: B } }')).toEqual([
      expect.stringContaining('Move what is under this one'),
    ]);
  });
});

describe('a file as people save it', () => {
  test.each([
    ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
    ['a byte-order mark', (text) => `\ufeff${text}`],
    ['UTF-16LE with CRLF', (text) => utf16(text.replaceAll('\n', '\r\n'))],
    ['UTF-16BE', (text) => utf16(text).swap16()],
  ])('with %s gives the clean result', (_, save) => {
    expect(output(save(POLICY), save(PROMPT))).toEqual(output(POLICY, PROMPT));
  });

  test.each([
    ['document markers', `---\n${POLICY}...\n`],
    ['a closing ---', `---\n${POLICY}---\n`],
    ['yes for true', POLICY.replace('true', 'Yes')],
    ['empty sections', `${POLICY}skills:\ngates:\ntests:\nsettings:\n`],
  ])('with %s gives the clean result', (_, policy) => {
    expect(output(policy, PROMPT)).toEqual(output(POLICY, PROMPT));
  });

  test.each([
    ['a code fence', `\`\`\`yaml\n${POLICY}\`\`\`\n`, 'code fence'],
    ['a no-break space', POLICY.replace(': 1', ':\u00a01'), 'no-break space'],
    ['no-break indentation', 'version: 1\nagents:\n\u00a0\u00a0dev: {}', 'no-break space'],
    ['a tab', POLICY.replace('    background', '\tbackground'), 'Tabs'],
    ['curly quotes', 'version: 1\nchecks: { a: { tools: Write, notBranch: ‘^main$’ } }', 'curly quotes'],
  ])('with %s is refused with the cause', (_, policy, cause) => {
    expect(compileText(policy).diagnostics).toMatchObject([{ message: expect.stringContaining(cause) }]);
  });

  test('in another encoding is refused at the first odd byte', () => {
    expect(compileText(Buffer.from(POLICY, 'latin1')).diagnostics).toMatchObject([
      { code: 'bad-encoding', line: 4, column: 19 },
    ]);
    expect(codes(POLICY, { 'my prompts/dév.md': Buffer.from(PROMPT, 'latin1') })).toEqual(['bad-encoding']);
  });

  test('may contain a real replacement character', () => {
    const prompt = 'Odd: \ufffd\n';
    expect(output(POLICY, utf16(prompt))).toEqual(output(POLICY, prompt));
    expect(codes(POLICY, { 'my prompts/dév.md': utf16(prompt).subarray(0, -1) })).toEqual(['bad-encoding']);
  });

  test.each([
    ['keeps a lone CR', "#!/bin/sh\ntr -d '\r'\n", "#!/bin/sh\ntr -d '\r'\n"],
    ['loses CRLF and a byte-order mark', "\ufeff#!/bin/sh\r\ntr -d '\r'\r\n", "#!/bin/sh\ntr -d '\r'\n"],
  ])('that is a script %s', (_, saved, copied) => {
    const policy = {
      version: 1,
      checks: { clean: { tools: 'Write', run: 'check.sh' } },
      hooks: { Stop: [{ hooks: [{ script: 'stop.sh' }] }] },
    };
    const { files } = compiled(policy, { 'check.sh': saved, 'stop.sh': saved });
    const scripts = files.filter(({ path }) => /\/(check|stop)\.sh$/.test(path));
    expect(scripts.map(({ content }) => content)).toEqual([copied, copied]);
  });

  test('keeps its bytes when the policy says verbatim', () => {
    const prompt = '\ufeffOne\r\nTwo';
    const [agent] = output(POLICY.replace('.md }', '.md, verbatim: true }'), prompt).filter(({ path }) =>
      path.endsWith('dev.md'),
    );
    expect(agent.content.endsWith(`\n---\n${prompt}`)).toBe(true);
  });
});

describe('past a limit', () => {
  const doubling = (first, wrap) =>
    [
      'version: 1',
      'settings:',
      `  a0: &a0 ${first}`,
      ...Array.from({ length: 80 }, (_, n) => `  a${n + 1}: &a${n + 1} ${wrap(`*a${n}`)}`),
    ].join('\n');

  test.each([
    ['size', `version: 1\n#${'x'.repeat(10 * 1024 * 1024)}`],
    ['brackets', `version: 1\nsettings: ${'['.repeat(1_000_000)}`],
    ['dashes', `version: 1\nsettings:\n${'- '.repeat(1_000_000)}`],
    ['doubling aliases', doubling('[x]', (alias) => `[${alias}, ${alias}]`)],
    ['aliases of a long text', `version: 1\nsettings:\n  a: &a ${'x'.repeat(100_000)}\n  b: [${'*a,'.repeat(1000)}]`],
    ['nesting through aliases', doubling('x', (alias) => `[${alias}]`)],
  ])('of %s is refused', (_, policy) => {
    expect(codes(policy)).toEqual(['too-large']);
  });

  test('64 levels are within it', () => {
    const nested = (depth) => `version: 1\nsettings:\n  deep: ${'['.repeat(depth - 2)}${']'.repeat(depth - 2)}`;
    expect([codes(nested(64)), codes(nested(65))]).toEqual([[], ['too-large']]);
  });

  test('an alias inside its own anchor is an error', () => {
    expect(codes('version: 1\nsettings: &a { b: *a }')).toEqual(['yaml-syntax']);
  });
});

test('frontmatter gives back every text, to YAML 1.1 and 1.2 alike, and never holds ---', () => {
  const roundTrip = (description, key, prompt) => {
    const { files } = compiled(
      { version: 1, skills: { one: { description, metadata: { [key]: [description] }, prompt: { file: 'p' } } } },
      { p: `x${prompt.replaceAll('\r', '')}` },
    );
    const { content } = files.find(({ path }) => path.endsWith('SKILL.md'));
    const end = content.indexOf('---', 3);
    for (const version of ['1.1', '1.2'])
      expect(parse(content.slice(4, end), { version })).toEqual({ description, metadata: { [key]: [description] } });
    expect(content.slice(end + 4)).toBe(`x${prompt.replaceAll('\r', '')}`);
  };
  fc.assert(fc.property(awkwardText, awkwardText, awkwardText, roundTrip), { seed: 3, numRuns: 400 });
});

describe('a damaged policy compiles or is refused with a position, and never throws', () => {
  const text = readFileSync(join(ROOT, 'policy.yaml'), 'utf8')
    .replace(/\{ file: \S+ \}/g, 'Text.')
    .replace('scope: user', 'targets: [claude, plugin, pi]');

  function isSound(policy) {
    const { compiled: result, diagnostics } = compileText(policy);
    expect(result === undefined).toBe(diagnostics.some(({ severity }) => severity === 'error'));
    for (const { line, column, message, hint } of diagnostics) {
      expect(line >= 1 && column >= 1 && hint !== '').toBe(true);
      expect(message + hint).not.toMatch(/undefined|\[object|Invalid input/);
    }
  }

  test('in its text', () => {
    const edit = fc.tuple(
      fc.nat(text.length),
      fc.nat(30),
      fc.oneof(awkwardText, fc.constantFrom('', '&a ', '*a', '<<: ', '? ', '!!set ', '!!binary ', '__proto__')),
    );
    const damage = (edits) =>
      edits.reduce((result, [at, length, added]) => result.slice(0, at) + added + result.slice(at + length), text);
    fc.assert(fc.property(fc.array(edit, { minLength: 1, maxLength: 3 }).map(damage), isSound), {
      seed: 4,
      numRuns: 250,
    });
  });

  test('in its data', () => {
    const pathsIn = (value, path = []) =>
      value !== null && typeof value === 'object'
        ? Object.entries(value).flatMap(([key, item]) => [[...path, key], ...pathsIn(item, [...path, key])])
        : [];
    const added = ['extra', 'hooks', 'output', 'files', 'pi', 'settings', 'plugin', 'constructor'].flatMap((key) => [
      [key],
      ['agents', 'qa', key],
      ['skills', 'plan', key],
      ['agents', 'qa', 'extra', key],
    ]);
    const edit = fc.tuple(
      fc.constantFrom(...pathsIn(parse(text)), ...added),
      fc.oneof(fc.jsonValue({ maxDepth: 2 }), awkwardText, fc.array(awkwardText)),
    );
    function damage(edits) {
      const policy = parse(text);
      for (const [path, value] of edits) {
        const parent = path.slice(0, -1).reduce((item, key) => item?.[key], policy);
        if (parent !== null && typeof parent === 'object') parent[path.at(-1)] = value;
      }
      return policy;
    }
    fc.assert(fc.property(fc.array(edit, { minLength: 1, maxLength: 3 }).map(damage), isSound), {
      seed: 5,
      numRuns: 250,
    });
  });
});
