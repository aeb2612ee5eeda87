import fc from 'fast-check';
import { expect, test } from 'vitest';
import { payloadOf, registered, runCommand } from '../clients/claude/run-guard.ts';
import { covers, judge } from '../engine/verdicts.ts';
import { compiled, compileText, install, scratch } from '../support/project.ts';

const READ = 'ReadMcpResourceTool';
const LIST = 'ListMcpResourcesTool';

test.each([
  [{ tools: ['mcp__s__delete_*'] }, 'mcp__plugin_p_s__delete_x', 'mcp__plugin_p_s__get_x'],
  [{ tools: ['mcp__s__drop'] }, 'mcp__plugin_my_kit_s__drop', 'mcp__plugin_p_docs__drop'],
  [{ tools: ['mcp__s'], except: ['mcp__s__get_*'] }, 'mcp__plugin_p_s__put', 'mcp__plugin_p_s__get_x'],
  [{ tools: ['mcp__s'], except: ['mcp__s__get_*'] }, 'mcp__plugin_p_s__drop_s__get_x', 'mcp__plugin_p_t__put_s__x'],
  [{ tools: ['mcp__s'], except: ['mcp__plugin_p_s'] }, 'mcp__plugin_q_s__put', 'mcp__plugin_p_s__put'],
  // An exception for one server is no way in for a plugin that takes its name.
  [{ tools: ['mcp__*'], except: ['mcp__s'] }, 'mcp__plugin_p_s__put', 'mcp__s__put'],
])('%j covers %s and not %s', (capability, covered, open) => {
  const isCovered = covers(capability);
  expect([isCovered(covered), isCovered(open)]).toEqual([true, false]);
});

test.each([
  [{ tools: ['mcp__do_cs'] }, [true, true, true]],
  [{ tools: ['mcp__do*'] }, [true, true, true]],
  [{ tools: ['mcp__do_cs'], except: ['mcp__do_cs__ping'] }, [true, true, true]],
  [{ tools: ['mcp__do_cs'], except: ['mcp__do_cs__get_*'] }, [false, false, false]],
  [{ tools: ['mcp__do_cs'], except: ['mcp__do_cs__list_*'] }, [true, false, false]],
  [{ tools: ['mcp__do_cs'], except: [READ] }, [false, true, true]],
  [{ tools: ['mcp__do_cs__delete_*'] }, [false, false, false]],
])('%j covers reading a resource, a folder and the list: %j', (capability, expected) => {
  const isCovered = covers(capability);
  for (const server of ['do.cs', 'plugin:kit:do.cs']) {
    expect([READ, 'ReadMcpResourceDirTool', LIST].map((tool) => isCovered(tool, { server }))).toEqual(expected);
  }
  expect(isCovered(LIST)).toBe(expected[2]);
  expect(isCovered(READ, { server: 'other' })).toBe(false);
});

test('a listed server may have __ in its name', () => {
  const servers = { a__b: { tools: ['get', 'put'] } };
  const isCovered = covers({ tools: ['mcp__a__b'], except: ['mcp__a__b__get'] }, {}, { servers });
  const tools = ['mcp__a__b__put', 'mcp__a__b__new', 'mcp__plugin_p_a__b__put', 'mcp__a__b__get', 'mcp__a__c'];
  expect(tools.map((tool) => isCovered(tool))).toEqual([true, true, true, false, false]);
  const problems = (tools, except = []) =>
    compileText({ version: 1, servers, capabilities: { rule: { tools, except } } }).diagnostics.map(({ hint }) => hint);
  expect(problems(['mcp__a__b'], ['mcp__a__b__get'])).toEqual([]);
  expect(problems(['mcp__a__b__putt'])).toEqual(['Did you mean "mcp__a__b__put"?']);
});

test('RemoteTrigger starts agents, and the newer built-in tools are known', () => {
  expect(covers({ tools: ['group:spawn'] })('RemoteTrigger')).toBe(true);
  const tools = ['ReadMcpResourceDirTool', 'WaitForMcpServers', 'SendUserFile'];
  expect(compileText({ version: 1, capabilities: { rule: { tools } } }).diagnostics).toEqual([]);
});

test('the matcher and the script stop exactly what decide stops', () => {
  const rule = fc.constantFrom(
    ...'mcp__s mcp__s__get_* mcp__s__put mcp__t_s mcp__s* mcp__* mcp__plugin_p_s'.split(' '),
  );
  const names = 'mcp__s__put mcp__plugin_p_s__put mcp__plugin_p_s__get_x mcp__plugin_p_t_s__put mcp__plugin_p_u__put';
  const calls = [
    ...names.split(' ').map((tool) => ({ tool, input: {} })),
    ...[{ server: 's' }, { server: 'plugin:p:s' }, {}].map((input) => ({ tool: LIST, input })),
  ];
  const seen = new Set();
  const agrees = (tools, except) => {
    const policy = { capabilities: { rule: { tools, except, holders: 'none' } } };
    const folder = install(compiled({ version: 1, ...policy }), scratch());
    const verdict = judge(policy);
    for (const { tool, input } of calls) {
      const isDenied = registered(folder, 'PreToolUse', tool).some(
        (command) => runCommand(command, folder, payloadOf({ tool, input })).status === 2,
      );
      expect(isDenied, tool).toBe(verdict('main', tool, input).effect === 'deny');
      seen.add(isDenied);
    }
  };
  const lists = [fc.uniqueArray(rule, { minLength: 1, maxLength: 2 }), fc.uniqueArray(rule, { maxLength: 1 })];
  fc.assert(fc.property(...lists, agrees), { seed: 1, numRuns: 12 });
  expect(seen.size).toBe(2);
});
