// Finds the edits in the installed folder, for the paths that were asked for.
import { SETTINGS } from '../clients/claude/facts/settings.ts';
import type { Compiled } from '../compile.ts';
import { readAgents, readSkills } from '../import/definitions.ts';
import { filesAt, openFolder, readFound, type SourceFolder } from '../import/folder.ts';
import type { FileEntry } from '../install/entry.ts';
import type { WantedFile } from '../install/files.ts';
import { needsForce } from '../install/finding.ts';
import { type Parts, partsOf, wantedDigest, wantedMeaning } from '../install/meaning.ts';
import type { OwnedFile } from '../install/record.ts';
import type { DriftScan } from '../install/scan.ts';
import { type Definition, kindAt } from '../model/definitions.ts';
import { NOTICE_START, type OutputFile } from '../output/file.ts';
import { unique } from '../util/data.ts';
import { toBytes } from '../util/decode.ts';
import { sha256 } from '../util/digest.ts';
import { shellWord } from '../util/escape.ts';
import { parentsOf } from '../util/paths.ts';
import { isExecutable, realPath } from '../util/system.ts';
import { addedDefinition } from './add.ts';
import { recoveredParts } from './applied.ts';
import { conflict, generated, type Outcome, type Refusal, unsupported } from './change.ts';
import { addedCopy, deletedCopy, editedCopy, skillFolders, sourceOf } from './copies.ts';
import { definitionOutcomes } from './definition.ts';
import { settingsOutcomes } from './settings.ts';

export interface Request {
  compiled: Compiled;
  scan: DriftScan;
  /** Files or folders in the Claude folder. With none, every edit is wanted. */
  paths: readonly string[];
}

/** A file that is installed, and differs from both the policy's and the one that was last applied. */
export interface EditedFile {
  path: string;
  found: FileEntry;
  /** For an agent or a skill, as it was last applied. */
  parts?: Parts;
}

export interface Edits {
  outcomes: Outcome[];
  files: EditedFile[];
  /** How many entries of the user's are in the policy's lists of settings. */
  ownEntries: number;
}

function isNamed({ paths }: Request, path: string): boolean {
  return [...parentsOf(path), path].some((named) => paths.includes(named));
}

function isAskedFor(request: Request, path: string): boolean {
  return request.paths.length === 0 || isNamed(request, path);
}

function isAsApplied(file: OutputFile, { sha256: hash, meaning }: OwnedFile): boolean {
  return sha256(file.content) === hash || (meaning !== undefined && meaning === wantedDigest('claude', file));
}

function missingOutcome(request: Request, file: OutputFile, record: OwnedFile): Outcome {
  const { compiled } = request;
  const { path, origin } = file;
  const source = sourceOf(compiled, file);
  if (source?.isInFolder !== true) {
    const entry = origin === undefined ? 'its rules' : origin.slice(0, 2).join('.');
    return unsupported(path, `Was deleted here. Remove ${entry} from the policy, or let "bylaw apply" restore it.`);
  }
  if (!isAsApplied(file, record)) return conflict(path, 'The file');
  if (request.paths.includes(path)) return deletedCopy(source, path);
  return unsupported(path, `Was deleted here. To delete ${source.file} too, run "bylaw pull ${shellWord(path)}".`);
}

function neverApplied(path: string): Refusal {
  const message = "Was not written by bylaw, and differs from the policy's. To take this version, name its path.";
  return { path, reason: 'conflict', message };
}

interface InstalledFile {
  file: OutputFile;
  found: FileEntry;
  record?: OwnedFile;
  /** Absent for a copy. */
  definition?: Definition;
}

interface FileEdits {
  outcomes: Outcome[];
  edited?: EditedFile;
}

function editedFile(request: Request, { file, found, record, definition }: InstalledFile): FileEdits {
  const { compiled } = request;
  const { path, origin } = file;
  const source = sourceOf(compiled, file);
  if (definition === undefined && source === undefined)
    return { outcomes: [generated(compiled, path, 'This file', origin ? [origin] : [])] };
  if (record === undefined && found.bytes.includes(NOTICE_START)) {
    const message = 'bylaw generated it, but has no record that shows what was edited. Copy the edit by hand.';
    return { outcomes: [unsupported(path, message)] };
  }
  if (record === undefined && !isNamed(request, path)) return { outcomes: [neverApplied(path)] };

  const isUnchanged = record === undefined || isAsApplied(file, record);
  if (source !== undefined && isUnchanged) {
    const change = editedCopy(source, { path, bytes: found.bytes, executable: isExecutable(found) });
    return { outcomes: [change], edited: { path, found } };
  }
  if (definition === undefined) return { outcomes: [conflict(path, 'The file')] };
  const parts =
    record?.parts ??
    (isUnchanged
      ? partsOf(wantedMeaning('claude', file))
      : recoveredParts(record, file, found.bytes, definition.prompt));
  if (parts === undefined) {
    const message = `Differs from the policy's, and the record of bylaw 0.1.0 does not show which differences are edits. Copy them by hand.`;
    return { outcomes: [{ path, reason: 'conflict', message }] };
  }
  const bytes = { wanted: toBytes(file.content), found: found.bytes };
  return { outcomes: definitionOutcomes(compiled, definition, bytes, parts), edited: { path, found, parts } };
}

