# Denies a commit or a push that moves main or master.
version: 1

checks:
  protect-main-commit:
    tools: [Bash(git commit *), Bash(git push *)]
    notBranch: ^(main|master)$
    reason: Make a branch first, with `git switch -c topic`.

tests:
  - { tool: Bash, input: { command: git commit -m fix }, branch: main, expect: deny }
  - { tool: Bash, input: { command: git commit -m fix }, branch: 42-login, expect: allow }
