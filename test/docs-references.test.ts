// The tables of keys and of commands come from the schema and the CLI. `pnpm test test/docs -u` rewrites them.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createProgram } from '../src/cli/program.ts';
import { policyJsonSchema } from '../src/policy/schema/json-schema.ts';
import { ROOT } from './support/project.ts';

const SCHEMA = JSON.parse(policyJsonSchema([]));
const TABLE = /^(<!-- generated: (.*) -->\n)(?:\|.*\n)*/gm;

const code = (text) => `\`${text}\``;
const row = (...cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |\n`;
const table = (head, rows) =>
  `${row(...head)}|${'---|'.repeat(head.length)}\n${rows.map((one) => row(...one)).join('')}`;

/** A node, and all that it refers to or offers as alternatives. */
function forms(node) {
  const target = node.$ref && SCHEMA.definitions[node.$ref.split('/').pop()];
  return [node, ...[target ?? [], node.allOf ?? [], node.anyOf ?? []].flat().flatMap(forms)];
}

const find = (node, key) => forms(node).find((form) => form[key] !== undefined)?.[key];

function keyRow(key, node, isRequired) {
  // A flag's words are the same everywhere, so the page states them once.
  const isFlag = forms(node).some(({ type }) => type === 'boolean');
  const values = isFlag ? [] : (find(node, 'enum') ?? find(find(node, 'items') ?? {}, 'enum') ?? []);
  const only = values.length === 1 ? values[0] : find(node, 'const');
  const defaults = [find(node, 'default') ?? []].flat().filter((value) => typeof value !== 'object');
  const sentences = [
    find(node, 'description').replace(/(?<!`)<name>(?!`)/g, '\\<name>'),
    values.length > 1 && `Values: ${values.map(code).join(', ')}.`,
    only !== undefined && `The only value is ${code(only)}.`,
    defaults.length > 0 && `Default: ${defaults.map(code).join(', ')}.`,
    isRequired && 'Required.',
  ];
  return [code(key), sentences.filter(Boolean).join(' ')];
}

/** `*` is any name, or any item of a list. */
function keysTable(path) {
  const step = (node, key) =>
    key === '*' ? (find(node, 'items') ?? find(node, 'additionalProperties')) : find(node, 'properties')[key];
  const node = path.reduce(step, SCHEMA);
  const required = find(node, 'required') ?? [];
  const rows = Object.entries(find(node, 'properties')).map(([key, inner]) =>
    keyRow(key, inner, required.includes(key)),
  );
  return table(['Key', 'Holds'], rows);
}

function commandsTable() {
  const flag = ({ flags, description, argChoices, defaultValue }) =>
    `${code(argChoices ? flags.replace(/<.*>/, argChoices.join('|')) : flags)} ${description}` +
    (defaultValue === undefined ? '' : ` (default: ${defaultValue})`);
  const rows = createProgram().commands.map((command) => [
    code(command.usage().replace('[options]', command.name())),
    command.description(),
    command.options
      .filter(({ long }) => long !== '--policy' && long !== '--json')
      .map(flag)
      .join('<br>'),
  ]);
  return table(['Command', 'Does', 'Flags'], rows);
}

function tableFor(name) {
  const [kind, path] = name.split(' of ');
  return kind === 'commands' ? commandsTable() : keysTable(path?.split('.') ?? []);
}

const read = (path) => readFileSync(path, 'utf8');
const pages = readdirSync(join(ROOT, 'docs')).filter((page) => read(join(ROOT, 'docs', page)).match(TABLE));

test('both references have generated tables', () => {
  expect(pages).toEqual(expect.arrayContaining(['commands.md', 'policy.md']));
});

test.each(pages)('the generated tables of %s are current', async (page) => {
  const path = join(ROOT, 'docs', page);
  await expect(read(path).replace(TABLE, (_all, marker, name) => marker + tableFor(name))).toMatchFileSnapshot(path);
});
