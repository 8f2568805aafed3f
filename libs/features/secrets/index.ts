export { secretsFeature } from './feature.js';
export { countOverdueSecrets, listSecrets } from './list-secrets.js';
export { SECRETS_REACTOR, secretsReactor } from './reactor.js';
