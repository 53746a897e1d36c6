/** What a token may do. `admin` opens every route, and no other scope implies another. */
export const SCOPES = [
  'catalog:read',
  'catalog:write',
  'stock:read',
  'stock:sell',
  'stock:manage',
  'users:read',
  'users:write',
  'events:read',
  'metrics',
  'admin',
] as const;
export type Scope = (typeof SCOPES)[number];

/** The scopes of `ADMIN_TOKEN`, `SERVICE_TOKEN` and `METRICS_TOKEN`. */
export const SETTINGS_SCOPES: Record<'admin' | 'service' | 'metrics', readonly Scope[]> = {
  admin: ['admin'],
  service: ['stock:read', 'stock:sell', 'stock:manage', 'users:read', 'events:read'],
  metrics: ['metrics'],
};

/** Whether a token that holds some scopes may use a route that accepts any one of `accepted`. */
export function opens(held: readonly Scope[], accepted: readonly Scope[]): boolean {
  return held.some((scope) => scope === 'admin' || accepted.includes(scope));
}

/** The weakest token in the settings that opens a route. OpenAPI shows it as `x-access`. */
export type Access = 'public' | 'any' | keyof typeof SETTINGS_SCOPES;

export function accessOf(accepted: readonly Scope[]): Access {
  const byService = opens(SETTINGS_SCOPES.service, accepted);
  const byMetrics = opens(SETTINGS_SCOPES.metrics, accepted);
  if (byService) return byMetrics ? 'any' : 'service';
  return byMetrics ? 'metrics' : 'admin';
}
