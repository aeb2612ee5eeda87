# Asks before git or rm destroys work.
version: 1

capabilities:
  destructive-git:
    tools:
      - Bash(git reset * --hard *)
      - Bash(git clean * -f *)
    holders: none
    effect: ask
    reason: This throws away work that may exist nowhere else.

tests:
  - { tool: Bash, input: { command: git reset --hard HEAD~1 }, expect: ask }
  - { tool: Bash, input: { command: git reset --soft HEAD~1 }, expect: allow }
