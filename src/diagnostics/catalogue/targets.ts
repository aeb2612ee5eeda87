export const TARGET_CODES = {};
