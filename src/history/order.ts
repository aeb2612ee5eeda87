export function mostFirst<Item extends { count: number }>(items: Iterable<Item>): Item[] {
  return [...items].sort((left, right) => right.count - left.count);
}
