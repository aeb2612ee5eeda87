// Builds dist/: first the assets (runtime bundles, templates, JSON schema), then the CLI that embeds them.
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
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';
import Handlebars from 'handlebars';

const root = fileURLToPath(new URL('..', import.meta.url));
const read = (path) => readFileSync(join(root, path), 'utf8').replaceAll('\r\n', '\n');

/** What ships inside generated hooks. */
const RUNTIME_BUNDLES = {
  'guard.cjs': 'src/clients/claude/runtime/guard.ts',
  'shell.cjs': 'src/engine/shell/bundle.ts',
  'parser.cjs': 'src/engine/shell/parser.ts',
  'pi.cjs': 'src/clients/pi/runtime/extension.ts',
  'labels.cjs': 'src/forge/runtime/main.ts',
};

/** These load on each guarded command, and their size is most of that cost. The others stay readable. */
const MINIFIED = ['shell.cjs', 'parser.cjs'];

function bundle(options) {
  const defaults = { absWorkingDir: root, bundle: true, platform: 'node', target: 'node20', format: 'cjs' };
  const { outputFiles, metafile } = buildSync({
    ...defaults,
    mainFields: ['module', 'main'],
    legalComments: 'none',
    ...options,
    write: false,
    metafile: true,
  });
  const folders = Object.keys(metafile.inputs).flatMap(
    (path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? [],
  );
  return { text: outputFiles[0].text, packages: [...new Set(folders)].sort() };
}

function licences(packages) {
  return packages.map((folder) => {
    const file = readdirSync(join(root, folder)).find((name) => /^licen[cs]e/i.test(name));
    return `${JSON.parse(read(`${folder}/package.json`)).name}\n\n${read(`${folder}/${file}`).trim()}\n`;
  });
}

function runtimeBundle(name, entry) {
  const { text, packages } = bundle({
    entryPoints: [entry],
    ...(MINIFIED.includes(name) && { minify: true, lineLimit: 200 }),
  });
  const notices = licences(packages).map((licence) => `/*! Bundles ${licence}*/\n`);
  // The package manager decides these paths, and they must not make the output differ.
  return notices.join('') + text.replace(/^\/\/ .*node_modules\//gm, '// ');
}

function evaluate(entry) {
  const module = { exports: {} };
  new Function('module', 'require', bundle({ entryPoints: [entry] }).text)(module, createRequire(import.meta.url));
  return module.exports;
}

function assetsSource() {
  const knownHelpers = Object.fromEntries(
    Object.keys(evaluate('src/output/template-helpers.ts').helpers).map((name) => [name, true]),
  );
  const templates = readdirSync(join(root, 'templates')).map((file) => {
    const options = { noEscape: true, knownHelpers, knownHelpersOnly: true };
    return `${JSON.stringify(file.replace(/\.hbs$/, ''))}: ${Handlebars.precompile(read(`templates/${file}`), options)}`;
  });
  const bundles = Object.entries(RUNTIME_BUNDLES).map(
    ([name, entry]) => `${JSON.stringify(name)}: () => ${JSON.stringify(runtimeBundle(name, entry))}`,
  );
  return `
    import Handlebars from 'handlebars/runtime.js';
    import { helpers } from './src/output/template-helpers.ts';
    Handlebars.registerHelper(helpers);
    const templates = { ${templates.join(',\n')} };
    const bundles = { ${bundles.join(',\n')} };
    const ready = {};
    export const render = (name, data) => (ready[name] ??= Handlebars.template(templates[name]))(data);
    export const runtimeBundle = (name) => bundles[name]();
    export const policyJsonSchema = ${JSON.stringify(evaluate('src/policy/schema/json-schema.ts').policyJsonSchema())};
    export const version = ${JSON.stringify(JSON.parse(read('package.json')).version)};`;
}

/** Through a rename, so that a run at the same time never sees half a file. */
function emit(name, text, mode = 0o644) {
  const temporary = join(root, 'dist', `.${name}.${process.pid}`);
  writeFileSync(temporary, text);
  chmodSync(temporary, mode);
  renameSync(temporary, join(root, 'dist', name));
}

mkdirSync(join(root, 'dist'), { recursive: true });
const assets = bundle({ stdin: { contents: assetsSource(), resolveDir: root }, format: 'esm' });
emit('assets.js', assets.text);
const cli = bundle({
  entryPoints: ['src/cli/main.ts'],
  // This build of yaml does not look at process.env for each token.
  alias: { yaml: './node_modules/yaml/browser/index.js' },
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 400,
});
// esbuild leaves the characters of a regex as they are.
const ascii = cli.text.replace(
  /[^\0-~]/g,
  (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
);
const hash = createHash('sha256').update(ascii).digest('hex').slice(0, 16);
emit('cli.cjs', `/* ${hash} */ (function (require) {\n${ascii}})\n`);
emit('bylaw.cjs', bundle({ entryPoints: ['src/cli/launcher.ts'], banner: { js: '#!/usr/bin/env node' } }).text, 0o755);
emit('THIRD-PARTY-NOTICES.txt', licences([...new Set([...assets.packages, ...cli.packages])]).join('\n----\n\n'));

for (const name of readdirSync(join(root, 'dist'))) {
  if (name.includes('.cache') && !name.includes(hash)) rmSync(join(root, 'dist', name), { force: true });
}

// One run of gen leaves the code cache for this Node.
const scratch = mkdtempSync(join(tmpdir(), 'bylaw-build-'));
writeFileSync(join(scratch, 'policy.yaml'), read('templates/starter-policy.yaml.hbs'));
const env = { HOME: scratch, CLAUDE_CONFIG_DIR: join(scratch, 'claude'), PI_CODING_AGENT_DIR: join(scratch, 'pi') };
spawnSync(process.execPath, [join(root, 'dist/bylaw.cjs'), 'gen'], { cwd: scratch, env });
rmSync(scratch, { recursive: true, force: true });
