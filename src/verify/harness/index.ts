// Drives the real Claude Code client against a scripted model and stub MCP servers, all on loopback.
export { isLoopbackOnly } from './loopback.ts';
export { type McpCall, type StubReply, type StubServers, type StubTool, startMcpStubs } from './mcp-stub.ts';
export { call, type RecordedCall, type Step, spawnAgent, type Thread, type ToolCall } from './mock-model.ts';
export { type ClaudeExit, type ClaudeOptions, runClaude } from './run-claude.ts';
export { type PermissionRequest, runScenario, type Scenario, type ScenarioRun, type User } from './run-scenario.ts';
