import { hasCode } from '#core';
import { readRevision, type Revision } from '#features/history';
import { DeclaredSecrets } from '#features/runs';
import { isOutput, readAt, subjectOfObject, type StateProjection } from '#features/states';
import {
  cloudIdFacts,
  factsOf,
  rememberFacts,
  rememberProducer,
  sensitiveAttributes,
  type Fact,
  type Subject,
} from '#redaction';
import type { ProjectionContext } from '#store';

/** Searching or showing an object cannot pause, and takes some tens of milliseconds at this size. */
const HEAVY_OBJECT_BYTES = 256 * 1024;

/** Adds what versions hold to a state's secrets. */
export const versionSecretsProjection: StateProjection = {
  revision: 3,
  async onVersion({ state, document, after, changes }, context) {
    const { tables, ledger, breathe, heavy } = context;
    const schemas = sensitiveAttributes(tables);
    const declared = await DeclaredSecrets.of(tables, ledger, state);
    const facts: Fact[][] = [];
    for (const { after: entry } of changes) {
      if (!entry) continue;
      const subject = subjectOfObject(readAt(after, entry));
      const search = (): number =>
        facts.push(
          factsOf(subject, schemas),
          cloudIdFacts(subject),
          isOutput(entry) ? [] : declared.factsOf(subject),
        );
      if (entry.end - entry.start >= HEAVY_OBJECT_BYTES) await heavy(search);
      else search();
      rememberProducer(tables, state, subject);
      await breathe();
    }
    await rememberFacts(context, state, document.ref.key, facts.flat());
  },
};

/** For what was projected earlier. What is purged or damaged shows nothing, and must not stop the rest. */
export async function unlessUnreadable(learn: () => Promise<void>): Promise<void> {
  try {
    await learn();
  } catch (error) {
    if (!hasCode(error, 'key_destroyed', 'payload_damaged')) throw error;
  }
}

/** Goes through stored objects again, when something new says where secrets are. */
export async function learnFromRevisions(
  context: ProjectionContext,
  revisions: readonly Revision[],
  factsIn: (subject: Subject) => Fact[],
): Promise<void> {
  for (const revision of revisions) {
    await unlessUnreadable(async () => {
      const object = await context.load(() => readRevision(context.ledger, revision));
      if (object)
        await rememberFacts(context, revision.state, revision.key, factsIn(subjectOfObject(object)));
    });
    await context.breathe();
  }
}
