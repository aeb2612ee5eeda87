export const MAX_POLICY_BYTES = 10 * 1024 * 1024;
export const MAX_NESTING = 64;
/** How many values, and how many characters, aliases may add to the policy when they are expanded. */
export const MAX_ALIASED_VALUES = 1_000_000;
export const MAX_ALIASED_CHARACTERS = 50_000_000;
