export const IMPORT_CODES = {};
