# Denies changing the Claude folder, the project's .claude and git's hooks.
version: 1

capabilities:
  self-protection-claude:
    tools:
      - Edit($CONFIG/**)
      - Edit(~/.claude/**)
      - Edit(~/.claude.json)
      - Edit(.claude/**)
      - Bash(bylaw apply *)
      - Bash(bylaw undo *)
      - Bash(pnpm bylaw apply *)
      - Bash(pnpm bylaw undo *)
      - Bash(yarn bylaw apply *)
      - Bash(yarn bylaw undo *)
      - Bash(claude plugin disable *)
      - Bash(claude plugin uninstall *)
      - Bash(claude plugin remove *)
    except:
      # Claude Code has the model write its plans and memory here, and work in worktrees.
      - Edit($CONFIG/{plans,agent-memory,projects/*/memory}/**)
      - Edit(~/.claude/{plans,agent-memory,projects/*/memory}/**)
      - Edit(.claude/{plans,agent-memory,agent-memory-local,worktrees}/**)
      - Bash(* bylaw * --dry-run *)
      - Bash(* bylaw * --help)
      # These are about the whole checkout, like a change of branch.
      - Bash(git checkout * .)
      - Bash(git restore * .)
    holders: none
    reason: These files set the rules that you work under. Tell the user what you need changed.
  self-protection-git-hooks:
    tools:
      - Edit(**/.git/hooks/**)
      - Edit(**/.git/config)
      - Bash(git config * core.*ooks*ath *)
      - Bash(git * -c core.*ooks*ath=* *)
      - Bash(pre-commit uninstall *)
      - Bash(lefthook uninstall *)
    except: [group:inspect]
    holders: none
    reason: Git's hooks are the user's checks. Fix what they report, or tell the user what you need changed.

tests:
  - { tool: Write, input: { file_path: .claude/settings.local.json }, expect: deny }
  - { tool: Bash, input: { command: rm ~/.claude/hooks/bylaw/guard.sh }, expect: deny }
  - { tool: Bash, input: { command: chmod -x .git/hooks/pre-commit }, expect: deny }
  - { tool: Bash, input: { command: git config core.hooksPath /dev/null }, expect: deny }
  - { tool: Write, input: { file_path: ~/.claude/plans/login.md }, expect: allow }
  - { tool: Bash, input: { command: cat .claude/settings.json }, expect: allow }
