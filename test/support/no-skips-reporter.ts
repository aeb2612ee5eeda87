import type { Reporter, TestModule } from 'vitest/node';

/** Fails the run if a test was skipped. scripts/test.mjs adds it when BYLAW_REQUIRE_ALL=1. */
export default class NoSkipsReporter implements Reporter {
  onTestRunEnd(modules: readonly TestModule[]): void {
    const skipped = modules.flatMap((module) => [...module.children.allTests('skipped')]);
    if (skipped.length === 0) return;
    console.error('BYLAW_REQUIRE_ALL=1 allows no skipped test, but these did not run:');
    for (const test of skipped) console.error(`  ${test.module.relativeModuleId} > ${test.fullName}`);
    process.exitCode = 1;
  }
}
