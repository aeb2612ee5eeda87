import * as z from 'zod/mini';
import { anyMapping, filledString, mapping, optional, required, strings } from './parts.ts';

const address = z.string().check(z.refine((text) => URL.canParse(text), 'must be a URL, such as https://example.com'));

const author = mapping({
  name: required(filledString, 'A person or a team.'),
  email: optional(filledString, 'Where to write.'),
  url: optional(address, 'A website.'),
});

/** Only fields that describe the plugin. The others move or add parts, and a fault in one unloads the guards. */
export const pluginSchema = mapping({
  displayName: optional(filledString, 'The name that menus show.'),
  version: optional(filledString, 'Installed copies update only when it changes. By default it follows the contents.'),
  description: optional(filledString, 'What the plugin is for.'),
  author: optional(z.union([filledString, author]), 'Who keeps the plugin and its marketplace.'),
  homepage: optional(address, 'Where it is documented.'),
  repository: optional(filledString, 'Where its source is.'),
  license: optional(filledString, 'An SPDX identifier, such as MIT.'),
  keywords: optional(strings, 'Words to find it by.'),
  metadata: optional(anyMapping, 'Free-form data.'),
});
