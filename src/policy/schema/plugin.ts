import { mapping } from './parts.ts';

export const pluginSchema = mapping({});
