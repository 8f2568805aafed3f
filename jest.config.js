// These ship only as ES modules, and jest's native ESM mode fails on Node 20.
const esmOnly = [
  '@nestjs',
  '@exodus',
  '@secretlint',
  'path-to-regexp',
  'cookie',
  'content-disposition',
  'jose',
  'env-paths',
  'shlex',
];

const heavySuites = process.env.TFLEDGER_TEST_FULL ? [] : ['\\.full\\.spec\\.ts$'];

export default {
  testEnvironment: 'node',
  roots: ['<rootDir>/apps', '<rootDir>/libs', '<rootDir>/test'],
  testMatch: ['**/*.spec.ts'],
  testPathIgnorePatterns: ['/node_modules/', ...heavySuites],
  testTimeout: 180_000,
  maxWorkers: 2,
  globalSetup: '<rootDir>/test/support/jest/global-setup.js',
  globalTeardown: '<rootDir>/test/support/jest/global-teardown.js',
  setupFilesAfterEnv: ['<rootDir>/test/support/jest/clean-up.ts'],
  moduleNameMapper: {
    '^#server$': '<rootDir>/apps/server/src/index.ts',
    '^#client$': '<rootDir>/libs/contract/src/client/index.ts',
    '^#features/([a-z-]+)$': '<rootDir>/libs/features/$1/index.ts',
    '^#([a-z-]+)$': '<rootDir>/libs/$1/src/index.ts',
    '^(\\.{1,2}/.*)\\.js$': ['$1.js', '$1.ts'],
  },
  transform: {
    '\\.(ts|js)$': [
      '@swc/jest',
      {
        jsc: {
          target: 'es2022',
          parser: { syntax: 'typescript', decorators: true },
          transform: { legacyDecorator: true, decoratorMetadata: true },
        },
        module: { type: 'commonjs' },
      },
    ],
  },
  transformIgnorePatterns: [`/node_modules/(?!(.*/node_modules/)?(${esmOnly.join('|')})/)`],
};
