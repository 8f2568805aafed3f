import { resourceOperations } from '#contract';
import { derive, keyIdOf, listEvent, stateStream } from '#features/states';
import { InProcessLedger, READER } from '../../../test/support/in-process.js';
import { stateText } from '../../../test/support/state-files.js';
import { driftReactor } from './reactor.js';

it("credits the outside with the absorbed attribute, and not with items that the writer's change shifted", async () => {
  const site = await InProcessLedger.open();
  async function write(serial: number, attributes: object) {
    await site.write('app', stateText({ 'x.a': { attributes } }, { serial }));
    const event = (await site.events(stateStream('app'))).at(-1);
    return { ...event!, state: 'app' };
  }
  const before = { id: 'id-1', tag: 'old', ports: [443] };
  const finding = {
    ...{ id: 1, signature: 's', address: 'x.a', type: 'x', before, after: { ...before, tag: 'new' } },
    ...{ beforeMarks: [], afterMarks: [], unreadables: { placeholders: [], kept: [] } },
  };
  const source = await write(1, before);
  await derive(site.models, 'drift', { source, key: keyIdOf('app', 0) }, (derivation) =>
    listEvent(derivation, 'DriftDetected', [finding], { real: true }),
  );
  await driftReactor(site.models).react(await write(2, { ...finding.after, ports: [80, 443] }));

  const lastActor = async (path: string) =>
    (await site.ask(resourceOperations.blame, { state: 'app', address: 'x.a', path }, READER)).items.at(-1)
      ?.actor;
  expect([await lastActor('tag'), await lastActor('ports[1]')]).toEqual(['(outside change)', 'admin']);
});
