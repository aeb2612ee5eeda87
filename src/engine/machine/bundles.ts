// Loads the bundles that stand beside a hook.
import { readFileSync } from 'node:fs';
import { dirname, isAbsolute } from 'node:path';
import { Script } from 'node:vm';

export type LoadBundle = <Exports>(path: string) => Exports;

export function compileBundle(path: string, source: Buffer, cachedData?: Buffer): Script {
  return new Script(`(function (module, exports, require, __dirname) {${source}\n})`, { filename: path, cachedData });
}

/** Like `require`, which would fail on a broken package.json in any folder above, such as the project's. */
export function bundleLoader(compile: (path: string, source: Buffer) => Script): LoadBundle {
  const bundles = new Map<string, unknown>();
  const requireInBundle = (name: string): unknown => (isAbsolute(name) ? load(name) : require(name));
  function load<Exports>(path: string): Exports {
    if (!bundles.has(path)) {
      const module = { exports: {} };
      compile(path, readFileSync(path)).runInThisContext()(module, module.exports, requireInBundle, dirname(path));
      bundles.set(path, module.exports);
    }
    // The caller names the type of a bundle that the build made from our own source.
    return bundles.get(path) as Exports;
  }
  return load;
}

export const loadBundle: LoadBundle = bundleLoader(compileBundle);
