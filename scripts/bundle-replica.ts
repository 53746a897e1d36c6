import { build, type Plugin } from 'esbuild';
import { readFile } from 'node:fs/promises';
import { pathToFileURL } from 'node:url';
import { inProject } from './harness/paths.js';

// `npm test` starts about a hundred replicas, and each spends most of its start on finding and
// reading 2,400 modules. This joins them in the file that REPLICA_ENTRY names.

/** These find files of their own beside their code. */
const WITH_FILES = ['libsql', 'swagger-ui-dist'];

/** Nest imports these for features that we do not use. */
const OPTIONAL = [
  '@fastify/multipart',
  '@fastify/view',
  '@nestjs/microservices',
  '@nestjs/platform-express',
  '@nestjs/websockets',
  'class-transformer',
  'class-validator',
];

const keepModuleUrls: Plugin = {
  name: 'keep-module-urls',
  setup: (bundler) =>
    bundler.onLoad({ filter: /\.m?js$/ }, async ({ path }) => {
      const url = JSON.stringify(pathToFileURL(path));
      return { contents: (await readFile(path, 'utf8')).replaceAll('import.meta.url', url) };
    }),
};

await build({
  entryPoints: [inProject('dist/main.js')],
  outfile: inProject(process.env.REPLICA_ENTRY!),
  bundle: true,
  platform: 'node',
  format: 'esm',
  // Nest and TypeORM go by the names of classes.
  keepNames: true,
  tsconfigRaw: {},
  external: [...WITH_FILES, ...OPTIONAL],
  banner: { js: "const require = (await import('node:module')).createRequire(import.meta.url);" },
  plugins: [keepModuleUrls],
});
