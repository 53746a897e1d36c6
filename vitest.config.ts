import { readFileSync } from 'node:fs';
import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';
import { detachedForks } from './test/support/worker-pool.js';

/**
 * With no earlier run to go by, Vitest starts the largest files first. Those that gather suites or
 * start a rig of replicas are small but slow, and would run on alone at the end.
 */
class SlowFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const sorted = await super.sort(files);
    const slow = sorted.filter(({ moduleId }) =>
      /\.suite\.js|(start|use)Rig\(/.test(readFileSync(moduleId, 'utf8')),
    );
    return [...new Set([...slow, ...sorted])];
  }
}

// `--mode release` runs the checks, which are slow or install from the npm registry, and only those.
export default defineConfig(({ mode }) => ({
  test: {
    include: [mode === 'release' ? 'test/**/*.check.ts' : 'test/**/*.test.ts'],
    globalSetup: 'test/support/global-setup.ts',
    setupFiles: 'test/support/setup.ts',
    // Loading Nest and TypeORM takes longer than most files' tests, so a worker keeps its modules.
    isolate: false,
    // Tests spend half their time waiting for leases and timeouts, so this suits two cores.
    maxWorkers: mode === 'release' ? 2 : 4,
    pool: detachedForks,
    sequence: { sequencer: SlowFirst },
    testTimeout: 60_000,
    hookTimeout: 120_000,
  },
}));
