import { isObject } from '../../util/data.ts';
import { listWords } from '../../util/words.ts';
import type { Connection } from './connection.ts';
import { Fault, unlessAbsent } from './fault.ts';
import { notTheApi, send } from './http.ts';
import { repoPath, type Subject } from './subject.ts';

export interface Label {
  id: number;
  name: string;
}

/** GitHub pages an issue's labels, 30 at a time unless asked for more. The others never do. */
const GITHUB_PAGE = { usual: 30, largest: 100 };

function labelsPath(issue: Subject): string {
  return `${repoPath(issue)}/issues/${issue.number}/labels`;
}

/** An empty name or id would make the address that removes every label. */
function isLabel(value: unknown): value is Label {
  return isObject(value) && Number.isInteger(value.id) && typeof value.name === 'string' && value.name !== '';
}

function labelsIn(connection: Connection, json: unknown): Label[] {
  if (!Array.isArray(json) || !json.every(isLabel)) throw notTheApi(connection);
  return json;
}

async function listLabels(connection: Connection, issue: Subject, page = 1): Promise<Label[]> {
  const isPaged = connection.kind === 'github';
  const query = isPaged ? `?per_page=${GITHUB_PAGE.largest}&page=${page}` : '';
  const labels = labelsIn(connection, await send(connection, { method: 'GET', path: labelsPath(issue) + query }));
  const hasMore = isPaged && labels.length === GITHUB_PAGE.largest;
  return hasMore ? [...labels, ...(await listLabels(connection, issue, page + 1))] : labels;
}

/** A name as the forge compares it. */
function folded({ kind }: Connection, name: string): string {
  return kind === 'github' ? name.toLowerCase() : name;
}

/** Adds the label, and returns all that the issue then has. Never PUT: it loses what others add meanwhile. */
export async function addLabel(connection: Connection, issue: Subject, name: string): Promise<Label[]> {
  const reply = await send(connection, { method: 'POST', path: labelsPath(issue), body: { labels: [name] } });
  let labels = labelsIn(connection, reply);
  if (connection.kind === 'github' && labels.length >= GITHUB_PAGE.usual) labels = await listLabels(connection, issue);
  // Gitea and Forgejo answer 200 to a name that they do not know.
  if (labels.some((label) => folded(connection, label.name) === folded(connection, name))) return labels;
  throw new Fault(`${issue.owner}/${issue.repo} has no label "${name}". Create it there, spelled exactly so.`);
}

export function otherStatuses(connection: Connection, labels: Label[], prefix: string, kept: string): Label[] {
  return labels.filter(({ name }) => {
    const known = folded(connection, name);
    return known.startsWith(folded(connection, prefix)) && known !== folded(connection, kept);
  });
}

/** Removes labels, and checks that they are gone. `attached` is all that the issue has. */
export async function removeLabels(
  connection: Connection,
  issue: Subject,
  unwanted: Label[],
  attached: Label[],
): Promise<void> {
  const remove = async (labels: Label[], keyOf: (label: Label) => string | number): Promise<Label[]> => {
    if (labels.length === 0) return [];
    for (const label of labels) {
      const path = `${labelsPath(issue)}/${encodeURIComponent(keyOf(label))}`;
      await unlessAbsent(send(connection, { method: 'DELETE', path }));
    }
    return (await listLabels(connection, issue)).filter(({ id }) => labels.some((label) => label.id === id));
  };
  // Gitea takes only an id, and GitHub only a name. Forgejo tries the name first, so a label called "5" hides id 5.
  const { kind } = connection;
  const needsName = ({ id }: Label): boolean =>
    kind === 'github' || (kind === 'forgejo' && attached.some(({ name }) => name === String(id)));
  let left = await remove(unwanted, (label) => (needsName(label) ? label.name : label.id));
  if (kind === 'forgejo') left = await remove(left, ({ name }) => name);
  if (left.length === 0) return;
  const names = listWords(left.map(({ name }) => `"${name}"`));
  throw new Fault(`The forge was asked to remove ${names}, and did not. Check that the policy's "kind" is right.`);
}
