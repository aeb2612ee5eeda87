import { expect, test } from 'vitest';
import { accessTo, blockerFinder } from '../../src/analysis/access.ts';
import { decide } from '../../src/engine/decide.ts';
import { judgeLine } from '../../src/engine/shell/judge.ts';
import { matchesWithoutDeadline } from '../../src/model/regex.ts';
import { compiled } from '../support/project.ts';

const ENVIRONMENT = {
  home: '/home/me',
  configDir: '/home/me/.claude',
  realPath: (path) => path,
  checkoutOf: () => ({ root: '/repo' }),
  runCheck: () => undefined,
  judgeLine,
  matchesPattern: matchesWithoutDeadline,
};

const READ_ONLY = { tools: ['group:write', 'group:shell'], except: ['group:inspect'] };
const bash = (command) => ['Bash', { command }];
const write = (file_path) => ['Write', { file_path }];
const fetch = (host) => ['WebFetch', { url: `https://${host}` }];
const START_DEV = ['Agent', { subagent_type: 'dev' }];

/** qa holds a capability on the rule, and lacks the other. The call is one that the grant is meant for. */
function outcome(rule, lacked, [tool, input]) {
  const { rules } = compiled({
    version: 1,
    capabilities: { grant: { tools: [rule] }, lacked },
    agents: { qa: { description: 'Reviews', can: ['grant'] }, dev: { description: 'Works' } },
    skills: { plan: {}, build: { agent: 'dev' } },
  });
  const { verdict } = decide(rules, { kind: 'call', caller: 'qa', tool, input, cwd: '/repo' }, ENVIRONMENT);
  return { blockers: blockerFinder(rules)('qa', 'grant'), effect: verdict.effect };
}

test.each([
  ['Bash(npm test *)', READ_ONLY, bash('npm test')],
  ['Bash(npx vitest *)', READ_ONLY, bash('npx vitest')],
  ['Bash(git push *)', READ_ONLY, bash('git push')],
  ['Bash(sed -i *)', READ_ONLY, bash('sed -i p a')],
  ['Bash(npm test *)', { tools: ['Bash'] }, bash('npm test')],
  ['Bash(npm test *)', { tools: ['Bash(npm *)'], except: ['Bash(npm ls *)'] }, bash('npm test')],
  ['group:inspect', { tools: ['group:shell'], except: ['Bash(make *)'] }, bash('ls')],
  ['group:write', READ_ONLY, write('a')],
  ['Edit(docs/**)', { tools: ['group:write'], except: ['Edit(src/**)'] }, write('docs/a')],
  ['Edit(docs/api/**)', { tools: ['Edit(docs/**)'] }, write('docs/api/a')],
  ['Read(.env)', { tools: ['Read(**/.env)'] }, ['Read', { file_path: '.env' }]],
  ['mcp__git__merge', { tools: ['mcp__git'], except: ['mcp__git__get_*'] }, ['mcp__git__merge', {}]],
  ['mcp__git__merge_*', { tools: ['mcp__*'] }, ['mcp__git__merge_pr', {}]],
  ['Agent(dev)', { tools: ['group:spawn'], except: ['Agent(qa)'] }, START_DEV],
  ['Skill(build)', { tools: ['group:spawn'] }, ['Skill', { skill: 'build' }]],
  ['WebFetch(domain:a.com)', { tools: ['group:web'], except: ['WebFetch(domain:*.org)'] }, fetch('a.com')],
  ['WebFetch(domain:x.a.com)', { tools: ['WebFetch(domain:*.a.com)'] }, fetch('x.a.com')],
])('a grant of %s never works without %j', (rule, lacked, call) => {
  expect(outcome(rule, lacked, call)).toEqual({
    blockers: { capabilities: ['lacked'], toolLists: false },
    effect: 'deny',
  });
});

test.each([
  ['group:shell', READ_ONLY, bash('ls')],
  ['Bash(git *)', READ_ONLY, bash('git status')],
  ['Bash(git diff *)', READ_ONLY, bash('git diff')],
  ['Bash(git stash *)', READ_ONLY, bash('git stash list')],
  ['Bash(sed -n *)', READ_ONLY, bash('sed -n 1p a')],
  ['Bash(find . -name *)', READ_ONLY, bash('find . -name a')],
  ['Bash(timeout *)', READ_ONLY, bash('timeout 5 ls')],
  ['Bash(npm test *)', { ...READ_ONLY, except: ['Bash(npm *)'] }, bash('npm test')],
  ['Bash(npm *)', { tools: ['Bash(npm publish *)'] }, bash('npm test')],
  ['Bash(npm test *)', { ...READ_ONLY, effect: 'ask' }, bash('npm test')],
  ['Bash(npm test *)', { tools: ['group:shell'], input: { command: 'secret' } }, bash('npm test')],
  ['Edit(docs/**)', { tools: ['group:write'], except: ['Edit(**/*.md)'] }, write('docs/a.md')],
  ['Edit(docs/**)', { tools: ['Edit(docs/api/**)'] }, write('docs/a')],
  ['mcp__git', { tools: ['mcp__git'], except: ['mcp__git__get_*'] }, ['mcp__git__get_pr', {}]],
  ['Agent(dev)', { tools: ['group:spawn'], except: ['Agent(d*)'] }, START_DEV],
  ['Agent(dev)', { tools: ['Agent'] }, ['Skill', { skill: 'build' }]],
  ['Skill(plan)', { tools: ['group:spawn'] }, ['Skill', { skill: 'plan' }]],
  ['WebFetch(domain:x.a.com)', { tools: ['group:web'], except: ['WebFetch(domain:*.a.com)'] }, fetch('x.a.com')],
])('a grant of %s works without %j', (rule, lacked, call) => {
  const { blockers, effect } = outcome(rule, lacked, call);
  expect(blockers).toBeUndefined();
  expect(effect).not.toBe('deny');
});

test('an empty "input" is no condition', () => {
  const access = (input) =>
    accessTo(
      compiled({ version: 1, capabilities: { web: { tools: ['WebFetch'], input } } }).rules,
      'others',
      'WebFetch',
    );
  expect([undefined, {}, { url: 'x' }].map(access)).toEqual(['none', 'none', 'open']);
});
