export { overviewFeature } from './feature.js';
