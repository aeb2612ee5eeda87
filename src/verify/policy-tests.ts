import type { Compiled } from '../compile.ts';
import { probeOfTest } from './probe.ts';
import type { Trial } from './result.ts';

export function testTrials({ project, locate }: Compiled): Trial[] {
  return project.policy.tests.map((test, index) => ({
    ...probeOfTest(test),
    expected: test.expect,
    position: locate(['tests', index]),
  }));
}
