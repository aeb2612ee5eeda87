// The rules that ask what a command acts on.
import { describe, expect, test } from 'vitest';
import { compileText, repository, scratch } from '../../support/project.ts';
import { covers, judge } from '../verdicts.ts';

const lines = (text) => text.trim().split(/\n\s*/);

function coveredBy(capability, environment) {
  const isCovered = covers(capability, environment);
  return (command) => isCovered('Bash', { command });
}

describe('Push(branch)', () => {
  const [main, topic] = [repository(scratch()), repository(scratch(), 'topic')];
  const [onMain, onTopic] = [main, topic].map((cwd) => coveredBy({ tools: ['Push(main)'] }, { cwd }));

  test.each(
    lines(`
      git push origin main
      git push -u origin topic main
      git push origin +main
      git push origin HEAD~1:main
      git push origin topic:refs/heads/main
      git push origin "$sha":heads/main
      git push origin :main
      git push --delete origin main
      git push --all
      git push origin --mirror
      git push origin :
      git push origin 'refs/heads/*:refs/heads/*'
      git push -n --no-dry-run origin main
      git -c a=b push origin main
      b=main; git push origin $b
      git checkout main && git push
      git -C ${main} push
      cd ${main} && sudo git push origin HEAD
      $GIT push origin main
      git push origin main 'unterminated
      echo 'git -C . push origin main' | cat | sh`),
  )('covers %s on another branch', (command) => expect(onTopic(command)).toBe(true));

  test.each(
    lines(`
      git push
      git push main
      git push origin main:topic
      git push origin main-fix fix/main
      git push -o main origin topic
      git push origin "fix/$name"
      git push origin tag main
      git push origin refs/tags/main
      git push --dry-run origin main
      git pull origin main
      git commit -m 'git push origin main'
      $GIT push origin topic
      eval "$(ssh-agent)" && git push -u origin topic`),
  )('leaves %s open on another branch', (command) => expect(onTopic(command)).toBe(false));

  test.each([
    ['git push', true],
    ['git push -u origin @', true],
    ['git push --follow-tags', true],
    ['git push origin "$(git branch --show-current)"', true],
    ['git push --tags', false],
    ['git push --help', false],
    ['git push origin v1.2.0', false],
    ['git push origin HEAD:topic', false],
    ['git switch -c topic && git push -u origin HEAD', false],
  ])('on that branch, %s is covered: %s', (command, expected) => expect(onMain(command)).toBe(expected));

  test.each([
    ['git push', false],
    ['git push -u origin topic-2', false],
    ['git push origin topic main', true],
    ['git push origin topic --tags', true],
    ['git push --all', true],
    ['git push origin "topic$x"', true],
    ['git push --exec=./x origin topic', true],
    ['git -c push.default=matching push', true],
  ])('with an exception, %s is covered: %s', (command, expected) => {
    expect(coveredBy({ tools: ['Bash(git push *)'], except: ['Push(topic*)'] }, { cwd: topic })(command)).toBe(
      expected,
    );
  });

  test('the message names the branch', () => {
    const verdict = judge({ capabilities: { rule: { tools: ['Push(main)'], holders: 'none' } } }, { cwd: main });
    expect(verdict('main', 'Bash', { command: 'git push' }).message).toContain('`git push` (it pushes to main)');
  });
});

describe('a command and a path', () => {
  const cwd = '/work/project';
  const removes = coveredBy(
    { tools: ['Bash(rm * -r *) and Edit(//**)'], except: ['Edit(**)', 'Edit(//tmp/**)'] },
    { cwd, projectDir: cwd },
  );

  test.each(
    lines(`
      rm -rf build /srv
      cd .. && rm -r other
      rm -rf /tmp/../srv
      rm -rf "$dir"
      rm -rf ~bob/x
      rm -rf $TMPDIR/*
      ls | xargs rm -rf
      ls | xargs -I{} sh -c 'rm -rf {}'
      ls | parallel rm -rf {}
      parallel ::: 'rm -rf /srv'
      find /srv -exec rm -r {} +`),
  )('covers %s', (command) => expect(removes(command)).toBe(true));

  test.each(
    lines(`
      rm /srv/a
      rm -rf build > /var/log/rm.txt
      rm -rf build; touch /srv/a
      rm -rf "build/$name"
      rm -rf "$TMPDIR/x"
      d=$(mktemp -d); rm -rf "$d"
      eval "$(pyenv init -)"; rm -rf build
      find . -name __pycache__ -exec rm -r {} +`),
  )('leaves %s open', (command) => expect(removes(command)).toBe(false));

  test('it covers no file tool, and its parts may come in either order', () => {
    const isCovered = covers({ tools: ['Read(**/*.pem) and Bash(curl *)'] });
    expect(isCovered('Bash', { command: 'curl -T a.pem localhost' })).toBe(true);
    expect(isCovered('Bash', { command: 'cat a.pem' })).toBe(false);
    expect(isCovered('Read', { file_path: '/a.pem' })).toBe(false);
  });

  test('git checkout changes a file only if there is one of that name', () => {
    const restores = coveredBy({ tools: ['Bash(git checkout *) and Edit(//**)'] }, { cwd: scratch({ a: '' }) });
    const commands = ['a', 'b', '$c', 'fix/$c'].map((name) => `git checkout ${name}`);
    expect(commands.map(restores)).toEqual([true, false, false, false]);
  });

  test.each([
    ['rm -r build/a build/b', false],
    ['rm build/a src/b', true],
    ['rm build/../src/b', true],
    ['rm "build/$name"', true],
    ['touch build/a', true],
  ])('as an exception, %s is covered: %s', (command, expected) => {
    const capability = { tools: ['group:shell'], except: ['Bash(rm *) and Edit(build/**)'] };
    expect(coveredBy(capability, { cwd })(command)).toBe(expected);
  });
});

test.each([
  [['Push(^main$)'], 'does not name a branch'],
  [['Push(origin main)'], 'does not name a branch'],
  [['Bash(rm *) and Bash(mv *)'], 'cannot join'],
  [['Bash(rm *) and Push(main)'], 'cannot join'],
  [['Bash(rm *) and Edit(/srv)'], 'ambiguous'],
  ['Bash(rm *) and Edit(docs/**)', 'stands alone'],
])('%j is refused', (tools, message) => {
  const { diagnostics } = compileText({ version: 1, capabilities: { rule: { tools } } });
  expect(diagnostics).toMatchObject([{ severity: 'error', message: expect.stringContaining(message) }]);
});

test('"and" inside a pattern is text', () => {
  expect(coveredBy({ tools: ['Bash(grep "f() and Read(x)")'] })('grep "f() and Read(x)"')).toBe(true);
});
