// The `bylaw` command. It runs cli.cjs through V8's code cache, which Node 20 has no switch for.
// Compiling the bundle anew would take longer than compiling a small policy.
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Script } from 'node:vm';

const filename = join(__dirname, 'cli.cjs');
// The bundle is ASCII, and starts with its own hash. V8 would accept a cache made from any source of the same length.
const source = readFileSync(filename, 'latin1');
const hash = /^\/\* (\w+) \*\//.exec(source)?.[1];
const cacheFile = join(__dirname, `cli-${hash}-${process.version}-${process.arch}.cache`);

function readCache(): Buffer | undefined {
  try {
    return readFileSync(cacheFile);
  } catch {
    return undefined;
  }
}

function writeCache(script: Script): void {
  try {
    writeFileSync(`${cacheFile}.${process.pid}`, script.createCachedData());
    renameSync(`${cacheFile}.${process.pid}`, cacheFile);
  } catch {
    // The package may be installed read-only, and works without the cache.
  }
}

/** These take milliseconds to load, and the bundle names them long before a command needs them, if it ever does. */
const SLOW_MODULES = ['node:child_process', 'node:crypto'];

function requireLazily(name: string): unknown {
  if (!SLOW_MODULES.includes(name)) return require(name);
  return new Proxy({}, { get: (_target, key) => require(name)[key] });
}

const cachedData = readCache();
const script = new Script(source, { filename, cachedData });
// After a `gen`, the cache holds the functions that matter. `gen --check` promises to write nothing.
if (cachedData === undefined && process.argv[2] === 'gen' && !process.argv.includes('--check')) {
  process.once('exit', (status) => status === 0 && writeCache(script));
}
script.runInThisContext()(requireLazily);
