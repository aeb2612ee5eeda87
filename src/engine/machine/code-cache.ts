// Keeps V8's bytecode for the guard's bundles, since compiling them takes longer than judging a call.
// Node 20 has no switch for this.
import { accessSync, constants, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Script } from 'node:vm';
import { bundleLoader, compileBundle, type LoadBundle, loadBundle } from './bundles.ts';
import { prepareFile } from './expiring-files.ts';

/** Inside the user's Claude folder. The last part is the version of the files' format. */
const CACHE_FOLDER = '.bylaw/cache/v1';

export interface CodeCache {
  load: LoadBundle;
  /** Call it after the verdict, since V8 compiles a function when it first runs. Never throws. */
  save(): void;
}

/**
 * V8 checks neither the source's text nor the bytecode, and loading node:crypto for a hash would cost what the cache
 * saves. So a file holds the source, and the bytecode twice. A half-written file fails that test too.
 */
function writeBytecode(file: string, source: Buffer, bytecode: Buffer): void {
  writeFileSync(file, Buffer.concat([bytecode, bytecode, source]), { mode: 0o600 });
}

function readBytecode(file: string, source: Buffer): Buffer | undefined {
  try {
    const entry = readFileSync(file);
    const size = Math.floor((entry.length - source.length) / 2);
    const bytecode = entry.subarray(0, size);
    const isIntact = size > 0 && bytecode.equals(entry.subarray(size, 2 * size));
    return isIntact && source.equals(entry.subarray(2 * size)) ? bytecode : undefined;
  } catch {
    return undefined;
  }
}

function isWritable(path: string): boolean {
  try {
    accessSync(path, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/** `configDir` is the user's Claude folder, whatever the policy's scope. */
export function codeCache(guardFolder: string, configDir: string): CodeCache {
  // A user who cannot replace the guard, such as a managed one, must not be able to through its cache.
  if (process.env.BYLAW_NO_CACHE === '1' || !isWritable(guardFolder) || !isWritable(configDir)) {
    return { load: loadBundle, save: () => {} };
  }
  const folder = join(configDir, CACHE_FOLDER);
  const loaded: { name: string; source: Buffer; script: Script }[] = [];
  let hasMiss = false;
  return {
    load: bundleLoader((path, source) => {
      // Projects may differ in their versions of bylaw and Node, and each pair keeps its own files.
      const name = `${basename(path, '.cjs')}-${source.length}-${process.version}-${process.arch}`;
      const bytecode = readBytecode(join(folder, name), source);
      const script = compileBundle(path, source, bytecode);
      if (bytecode === undefined || script.cachedDataRejected) hasMiss = true;
      loaded.push({ name, source, script });
      return script;
    }),
    save: () => {
      if (!hasMiss) return;
      try {
        // A call that needs one more bundle has also run more of the others.
        for (const { name, source, script } of loaded) {
          writeBytecode(prepareFile(folder, name), source, script.createCachedData());
        }
      } catch {
        // The guard works without its cache.
      }
    },
  };
}
