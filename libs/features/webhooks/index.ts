export { attemptDelivery, queueDelivery } from './deliveries.js';
export { DELIVERY_TIMEOUT_MS, deliveryId } from './domain/deliveries.js';
export { wantsNotice, type Webhook } from './domain/webhooks.js';
export { webhooksFeature } from './feature.js';
export { interruptions, messageOfNotice } from './notices.js';
export { dueDeliveries, isQueued, OF_DELIVERIES } from './projection.js';
export { webhooksReactor } from './reactor.js';
export { endpointOf, listWebhooks, type Endpoint } from './webhooks.js';
