// Changes to settings, from `settings`, `extra` or a copied file. A key that is not listed here is a widening.
import type { PermissionMode } from '../../clients/claude/facts/agents.ts';
import { fatalSettingsProblems, SETTINGS } from '../../clients/claude/facts/settings.ts';
import type { Model } from '../../model/model.ts';
import { each, getOwn, isObject, type JsonObject, parseJson, unique } from '../../util/data.ts';
import { decodeUtf8 } from '../../util/decode.ts';
import {
  allowlist,
  type Change,
  type Compare,
  changeOf,
  denyList,
  fieldChanges,
  grantList,
  harmless,
  harmlessWord,
  isSame,
  isWidening,
  keysOfBoth,
  looseIfTrue,
  nested,
  scale,
  strictIfFalse,
  strictIfTrue,
  subjectOf,
  unclassified,
  without,
} from './change.ts';
import { at } from './place.ts';

const MODES: (PermissionMode | undefined)[][] = [
  ['plan'],
  ['dontAsk'],
  ['default', 'manual'],
  [undefined],
  ['acceptEdits'],
  ['auto'],
  ['bypassPermissions'],
];

export const permissionMode = scale(...MODES);

const strictIfDisabled = scale(['disable'], [undefined]);

const permissionFields = nested(
  {
    ...each(grantList, 'allow additionalDirectories blockReadsExemptPaths'),
    ...each(denyList, 'deny ask'),
    ...each(strictIfDisabled, 'disableBypassPermissionsMode disableAutoMode'),
    ...each(
      strictIfTrue,
      'blockReadsOutsideWorkingDirectories blockWritesOutsideWorkingDirectories denyInsteadOfPrompting',
    ),
    defaultMode: permissionMode,
  },
  'permissions',
);

/** A rule that moves from `ask` to `deny` is not lost. */
const permissions: Compare = (field) => {
  const { before, after } = field;
  if (!isObject(before) || !isObject(after)) return permissionFields(field);
  const { ask } = before;
  const denied = new Set([after.deny].flat());
  const stillAsked = Array.isArray(ask) ? ask.filter((rule) => !denied.has(rule)) : ask;
  return permissionFields({ ...field, before: { ...before, ask: stillAsked } });
};

const sandboxFields = nested(
  {
    ...each(strictIfTrue, 'enabled failIfUnavailable'),
    ...each(strictIfFalse, 'allowUnsandboxedCommands autoAllowBashIfSandboxed'),
    ...each(looseIfTrue, 'enableWeakerNestedSandbox enableWeakerNetworkIsolation'),
    excludedCommands: grantList,
    filesystem: nested({ ...each(grantList, 'allowRead allowWrite'), ...each(denyList, 'deny denyRead denyWrite') }),
    network: nested({
      ...each(grantList, 'allowedDomains allowUnixSockets allowMachLookup allowLocalPorts'),
      ...each(looseIfTrue, 'allowAllUnixSockets allowLocalBinding'),
      deniedDomains: denyList,
      strictAllowlist: strictIfTrue,
    }),
  },
  'sandbox',
);

/** A sandbox that this policy turns on, with whatever exceptions, is stricter than none. */
const sandbox: Compare = (field) => {
  const { before, after } = field;
  const isNew = before === undefined && isObject(after) && after.enabled === true;
  const changes = sandboxFields(field);
  return isNew ? changes.map((item) => (isWidening(item) ? { ...item, direction: 'other' } : item)) : changes;
};

const CREDENTIAL = /(^|_)(TOKEN|SECRET|PASSWORD|KEY)$/;
const MODEL_VARIABLE =
  /^(ANTHROPIC_(\w+_)?MODEL|CLAUDE_CODE_SUBAGENT_MODEL|MAX_THINKING_TOKENS|CLAUDE_CODE_MAX_OUTPUT_TOKENS)$/;

/** A variable can switch hooks off, as CLAUDE_CODE_SIMPLE does, or change which program a hook runs, as PATH does. */
const env: Compare = (field) => {
  const { before = {}, after = {} } = field;
  if (!isObject(before) || !isObject(after)) return unclassified(field);
  const isRotated = (name: string): boolean =>
    CREDENTIAL.test(name) && Boolean(getOwn(before, name) && getOwn(after, name));
  const names = keysOfBoth(before, after).filter(
    (name) => !isSame(getOwn(before, name), getOwn(after, name)) && !isRotated(name) && !MODEL_VARIABLE.test(name),
  );
  return names.length > 0
    ? changeOf('widening', names, (list) => `${subjectOf(field)} changes ${list}`)
    : harmless(field);
};

