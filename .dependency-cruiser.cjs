const pure = '^libs/(core|terraform|recording|domain|rules-file|recorder/src/rules)/';
const serverSide = '^libs/(store|ledger|projections)/';
const io = '^(node:)?(fs|net|http|http2|https|child_process|os|process|worker_threads|timers)(/|$)';

const forbid = (name, from, to) => ({ name, severity: 'error', from, to });

module.exports = {
  forbidden: [
    forbid('no-cycles', {}, { circular: true, viaOnly: { dependencyTypesNot: ['type-only'] } }),
    forbid('libs-never-import-apps', { path: '^libs/' }, { path: '^apps/' }),
    forbid('source-never-imports-tests', { path: '^(apps|libs)/' }, { path: '^(test|bench)/' }),
    forbid(
      'pure-libs-import-pure-libs',
      { path: pure },
      { path: '^libs/', pathNot: [pure, '^libs/contract/'] },
    ),
    forbid('pure-libs-do-no-io', { path: pure }, { dependencyTypes: ['core'], path: io }),
    forbid('nest-stays-in-the-server', { pathNot: '^apps/server/' }, { path: 'node_modules/@nestjs/' }),
    forbid(
      'clients-reach-the-server-through-the-api',
      { path: '^(libs/(contract|recorder)|apps/(web|cli))/' },
      { path: serverSide },
    ),
    forbid(
      'the-ui-uses-only-the-client',
      { path: '^apps/web/' },
      { path: '^(libs/(?!contract/src/client/index)|apps/(?!web/))' },
    ),
    forbid(
      'libs-are-imported-by-their-index',
      { path: '^((?:apps|libs)/[^/]+)/' },
      {
        path: '^libs/',
        pathNot: ['^$1/', '^libs/[^/]+/src/(client/)?index\\.ts$', '/(records|model|value-path)\\.ts$'],
      },
    ),
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    exclude: { path: '\\.spec\\.ts$' },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: 'tsconfig.json' },
    enhancedResolveOptions: {
      exportsFields: ['exports'],
      conditionNames: ['tfledger-source', 'import', 'require', 'node', 'default'],
    },
  },
};
