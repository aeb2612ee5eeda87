import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { chosenCase, fillComment, hasNearMiss } from '../../src/forge/runtime/body.ts';
import { issueCandidates } from '../../src/forge/runtime/issue.ts';
import { formatRef, issueRefOf } from '../../src/forge/runtime/issue-ref.ts';
import { readResult, reportsFailure } from '../../src/forge/runtime/result.ts';
import { blocks, TRANSITIONS } from './hooks.ts';

const APP = { owner: 'acme', repo: 'app' };
const PAGE = 'https://forge.example/acme/app';

describe('a verdict', () => {
  const { cases } = TRANSITIONS.verdict;
  const verdictOf = (body) => chosenCase(cases, body)?.label.replace('status:', '');

  test.each([
    'VERDICT: APPROVED',
    '\ufeff### VERDICT: APPROVED ###  \r\n',
    '## **VERDICT: APPROVED**',
    '**VERDICT:** _APPROVED_',
    '__VERDICT:\u00a0 APPROVED__',
    '### VERDICT: NOT APPROVED\n\nOn a second look:\n\n### VERDICT: APPROVED\n\nThanks.',
    '### VERDICT: APPROVED\n> ### VERDICT: NOT APPROVED',
    '```js\nlet a;\n```\n### VERDICT: APPROVED',
    '```inline``` code\n### VERDICT: APPROVED',
    '1. Run:\n   ```\n   make\n   ```\n### VERDICT: APPROVED',
    '> ```\n### VERDICT: APPROVED',
    'Remove the `<!--` here.\n### VERDICT: APPROVED',
    'The page has a stray <!-- in its head.\n\n### VERDICT: APPROVED',
    '### VERDICT: APPROVED <!-- checked -->',
    '> Earlier:\n### VERDICT: APPROVED',
    '> Earlier:\nand more\n\nVERDICT: APPROVED',
    '> Earlier:\n>\nVERDICT: APPROVED',
    '> Earlier:\n---\nVERDICT: APPROVED',
    '> ## Earlier\nVERDICT: APPROVED',
    'Verdict: not approved, at first.\n### VERDICT: APPROVED',
    '### VERDICT: APPROVED\nVerdict: approved, with nits.',
    '### VERDICT: APPROVED\n"VERDICT: NOT APPROVED" was my last one.',
  ])('is read in %j', (body) => expect(verdictOf(body)).toBe('approved'));

  test.each([
    '',
    'VERDICT: APPROVED once the tests pass',
    'I cannot say VERDICT: APPROVED',
    'verdict: approved',
    '> VERDICT: APPROVED',
    '> Earlier:\nVERDICT: APPROVED',
    '> > Earlier:\nand more\n**VERDICT: APPROVED**',
    '- > Earlier:\n  VERDICT: APPROVED',
    '`VERDICT: APPROVED`',
    '~~VERDICT: APPROVED~~',
    '* VERDICT: APPROVED',
    '    VERDICT: APPROVED',
    '\tVERDICT: APPROVED',
    '~~~\nVERDICT: APPROVED\n~~~',
    '```\nVERDICT: APPROVED',
    '````md\n```\nVERDICT: APPROVED\n```\n````',
    '```\n~~~\nVERDICT: APPROVED\n```',
    '```\n    ```\nVERDICT: APPROVED\n```',
    '- ```\n  VERDICT: APPROVED\n  ```',
    '<!--\nVERDICT: APPROVED\n-->',
    '<blockquote>\nVERDICT: APPROVED\n</blockquote>',
  ])('is not read in %j', (body) => expect(verdictOf(body)).toBeUndefined());

  test('"NOT APPROVED" is never read as approved, however it is dressed', () => {
    const dress = fc.string({ unit: fc.constantFrom(...'*_#>`~ \t-.'), maxLength: 4 });
    const property = fc.property(dress, dress, dress, dress, (a, b, c, d) => {
      expect(verdictOf(`${a}VERDICT:${b} NOT${c} APPROVED${d}`)).not.toBe('approved');
    });
    fc.assert(property, { seed: 1, numRuns: 2000 });
    expect(verdictOf('### VERDICT: **NOT** APPROVED')).toBe('needs-fix');
  });

  test.each([
    '### VERDICT: APPROVED\n\nOn reflection:\n\n### VERDICT: NOT APPROVED (see 2)',
    '### VERDICT: APPROVED\n### VERDICT: NOT APPROVED.\nThanks.',
    '### VERDICT: NOT APPROVED\nVerdict: approved',
  ])('is withdrawn by a near miss of another case in %j', (body) => {
    expect([verdictOf(body), hasNearMiss(cases, body)]).toEqual([undefined, true]);
  });

  test('that starts like a shorter one is distinguished from it', () => {
    const [short, long] = [{ line: 'OK' }, { line: 'OK BUT' }];
    const bodies = ['OK BUT\nOk, but slow.', 'OK\nOk, but slow.'];
    expect(bodies.map((body) => chosenCase([short, long], body))).toEqual([long, undefined]);
  });

  test('that nearly matches is noticed, and one that is only mentioned is not', () => {
    const bodies = ['Verdict: Not approved.', '✅ VERDICT: APPROVED', 'Once VERDICT: APPROVED', '`VERDICT: APPROVED`'];
    expect(bodies.map((body) => hasNearMiss(cases, body))).toEqual([true, true, false, false]);
  });
});

