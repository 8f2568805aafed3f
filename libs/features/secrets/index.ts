export { secretsFeature } from './feature.js';
export { countOverdueSecrets } from './list-secrets.js';
export { SECRETS_REACTOR, secretsReactor } from './reactor.js';
