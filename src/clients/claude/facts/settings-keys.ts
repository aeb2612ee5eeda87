// The top-level settings of Claude Code 2.1.358, but for `hooks`. Their shapes were tried on that client.
// A bad value drops the whole file unless its shape is `skipped`. Rarely used inner fields are left unchecked.
import { isObject } from '../../../util/data.ts';
import { permissions } from './settings-permissions.ts';
import {
  anything,
  each,
  either,
  fields,
  filledText,
  flag,
  listOf,
  mapOf,
  nullable,
  number,
  numberWhere,
  oneOf,
  type Shape,
  satisfying,
  skipped,
  text,
  texts,
  wholeFrom,
} from './settings-shape.ts';

const object = mapOf(anything);
const list = listOf(anything);
const command = { type: oneOf('command'), command: text };

const SIMPLE: Record<string, Shape> = {
  ...each(
    text,
    `
    $schema advisorModel agent apiKeyHelper attributionProject autoMemoryDirectory awsAuthRefresh
    awsCredentialExport claudeMd customHeadersHelper downloadsMirrorUrl gcpAuthRefresh language minimumVersion model
    otelHeadersHelper outputStyle plansDirectory pluginTrustMessage prUrlTemplate processWrapper proxyAuthHelper
    requiredMaximumVersion requiredMinimumVersion timeZone`,
  ),
  ...each(
    flag,
    `
    agentPushNotifEnabled allowAllClaudeAiMcps allowClaudeInChromeWithManagedMcp
    allowNestedModelAccessUnderForceLogin alwaysThinkingEnabled autoCompactEnabled autoDreamEnabled
    autoMemoryEnabled autoScrollEnabled axScreenReader bashEditDiffEnabled disableAllHooks disableReplyCheck
    emojiCompletionEnabled fastMode forceRemoteSettingsRefresh idleCompaction includeCoAuthoredBy
    includeGitInstructions inputNeededNotifEnabled precomputeCompactionEnabled prefersReducedMotion
    promptSuggestionEnabled respectGitignore respondToBashCommands showClearContextOnPlanAccept
    showMessageTimestamps showThinkingSummaries showTurnDuration spinnerTipsEnabled switchModelsOnFlag
    syntaxHighlightingDisabled terminalProgressBarEnabled terminalTitleFromRename todoFeatureEnabled verbose
    voiceEnabled wheelScrollAccelerationEnabled workflowKeywordTriggerEnabled wslInheritsWindowsSettings`,
  ),
  ...each(
    nullable(flag),
    `
    allowManagedHooksOnly allowManagedMcpServersOnly allowManagedPermissionRulesOnly autoContinueAtUsageLimit
    autoUploadSessions channelsEnabled disableAgentView disableArtifact disableBundledSkills
    disableClaudeAiConnectors disableCommandPluginSources disableDirectMcpSkills disableMcpEvents
    disableRemoteControl disableSideloadFlags disableSkillShellExecution disableWindowsBashCommandSplit
    disableWorkflows enableAllProjectMcpServers enableArtifact enableWorkflows enforceAvailableModels
    fastModePerSessionOptIn fileCheckpointingEnabled isolatePeerMachines remoteControlAtStartup
    skipAutoPermissionPrompt skipDangerousModePermissionPrompt skipWebFetchPreflight syncClaudeAiPlugins
    syncClaudeAiSkills useAutoModeDuringPlan`,
  ),
  ...each(
    texts,
    `
    allowedHttpHookUrls availableModels claudeMdExcludes companyAnnouncements
    fallbackModel httpHookAllowedEnvVars pluginSuggestionMarketplaces`,
  ),
  ...each(either('a list of names', texts, filledText), 'disabledMcpjsonServers enabledMcpjsonServers'),
  timeFormat: text,
  awaySummaryEnabled: flag,
  ...each(wholeFrom(1), 'cleanupPeriodDays skillListingMaxDescChars'),
  desktopSessionCleanupPeriodDays: wholeFrom(0),
  feedbackSurveyRate: numberWhere('a number from 0 to 1', (rate) => rate >= 0 && rate <= 1),
  skillListingBudgetFraction: numberWhere('a number above 0, and at most 1', (share) => share > 0 && share <= 1),
  disableAutoMode: nullable(oneOf('disable')),
  disableDeepLinkRegistration: nullable(either('"disable"', oneOf('disable'), flag)),
  autoUpdatesChannel: oneOf('latest', 'stable', 'rc'),
  daemonColdStart: oneOf('transient', 'ask'),
  defaultShell: oneOf('bash', 'powershell'),
  defaultView: oneOf('chat', 'transcript'),
  feedbackDrafts: nullable(oneOf('notify', 'quiet', 'off')),
  ...each(oneOf('first-wins', 'merge'), 'managedSourcesBehavior parentSettingsBehavior'),
  tui: oneOf('default', 'fullscreen'),
  workflowSizeGuideline: oneOf('unrestricted', 'small', 'medium', 'large'),
};

