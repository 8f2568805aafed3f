import { checkAgainstPlan } from './check-plan.js';
import { parseRules } from './file/parse-rules.js';

const plan: any = {
  moduleCalls: [{ address: 'module.app' }],
  resources: [{ address: 'module.app.vm.web' }, { address: 'vm.none' }],
  changes: [
    { address: 'module.app["eu"].vm.web', mode: 'managed', action: 'no-op' },
    { address: 'vm.removed', mode: 'managed', action: 'delete' },
    { address: 'ephemeral.key.k', mode: 'ephemeral', action: 'open' },
  ],
  prior: [],
};
const check = (target: string) => () =>
  checkAgainstPlan(parseRules(JSON.stringify({ retry: { match: 'a', target } }), 'r'), plan);

describe('a target', () => {
  it.each(['module.app', 'module.app[*].vm.web', 'module.app["us"].vm.web', 'vm.none[3]', 'vm.removed'])(
    'may be %s',
    (target) => expect(check(target)).not.toThrow(),
  );

  it.each([
    ['module.ap', 'neither the configuration nor the state'],
    ['vm.non', 'neither the configuration nor the state'],
    ['module.app.vm.web', 'a module that has keys'],
  ])('may not be %s', (target, message) => expect(check(target)).toThrow(message));
});
