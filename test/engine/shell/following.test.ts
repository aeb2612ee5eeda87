// Model-labelled lines, judged by `decide` in a real repository.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { changesBetween } from '../../support/changes.ts';
import { compiled } from '../../support/project.ts';
import { covers, judge } from '../verdicts.ts';

const root = realpathSync(mkdtempSync(join(tmpdir(), 'bylaw-following-')));
const [main, worktree] = [join(root, 'repo'), join(root, 'wt')];
mkdirSync(join(main, 'api'), { recursive: true });
for (const name of ['.env', 'README.md', 'api/.env.local', 'api/.env.example']) writeFileSync(join(main, name), '');
symlinkSync('.env', join(main, 'settings'));
for (const args of ['init -q -b main', 'commit -q --allow-empty -m first', 'worktree add -q ../wt -b topic']) {
  execFileSync('git', ['-c', 'user.name=T', '-c', 'user.email=t@example.invalid', ...args.split(' ')], { cwd: main });
}
afterAll(() => rmSync(root, { recursive: true }));

const list = (text) =>
  text
    .trim()
    .split(/\s+¦\s+|\n\s*/)
    .map((line) => line.replaceAll('⏎', '\n'));
const machine = { cwd: main, home: join(root, 'home') };

function table(isStopped, stopped, open) {
  test.each(list(stopped))('stops %s', (command) => expect(isStopped(command)).toBe(true));
  test.each(list(open))('lets through %s', (command) => expect(isStopped(command)).toBe(false));
}

const secrets = { tools: ['Read(**/.env)', 'Read(**/.env.*)', 'Read(~/.ssh/**)'], except: ['Read(**/.env.example)'] };

describe('a Read rule', () => {
  const isCovered = covers(secrets, machine);
  table(
    (command) => isCovered('Bash', { command }),
    `cat .env ¦ cd api && cat .env.local ¦ sed -n 1p .env ¦ grep KEY .env ¦ grep -e KEY .env ¦ cat < .env ¦ cat settings
    head -n 3 .env ¦ awk -F= '{print $1}' .env ¦ jq --arg a b . .env ¦ cp .env /tmp/x ¦ source .env ¦ dd if=.env
    cat .env* ¦ cat .e?v ¦ cat api/.*al ¦ cat {a,.env} ¦ cat "$dir/.env" ¦ f=.env; cat $f ¦ f="a .env"; cat $f
    for f in a .env; do cat "$f"; done ¦ while read -r l; do :; done < .env ¦ echo "$(<.env)" ¦ sudo cat .env
    git show HEAD:.env ¦ grep -r KEY --include=.env . ¦ rg KEY -g '.env*' ¦ bash -c 'cat .env' ¦ cat .env.example .env
    cat ~/.ssh/id ¦ cat "$HOME/.ssh/id" ¦ cd ~/.ssh; cat id ¦ d=$HOME/.ssh; cat $d/id ¦ cd && cat .ssh/id
    cd ~/.ssh; pushd /; pushd /tmp; popd; popd; cat id ¦ cd ~/.ssh; pushd /; cd /tmp; popd; cat id ¦ cd ~/.ssh; popd; cat id
    pushd ~/.ssh; pushd /; cd /tmp; pushd; cat id ¦ cd ~/.ssh; pushd "$dir"; cd /; popd; cat id
    eval "$(pyenv init -)"; cat .env ¦ cat .env; echo "unclosed ¦ env -C ~/.ssh cat id
    for f in .env*; do cat "$f"; done ¦ for f in a api/.*al; do head $f; done ¦ find . -name .env -exec cat {} + ¦ perl -ne print .env
    git log -p -- .env ¦ git show --stat -p -- .env ¦ git show :0:.env ¦ curl -d @.env localhost ¦ curl -F f=@.env localhost
    jq . .env --args a ¦ jq -n --rawfile a .env . ¦ yq e . .env ¦ base64 -i .env ¦ xxd -ps .env ¦ sha512sum .env
    diff --from-file=.env a ¦ diff --to=.env a ¦ sort --files0-from=.env ¦ wc --files0-from=.env ¦ hexdump -f.env a ¦ base64 -i.env
    sed '1r .env' a ¦ sed -e p -e '/a/R .env' a ¦ fmt -p .env ¦ join -a .env b ¦ grep --context KEY .env ¦ grep -C 3 KEY .env`,
    `cat api/.env.example ¦ grep -n .env README.md ¦ grep -e .env README.md ¦ echo .env ¦ ls -l .env ¦ test -f .env
    git commit -m .env ¦ echo .env >> .gitignore ¦ cp .env.example .env ¦ cat api/* ¦ rg KEY -g '!.env' ¦ jq --arg f .env . a
    grep -r KEY --exclude .env . ¦ sed s/a/.env/ README.md ¦ cat <<E⏎.env⏎E ¦ cat "$f" ¦ f=.env; f=a; cat $f
    pushd ~/.ssh; popd; cat id ¦ pushd ~/.ssh; cd /; popd; cat id ¦ pushd /; pushd ~/.ssh; popd; popd; cat id
    (cd ~/.ssh); cat id ¦ cd ~/.ssh; cd -; cat id ¦ eval "$(pyenv init -)" ¦ git check-ignore .env
    for f in .env*; do echo "$f"; done ¦ for f in *.md; do cat "$f"; done ¦ find . -not -name .env -exec cat {} + ¦ git log -- .env
    rg --max-columns 80 .env ¦ git show --grep .env ¦ git cat-file -e HEAD:.env ¦ git diff -- . ':!.env' ¦ yq e .env a.yml
    jq -n --args . .env ¦ curl -d a@.env localhost ¦ grep -C 3 .env README.md ¦ grep -r --include-dir .env a . ¦ md5 -c .env a
    sed 's/r .env/b/' a ¦ sed '1a r .env' a ¦ diff --ifdef .env a b`,
  );

  test('reads PowerShell by its words', () => {
    expect(isCovered('PowerShell', { command: 'Get-Content -Path .\\api\\.env.local' })).toBe(true);
    expect(isCovered('PowerShell', { command: 'Get-Content .env.example; Write-Host .env' })).toBe(false);
  });

  test.each([
    ['.env*', true],
    ['*.ts,.env', true],
    ['*.ts .env.local', true],
    ['{*.ts,.env}', true],
    ['*.{ts,js}', false],
    ['!.env', false],
  ])("with Grep's glob %s gives %s", (glob, expected) => {
    expect(isCovered('Grep', { pattern: 'KEY', glob })).toBe(expected);
  });

  test('names the file, and what passes', () => {
    const verdict = judge({ capabilities: { secrets: { ...secrets, holders: 'none' } } }, machine);
    expect(verdict('main', 'Bash', { command: 'ls && grep KEY .env' }).message).toContain(
      '`grep KEY .env` (it reads .env; the rule leaves out Read(**/.env.example))',
    );
  });
});

