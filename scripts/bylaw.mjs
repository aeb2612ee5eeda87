// The CLI of this checkout, rebuilt first if its source changed.
import { createRequire } from 'node:module';
import { ensureBuilt } from './ensure.mjs';

await ensureBuilt();
createRequire(import.meta.url)('../dist/bylaw.cjs');
