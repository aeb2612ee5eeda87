export const FORGE_CODES = {};
