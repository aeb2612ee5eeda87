# esbuild works without its install script, and pnpm fails on a build that is neither allowed nor refused.
allowBuilds:
  esbuild: false
