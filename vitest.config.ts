import { defineConfig } from 'vitest/config';

// `--mode release` runs the checks, which are slow or install from the npm registry, and only those.
export default defineConfig(({ mode }) => ({
  test: {
    include: [mode === 'release' ? 'test/**/*.check.ts' : 'test/**/*.test.ts'],
    globalSetup: 'test/support/global-setup.ts',
    maxWorkers: 2,
    testTimeout: 60_000,
    hookTimeout: 120_000,
  },
}));
