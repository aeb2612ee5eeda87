// Makes a write fail, in this process.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { expect } from 'vitest';

const WRITES = ['writeFileSync', 'renameSync', 'mkdirSync', 'unlinkSync', 'rmdirSync', 'rmSync'];

/** Runs `work` with `intercept(name, args, real)` in place of each call that changes the disk. */
export async function intercepting(intercept, work) {
  const originals = Object.fromEntries([...WRITES, 'fsyncSync'].map((name) => [name, fs[name]]));
  // Nothing here loses power, and flushing is most of the time.
  fs.fsyncSync = () => {};
  for (const name of WRITES) {
    fs[name] = (...args) => {
      const isIdle = name === 'mkdirSync' ? fs.existsSync(args[0]) : name === 'rmSync' && !fs.existsSync(args[0]);
      return isIdle ? originals[name](...args) : intercept(name, args, originals[name]);
    };
  }
  syncBuiltinESMExports();
  try {
    return await work();
  } finally {
    Object.assign(fs, originals);
    syncBuiltinESMExports();
  }
}

export const quickly = (work) => intercepting((_name, args, real) => real(...args), work);

/** Which calls fail after the first one has. A killed process cleans nothing up. */
export const FAILURES = {
  killed: { code: 'KILLED', alsoFails: () => true },
  'disk full': { code: 'ENOSPC', alsoFails: (name) => name === 'writeFileSync' || name === 'mkdirSync' },
  'permission denied': { code: 'EACCES', alsoFails: () => false },
};

/** Whether the failure happened, which it does not once `at` is past the last write. */
export async function withFailure({ code, alsoFails }, at, work) {
  let calls = 0;
  const intercept = (name, args, real) => {
    calls += 1;
    if (calls < at || (calls > at && !alsoFails(name))) return real(...args);
    if (calls === at && name === 'writeFileSync') real(args[0], args[1].slice(0, args[1].length / 2));
    throw Object.assign(new Error(code), { code });
  };
  await intercepting(intercept, work).catch((error) =>
    expect(error.message).toMatch(/^Cannot prepare the change|^KILLED$/),
  );
  return calls >= at;
}
