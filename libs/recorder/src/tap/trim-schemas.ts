import { ProtoMessage, ProviderSchema } from '#terraform';
import type { Interceptor } from './call.js';

/** Gives the engine the schemas of these types alone. Loading all of a large provider's takes it over a second. */
export function trimSchemas(types: ReadonlySet<string>): Interceptor {
  return async (call, next) => {
    const response = await next(call);
    if (call.method !== 'GetProviderSchema' && call.method !== 'GetResourceIdentitySchemas') return response;
    const { providerSchema } = call.origin;
    const subset = providerSchema.subset(types);
    return call.method === 'GetProviderSchema'
      ? new ProviderSchema(providerSchema.protocol, subset).askedOnce()
      : ProtoMessage.parse(subset.identities);
  };
}
