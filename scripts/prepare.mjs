// Run by npm before it packs the package or installs it from git.
import { ensureBuilt } from './ensure.mjs';

await ensureBuilt();
