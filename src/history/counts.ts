export function mostFirst<Item extends { count: number }>(items: Iterable<Item>): Item[] {
  return [...items].sort((left, right) => right.count - left.count);
}

export function totalOf(items: readonly { count: number }[]): number {
  return items.reduce((sum, { count }) => sum + count, 0);
}
