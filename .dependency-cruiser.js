/** Which folders of src each folder may import. Whatever is not listed is forbidden. */
const mayImport = {
  redis: [],
  lock: ['redis'],
  migrations: [],
  platform: ['redis', 'lock', 'migrations'],
  cache: ['lock', 'redis'],
  caching: ['platform', 'lock', 'cache'],
  events: ['platform', 'lock', 'cache'],
  stock: ['platform', 'events', 'lock'],
  users: ['platform', 'cache', 'caching'],
  tokens: ['platform', 'cache'],
  catalog: ['platform', 'events', 'lock', 'cache', 'caching', 'stock'],
  sales: ['platform', 'events', 'cache', 'caching', 'stock', 'catalog'],
  search: ['platform', 'events', 'cache', 'caching', 'stock', 'catalog'],
  files: ['platform', 'events', 'lock', 'cache', 'caching', 'stock', 'catalog'],
  demo: ['platform', 'events', 'lock', 'cache', 'caching', 'stock', 'users', 'catalog', 'sales'],
  ops: [
    'platform',
    'events',
    'redis',
    'lock',
    'cache',
    'caching',
    'stock',
    'users',
    'catalog',
    'search',
    'sales',
  ],
};

export default {
  forbidden: [
    { name: 'no-cycles', severity: 'error', from: {}, to: { circular: true } },
    ...Object.entries(mayImport).map(([folder, allowed]) => ({
      name: `${folder}-imports-one-way`,
      severity: 'error',
      from: { path: `^src/${folder}/` },
      to: { path: '^src/', pathNot: `^src/(${[folder, ...allowed].join('|')})/` },
    })),
    {
      name: 'cache-only-through-its-public-surface',
      severity: 'error',
      from: { pathNot: '^src/cache/' },
      to: { path: '^src/cache/', pathNot: '^src/cache/index[.]ts$' },
    },
    {
      name: 'features-never-touch-redis',
      severity: 'error',
      from: { path: '^src/(catalog|events|files|search|sales|stock|users|tokens|demo)/' },
      to: { path: 'node_modules/(ioredis|redlock)/' },
    },
  ],
  options: { doNotFollow: { path: 'node_modules' }, tsPreCompilationDeps: true },
};