function editsOf(request: Request, { file, found, finding }: WantedFile, definition?: Definition): FileEdits {
  const [record] = request.scan.owned.get(file.path) ?? [];
  if (finding === undefined || !isAskedFor(request, file.path)) return { outcomes: [] };
  if (finding.isFatal) return { outcomes: [unsupported(file.path, finding.message ?? '')] };
  if (found.kind !== 'file') return { outcomes: record ? [missingOutcome(request, file, record)] : [] };
  return needsForce(finding) ? editedFile(request, { file, found, record, definition }) : { outcomes: [] };
}

function addedDefinitions(request: Request, folder: SourceFolder, isNew: (path: string) => boolean): Outcome[] {
  const read = [readAgents(folder), readSkills(folder, false)];
  const definitions = read.flatMap((result) => result.definitions);
  const isWanted = (path: string): boolean => isNew(path) && isNamed(request, path);
  const loaded = new Set(definitions.map(({ file }) => file.path));
  const notLoaded = folder.notes.diagnostics.filter(({ file }) => isWanted(file) && kindAt(file) && !loaded.has(file));
  return [
    ...definitions.filter(({ file }) => isWanted(file.path)).map((one) => addedDefinition(request.compiled, one)),
    ...notLoaded.map(({ file, line, message }) => unsupported(file, `Line ${line}: ${message}`)),
  ];
}

/** What vim, Emacs, patch, git and `sed -i.bak` leave beside a file that they change. */
const EDITOR_FILE = /(~|\.(sw[nop]|bak|orig|rej|tmp))$|(^|\/)(\.#[^/]*|#[^/]*#)$/;

/** A skill's new files are always pulled. Anything else that the policy lacks must be named. */
function additions(request: Request): Outcome[] {
  const { compiled, scan, paths } = request;
  const open = (): SourceFolder => openFolder(realPath(scan.target.dir), [], { diagnostics: [], leftOut: [] });
  const known = new Set([SETTINGS, ...scan.files.map(({ file }) => file.path), ...scan.owned.keys()]);
  const isNew = (path: string): boolean => !known.has(path);
  const outcomes = paths.some((path) => /^(agents|skills)(\/|$)/.test(path))
    ? addedDefinitions(request, open(), isNew)
    : [];

  const folder = open();
  const skills = skillFolders(compiled);
  const places =
    paths.length > 0 ? unique(paths) : [...skills.keys()].filter((path) => scan.owned.has(`${path}/SKILL.md`));
  const added = new Set(outcomes.map(({ path }) => path));
  const found = places
    .flatMap((path) => filesAt(folder, path))
    .filter(({ path }) => isNew(path) && !added.has(path) && (paths.includes(path) || !EDITOR_FILE.test(path)));
  for (const file of readFound(folder, found)) {
    const change = addedCopy(compiled, skills, file);
    if (change !== undefined && toBytes(file.bytes).includes(NOTICE_START))
      outcomes.push(unsupported(file.path, 'Is a copy of a generated file. Delete it, or its "Generated by" line.'));
    else if (change !== undefined) outcomes.push(change);
    else if (paths.includes(file.path))
      outcomes.push(
        unsupported(file.path, 'Is no agent or skill, and in no folder that the policy copies. List it under "files".'),
      );
  }
  for (const { path, reason } of folder.notes.leftOut.filter((one) => paths.includes(one.path)))
    outcomes.push(unsupported(path, `Is left out: ${reason}.`));
  return outcomes;
}

export function findEdits(request: Request): Edits {
  const { compiled, scan } = request;
  const definitions = new Map(compiled.definitions.filter(({ isCopy }) => !isCopy).map((one) => [one.file, one]));
  const files = scan.files.map((wanted) => editsOf(request, wanted, definitions.get(wanted.file.path)));
  const dropped = scan.orphans
    .filter(({ finding }) => needsForce(finding) && isAskedFor(request, finding.path))
    .map(({ finding }) => conflict(finding.path, 'The file'));
  const settings = isAskedFor(request, SETTINGS)
    ? settingsOutcomes(compiled, scan, isNamed(request, SETTINGS))
    : { outcomes: [], ownEntries: 0 };
  return {
    outcomes: [...files.flatMap(({ outcomes }) => outcomes), ...dropped, ...additions(request), ...settings.outcomes],
    files: files.flatMap(({ edited }) => edited ?? []),
    ownEntries: settings.ownEntries,
  };
}
