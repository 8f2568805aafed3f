export { mirrorFeature } from './feature.js';
