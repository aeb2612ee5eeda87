// The entry point of guard.cjs. It is small because Node compiles it on every call, and the rest comes from the cache.
import { join } from 'node:path';
import { codeCache } from '../../../engine/machine/code-cache.ts';
import { userConfigDir } from '../../../engine/machine/home.ts';

const cache = codeCache(__dirname, userConfigDir());
const status = cache.load<typeof import('./verdict.ts')>(join(__dirname, 'verdict.cjs')).main(cache.load);
cache.save();
// Every write above is synchronous, and this skips Node's orderly shutdown.
process.exit(status);
