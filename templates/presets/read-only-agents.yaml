# Lets only the main session change files and start agents, until an agent is given these with `can`.
version: 1

capabilities:
  write-tools:
    tools: [group:write, group:shell]
    except: [group:inspect, group:forge-read]
    reason: This agent is read-only. Report the change that you need instead.
  delegation: # without this, a read-only agent could start one that writes
    tools: [group:spawn]
    reason: Only the main session starts agents.

tests:
  - { agent: others, tool: Write, expect: deny }
  - { agent: others, tool: Bash, input: { command: git diff > changes.txt }, expect: deny }
  - { agent: others, spawn: general-purpose, expect: deny }
  - { agent: others, tool: Bash, input: { command: git log -p | head -50 }, expect: allow }