describe('what a call was about', () => {
  const about = (input, response, kind = 'pull') =>
    formatRef(
      issueRefOf(input, readResult(response, kind, input.body), { about: kind }, 'https://forge.example/api/v1'),
    );

  test.each([
    ['the input', { ...APP, pr_number: '#7' }, blocks({ number: 9 })],
    ['owner/name', { repo: 'acme/app', index: 7 }, undefined],
    ['content blocks', APP, [{ type: 'image' }, ...blocks({ id: 901, number: 7, milestone: { number: 3 } })]],
    ['JSON in a string', APP, '{"pull_number":7}'],
    ['JSON in JSON', APP, JSON.stringify({ result: JSON.stringify({ Result: { number: 7 } }) })],
    ['JSON after words', APP, blocks('Created:\n```json\n{"number": 7}\n```')],
    ['a whole MCP result', APP, { content: blocks('Done'), structuredContent: { pull_request: { number: 7 } } }],
    ['a link in text', {}, blocks(`Opened [it](${PAGE}/pulls/7). It closes ${PAGE}/issues/42.`)],
    ['a link in a field', {}, blocks({ id: 901, url: `${PAGE}/pull/7#issuecomment-3`, body: `See ${PAGE}/pulls/2` })],
    ['a link under another host name', APP, 'https://public.example/git/acme/app/pulls/7'],
    ['words and a link that agree', APP, `Created PR #7 for issue #42: ${PAGE}/pulls/7`],
    ['words', APP, 'PR #7 was created for issue #42'],
    ['the result, not the number of the issue', { ...APP, issue_number: 42 }, blocks({ number: 7 })],
    [
      'the result, not the repeated body',
      { ...APP, body: `After ${PAGE}/pulls/2` },
      `${PAGE}/pulls/7\nAfter ${PAGE}/pulls/2`,
    ],
  ])('is found in %s', (_, input, response) => expect(about(input, response)).toBe('acme/app#7'));

  test('is the issue for a transition about issues', () => {
    expect(about(APP, blocks({ issue: { number: 42 }, pull_request: { number: 7 } }), 'issue')).toBe('acme/app#42');
    expect(about({}, `${PAGE}/pulls/7 and ${PAGE}/issues/42`, 'issue')).toBe('acme/app#42');
    expect(() => about(APP, `Created issue #42: follow-up to ${PAGE}/issues/3`, 'issue')).toThrow(
      'more than one issue',
    );
  });

  test.each([
    [APP, `${PAGE}/pulls/7 follows ${PAGE}/pulls/2`, 'more than one pull request'],
    [APP, `Created PR #7: follow-up to ${PAGE}/pulls/2`, 'more than one pull request'],
    [APP, `Opened #7, after ${PAGE}/pulls/2`, 'more than one pull request'],
    [APP, 'https://forge.example/acme/other/pulls/7', 'Neither the call nor its result'],
    [{}, 'https://elsewhere.example/acme/app/pulls/7', 'Neither the call nor its result'],
    [APP, blocks({ id: 7 }), 'Neither the call nor its result'],
    [{ owner: 'me', repo: 'acme/app', number: 7 }, '', 'two different owners'],
    ...['..', 'a/b', 'a?b', 'a%2Fb', 'a b', 'a\n'].map((owner) => [{ ...APP, owner, number: 7 }, '', 'owner that']),
    ...['.', '..', 'acme/..', 'a/b/c', 'a#b'].map((repo) => [{ ...APP, repo, number: 7 }, '', 'name that']),
    ...[0, -1, 1.5, 1e30, '7/labels', '7\n'].map((number) => [{ ...APP, number }, `${PAGE}/pulls/7`, 'number that']),
  ])('is not guessed from %j and %j', (input, response, words) => {
    expect(() => about(input, response)).toThrow(words);
  });
});

