// The top-level settings of Claude Code 2.1.358, except `hooks`, as tested on that version.
// Rarely used inner fields are left unchecked.
import * as z from 'zod/mini';
import { each, isObject } from '../../../util/data.ts';
import { PERMISSION_MODES } from './agents.ts';

type Shape = Record<string, z.ZodMiniType>;

/** A function, so that only the schemas of the keys that are present get built. */
type SchemaFor = (value: unknown) => z.ZodMiniType;

/** An object with these fields. Claude Code ignores any others. */
function fields(optional: Shape, required: Shape = {}): z.ZodMiniType {
  return z.extend(z.partial(z.object(optional)), required);
}

function oneOf(...choices: string[]): SchemaFor {
  return () => z.enum(choices);
}

function wholeFrom(min: number): z.ZodMiniType {
  const expected = `a whole number from ${min}`;
  return z.number(expected).check(z.refine((value) => Number.isSafeInteger(value) && value >= min, expected));
}

function fraction(expected: string, lowerBound: typeof z.gt): z.ZodMiniType {
  return z.number(expected).check(lowerBound(0, expected), z.lte(1, expected));
}

const text = (): z.ZodMiniType => z.string();
const texts = (): z.ZodMiniType => z.array(z.string());
const flag = (): z.ZodMiniType => z.boolean();
const list = (): z.ZodMiniType => z.array(z.unknown());
const object = (): z.ZodMiniType => z.object({});
const mapOf = (value: z.ZodMiniType): z.ZodMiniType => z.record(z.string(), value);
const command = (): Shape => ({ type: z.literal('command'), command: text() });

function permissions(): z.ZodMiniType {
  return fields({
    ...each(list(), 'allow deny ask'),
    defaultMode: z.enum(PERMISSION_MODES),
    ...each(z.literal('disable'), 'disableBypassPermissionsMode disableAutoMode'),
    ...each(
      flag(),
      `blockReadsOutsideWorkingDirectories blockWritesOutsideWorkingDirectories denyInsteadOfPrompting
      webFetchAllowRulesSkipAsk`,
    ),
    ...each(texts(), 'additionalDirectories blockReadsExemptPaths workingDirectoriesAsGiven workingDirectoriesExclude'),
  });
}

function sandbox(): z.ZodMiniType {
  const withPath = z.object({ path: z.nonoptional(z.unknown()) });
  return fields({
    ...each(
      flag(),
      `allowAppleEvents allowManagedExcludedCommandsOnly allowNestedUserNamespaces allowNewRepositories
      allowUnsandboxedCommands autoAllowBashIfSandboxed enabled enableWeakerNestedSandbox enableWeakerNetworkIsolation
      failIfUnavailable`,
    ),
    credentials: object(),
    excludedCommands: texts(),
    filesystem: fields({
      ...each(flag(), 'allowManagedReadPathsOnly disabled'),
      ...each(texts(), 'allowRead allowWrite denyRead denyWrite'),
      deny: z.array(z.union([text(), withPath], 'a path, or an object with a path')),
    }),
    ignoreViolations: mapOf(texts()),
    network: fields({
      ...each(flag(), 'allowAllUnixSockets allowLocalBinding allowManagedDomainsOnly strictAllowlist'),
      ...each(texts(), 'allowedDomains allowMachLookup allowUnixSockets deniedDomains trustGitOverSsh'),
      ...each(z.number(), 'httpProxyPort socksProxyPort'),
      allowLocalPorts: z.array(wholeFrom(1)),
      tlsTerminate: object(),
    }),
    ripgrep: fields({ args: texts() }, { command: text() }),
  });
}

