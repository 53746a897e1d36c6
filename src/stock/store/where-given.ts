/** A WHERE clause and its parameters, from those conditions that have a value. */
export function whereGiven(conditions: Record<string, unknown>): [string, unknown[]] {
  const given = Object.entries(conditions).filter(([, value]) => value !== undefined);
  const clause = given.map(([condition]) => condition).join(' AND ');
  return [clause && `WHERE ${clause}`, given.map(([, value]) => value)];
}
