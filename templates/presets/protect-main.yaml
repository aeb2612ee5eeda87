# Denies a commit or a push that moves main or master.
version: 1

capabilities:
  protect-main-push:
    tools:
      - Push(main)
      - Push(master)
      - Bash(git subtree push * main)
      - Bash(git subtree push * master)
    holders: none
    reason: Push a branch instead, with `git switch -c topic && git push -u origin topic`, and open a pull request.

checks:
  protect-main-commit:
    tools:
      - Bash(git commit *)
      - Bash(git cherry-pick *)
      - Bash(git revert *)
      - Bash(git am *)
      - Bash(git merge *)
    except:
      - Bash(git * --abort)
      - Bash(git * --quit)
      - Bash(git * --help)
      - Bash(git * -h)
      - Bash(git commit * --dry-run *)
      # These catch up with the remote, as git pull does.
      - Bash(git merge * */main)
      - Bash(git merge * */master)
      - Bash(git merge * */main --ff-only)
      - Bash(git merge * */master --ff-only)
      - Bash(git merge --ff-only)
      - Bash(git merge * @*)
      - Bash(git merge * FETCH_HEAD)
    notBranch: ^(main|master)$
    reason: Commit on a branch instead, with `git switch -c topic && git commit`.

tests:
  - { tool: Bash, input: { command: git commit -m fix }, branch: main, expect: deny }
  - { tool: Bash, input: { command: git merge 42-login }, branch: main, expect: deny }
  - { tool: Bash, input: { command: git push }, branch: main, expect: deny }
  - { tool: Bash, input: { command: "git push origin HEAD:main" }, branch: 42-login, expect: deny }
  - { tool: Bash, input: { command: git push --all }, branch: 42-login, expect: deny }
  - { tool: Bash, input: { command: git commit -m fix && git push }, branch: 42-login, expect: allow }
