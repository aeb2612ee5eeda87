import { expect, test } from 'vitest';
import { actionOf } from '../../src/history/action.ts';

const action = (tool, input) => actionOf({ kind: 'call', caller: 'main', cwd: '/', tool, input });
const TOKEN = `ghp_${'a1'.repeat(18)}`;

test.each([
  ['git push -u origin main', 'git push -u origin main'],
  ['git commit -m "Fix the token parser"', 'git commit -m "Fix the token parser"'],
  ['mkdir -p a && docker run -p 80:80 web', 'mkdir -p a && docker run -p 80:80 web'],
  [`echo ${TOKEN} | gh auth login --with-token`, 'echo *** | gh auth login --with-token'],
  ['DB_PASSWORD=hunter API_KEY="a b" make', 'DB_PASSWORD=*** API_KEY=*** make'],
  ['login --password hunter --api-key=abc -v', 'login --password *** --api-key=*** -v'],
  ['curl -u me:hunter -H "Authorization: Bearer abc" x', 'curl -u me:*** -H "Authorization: ***" x'],
  [`curl -d '{"password": "hunter"}' x`, `curl -d '{"password": ***}' x`],
  ['git push https://me:p@ss@host/r', 'git push https://me:***@host/r'],
  ['mysql -u root -phunter db', 'mysql -u root -p*** db'],
  ["cat > .env <<'END'\nA=content\nEND", "cat > .env <<'END' …"],
  ['printf "one\ntwo" > a\ngit add \\\na', 'printf "…" > a; git add a'],
  ['cat > a <<-"END"\ncontent\n END\ncontent\n\tEND\ngit push', 'cat > a <<-"END" …; git push'],
  ['cat <<A <<B\none\nA\ntwo\nB\nls', 'cat <<A <<B …'],
  ['cat <<A-B\none\nA\ntwo', 'cat <<A-B …'],
  [`git commit -m "$(cat <<'END'\nIt's "done\nEND\n)" && git push`, 'git commit -m "…" && git push'],
  ["# Don't wait\ncd a &&\n  git push # now\n\necho a#b '# c'\n", "cd a && git push; echo a#b '# c'"],
  ['PASS=hunter GH_PAT=abc BYPASS=1 make', 'PASS=*** GH_PAT=*** BYPASS=1 make'],
  ['aws configure set aws_secret_access_key abc', 'aws configure set aws_secret_access_key ***'],
  ['grep -r API_KEY src', 'grep -r API_KEY src'],
  ['echo \u001b[2J', 'echo [2J'],
])('%j is shown as %j', (command, shown) => {
  expect(action('Bash', { command })).toBe(shown);
});

test('a token is masked before the text is cut', () => {
  expect(action('Bash', { command: `echo ${'x '.repeat(140)}${TOKEN}` })).toMatch(/x \*\*\*$/);
  expect(action('Bash', { command: `echo "${'x'.repeat(5_000_000)}` })).toHaveLength(300);
});

test('no content and no prompt is shown', () => {
  expect(action('Write', { file_path: '/a', content: 'text' })).toBe('/a');
  expect(action('Edit', { file_path: '/a', old_string: 'text', new_string: 'text' })).toBe('/a');
  expect(action('Agent', { subagent_type: 'dev', description: 'Tidy', prompt: 'text' })).toBe('dev: Tidy');
  expect(action('mcp__git__put', { repo: 'r', pull_number: 3, content: 'text' })).toBe('repo=r pull_number=3');
  expect(action('WebFetch', { url: 'https://h/?key=abc&q=1', prompt: 'text' })).toBe('https://h/?key=***&q=1');
});