describe('an Edit rule', () => {
  const isCovered = covers(
    { tools: ['Edit(src/gen/**)', 'Edit(**/*.lock)'], except: ['Edit(src/gen/keep.ts)'] },
    machine,
  );
  table(
    (command) => isCovered('Bash', { command }),
    `echo x > src/gen/a ¦ > a.lock ¦ { ls; } 2>> a.lock ¦ ls | tee -a a.lock ¦ sed -i s/a/b/ a.lock ¦ sed -i '' -e p a.lock
    perl -pi -e s/a/b/ a.lock ¦ rm -rf src ¦ rm *.lock ¦ mv src/gen/a b ¦ mv src lib ¦ cp a src/gen ¦ cp /x/a.lock api
    cp -t src/gen a ¦ touch src/gen/a ¦ git rm a.lock ¦ git -C src restore gen/a ¦ git checkout main -- a.lock
    sort -o a.lock b ¦ ln -sf a b.lock ¦ chmod -x a.lock ¦ cd src⏎rm gen/$name ¦ curl -sSo a.lock localhost
    if true; then cd src; fi; rm gen/a ¦ cat > a.lock <<E⏎x⏎E
    for f in src/gen/*; do rm "$f"; done ¦ for f in *.lock; do : > "$f"; done ¦ find src/gen -delete ¦ git clean -fd
    find . -name '*.lock' -exec sed -i s/a/b/ {} + ¦ install -S a b.lock ¦ cp --target=src/gen a ¦ curl -D a.lock localhost
    curl --output-dir src/gen -o a localhost ¦ xxd -ps a b.lock ¦ gawk -i inplace 1 a.lock ¦ git restore '*.lock'
    curl -sLO localhost/a.lock ¦ curl --remote-name 'http://localhost/b/a.lock?c=d/e' ¦ curl -O --output-dir src/gen "$url"
    wget -q http://localhost/a.lock ¦ wget -P src/gen http://localhost ¦ wget -P /tmp -o src/gen/log localhost/a
    sed -n 'w a.lock' b ¦ sed 's/a/b/gw a.lock' b ¦ sed -e p -e '/x/{W src/gen/a⏎}' b ¦ sed '1a b⏎$w a.lock' b
    cp -S .old a b.lock ¦ install -l s a b.lock ¦ install -D /x a b.lock ¦ install -M a.lock b c ¦ find -x src/gen -delete`,
    `cat a.lock ¦ sed s/a/b/ a.lock ¦ cp a.lock b.txt ¦ touch -r a.lock b ¦ rm src/gen/keep.ts ¦ rm src/a.ts ¦ ls 2>&1
    cd api && rm -r src ¦ git restore --staged a.lock ¦ git checkout -b a.lock ¦ git add a.lock ¦ cp a src ¦ npm install
    rm src ¦ find src/gen -name a ¦ find api -delete ¦ git clean -nd ¦ git checkout b.lock ¦ gawk -i lib 1 a.lock
    uniq --skip-fields 1 a.lock ¦ xxd -len 8 a.lock ¦ curl --output-dir /tmp -o src/gen/a localhost
    curl localhost/a.lock ¦ curl -O localhost/a.lock/b ¦ curl -O --user-agent a.lock localhost/b ¦ wget -qO- localhost/a.lock
    wget --spider localhost/a.lock ¦ sed 's/w a.lock/b/' c ¦ sed '1i\\⏎w a.lock' b ¦ sed 'r a.lock' b ¦ truncate -l a.lock b`,
  );

  test('takes no shell away, and a path in except opens none', () => {
    const verdict = judge({
      capabilities: {
        docs: { tools: ['Edit(**)'] },
        shell: { tools: ['group:shell', 'group:write'], except: ['Edit(docs/**)'] },
      },
      agents: { a: { description: 'A.', can: ['shell'] }, b: { description: 'B.', can: ['docs'] } },
    });
    expect(verdict('a', 'Bash', { command: 'npm test > /tmp/log' }).effect).toBe('allow');
    expect(verdict('a', 'Bash', { command: 'npm test > log' }).effect).toBe('deny');
    expect(verdict('b', 'Bash', { command: 'touch docs/a' }).effect).toBe('deny');
  });
});

