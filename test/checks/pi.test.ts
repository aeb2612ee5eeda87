import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { serveOnLoopback } from '../../src/verify/harness/loopback.ts';
import { bash, piProject, write } from '../clients/pi/run-pi.ts';
import { describeClient } from '../support/client.ts';
import { compiled, git } from '../support/project.ts';

describeClient('checks before a call, on pi', () => {
  test('command and git are judged', async () => {
    const checks = {
      name: { tools: ['Write'], command: 'test "${BYLAW_FILE##*.}" != lock' },
      saved: { tools: ['Bash(git switch *)'], git: 'clean' },
    };
    const project = piProject(compiled({ version: 1, targets: ['pi'], checks }));
    const { main } = await project.run({
      main: [bash('git switch -c a'), write('a.lock'), write('a.txt'), bash('git switch -c b')],
    });
    expect(main.results.map(({ isError }) => isError)).toEqual([false, true, false, true]);
    expect(main.results[3].text).toContain('"?? a.txt"');
    expect(['a.lock', 'a.txt'].map((name) => existsSync(project.path(name)))).toEqual([false, true]);
  });

  test("the forge is asked from inside pi's process", async () => {
    const server = await serveOnLoopback(({ url }, _body, response) => {
      const issue = { number: Number(url.split('/').at(-1)), state: url.endsWith('/42') ? 'open' : 'closed' };
      response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(issue));
    });
    // pi gets a cleared environment, so one of its few variables stands for the token.
    const forge = { kind: 'gitea', url: server.url, tokenEnv: 'PI_OFFLINE' };
    const checks = { issue: { tools: ['Write'], issue: 'open' } };
    const project = piProject(compiled({ version: 1, targets: ['pi'], forge, checks }));
    git(project.projectDir, 'remote', 'add', 'origin', `${server.url}/team/app.git`);
    const { main } = await project.run({ main: [write('42.txt'), bash('git switch -c 7-old'), write('7.txt')] });
    server.close();
    expect(main.results[2].text).toContain('#7 is closed');
    expect(['42.txt', '7.txt'].map((name) => existsSync(project.path(name)))).toEqual([true, false]);
  });
});
