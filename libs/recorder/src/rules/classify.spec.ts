import { classify, type CallFailure } from './classify.js';
import { parseRules } from './file/parse-rules.js';

const { retry } = parseRules(
  `retry:
  - { match: AccessDenied, retryable: false }
  - { match: '*', target: db.main, retryable: false }
  - { match: '409', on: [create, update], attempts: 7 }
  - { match: locked, type: queue }
  - { match: busy, target: module.app }
  - { match: '(a+)+$' }`,
  'r',
);

function classified(operation: CallFailure['operation'], detail: string, rest: Partial<CallFailure> = {}) {
  const diagnostics = [{ severity: 'error', summary: 'Failed', detail } as const];
  return classify(retry, {
    operation,
    diagnostics,
    returnedObject: false,
    type: 'vm',
    address: 'vm.x',
    ...rest,
  });
}

describe('classify', () => {
  it('lets the first matching rule decide, before the built-in ones', () => {
    expect(classified('create', '409')).toMatchObject({
      retryable: true,
      rule: 'r:4',
      policy: { attempts: 7 },
    });
    expect(classified('create', '409 AccessDenied')).toEqual({
      retryable: false,
      rule: 'r:2',
      reason: 'rule',
    });
    expect(classified('read', 'AccessDenied, throttled')).toMatchObject({ retryable: false });
  });

  it('selects by operation, type and target', () => {
    expect(classified('delete', '409')).toEqual({ retryable: false, reason: 'no-rule' });
    expect(classified('delete', 'locked').retryable).toBe(false);
    expect(classified('delete', 'locked', { type: 'queue' }).rule).toBe('r:5');
    expect(classified('delete', 'busy').retryable).toBe(false);
    expect(classified('delete', 'busy', { address: 'module.app["x"].vm.x' }).rule).toBe('r:6');
  });

  it('repeats a read of unknown address, and no mutation, when a target might select it', () => {
    expect(classified('read-data', 'busy', { address: undefined }).retryable).toBe(true);
    expect(classified('update', 'busy', { address: undefined }).retryable).toBe(false);
    expect(classified('update', '409', { type: 'db', address: undefined }).rule).toBe('r:3');
  });

  it('never repeats a create that returned an object', () => {
    expect(classified('create', '409', { returnedObject: true })).toEqual({
      retryable: false,
      rule: 'r:4',
      reason: 'object-exists',
    });
    expect(classified('update', '409', { returnedObject: true }).retryable).toBe(true);
  });

  it('ignores warnings', () => {
    const diagnostics = [
      { severity: 'warning', summary: '409' },
      { severity: 'error', summary: 'no' },
    ] as const;
    expect(classified('create', '', { diagnostics }).retryable).toBe(false);
  });

  it.each([
    'https response error StatusCode: 400, api error ThrottlingException: Rate exceeded',
    "unexpected response code '429': slow",
    'googleapi: Error 503: backend',
    'read tcp 10.0.0.1:4->10.0.0.2:443: read: connection reset by peer',
    'Get "https://example.com/x": EOF',
    'GET http://localhost/things/a giving up after 1 attempt(s)',
    'net/http: TLS handshake timeout',
  ])('by default repeats only reads on %j', (detail) => {
    for (const operation of ['read', 'read-data', 'import'] as const)
      expect(classified(operation, detail).rule).toMatch(/^built-in/);
    for (const operation of ['create', 'update', 'delete', 'plan'] as const)
      expect(classified(operation, detail).retryable).toBe(false);
  });

  it.each(['GET http://localhost:429/things/503: code 404', 'status 4290'])(
    'sees nothing transient in %j',
    (detail) => {
      expect(classified('read', detail).retryable).toBe(false);
    },
  );

  it('finishes on a pattern that would make a backtracking matcher run for ever', () => {
    expect(classified('update', `${'a'.repeat(5000)}!`).retryable).toBe(false);
  });
});