const sandbox = fields({
  ...each(
    flag,
    `
    allowAppleEvents allowManagedExcludedCommandsOnly allowNestedUserNamespaces allowNewRepositories
    allowUnsandboxedCommands autoAllowBashIfSandboxed enabled enableWeakerNestedSandbox enableWeakerNetworkIsolation
    failIfUnavailable`,
  ),
  credentials: object,
  excludedCommands: texts,
  filesystem: fields({
    ...each(flag, 'allowManagedReadPathsOnly disabled'),
    ...each(texts, 'allowRead allowWrite denyRead denyWrite'),
    deny: listOf(either('a path, or an object with a path', text, fields({}, { path: anything }))),
  }),
  ignoreViolations: mapOf(texts),
  network: fields({
    ...each(flag, 'allowAllUnixSockets allowLocalBinding allowManagedDomainsOnly strictAllowlist'),
    ...each(texts, 'allowedDomains allowMachLookup allowUnixSockets deniedDomains trustGitOverSsh'),
    ...each(number, 'httpProxyPort socksProxyPort'),
    allowLocalPorts: listOf(wholeFrom(1)),
    tlsTerminate: object,
  }),
  ripgrep: fields({ args: texts }, { command: text }),
});

const attribution = fields({ commit: text, pr: text, sessionUrl: flag });
const flagOrObject = satisfying('true, false or an object', (value) => typeof value === 'boolean');

const NESTED: Record<string, Shape> = {
  permissions,
  sandbox,
  // The client turns any value into text.
  env: object,
  allowedChannelPlugins: listOf(fields({}, { marketplace: text, plugin: text })),
  attribution: (value, path) => (isObject(value) ? attribution : flagOrObject)(value, path),
  autoMode: fields({ ...each(texts, 'allow soft_deny hard_deny environment'), classifyAllShell: flag }),
  enabledPlugins: mapOf(either('true, false or a list of versions', flag, texts)),
  fileSuggestion: fields({}, command),
  forceLoginOrgUUID: either('a string or a list of strings', text, texts),
  ...each(
    nullable(listOf(fields({}, { source: text }))),
    'allowedMarketplaces blockedMarketplaces strictKnownMarketplaces',
  ),
  modelOverrides: mapOf(text),
  pluginConfigs: mapOf(object),
  remote: fields({ defaultEnvironmentId: text }),
  skillOverrides: mapOf(oneOf('on', 'name-only', 'user-invocable-only', 'off')),
  spinnerVerbs: fields({}, { mode: oneOf('append', 'replace'), verbs: texts }),
  sshConfigs: listOf(
    fields({ ...each(text, 'sshIdentityFile startDirectory'), sshPort: number }, each(text, 'id name sshHost')),
  ),
  statusLine: fields({ padding: number, hideVimModeIndicator: flag, refreshInterval: skipped(number) }, command),
  voice: fields({ enabled: flag, autoSubmit: flag, mode: oneOf('hold', 'tap') }),
  worktree: fields({
    ...each(texts, 'sparsePaths symlinkDirectories'),
    baseRef: oneOf('fresh', 'head'),
    bgIsolation: skipped(oneOf('worktree', 'none')),
    location: skipped(text),
  }),
};

const FORGIVEN: Record<string, Shape> = {
  ...each(text, 'desktopMcpServersListScope forceLoginGatewayUrl preferredNotifChannel theme'),
  ...each(texts, 'allowedProviders appendPlugins deniedModels gatewayInternalNetworks prependPlugins'),
  ...each(list, 'allowedMcpServers deniedMcpServers footerLinksRegexes sshHostCommands'),
  ...each(
    object,
    `
    additionalMarketplaces attributionProjectPolicy extraKnownMarketplaces modelPicker modelPricing modelSettings
    pluginRedirects policyHelper remoteControl spellcheck spinnerTipsOverride vimInsertModeRemaps`,
  ),
  ...each(anything, 'inferenceIdpOidc managedMcpServers strictPluginOnlyCustomization'),
  ...each(wholeFrom(1), 'autoCompactWindow bashOutputMaxChars maxProseWidth taskOutputMaxChars'),
  ...each(oneOf('60s', '5m', '10m', 'never'), 'askUserQuestionTimeout dialogExpiry'),
  ...each(oneOf('5m', '1h'), 'promptCacheTtl subagentPromptCacheTtl'),
  ...each(oneOf('low', 'medium', 'high', 'xhigh'), 'effortLevel lockedEffortLevel'),
  availableModelsMatch: oneOf('prefix', 'exact'),
  crossSessionInbound: oneOf('accept', 'hold', 'refuse'),
  editorMode: oneOf('normal', 'vim'),
  forceLoginMethod: oneOf('claudeai', 'console', 'gateway'),
  keybindingFlavor: oneOf('classic', 'readline'),
  maxEffortLevel: oneOf('low', 'medium', 'high', 'xhigh', 'max'),
  subagentStatusLine: fields({}, command),
  teammateMode: oneOf('auto', 'tmux', 'iterm2', 'in-process'),
  ultracode: flag,
  viewMode: oneOf('default', 'verbose', 'focus'),
};

export const SETTINGS: Record<string, Shape> = {
  ...SIMPLE,
  ...NESTED,
  ...Object.fromEntries(Object.entries(FORGIVEN).map(([key, shape]) => [key, skipped(shape)])),
};