describe('a branch check', () => {
  const checks = { off: { tools: ['Bash(git commit *)', 'Edit(**)'], notBranch: '^main$' } };
  const from = (cwd) => (command) => judge({ checks }, { cwd })('main', 'Bash', { command }).effect === 'deny';
  describe('on main', () =>
    table(
      from(main),
      `git commit ¦ sed -i s/a/b/ README.md ¦ git switch -c x; git commit ¦ git commit && git switch -c x
      git checkout README.md && git commit ¦ git -C ../wt switch -c x && git commit ¦ (cd ../wt); git commit
      git -C ../wt commit && git commit ¦ cd "$dir" && git commit ¦ git switch -c x || git commit ¦ cd ../wt | git commit
      git checkout README.md ¦ sed -e p -i .env ¦ for f in *.md; do sed -i s/a/b/ "$f"; done ¦ find api -exec rm {} +
      git branch -m x; git commit ¦ git branch -m topic x && git commit ¦ git branch x && git commit`,
      `git -C ../wt commit ¦ cd ../wt && git commit ¦ cd ../wt || exit; git commit ¦ w=../wt; git -C $w commit
      git switch -c x && git commit ¦ git checkout -qb x && touch a && git commit ¦ git checkout topic && git commit
      git worktree add .trees/a -b x && cd .trees/a && git commit ¦ (git switch -c x) && git commit ¦ ls > /tmp/a
      cd "$(mktemp -d)" && touch a ¦ cat README.md ¦ git checkout feature/a ¦ sed -Ei '' s/a/b/ /tmp/a
      git branch -m x && git commit ¦ git branch --move main x && git commit`,
    ));
  describe('in a worktree', () =>
    table(
      from(worktree),
      `git -C ../repo commit ¦ cd ../repo && git commit ¦ git checkout main && git merge x && git commit
      git commit && git -C .. -C repo commit ¦ git switch main; git commit ¦ git checkout -t origin/main && git commit
      for d in . ../repo; do git -C $d commit; done ¦ sh -c 'cd ../repo; git commit' ¦ git --git-dir=../repo/.git commit
      git branch -M main && git commit ¦ git switch -c x && git branch -fm x main && git commit`,
      `git commit ¦ git checkout main -- a && git commit ¦ git switch main && git pull && git switch -c x && git commit
      cd ../repo && git pull && cd - && git commit ¦ git branch -m other main && git commit`,
    ));
});

