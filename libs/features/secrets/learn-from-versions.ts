import { readAt, subjectOfObject, type StateProjection } from '#features/states';
import { rememberProducer, rememberSecrets, secretsOf } from '#redaction';

/** Adds what versions mark to a state's secrets. */
export const versionSecretsProjection: StateProjection = {
  revision: 2,

  async onVersion({ state, document, after, changes }, context) {
    const secrets = new Set<string>();
    for (const change of changes) {
      if (!change.after) continue;
      const subject = subjectOfObject(readAt(after, change.after));
      for (const secret of secretsOf(subject)) secrets.add(secret);
      rememberProducer(context, state, subject);
      await context.breathe();
    }
    await rememberSecrets(context, state, document.ref.key, secrets);
  },
};