/** A bad value for one of these makes Claude Code drop the whole file. */
export const STRICT_SETTINGS: Record<string, SchemaFor> = {
  ...each(
    text,
    `
    $schema advisorModel agent apiKeyHelper attributionProject autoMemoryDirectory awsAuthRefresh
    awsCredentialExport claudeMd customHeadersHelper downloadsMirrorUrl gcpAuthRefresh language minimumVersion model
    otelHeadersHelper outputStyle plansDirectory pluginTrustMessage prUrlTemplate processWrapper proxyAuthHelper
    requiredMaximumVersion requiredMinimumVersion timeFormat timeZone`,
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
  awaySummaryEnabled: flag,
  ...each(
    () => z.nullable(flag()),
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
  ...each(
    () => z.union([texts(), z.string().check(z.minLength(1, 'a list of names'))], 'a list of names'),
    'disabledMcpjsonServers enabledMcpjsonServers',
  ),
  ...each(() => wholeFrom(1), 'cleanupPeriodDays skillListingMaxDescChars'),
  desktopSessionCleanupPeriodDays: () => wholeFrom(0),
  feedbackSurveyRate: () => fraction('a number from 0 to 1', z.gte),
  skillListingBudgetFraction: () => fraction('a number above 0, and at most 1', z.gt),
  disableAutoMode: () => z.nullable(z.literal('disable')),
  disableDeepLinkRegistration: () => z.nullable(z.union([z.literal('disable'), flag()], '"disable"')),
  autoUpdatesChannel: oneOf('latest', 'stable', 'rc'),
  daemonColdStart: oneOf('transient', 'ask'),
  defaultShell: oneOf('bash', 'powershell'),
  defaultView: oneOf('chat', 'transcript'),
  feedbackDrafts: () => z.nullable(z.enum(['notify', 'quiet', 'off'])),
  ...each(oneOf('first-wins', 'merge'), 'managedSourcesBehavior parentSettingsBehavior'),
  tui: oneOf('default', 'fullscreen'),
  workflowSizeGuideline: oneOf('unrestricted', 'small', 'medium', 'large'),
  permissions,
  sandbox,
  // Claude Code turns any value in it into text.
  env: object,
  allowedChannelPlugins: () => z.array(z.object({ marketplace: text(), plugin: text() })),
  attribution: (value) =>
    isObject(value)
      ? fields({ commit: text(), pr: text(), sessionUrl: flag() })
      : z.boolean('true, false or an object'),
  autoMode: () => fields({ ...each(texts(), 'allow soft_deny hard_deny environment'), classifyAllShell: flag() }),
  enabledPlugins: () => mapOf(z.union([flag(), texts()], 'true, false or a list of versions')),
  fileSuggestion: () => z.object(command()),
  forceLoginOrgUUID: () => z.union([text(), texts()], 'a string or a list of strings'),
  ...each(
    () => z.nullable(z.array(z.object({ source: text() }))),
    'allowedMarketplaces blockedMarketplaces strictKnownMarketplaces',
  ),
  modelOverrides: () => mapOf(text()),
  pluginConfigs: () => mapOf(object()),
  remote: () => fields({ defaultEnvironmentId: text() }),
  skillOverrides: () => mapOf(z.enum(['on', 'name-only', 'user-invocable-only', 'off'])),
  spinnerVerbs: () => z.object({ mode: z.enum(['append', 'replace']), verbs: texts() }),
  sshConfigs: () =>
    z.array(
      fields(
        { ...each(text(), 'sshIdentityFile startDirectory'), sshPort: z.number() },
        each(text(), 'id name sshHost'),
      ),
    ),
  statusLine: () =>
    fields({ padding: z.number(), hideVimModeIndicator: flag(), refreshInterval: z.number() }, command()),
  voice: () => fields({ enabled: flag(), autoSubmit: flag(), mode: z.enum(['hold', 'tap']) }),
  worktree: () =>
    fields({
      ...each(texts(), 'sparsePaths symlinkDirectories'),
      baseRef: z.enum(['fresh', 'head']),
      bgIsolation: z.enum(['worktree', 'none']),
      location: text(),
    }),
};

/** The fields of strict settings for which Claude Code skips a bad value, and keeps the rest of the file. */
export const LENIENT_FIELDS = [
  'permissions.blockReadsExemptPaths',
  'permissions.workingDirectoriesAsGiven',
  'permissions.workingDirectoriesExclude',
  'statusLine.refreshInterval',
  'worktree.bgIsolation',
  'worktree.location',
];

/** Claude Code skips a bad value for one of these, and keeps the rest of the file. */
export const LENIENT_SETTINGS: Record<string, SchemaFor> = {
  ...each(text, 'desktopMcpServersListScope forceLoginGatewayUrl preferredNotifChannel theme'),
  ...each(texts, 'allowedProviders appendPlugins deniedModels gatewayInternalNetworks prependPlugins'),
  ...each(list, 'allowedMcpServers deniedMcpServers footerLinksRegexes sshHostCommands'),
  ...each(
    object,
    `
    additionalMarketplaces attributionProjectPolicy extraKnownMarketplaces modelPicker modelPricing modelSettings
    pluginRedirects policyHelper remoteControl spellcheck spinnerTipsOverride vimInsertModeRemaps`,
  ),
  ...each(z.unknown, 'inferenceIdpOidc managedMcpServers strictPluginOnlyCustomization'),
  ...each(() => wholeFrom(1), 'autoCompactWindow bashOutputMaxChars maxProseWidth taskOutputMaxChars'),
  ...each(oneOf('60s', '5m', '10m', 'never'), 'askUserQuestionTimeout dialogExpiry'),
  ...each(oneOf('5m', '1h'), 'promptCacheTtl subagentPromptCacheTtl'),
  ...each(oneOf('low', 'medium', 'high', 'xhigh'), 'effortLevel lockedEffortLevel'),
  availableModelsMatch: oneOf('prefix', 'exact'),
  crossSessionInbound: oneOf('accept', 'hold', 'refuse'),
  editorMode: oneOf('normal', 'vim'),
  forceLoginMethod: oneOf('claudeai', 'console', 'gateway'),
  keybindingFlavor: oneOf('classic', 'readline'),
  maxEffortLevel: oneOf('low', 'medium', 'high', 'xhigh', 'max'),
  subagentStatusLine: () => z.object(command()),
  teammateMode: oneOf('auto', 'tmux', 'iterm2', 'in-process'),
  ultracode: flag,
  viewMode: oneOf('default', 'verbose', 'focus'),
};
