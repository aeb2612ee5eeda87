// Run after an install, before packing, and when npm installs the package from git.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { ensureFreshBundle, ensureInstalled, root } from './ensure.mjs';

// In a fresh clone, and for `npm install -g` from git, npm runs this without having installed the build tools.
if (!existsSync(join(root, 'node_modules/esbuild'))) await ensureInstalled();
await ensureFreshBundle();
