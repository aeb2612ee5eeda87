// The pinned pi CLI with its orchestrator, on the newer Node that they need, against a scripted model.
import { spawn, spawnSync } from 'node:child_process';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { call } from '../../../src/verify/harness/index.ts';
import { serveOnLoopback } from '../../../src/verify/harness/loopback.ts';
import { blocksOf, sendAnswer, textOf } from '../../../src/verify/harness/mock-model.ts';
import { assertIsolated } from '../../support/isolation.ts';
import { install, ROOT, repository, scratch, writeFiles } from '../../support/project.ts';

const MODULES = join(ROOT, 'test/pinned-clients/pi/node_modules');
const NODE = join(MODULES, '.bin/node');
const ORCHESTRATOR = join(MODULES, '@groeponline/pi-agent-orchestrator');

export const start = (type: string, prompt = 'go', more = {}) =>
  call('Agent', { subagent_type: type, description: 'test', prompt, ...more });
export const write = (path: string, content = 'x') => call('write', { path, content });
export const bash = (command: string) => call('bash', { command });

/** Each conversation follows the script of its agent, else `subagent`. A step may be a function of the results so far. */
async function scriptedModel(scripts) {
  const threads = new Map();
  const server = await serveOnLoopback((_request, text, response) => {
    const body = JSON.parse(text);
    const system = textOf(body.system);
    const agent = /^<active_agent name="(.*?)"/m.exec(system)?.[1] ?? 'main';
    const prompt = textOf(body.messages[0].content);
    const results = body.messages
      .flatMap(({ content }) => blocksOf(content))
      .filter(({ type }) => type === 'tool_result')
      .map(({ content, is_error }) => ({ text: textOf(content), isError: is_error === true }));
    const tools = body.tools?.map(({ name }) => name) ?? [];
    threads.set(`${agent}\n${prompt}`, { agent, system, prompt, tools, results });
    const next = (scripts[agent] ?? (agent === 'main' ? [] : scripts.subagent) ?? [])[results.length];
    const step = typeof next === 'function' ? next(results) : next;
    const answer = step ? { type: 'tool_use', id: `call_${results.length}`, ...step } : { type: 'text', text: 'done' };
    sendAnswer(response, body, 'message', answer);
  });
  return { ...server, threads };
}

/** Follows pi's events to the end of its turn, and gives the answers in order. */
function converse(child, answers: boolean[] = []) {
  const seen = { questions: [], ended: false };
  createInterface(child.stdout).on('line', (line) => {
    const { type, method, id, message } = JSON.parse(line);
    if (type === 'extension_ui_request' && method === 'confirm') {
      const confirmed = answers[seen.questions.push(message) - 1];
      child.stdin.write(`${JSON.stringify({ type: 'extension_ui_response', id, confirmed })}\n`);
    }
    if (type !== 'agent_end') return;
    // With or without bylaw, pi does not exit once a subagent has loaded the orchestrator.
    seen.ended = true;
    child.kill('SIGKILL');
  });
  return seen;
}

/** A repository with the pi target installed in the policy's scope. Paths of `files` start with `project/` or `home/`. */
export function piProject(compiled, { files = {}, branch = '42-login', bin = '/usr/bin' } = {}) {
  const root = scratch({ 'project/src/login.ts': 'export const needle = 1;\n', ...files });
  const [home, projectDir] = [join(root, 'home'), join(root, 'project')];
  const agentDir = join(home, 'pi é');
  const piFolder = compiled.rules.scope === 'user' ? agentDir : join(projectDir, '.pi');
  install(compiled, piFolder, 'pi');
  repository(projectDir, branch);
  writeFiles(agentDir, { 'settings.json': JSON.stringify({ packages: [ORCHESTRATOR] }) });
  const env = {
    PATH: `${dirname(NODE)}:${bin}:/usr/bin:/bin`,
    HOME: home,
    TMPDIR: scratch(),
    PI_CODING_AGENT_DIR: agentDir,
    PI_OFFLINE: '1',
    ...{ GIT_AUTHOR_NAME: 'Test', GIT_COMMITTER_NAME: 'Test', EMAIL: 'test@example.invalid' },
  };

  async function run(scripts, { prompt = 'go', answers = undefined, args = [] } = {}) {
    assertIsolated();
    const model = await scriptedModel(scripts);
    const mock = { baseUrl: model.url, api: 'anthropic-messages', apiKey: 'dummy-key', models: [{ id: 'scripted' }] };
    writeFiles(agentDir, { 'models.json': JSON.stringify({ providers: { mock } }) });
    // Over RPC, pi has a UI.
    const mode = answers ? ['--mode', 'rpc'] : ['--mode', 'json', '-p', prompt];
    const child = spawn(NODE, [join(MODULES, '.bin/pi'), '--model', 'mock/scripted', '--approve', ...args, ...mode], {
      cwd: projectDir,
      env,
      timeout: 90_000,
      killSignal: 'SIGKILL',
      stdio: [answers ? 'pipe' : 'ignore', 'pipe', 'pipe'],
    });
    let stderr = '';
    child.stderr.on('data', (data) => {
      stderr += data;
    });
    const seen = converse(child, answers);
    child.stdin?.write(`${JSON.stringify({ type: 'prompt', message: prompt })}\n`);
    const status = await new Promise((resolve) => child.on('close', resolve));
    model.close();
    // A pi that never ran would pass for a guard that holds.
    if (!seen.ended || model.errors.length > 0) throw new Error(`pi ended with ${status}: ${model.errors} ${stderr}`);
    const [main, ...subagents] = model.threads.values();
    return { main, subagents, questions: seen.questions, stderr };
  }

  /** The agents as the orchestrator's own loader reads them. */
  function loadedAgents() {
    assertIsolated();
    const script = `const { loadCustomAgents } = await import(process.argv[1]);
      console.log(JSON.stringify(Object.fromEntries(await loadCustomAgents(process.cwd()))));`;
    const args = ['--input-type=module', '-e', script, join(ORCHESTRATOR, 'dist/custom-agents.js')];
    const { status, stdout, stderr } = spawnSync(NODE, args, { cwd: projectDir, env, encoding: 'utf8' });
    if (status !== 0) throw new Error(stderr);
    return JSON.parse(stdout);
  }

  return { home, agentDir, projectDir, piFolder, path: (name: string) => join(projectDir, name), run, loadedAgents };
}
