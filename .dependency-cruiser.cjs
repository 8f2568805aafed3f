/** Each feature may use those before it. What a lower one needs of a higher one is passed in: see apps/server/src/features.ts. */
const FEATURES = [
  'access',
  'states',
  'history',
  'audit',
  'runs',
  'recovery',
  'workspaces',
  'review',
  'mirror',
  'graph',
  'drift',
  'secrets',
  'query',
  'checks',
  'webhooks',
  'overview',
];

/** What each library may import, besides itself and `core`. */
const LIBRARIES = {
  core: [],
  terraform: [],
  recording: ['terraform'],
  contract: ['terraform', 'recording'],
  store: ['terraform'],
  redaction: ['terraform', 'contract', 'store'],
  bus: ['contract', 'store', 'redaction'],
  features: ['terraform', 'recording', 'contract', 'store', 'redaction', 'bus', 'sql'],
  sql: ['local'],
  'rules-file': [],
  local: ['contract'],
  recorder: ['terraform', 'recording', 'contract', 'rules-file', 'local'],
};

const PURE = '^libs/(core|terraform|recording|contract|rules-file|recorder/src/rules|features/[^/]+/domain)/';
const IO = '^(node:)?(fs|net|http|http2|https|child_process|os|process|worker_threads|timers)(/|$)';
const INDEX = '^libs/([^/]+/src|features/[^/]+|contract/src/client)/index\\.ts$';

/** These hold only types and import nothing of Node, so the client's declarations can refer to them. */
const SHARED_TYPES =
  '^libs/(recording/src/(records|partial-refresh|comparing/difference)|terraform/src/(graph/model|values/value-path))\\.ts$';

const OWNER = '^((?:libs/features|libs|apps)/[^/]+)/';

const forbid = (name, from, to) => ({ name, severity: 'error', from, to });
const anyOf = (names) => `(${names.join('|')})`;

module.exports = {
  forbidden: [
    forbid('no-cycles', {}, { circular: true }),
    forbid('no-unresolved-imports', {}, { couldNotResolve: true, path: '^[.#]' }),
    forbid('libs-never-import-apps', { path: '^libs/' }, { path: '^apps/' }),
    forbid('source-never-imports-tests', { path: '^(apps|libs)/' }, { path: '^(test|bench)/' }),
    forbid(
      'every-library-and-feature-has-its-place',
      {
        path: '^libs/',
        pathNot: [
          `^libs/(?!features/)${anyOf(Object.keys(LIBRARIES))}/`,
          `^libs/features/${anyOf(FEATURES)}/`,
        ],
      },
      {},
    ),
    ...Object.entries(LIBRARIES).map(([name, allowed]) =>
      forbid(
        `what-${name}-may-import`,
        { path: `^libs/${name}/` },
        { path: '^libs/', pathNot: `^libs/${anyOf([name, 'core', ...allowed])}/` },
      ),
    ),
    ...FEATURES.map((name, rank) =>
      forbid(
        `${name}-uses-only-earlier-features`,
        { path: `^libs/features/${name}/` },
        { path: '^libs/features/', pathNot: `^libs/features/${anyOf(FEATURES.slice(0, rank + 1))}/` },
      ),
    ),
    forbid(
      'others-use-the-index',
      { path: OWNER },
      { path: '^libs/', pathNot: ['^$1/', INDEX, SHARED_TYPES] },
    ),
    // A table can be named only through the query builder in its owner's tables.ts, so that must stay private.
    forbid(
      'tables-stay-with-their-owner',
      { path: INDEX },
      { path: '/(?<!runtime/)(own-)?tables\\.ts$|/own-tables\\.ts$' },
    ),
    forbid(
      'the-contract-takes-only-shared-types',
      { path: ['^libs/contract/', SHARED_TYPES] },
      { path: '^libs/(terraform|recording)/', pathNot: SHARED_TYPES },
    ),
    forbid(
      'deciders-know-nothing-of-the-api-or-the-store',
      { path: '^libs/features/([^/]+)/domain/' },
      {
        path: '^libs/',
        pathNot: [
          '^libs/(core|terraform|recording)/',
          '^libs/features/$1/domain/',
          '^libs/features/[^/]+/index\\.ts$',
        ],
      },
    ),
    forbid('pure-code-does-no-io', { path: PURE }, { dependencyTypes: ['core'], path: IO }),
    forbid(
      'rules-are-pure',
      { path: '^libs/recorder/src/rules/' },
      { path: '^libs/(local|recorder/src/(tap|runner))/' },
    ),
    forbid(
      'the-tap-knows-nothing-of-the-runner',
      { path: '^libs/recorder/src/tap/' },
      { path: '^libs/recorder/src/runner/' },
    ),
    forbid('nest-stays-in-the-server', { pathNot: '^apps/server/' }, { path: 'node_modules/@nestjs/' }),
    forbid(
      'clients-reach-the-server-through-the-api',
      { path: '^apps/(web|cli)/' },
      { path: '^libs/(store|redaction|bus|sql|features)/' },
    ),
    forbid(
      'the-ui-uses-only-the-client',
      { path: '^apps/web/' },
      { path: '^(libs/(?!contract/src/client/index)|apps/(?!web/))' },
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
