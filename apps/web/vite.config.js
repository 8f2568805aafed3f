import { defaultClientConditions, defineConfig } from 'vite';

export default defineConfig({
  base: './',
  resolve: { conditions: ['tfledger-source', ...defaultClientConditions] },
  build: {
    outDir: '../../dist/web',
    emptyOutDir: true,
    // The first versions with light-dark().
    target: ['chrome123', 'firefox120', 'safari17.5'],
    // The Content-Security-Policy allows no data: URL.
    assetsInlineLimit: 0,
    rolldownOptions: {
      // Libraries mark modules for server components, which mean nothing here.
      checks: { moduleLevelDirective: false },
      // They change less often than the views, so a browser keeps them across upgrades.
      // The SQL editor's are not among them, since only the query page loads it.
      output: {
        codeSplitting: { groups: [{ name: 'libraries', test: /node_modules/, tags: ['$initial'] }] },
      },
    },
    license: { fileName: 'licenses.md' },
  },
});
