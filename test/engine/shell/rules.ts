import { judgeLine } from '../../../src/engine/shell/judge.ts';
import type { CommandRule, LineCoverage } from '../../../src/model/shell-line.ts';

export const patterns = (...texts: string[]): CommandRule[] => texts.map((pattern) => ({ kind: 'command', pattern }));

export const readOnly = (line: string): LineCoverage => judgeLine(line, [{ kind: 'any' }], [{ kind: 'inspect' }]);

export const forcePush = (line: string): LineCoverage =>
  judgeLine(line, patterns('git push * --force* *', 'git push * -f *', 'git push * +* *'), []);

export const allowList = (line: string): LineCoverage =>
  judgeLine(
    line,
    [{ kind: 'any' }],
    patterns('npm test *', 'git diff:*', './gradlew check', 'uv run pytest *', 'cd *'),
  );
