// Builds dist/: first the assets (src/output/assets.ts), then the CLI that embeds them.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import {
  chmodSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { build } from 'esbuild';
import Handlebars from 'handlebars';
import { root } from './ensure.mjs';

/** @import { BuildOptions, Plugin } from 'esbuild' */

const dist = join(root, 'dist');
const scratch = mkdtempSync(join(tmpdir(), 'bylaw-build-'));

/** @param {string} path */
function read(path) {
  return readFileSync(resolve(root, path), 'utf8').replaceAll('\r\n', '\n');
}

/**
 * Writes through a rename, so that a concurrent run never sees half a file.
 * @param {string} name
 * @param {string} text
 */
function emit(name, text, mode = 0o644) {
  const temporary = join(dist, `.${name}.${process.pid}`);
  writeFileSync(temporary, text);
  chmodSync(temporary, mode);
  renameSync(temporary, join(dist, name));
}

/**
 * Returns the bundle's text, and the folders of the packages in it.
 * @param {string} entry
 * @param {BuildOptions} [options]
 */
async function bundle(entry, options) {
  const { outputFiles, metafile } = await build({
    entryPoints: [entry],
    absWorkingDir: root,
    bundle: true,
    platform: 'node',
    target: 'node20',
    format: 'cjs',
    mainFields: ['module', 'main'],
    legalComments: 'none',
    ...options,
    write: false,
    metafile: true,
  });
  /** @type {Set<string>} */
  const packages = new Set();
  const inputs = Object.values(metafile.outputs).flatMap((output) => Object.entries(output.inputs));
  for (const [path, { bytesInOutput }] of inputs) {
    const folder = /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0];
    if (folder && bytesInOutput > 0) packages.add(folder);
  }
  return { text: outputFiles.map(({ text }) => text).join(''), packages: [...packages].sort() };
}

/**
 * Node 20 cannot import TypeScript, so the module is bundled first.
 * @param {string} entry
 * @returns {Promise<unknown>}
 */
async function importSource(entry) {
  const file = join(scratch, `${basename(entry)}.cjs`);
  writeFileSync(file, (await bundle(entry)).text);
  return createRequire(import.meta.url)(file);
}

/** @param {string} folder */
function licenceOf(folder) {
  const file = readdirSync(join(root, folder)).find((name) => /^licen[cs]e/i.test(name));
  return `${JSON.parse(read(`${folder}/package.json`)).name}\n\n${read(`${folder}/${file}`).trim()}\n`;
}

/**
 * Replaces program-lists.ts with its values, so that a guard builds no table and a bundle has only those that it uses.
 * @type {Plugin}
 */
const programLists = {
  name: 'program-lists',
  setup(plugin) {
    plugin.onLoad({ filter: /[\\/]program-lists\.ts$/ }, async ({ path }) => {
      const declarations = Object.entries(Object(await importSource(path))).map(([name, value]) => {
        const json = JSON.stringify(value);
        // A string costs V8 less to compile than an object literal.
        const code = typeof value === 'string' ? json : `/* @__PURE__ */ JSON.parse(${JSON.stringify(json)})`;
        return `export const ${name} = ${code};`;
      });
      return { contents: declarations.join('\n') };
    });
  },
};

/**
 * Loads `entry.ts?bundle` and `entry.ts?minified` as the text of that entry point's bundle.
 * @type {Plugin}
 */