const SETTING_FIELDS: Record<string, Compare> = {
  permissions,
  sandbox,
  env,
  ...each(allowlist, 'allowedMcpServers allowedHttpHookUrls strictKnownMarketplaces'),
  ...each(grantList, 'enabledMcpjsonServers'),
  ...each(denyList, 'deniedMcpServers disabledMcpjsonServers blockedMarketplaces'),
  ...each(
    looseIfTrue,
    'disableAllHooks enableAllProjectMcpServers skipAutoPermissionPrompt skipDangerousModePermissionPrompt skipWebFetchPreflight',
  ),
  ...each(
    strictIfTrue,
    'disableSkillShellExecution disableWorkflows disableRemoteControl disableClaudeAiConnectors disableBundledSkills',
  ),
  disableAutoMode: strictIfDisabled,
  ...each(
    harmlessWord,
    `advisorModel autoUpdatesChannel cleanupPeriodDays defaultView editorMode effortLevel keybindingFlavor language
    lockedEffortLevel maxEffortLevel maxProseWidth model outputStyle preferredNotifChannel promptCacheTtl
    subagentPromptCacheTtl theme timeFormat timeZone tui viewMode`,
  ),
  ...each(
    harmless,
    `$schema agentPushNotifEnabled alwaysThinkingEnabled attribution autoCompactEnabled autoCompactWindow
    autoScrollEnabled availableModels awaySummaryEnabled axScreenReader bashEditDiffEnabled bashOutputMaxChars
    companyAnnouncements deniedModels description emojiCompletionEnabled fallbackModel fastMode feedbackSurveyRate
    footerLinksRegexes includeCoAuthoredBy includeGitInstructions inputNeededNotifEnabled modelOverrides modelPicker
    modelPricing modelSettings prefersReducedMotion promptSuggestionEnabled prUrlTemplate showClearContextOnPlanAccept
    showMessageTimestamps showThinkingSummaries showTurnDuration spellcheck spinnerTipsEnabled spinnerTipsOverride
    spinnerVerbs statusLine subagentStatusLine syntaxHighlightingDisabled taskOutputMaxChars terminalProgressBarEnabled
    terminalTitleFromRename todoFeatureEnabled verbose vimInsertModeRemaps voice voiceEnabled
    wheelScrollAccelerationEnabled`,
  ),
};

/** The files in the Claude folder that contain settings, or hooks for every caller. */
export function settingsFiles(...models: Model[]): string[] {
  const entries = models.flatMap(({ settings, hooks }) => [...settings, ...hooks.filter(({ owner }) => !owner)]);
  return unique([SETTINGS, ...entries.map(({ file }) => file)]);
}

export function settingsName(file: string): string {
  return file === SETTINGS ? 'settings' : file;
}

function valuesIn({ settings }: Model, file: string): JsonObject {
  return Object.fromEntries(settings.filter((setting) => setting.file === file).map(({ key, value }) => [key, value]));
}

/** The keys whose value makes Claude Code ignore the whole file. Under `extra` or in a copy, such a policy compiles. */
function invalidKeys(model: Model, file: string): string[] {
  const copy = model.copies.find(({ path }) => path === file);
  const values = copy ? parseJson(decodeUtf8(copy.bytes)) : model.project.policy.extra;
  if (!copy && file !== SETTINGS) return [];
  return fatalSettingsProblems(values).map(({ path }) => String(path[0] ?? 'its syntax'));
}

export function settingChanges(before: Model, after: Model): Change[] {
  return settingsFiles(before, after).flatMap((file) => {
    const settings = [...before.settings, ...after.settings].filter((setting) => setting.file === file);
    const paths = new Map(settings.map(({ key, path }) => [key, path]));
    const changes = [
      ...changeOf(
        'widening',
        without(invalidKeys(after, file), invalidKeys(before, file)),
        (list) => `Claude Code now ignores all of ${file}, with its hooks and deny rules, because of ${list}`,
      ),
      ...fieldChanges(SETTING_FIELDS, settingsName(file), valuesIn(before, file), valuesIn(after, file)),
    ];
    return changes.flatMap((found) => {
      const [key = found.item ?? '', ...keys] = found.keys ?? [];
      return at(paths.get(key) ?? (file === SETTINGS ? ['extra', key] : ['files', file]), [{ ...found, keys }]);
    });
  });
}
