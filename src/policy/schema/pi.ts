import { mapping } from './parts.ts';

export const piAgentSchema = mapping({});