const runtimeBundles = {
  name: 'runtime-bundles',
  setup(plugin) {
    plugin.onLoad({ filter: /\.ts$/ }, async ({ path, suffix }) => {
      if (suffix === '') return undefined;
      const options = suffix === '?minified' ? { minify: true, lineLimit: 200 } : {};
      const { text, packages } = await bundle(path, { ...options, plugins: [programLists] });
      const notices = packages.map((folder) => `/*! Bundles ${licenceOf(folder)}*/\n`);
      // The package manager decides these paths, and they must not make the output differ.
      return { contents: notices.join('') + text.replace(/^\/\/ .*node_modules\//gm, '// '), loader: 'text' };
    });
  },
};

/**
 * Loads a `.hbs` file as a precompiled template.
 * @param {string[]} helperNames
 * @returns {Plugin}
 */
function templates(helperNames) {
  const knownHelpers = Object.fromEntries(helperNames.map((name) => [name, true]));
  const options = { noEscape: true, knownHelpers, knownHelpersOnly: true };
  return {
    name: 'templates',
    setup(plugin) {
      plugin.onLoad({ filter: /\.hbs$/ }, ({ path }) => ({
        contents: `module.exports = ${Handlebars.precompile(read(path), options)};`,
      }));
    },
  };
}

/** The text of each file in templates/presets, by the name that `extends` gives it. */
function presetTexts() {
  const files = readdirSync(join(root, 'templates/presets'));
  const names = files.flatMap((file) => /^(.+)\.yaml$/.exec(file)?.[1] ?? []).sort();
  return Object.fromEntries(names.map((name) => [`bylaw:${name}`, read(`templates/presets/${name}.yaml`)]));
}

/** Returns the folders of the bundled packages. */
async function buildAssets() {
  const { helpers } = /** @type {typeof import('../src/output/template-helpers.ts')} */ (
    await importSource('src/output/template-helpers.ts')
  );
  const { policyJsonSchema } = /** @type {typeof import('../src/policy/schema/json-schema.ts')} */ (
    await importSource('src/policy/schema/json-schema.ts')
  );
  const presets = presetTexts();
  const { text, packages } = await bundle('src/output/assets.ts', {
    format: 'esm',
    plugins: [runtimeBundles, templates(Object.keys(helpers))],
    define: {
      POLICY_JSON_SCHEMA: JSON.stringify(policyJsonSchema(Object.keys(presets))),
      PRESET_TEXTS: JSON.stringify(presets),
    },
  });
  emit('assets.js', text);
  return packages;
}

/**
 * Leaves the MCP client out of the CLI, which loads it from mcp.cjs when `servers sync` runs.
 * @type {Plugin}
 */
const separateMcpClient = {
  name: 'separate-mcp-client',
  setup(plugin) {
    plugin.onResolve({ filter: /\/client\/list-tools\.ts$/ }, () => ({ path: './mcp.cjs', external: true }));
  },
};

/** Returns the folders of the bundled packages. */
async function buildMcpClient() {
  const { text, packages } = await bundle('src/servers/client/list-tools.ts', { minify: true, lineLimit: 400 });
  emit('mcp.cjs', text);
  return packages;
}

/** Writes cli.cjs in the form that src/cli/launcher.ts expects. Returns the folders of the bundled packages. */
async function buildCli() {
  const { text, packages } = await bundle('src/cli/main.ts', {
    // This build of yaml does not look at process.env for each token.
    alias: { yaml: './node_modules/yaml/browser/index.js' },
    plugins: [separateMcpClient],
    // The launcher runs the bundle as a script, which cannot `import()`.
    supported: { 'dynamic-import': false },
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 400,
  });
  // esbuild leaves the characters of a regex as they are.
  const ascii = text.replace(/[^\0-~]/g, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
  const hash = createHash('sha256').update(ascii).digest('hex').slice(0, 16);
  emit('cli.cjs', `/* ${hash} */ (function (require) {\n${ascii}})\n`);
  emit('bylaw.cjs', (await bundle('src/cli/launcher.ts', { banner: { js: '#!/usr/bin/env node' } })).text, 0o755);
  for (const name of readdirSync(dist)) {
    if (name.includes('.cache') && !name.includes(hash)) rmSync(join(dist, name), { force: true });
  }
  return packages;
}

/** One run of `gen` writes the code cache for this version of Node. */
function writeCodeCache() {
  writeFileSync(join(scratch, 'policy.yaml'), read('templates/starter-policy.yaml.hbs').replace('{{scope}}', 'user'));
  const env = { HOME: scratch, CLAUDE_CONFIG_DIR: join(scratch, 'claude'), PI_CODING_AGENT_DIR: join(scratch, 'pi') };
  spawnSync(process.execPath, [join(dist, 'bylaw.cjs'), 'gen'], { cwd: scratch, env });
}

try {
  mkdirSync(dist, { recursive: true });
  const packages = new Set([...(await buildAssets()), ...(await buildCli()), ...(await buildMcpClient())]);
  emit('THIRD-PARTY-NOTICES.txt', [...packages].map(licenceOf).join('\n----\n\n'));
  writeCodeCache();
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
