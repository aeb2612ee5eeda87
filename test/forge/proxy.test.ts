import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { expectDone, expectError, installHooks, payloadFor, runHook } from './hooks.ts';
import { APP, standIn, TOKEN } from './stand-in.ts';

const hooks = installHooks();
const submit = (env) => runHook(hooks, 'pr', payloadFor('pr', { ...APP, pr_number: 7 }), env);

/** Passes each plain request on to `forge`, and answers each CONNECT with `tunnelReply`, if there is one. */
async function startProxy(forge, tunnelReply = '') {
  const seen = [];
  const server = createServer((incoming, response) => {
    const { method, url, headers } = incoming;
    seen.push({ url, headers });
    const onward = request(forge.url + new URL(url).pathname, { method, headers }, (reply) =>
      reply.pipe(response.writeHead(reply.statusCode)),
    );
    incoming.pipe(onward);
  });
  server.on('connect', ({ url, headers }, socket) => {
    seen.push({ url, headers });
    socket.on('error', () => {});
    if (tunnelReply) socket.end(`HTTP/1.1 ${tunnelReply}\r\n\r\n`);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return { seen, url: `http://me:s3cret@127.0.0.1:${server.address().port}` };
}

test('HTTP_PROXY is used for an http:// forge, unless NO_PROXY lists it', async () => {
  const forge = await standIn('forgejo');
  const { seen, url } = await startProxy(forge);
  expectDone(await submit({ ...forge.env, HTTP_PROXY: url, NO_PROXY: 'example.com, 127.0.0.1' }));
  expectDone(await submit({ ...forge.env, HTTPS_PROXY: url, ALL_PROXY: 'socks5://127.0.0.1:1' }));
  expect(seen).toEqual([]);
  expectDone(await submit({ ...forge.env, http_proxy: url }));
  expect(seen[0].url).toBe(`${forge.url}/api/v1/repos/acme/app/pulls/7`);
  expect(seen[0].headers['proxy-authorization']).toBe(`Basic ${btoa('me:s3cret')}`);
});

test.each([
  ['407 Proxy Authentication Required', 'A proxy wants credentials'],
  ['', 'timed out'],
])('HTTPS_PROXY is asked for a tunnel, never sees the token, and is named when it answers %j', async (reply, words) => {
  const forge = await standIn('forgejo');
  const { seen, url } = await startProxy(forge, reply);
  const report = await submit({ ...forge.env, FORGEJO_URL: forge.url.replace('http', 'https'), HTTPS_PROXY: url });
  expectError(report, new RegExp(`${words}.*proxy at 127.0.0.1.*NO_PROXY`));
  expect(seen[0].url).toBe(new URL(forge.url).host);
  expect(JSON.stringify(seen)).not.toContain(TOKEN);
  expect(report.model).not.toContain('s3cret');
});
