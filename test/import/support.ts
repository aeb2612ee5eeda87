import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { parse } from 'yaml';
import { readFrontmatter } from '../../src/clients/claude/facts/frontmatter.ts';
import { compileInMemory } from '../../src/import/compile-until-stable.ts';
import { importFolder } from '../../src/import/index.ts';
import { filesIn } from '../../src/output/file.ts';
import { scratch } from '../support/project.ts';

export function agent(name: string, more = '', body = 'Body.\n') {
  return `---\nname: ${name}\ndescription: Does things\n${more && `${more}\n`}---\n${body}`;
}

export function skill(more = '', body = 'Steps.\n') {
  return `---\ndescription: A skill\n${more && `${more}\n`}---\n${body}`;
}

export function settings(value: object) {
  return { 'settings.json': `${JSON.stringify(value, null, 2)}\n` };
}

export function hook(command: string, matcher = 'Bash', more = {}) {
  return { matcher, hooks: [{ type: 'command', command, ...more }] };
}

/** Imports in this process, and compiles the result. */
export function importDir(dir: string, { exclude = [] as string[], home = scratch() } = {}) {
  const imported = importFolder({ dir, exclude, home, userDir: join(home, '.claude') });
  const { compiled, diagnostics } = compileInMemory(imported.text, imported.files);
  if (!compiled) throw new Error(`${JSON.stringify(diagnostics)}\n${imported.text}`);
  return {
    ...imported,
    dir,
    policy: parse(imported.text),
    genWarnings: diagnostics,
    output: new Map(filesIn('claude', compiled.files).map((file) => [file.path, file])),
    /** As `file:line:column code`. */
    found: imported.diagnostics.map(({ file, line, column, code }) => `${file}:${line}:${column} ${code}`),
    said: imported.diagnostics.map(({ message, hint }) => `${message} ${hint}`).join('\n'),
    left: Object.fromEntries(imported.leftOut.map(({ path, reason }) => [path, reason])),
  };
}

export function importFiles(files: Parameters<typeof scratch>[0], options?: Parameters<typeof importDir>[1]) {
  return importDir(scratch(files), options);
}

export function textAt({ output }: ReturnType<typeof importDir>, path: string) {
  const file = output.get(path);
  return file && Buffer.from(file.content).toString();
}

/** Every generated file has the bytes of its source, or its values and its body. */
export function expectGivenBack({ dir, output }: ReturnType<typeof importDir>) {
  for (const [path, { content }] of output) {
    const generated = Buffer.from(content);
    if (path === 'settings.json' && generated.toString() === '{}\n') continue;
    expect(existsSync(join(dir, path)), path).toBe(true);
    const original = readFileSync(join(dir, path));
    if (original.equals(generated)) continue;
    if (path === 'settings.json') {
      const { env: _env, ...wanted } = JSON.parse(original.toString().replace(/^\ufeff/, ''));
      expect(JSON.parse(generated.toString())).toEqual(JSON.parse(JSON.stringify(wanted)));
      continue;
    }
    const { values, body } = readFrontmatter(original.toString()) ?? { values: {}, body: original.toString() };
    expect(readFrontmatter(generated.toString()), path).toEqual({ values, body, repaired: false });
  }
}
