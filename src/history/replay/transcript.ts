// Reads the calls and typed commands out of Claude Code's transcripts, in the layouts of 1.x to 2.1.358.
import { existsSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { LEAD_NAMES } from '../../clients/claude/facts/agents.ts';
import { canonicalTool } from '../../clients/claude/facts/tools.ts';
import type { Call, TypedCommand } from '../../model/event.ts';
import { getAt, isObject, type JsonObject, parseJson } from '../../util/data.ts';
import { decodeUtf8 } from '../../util/decode.ts';
import { causeOf } from '../../util/system.ts';
import { addUnreadable, readLines, type UnreadableList, whyNotObject } from '../lines.ts';
import type { TranscriptFile } from './files.ts';

/** Who made a call, as far as the transcript says. */
export type Author =
  | { kind: 'session'; agentType: string | undefined }
  | { kind: 'subagent'; agentType: string }
  /** Only the call that started it is known. Its input has just the fields that name an agent or skill. */
  | { kind: 'started'; by: Pick<Call, 'tool' | 'input'> }
  | { kind: 'unknown' };

export interface Recorded {
  id: string;
  session: string;
  /** In milliseconds since the epoch. NaN if the record has none. */
  time: number;
  cwd: string | undefined;
  /** Where the session was started. */
  projectDir: string | undefined;
  author: Author;
  event: Pick<Call, 'kind' | 'tool' | 'input'> | Pick<TypedCommand, 'kind' | 'name' | 'args'>;
}

/** What one file says that a later one needs. */
interface Links {
  /** By the id of an Agent or Skill call. */
  byCall: Map<string, Author>;
  byAgentId: Map<string, Author>;
  projectDirs: Map<string, string>;
}

/** What is known part of the way through one file. */
interface Reading extends Links {
  file: TranscriptFile;
  /** Of the file's own calls. */
  author: Author;
  /** For subagents that 1.x wrote into the session's file: by the prompt that starts one, and by each record's uuid. */
  byPrompt: Map<string, Author>;
  byRecord: Map<string, Author>;
}

const UNKNOWN: Author = { kind: 'unknown' };

/** The end of `"tool_use"`. */
const CALL_MARK = Buffer.from('_use"');
const AGENT_MARK = Buffer.from('agentId"');

/** Claude Code writes these near the start of a record. */
const HEAD_MARKS = /"agent-setting"|"isSidechain":true|<command-name>|"content":"\//;
const HEAD_BYTES = 1024;

/** Most lines hold prompts and results, and need not be parsed. */
function mayMatter(bytes: Buffer, { agentId }: TranscriptFile): boolean {
  if (bytes.includes(CALL_MARK)) return true;
  return (
    agentId === undefined && (HEAD_MARKS.test(bytes.toString('latin1', 0, HEAD_BYTES)) || bytes.includes(AGENT_MARK))
  );
}

function textAt(data: unknown, ...path: string[]): string | undefined {
  const value = getAt(data, path);
  return typeof value === 'string' ? value : undefined;
}

function blocksOf(record: unknown): JsonObject[] {
  const content = getAt(record, ['message', 'content']);
  return Array.isArray(content) ? content.filter(isObject) : [];
}

function promptOf(record: JsonObject): string {
  return textAt(record, 'message', 'content') ?? textAt(blocksOf(record)[0], 'text') ?? '';
}

/** The one place that names the type of every subagent, however it was started. 2.1.3x and older wrote none. */
function authorInMetaFile({ path }: TranscriptFile, unreadable: UnreadableList): Author | undefined {
  const file = path.replace(/\.jsonl$/, '.meta.json');
  if (!existsSync(file)) return undefined;
  try {
    const meta = parseJson(decodeUtf8(readFileSync(file)));
    // A teammate's `agentType` is its name.
    const isTeammate = textAt(meta, 'taskKind') === 'in_process_teammate';
    const agentType = textAt(meta, isTeammate ? 'spawnedAgentType' : 'agentType');
    if (agentType !== undefined) return { kind: 'subagent', agentType };
    if (!isTeammate) addUnreadable(unreadable, { file, cause: 'it names no agent' });
  } catch (error) {
    addUnreadable(unreadable, { file, cause: causeOf(error) });
  }
  return undefined;
}

/** Who wrote a record that is not a subagent's: the session, or the teammate that runs in it. */
function sessionAuthor({ author, byAgentId }: Reading, record: JsonObject): Author {
  const [name, team] = [textAt(record, 'agentName'), textAt(record, 'teamName')];
  if (name === undefined || team === undefined || LEAD_NAMES.includes(name)) return author;
  const agentType = author.kind === 'session' ? author.agentType : undefined;
  return byAgentId.get(`${name}@${team}`) ?? (agentType === undefined ? UNKNOWN : { kind: 'subagent', agentType });
}

function authorOf(reading: Reading, record: JsonObject): Author {
  const isInSession = reading.file.agentId === undefined;
  if (record.type === 'progress') return reading.byCall.get(textAt(record, 'parentToolUseID') ?? '') ?? UNKNOWN;
  if (isInSession && record.isSidechain !== true) return sessionAuthor(reading, record);
  if (reading.author.kind === 'subagent') return reading.author;
  const agentType = textAt(record, 'attributionAgent');
  if (agentType !== undefined) return { kind: 'subagent', agentType };
  if (!isInSession) return reading.author;
  const parent = textAt(record, 'parentUuid');
  const author = parent === undefined ? reading.byPrompt.get(promptOf(record)) : reading.byRecord.get(parent);
  const uuid = textAt(record, 'uuid');
  if (author !== undefined && uuid !== undefined) reading.byRecord.set(uuid, author);
  return author ?? UNKNOWN;
}

function noteStart(reading: Reading, id: string, tool: string, input: JsonObject): void {
  if (tool !== 'Agent' && tool !== 'Skill') return;
  const author: Author = {
    kind: 'started',
    by: { tool, input: { subagent_type: input.subagent_type, skill: input.skill } },
  };
  reading.byCall.set(id, author);
  if (typeof input.prompt !== 'string') return;
  const earlier = reading.byPrompt.get(input.prompt);
  const isAmbiguous = earlier !== undefined && JSON.stringify(earlier) !== JSON.stringify(author);
  reading.byPrompt.set(input.prompt, isAmbiguous ? UNKNOWN : author);
}

function noteResult({ byCall, byAgentId }: Reading, record: JsonObject): void {
  const agentId = textAt(record, 'toolUseResult', 'agentId');
  if (agentId === undefined) return;
  const agentType = textAt(record, 'toolUseResult', 'agentType');
  const started = byCall.get(textAt(blocksOf(record)[0], 'tool_use_id') ?? '');
  const author: Author | undefined = agentType === undefined ? started : { kind: 'subagent', agentType };
  if (author !== undefined) byAgentId.set(agentId, author);
}

/** A forked skill is recorded as it was typed, and any other command in tags. */
function typedCommandIn(record: JsonObject): Recorded['event'] | undefined {
  if (record.type !== 'user' || record.isSidechain === true || record.isMeta === true) return undefined;
  const text = promptOf(record);
  const [, name, args] = /^\/([^\s/]+)(?:\s+(.*))?$/s.exec(text) ?? [];
  if (name !== undefined) return { kind: 'command', name, args };
  const tagged = text.startsWith('<command-') ? /<command-name>\/?([^<]+)</.exec(text)?.[1] : undefined;
  if (tagged === undefined) return undefined;
  return { kind: 'command', name: tagged, args: /<command-args>(.*)<\/command-args>/s.exec(text)?.[1] };
}

/** From 2.1.12 to 2.1.81, a subagent's calls are also in its parent's file, inside records of progress. */
function callBlocksIn(record: JsonObject): JsonObject[] {
  const holder = record.type === 'progress' ? getAt(record, ['data', 'message']) : record;
  if (holder === record && record.type !== 'assistant') return [];
  return blocksOf(holder).filter(({ type }) => type === 'tool_use');
}

/** Returns whether all of the record's calls could be read. */
function readRecord(reading: Reading, record: JsonObject, onEvent: (recorded: Recorded) => void): boolean {
  const { file, projectDirs } = reading;
  if (record.type === 'agent-setting' && file.agentId === undefined) {
    reading.author = { kind: 'session', agentType: textAt(record, 'agentSetting') };
  }
  noteResult(reading, record);
  const author = authorOf(reading, record);
  const session = textAt(record, 'sessionId') ?? basename(file.path, '.jsonl');
  const cwd = textAt(record, 'cwd');
  if (cwd !== undefined && !projectDirs.has(session)) projectDirs.set(session, cwd);
  const time = Date.parse(textAt(record, 'timestamp') ?? '');
  const emit = (id: string, event: Recorded['event']): void =>
    onEvent({ id, session, time, cwd, projectDir: projectDirs.get(session), author, event });

  const command = file.agentId === undefined ? typedCommandIn(record) : undefined;
  if (command !== undefined) emit(textAt(record, 'uuid') ?? String(time), command);
  let isWhole = true;
  for (const { id, name, input } of callBlocksIn(record)) {
    if (typeof id !== 'string' || typeof name !== 'string' || !isObject(input)) {
      isWhole = false;
      continue;
    }
    const tool = canonicalTool(name);
    noteStart(reading, id, tool, input);
    emit(id, { kind: 'call', tool, input });
  }
  return isWhole;
}

function looksLikeObject(bytes: Buffer): boolean {
  return bytes[0] === '{'.charCodeAt(0) && bytes[bytes.length - 1] === '}'.charCodeAt(0);
}

/** Gives a function that reads one file. Call it in the order of `findTranscripts`. A repeated call is passed on again. */
export function transcriptReader(
  unreadable: UnreadableList,
  onEvent: (recorded: Recorded) => void,
): (file: TranscriptFile) => void {
  const links: Links = { byCall: new Map(), byAgentId: new Map(), projectDirs: new Map() };
  return (file) => {
    const { path, agentId } = file;
    const author: Author =
      agentId === undefined
        ? { kind: 'session', agentType: undefined }
        : (authorInMetaFile(file, unreadable) ?? links.byAgentId.get(agentId) ?? UNKNOWN);
    const reading: Reading = { ...links, file, author, byPrompt: new Map(), byRecord: new Map() };
    try {
      readLines(path, (bytes, line) => {
        if (bytes !== undefined && looksLikeObject(bytes) && !mayMatter(bytes, file)) return;
        const record = bytes && parseJson(bytes.toString());
        if (!isObject(record)) addUnreadable(unreadable, { file: path, line, cause: whyNotObject(bytes) });
        else if (!readRecord(reading, record, onEvent))
          addUnreadable(unreadable, { file: path, line, cause: 'a call has no id, name or input' });
      });
    } catch (error) {
      addUnreadable(unreadable, { file: path, cause: causeOf(error) });
    }
  };
}
