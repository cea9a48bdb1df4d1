/** The different values of the items, and the place of each item's among them, counted from 1 as in Lua. */
export function toldOnce<T, Value>(items: T[], valueOf: (item: T) => Value): [Value[], number[]] {
  const values: Value[] = [];
  const known = new Map<string, number>();
  const places = items.map((item) => {
    const value = valueOf(item);
    const text = JSON.stringify(value);
    const place = known.get(text) ?? values.push(value);
    if (place === values.length) known.set(text, place);
    return place;
  });
  return [values, places];
}
