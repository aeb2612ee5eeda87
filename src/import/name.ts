/** A folder's name as that of a policy: words in lower case, joined by `-`. Undefined if it has no word. */
export function policyNameFrom(text: string): string | undefined {
  return text
    .normalize()
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu)
    ?.join('-');
}