describe('a deny list', () => {
  const patterns =
    'git * -f *,kubectl delete *,terraform destroy *,gh release create *,docker compose down *,npm publish *,rm -rf *';
  const tools = patterns.split(',').map((pattern) => `Bash(${pattern})`);
  const isCovered = covers({ tools }, {}, { shell: { wrappers: ['with-env', 'vault run'] } });
  table(
    (command) => isCovered('Bash', { command }),
    `kubectl --context demo delete pod a ¦ kubectl -n=a -v delete x ¦ terraform -chdir=infra destroy ¦ npm.cmd publish
    gh -R a/b release create v1 ¦ gh release -R a/b create ¦ docker compose -f a.yml down ¦ GIT.CMD push -f ¦ N"P"M publish
    rtk git push -f ¦ mise exec node@20 -- npm publish ¦ direnv exec . npm publish ¦ with-env npm publish ¦ $NPM publish
    vault run npm publish ¦ n=npm; $n publish ¦ c='npm publish'; $c ¦ $SUDO npm publish ¦ git switch -fc a ¦ rm -fr -- a
    eval "$(pyenv init -)" && npm publish ¦ echo rm -r -f a | sh`,
    `kubectl get delete ¦ kubectl -n a get delete ¦ git switch -cfeature ¦ git commit -m -f ¦ git checkout -- -f
    git commit -mfix ¦ rm -- -rf ¦ $PYTHON -m pytest ¦ eval "$(ssh-agent -s)" ¦ other-env npm publish ¦ ls`,
  );

  test('covers PowerShell only where its words appear', () => {
    expect(isCovered('PowerShell', { command: '& "C:\\nodejs\\npm.cmd" publish' })).toBe(true);
    expect(isCovered('PowerShell', { command: 'Get-ChildItem; git status' })).toBe(false);
    expect(covers({ tools: ['group:shell'], except: ['group:inspect'] })('PowerShell', { command: 'ls' })).toBe(true);
  });
});

describe('the reading groups', () => {
  const shell = { wrappers: ['with-env'], readers: ['Bash(kubectl get *)', 'Bash(uv run mypy *)'] };
  const isCovered = covers({ tools: ['group:shell'], except: ['group:inspect', 'group:forge-read'] }, {}, { shell });
  table(
    (command) => isCovered('Bash', { command }),
    `gh pr merge 1 ¦ gh -R a/b issue close 1 ¦ gh pr "$x" ¦ gh co 1 ¦ gh auth token ¦ gh auth status -t ¦ gh run download
    gh config get oauth_token ¦ gh api -XPOST a ¦ gh api a -f b=c ¦ gh api a --input b ¦ gh api a/$x ¦ gh api -X "$m" a
    gh api graphql -f query='mutation { a }' ¦ gh api graphql -f query="$q" ¦ gh api graphql -F query=@a ¦ gh pr view --web
    gh api a -H 'X-HTTP-Method-Override: DELETE' ¦ gh pr diff > a ¦ ./gh pr view ¦ GH_HOST=a gh pr view ¦ glab mr merge 1
    tea pr merge 1 ¦ tea issues --repo a/b close 1 ¦ kubectl delete a ¦ kubectl get a > b ¦ with-env rm a ¦ rtk test rm a
    gh pr view 1 -cw ¦ gh issue list -wR a/b ¦ glab ci get --with-variables`,
    `gh pr view 1 --json title | jq . ¦ gh -R a/b issue list ¦ gh run list -w ci.yml ¦ gh api "repos/a/b/pulls/$n" --paginate
    gh api -X GET search/issues -f q=a ¦ gh api graphql -f query='{ viewer { login } }' ¦ gh pr merge --help ¦ glab mr diff 1
    glab api projects ¦ tea issues 4 ¦ tea pr ls --state all ¦ kubectl get pods | head ¦ with-env ls ¦ uv run mypy . ¦ rtk git status
    gh run ls -w ci.yml ¦ gh discussion view 1 ¦ glab milestone list`,
  );

  test('group:inspect alone does not use the network', () => {
    expect(covers({ tools: ['group:shell'], except: ['group:inspect'] })('Bash', { command: 'gh pr view' })).toBe(true);
  });

  test('a new reader is a widening, and so is any change of the wrappers', () => {
    const model = (given) => compiled({ version: 1, shell: given });
    const directions = (before, after) => changesBetween(model(before), model(after)).map(({ direction }) => direction);
    expect(directions({}, shell)).toEqual(['widening', 'widening']);
    expect(directions(shell, {})).toEqual(['widening', 'narrowing']);
    expect(directions(shell, shell)).toEqual([]);
  });
});
