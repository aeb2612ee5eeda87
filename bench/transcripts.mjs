// Transcripts in the layout of Claude Code 2.1.358: each session has a subagent, and each file 50 calls.
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { root } from '../scripts/ensure.mjs';
import { write } from './inputs.mjs';

const CALLS = 50;

/** As in a recorded session, a file opens with about 180 KB of prompts and tool schemas. */
function opening(common) {
  const tool = (index) => ({
    name: `Tool${index}`,
    description: 'Use this tool when "it" fits the task.\n'.repeat(180),
    input_schema: { type: 'object', properties: { path: { type: 'string', description: 'A path.' } } },
  });
  return { ...common, type: 'api-request', tools: Array.from({ length: 24 }, (_, index) => tool(index)) };
}

/** Four in ten are commands, and no two of those are the same. */
function callOf(number, cwd, commands) {
  const file_path = `${cwd}/src/part${number % 40}/file${number % 499}.ts`;
  if (number % 10 < 4) {
    const command = `${commands[number % commands.length]} a${number}`;
    return { name: 'Bash', input: { command, description: 'Look around' } };
  }
  if (number % 10 < 7) return { name: 'Read', input: { file_path } };
  if (number % 10 < 9) return { name: 'Edit', input: { file_path, old_string: 'a = 1', new_string: 'a = 2' } };
  return { name: 'mcp__pal-e-docs__get_note', input: { slug: `note-${number}` } };
}

function transcript(common, first, commands) {
  const usage = { input_tokens: 3, cache_read_input_tokens: 20_000, output_tokens: 90, service_tier: 'standard' };
  const output = '   12\texport const name = "value"; // a line of a file\n'.repeat(50);
  const records = [opening(common)];
  for (let number = first; number < first + CALLS; number += 1) {
    const id = `toolu_${String(number).padStart(24, '0')}`;
    const content = [{ type: 'tool_use', id, ...callOf(number, common.cwd, commands) }];
    const result = { role: 'user', content: [{ tool_use_id: id, type: 'tool_result', content: output }] };
    records.push(
      { ...common, type: 'assistant', message: { role: 'assistant', content, stop_reason: 'tool_use', usage } },
      { ...common, type: 'user', message: result, toolUseResult: { stdout: output, stderr: '' } },
    );
  }
  return `${records.map((record) => JSON.stringify(record)).join('\n')}\n`;
}

/** The lines that the tests of the shell rules judge. */
function testedCommands() {
  const text = readFileSync(join(root, 'test/engine/shell/lines/read-only.txt'), 'utf8');
  return text.split('\n').filter((line) => /^[a-z]/.test(line));
}

/** Returns the number of calls. */
export function transcriptInput(folder, megabytes, commands = testedCommands()) {
  let calls = 0;
  for (let bytes = 0, session = 0; bytes < megabytes * 1e6; session += 1) {
    const sessionId = `session-${session}`;
    const common = {
      cwd: resolve(root),
      sessionId,
      version: '2.1.358',
      timestamp: new Date().toISOString(),
      gitBranch: 'main',
    };
    const agent = `project/${sessionId}/subagents/agent-a${session}`;
    const main = transcript({ ...common, isSidechain: false }, calls, commands);
    const subagent = transcript({ ...common, isSidechain: true, agentId: `a${session}` }, calls + CALLS, commands);
    write(folder, `project/${sessionId}.jsonl`, main);
    write(folder, `${agent}.jsonl`, subagent);
    write(folder, `${agent}.meta.json`, JSON.stringify({ agentType: ['dev', 'qa', 'Explore'][session % 3] }));
    bytes += main.length + subagent.length;
    calls += 2 * CALLS;
  }
  return calls;
}

/** What a replay is compared with: a script that reads each file below its argument and parses each line. */
export const PARSE_EVERY_LINE = `const fs = require('node:fs');
  for (const name of fs.readdirSync(process.argv[1], { recursive: true }).filter((name) => name.endsWith('.jsonl')))
    for (const line of fs.readFileSync(process.argv[1] + '/' + name, 'utf8').split('\\n')) if (line) JSON.parse(line);`;
