export { graphFeature } from './feature.js';
export { orphanAddresses } from './list-orphans.js';