describe('a result', () => {
  const fails = (value, body) => reportsFailure(readResult(blocks(value), 'pull', body));

  test.each([
    { isError: true },
    { ok: false },
    { result: { success: false } },
    { error: { code: 409 } },
    { errors: ['exists'] },
    { status: 'failed' },
    { status_code: 404 },
    { message: 'pull request already exists', url: 'https://forge.example/api/swagger' },
    { message: 'Validation Failed', documentation_url: 'https://docs.example' },
    'Error executing tool submit_pr: no such branch',
    'Failed to create the pull request',
    'Request failed with status code 404',
    'Forgejo API error 422: bad head',
    'HTTPStatusError: 409',
    '404 Not Found',
    'A pull request already exists for this branch: PR #7',
  ])('reports a failure: %j', (value) => expect(fails(value)).toBe(true));

  test.each([
    { ok: true, error: null, errors: [], isError: false, status: 201 },
    { number: 7, title: 'Error: login fails', body: 'Failed to start' },
    'Created PR #7: Error pages are blank',
    'Created pull request: login failed',
    'Created branch 42-fix-error',
    'Created issue Login failed',
    'Comment posted.\nError handling is missing.',
    '404',
  ])('reports none: %j', (value) => expect(fails(value)).toBe(false));

  test('that repeats a harsh review reports none', () => {
    const body = 'Error handling is missing.\n### VERDICT: NOT APPROVED';
    expect([fails(body, body), fails({ text: body }, body), fails(`${body}\nPosted.`, body)]).not.toContain(true);
  });
});

test.each([
  [{ head: { ref: '42-fix' }, body: 'Closes #5' }, [5], 42],
  [{ head: { ref: 'refs/pull/7/head', label: '42-fix' } }, [], 42],
  [{ head: { ref: 'refs/pull/7/head', label: '' }, body: '**Fixes:** #5, resolves acme/app#6' }, [5, 6]],
  [{ head: { label: 'acme:42-fix' }, body: `closed ${PAGE}/issues/5` }, [5], 42],
  [{ head: { ref: '3-way-merge' }, body: 'Closes #4, closes #5 and fixes #4' }, [4, 5], 3],
  ...['fix/42-login', 'issue-42', 'me/issue-42-login', 'issues/42'].map((ref) => [{ head: { ref } }, [], 42]),
  ...['release/1-2', 'release/2026-03-01', 'v2-api', '0-day'].map((ref) => [{ head: { ref } }, []]),
  [{ head: { ref: 'fix-42-x' }, body: 'See #1. Discloses #2. Closes other/app#3. Write `Closes #4`.' }, []],
  [{ head: { ref: '2026-03-01-labels' }, body: '<!-- Closes #1 -->\n> Closes #2\n```\nCloses #3\n```' }, []],
  [{ head: { ref: 'x' }, body: 'Notes <!-- such as\nCloses #1\n-->\nCloses #2' }, [2]],
  [{ body: 'This does not fix #9.\n\nCloses #42' }, [42]],
  [{ body: "Doesn't fully resolve #1, won’t close #2, does **not** yet fix #3, is _not_ meant to fix #4" }, []],
  [{ body: 'It does not\r\nfix or close #1. It neither fixes #2 nor closes #3.' }, []],
  [{ body: 'Not only fixes #1. Breaking or not, closes #2. Why not\n\nFixes #3. The knot fixes #4' }, [1, 2, 3, 4]],
  [{ body: 'Breaking: not really\nCloses #1\nMigration: does not apply\nfixes #2' }, [1, 2]],
])('the pull request %j closes %j, and its branch names %j', (pull, closed, branch = undefined) => {
  expect(issueCandidates(pull, APP)).toEqual({ closed, branch });
});

test('a comment is filled in once', () => {
  const values = { issue: '42', pull: '7', url: 'u', body: "{{url}} $& $'" };
  expect(fillComment('{{ issue }} {{body}} {{url}}', values)).toBe("42 {{url}} $& $' u");
});
