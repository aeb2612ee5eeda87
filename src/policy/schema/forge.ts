import { mapping } from './parts.ts';

export const forgeSchema = mapping({});
