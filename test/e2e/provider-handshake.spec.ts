import { ECHO_REQUIREMENT, initWithEchoProvider } from '../support/echo-provider/index.js';
import { Ledger, describeEachEngine } from '../support/index.js';
import { callsOf, latestRun } from '../support/recorded-runs.js';

const MAIN = `${ECHO_REQUIREMENT}provider "echo" { journal = "journal" }\nresource "echo_thing" "a" {}`;

let ledger: Ledger;
beforeAll(async () => {
  ledger = await Ledger.start();
});

describeEachEngine('a provider that announces a TCP port', (engine) => {
  const cases = {
    terraform: [
      { name: 'mutual-tls', env: { ECHO_TRANSPORT: 'tcp' }, tls: true },
      { name: 'tls-off', env: { ECHO_TRANSPORT: 'tcp', TF_DISABLE_PLUGIN_TLS: '1' }, tls: undefined },
    ],
    tofu: [{ name: 'tls-only', env: { ECHO_TRANSPORT: 'tcp-with-tls-only' }, tls: true }],
  };

  it.each(cases[engine])(
    'is recorded, and guarded as by the engine alone ($name)',
    async ({ name, env, tls }) => {
      const [tapped, plain] = [name, `${name}-plain`].map((state) =>
        ledger.workspace(engine, state, { 'main.tf': MAIN }, env),
      );
      await Promise.all([initWithEchoProvider(tapped!), initWithEchoProvider(plain!)]);
      await Promise.all([ledger.cliIn(tapped!).run(['apply', '-auto-approve']), plain!.apply()]);

      expect(JSON.parse(plain!.read('journal')).tls).toBe(tls);
      expect(tapped!.read('journal')).toBe(plain!.read('journal'));
      expect(await callsOf(ledger, await latestRun(ledger, name), 'create')).toMatchObject([
        { address: 'echo_thing.a' },
      ]);
    },
  );
});
