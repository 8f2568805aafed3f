// Joins the compiled command into a few files. Loading its modules one by one takes the server twice as long,
// and 35 MB more memory.
import { defineConfig } from 'vite';

/** These load native code or files that lie beside them. */
const INSTALLED = ['better-sqlite3', 'pg', '@eventstore/db-client', 'open', 'swagger-ui-dist'];

/** Nest tries to load these, and does without. */
const ABSENT = [
  '@nestjs/microservices',
  '@nestjs/websockets',
  '@nestjs/platform-express',
  '@fastify/multipart',
  '@fastify/view',
  'class-transformer/storage',
];

export default defineConfig({
  ssr: { noExternal: true },
  build: {
    ssr: true,
    outDir: '../../dist/bundle',
    emptyOutDir: true,
    target: 'node20',
    license: { fileName: 'licenses.md' },
    rolldownOptions: {
      // `program` is for the scripts and tests that read the list of commands.
      input: {
        tfledger: '../../dist/apps/cli/src/main.js',
        'tfledger-engine': '../../dist/apps/cli/src/engine-main.js',
        program: '../../dist/apps/cli/src/program.js',
        'heavy-worker': '../../dist/apps/server/src/heavy/heavy-worker.js',
        'sql-process': '../../dist/libs/sql/src/process/main.js',
      },
      // Importing one thing through these libraries' index then loads nothing else.
      treeshake: {
        moduleSideEffects: [
          { test: /libs\/((core|local)\/src\/|contract\/src\/client\/(index|csv))/, sideEffects: false },
        ],
      },
      checks: { ineffectiveChunkOptimization: false, ineffectiveDynamicImport: false },
      external: new RegExp(`^(${[...INSTALLED, ...ABSENT].join('|')})(/|$)`),
      // The OpenAPI document and the errors are named after their classes.
      output: {
        entryFileNames: '[name].js',
        chunkFileNames: '[name].js',
        // Every command needs these, and each further file slows its start.
        codeSplitting: {
          groups: [
            // All that tfledger-engine needs to hand a command on.
            {
              name: 'base',
              priority: 1,
              test: /libs\/(core\/src\/errors|local\/src\/(engine-path|inherited-descriptors))\.js$/,
            },
            { name: 'start', test: /(cli\/src\/(program|connection|output\/terminal)|run-directories)\.js$/ },
          ],
        },
        keepNames: true,
        comments: false,
        // V8 keeps a file's source, and takes two bytes a character for one that is not all ASCII.
        charset: 'ascii',
      },
    },
  },
});
