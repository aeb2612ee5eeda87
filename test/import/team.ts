// A folder as a person writes it by hand: a main session that owns the docs, three agents, and skills wired to them.
import { hook, settings } from './support.ts';

const DOCS_WRITES = 'mcp__docs__create_note, mcp__docs__update_note, mcp__docs__delete_note';

export const TEAM = {
  'agents/dev.md': `---
name: dev
description: Implements one issue. Examples: a fix, a feature
disallowedTools: ${DOCS_WRITES}
isolation: worktree
---

You implement one issue.
`,
  'agents/review/quality.md': `---
name: qa
description: Reviews a pull request
# It must never change what it reviews.
disallowedTools: Write, Edit, Bash, ${DOCS_WRITES}
color: magenta
hooks:
  PreToolUse:
    - matcher: Write|Edit
      hooks:
        - type: command
          command: ~/.claude/hooks/block-writes.sh
---
You review {{pull}}.`,
  'agents/issue-creator.md': `\ufeff---\r\nname: issue-creator\r\ndescription: Files issues\r\ndisallowedTools: [Write, Edit, Bash, ${DOCS_WRITES}]\r\nmaxTurns: "5"\r\n---\r\nYou file issues.\r\n`,
  'agents/lead.md': '# The lead\n\nA persona for the main session.\n',
  'skills/review-pr/SKILL.md':
    '---\nname: review-pr\ndescription: Review a pull request\nargument-hint: [number]\ncontext: fork\nagent: qa\n---\nReview $ARGUMENTS.\n',
  'skills/review-pr/scripts/fetch.sh': '#!/bin/sh\necho fetched\n',
  'skills/implement-phase/SKILL.md':
    '---\ndescription: Implement a phase\ndisable-model-invocation: yes\ncontext: fork\nagent: dev\n---\nImplement $ARGUMENTS.\n',
  'skills/plan/SKILL.md': '# Plan\n\nDraft a plan.\n',
  'commands/standup.md': '---\ndescription: Sum up the day\n---\nSum up.\n',
  'rules/style.md': 'Be brief.\n',
  'hooks/block-writes.sh': '#!/bin/sh\necho "Read-only." >&2\nexit 2\n',
  'hooks/check-spawn.sh': '#!/bin/sh\ncat >/dev/null\n',
  ...settings({
    permissions: { deny: ['Read(./.env)'] },
    hooks: { PreToolUse: [hook('~/.claude/hooks/check-spawn.sh', 'Task')] },
  }),
};
