// A forge on loopback, written from the API documentation of GitHub and Forgejo. Neither was run to check it.
import { onTestFinished } from 'vitest';
import { serveOnLoopback } from '../../src/verify/harness/loopback.ts';
import { STATUSES } from './hooks.ts';

export const TOKEN = 'stand-in-token-0123';
export const APP = { owner: 'acme', repo: 'app' };

type Answer = [status: number, body?: unknown, headers?: object];

/**
 * Holds acme/app, with issue 42 and pull request 7. `intercept` may answer in its place, or return `hang` or `drop`.
 * Call it inside a test; a concurrent one passes its own `finished`.
 */
export async function standIn(kind: 'github' | 'forgejo', options = {}) {
  const { subPath = '', known = [...STATUSES, 'type:bug'], attached = ['type:bug', 'status:in-progress'] } = options;
  const { intercept = () => undefined, finished = onTestFinished } = options;
  const isGitHub = kind === 'github';
  const root = `${subPath}${isGitHub ? '/api/v3' : '/api/v1'}/repos/acme/app`;
  const state = { attached: [...attached], comments: [], requests: [] };
  const find = (name) =>
    known.find((label) => (isGitHub ? label.toLowerCase() === name.toLowerCase() : label === name));
  const listed = (query = new URLSearchParams()) => {
    const labels = state.attached.map((name) => ({ id: known.indexOf(name) + 1, name }));
    const size = isGitHub ? Math.min(100, Number(query.get('per_page') ?? 30)) : labels.length;
    return labels.slice((Number(query.get('page') ?? 1) - 1) * size).slice(0, size);
  };

  function remove(key: string): Answer {
    const name = find(key) ?? (isGitHub ? undefined : known[Number(key) - 1]);
    if (isGitHub && !state.attached.includes(name)) return [404, { message: 'Label does not exist' }];
    if (name === undefined) return [422, { message: 'label does not exist' }];
    state.attached = state.attached.filter((label) => label !== name);
    return isGitHub ? [200, listed()] : [204];
  }

  function route(action: string, query: URLSearchParams, body): Answer {
    if (action.startsWith('DELETE /issues/42/labels/')) return remove(decodeURIComponent(action.split('/')[4]));
    switch (action) {
      case 'GET /pulls/7': {
        const head = { ref: '42-fix-login', label: isGitHub ? 'acme:42-fix-login' : '42-fix-login' };
        return [200, { number: 7, head, body: null, html_url: `${server.url}/acme/app/pull/7` }];
      }
      case 'GET /issues/42':
        return [
          200,
          { number: 42, html_url: `${server.url}/acme/app/issues/42`, ...(!isGitHub && { pull_request: null }) },
        ];
      case 'GET /issues/42/labels':
        return [200, listed(query)];
      case 'POST /issues/42/labels':
        state.attached = [...new Set([...state.attached, ...body.labels.flatMap((name) => find(name) ?? [])])];
        return [200, listed()];
      case 'POST /issues/42/comments':
        if (isGitHub && body.body.length > 65_536) return [422, { message: 'Body is too long' }];
        state.comments.push(body.body);
        return [201, { id: 1 }];
      default:
        return [404, { message: 'Not Found' }];
    }
  }

  const server = await serveOnLoopback(async ({ method, url, headers }, text, response) => {
    const [path, query] = url.split('?');
    const action = `${method} ${path.startsWith(root) ? path.slice(root.length) : `outside ${path}`}`;
    state.requests.push(action);
    const serve = (): Answer => {
      if (isGitHub && !headers['user-agent']) return [403, { message: 'A User-Agent header is required' }];
      if (headers.authorization !== `${isGitHub ? 'Bearer' : 'token'} ${TOKEN}`)
        return [401, { message: 'Bad credentials' }];
      return route(action, new URLSearchParams(query), text && JSON.parse(text));
    };
    const answer = (await intercept(action, serve)) ?? serve();
    if (answer === 'drop') response.destroy();
    else if (answer !== 'hang') {
      const [status, body, extra] = answer;
      response.writeHead(status, extra).end(typeof body === 'string' ? body : JSON.stringify(body));
    }
  });
  finished(() => server.close());
  const env = { FORGEJO_URL: server.url + subPath, FORGEJO_TOKEN: TOKEN };
  return Object.assign(state, { url: server.url, env, close: server.close });
}
