import type { Environment } from './directories.js';

/** Whether the `TF_HTTP_` variables are for a tfledger server, and not for another http backend. */
export function variablesNameALedger(env: Environment): boolean {
  const { TF_HTTP_ADDRESS: address = '', TF_HTTP_USERNAME: user, TF_HTTP_PASSWORD: password = '' } = env;
  if (password.startsWith('tfl_')) return true;
  return user === undefined
    ? /^\w+:\/\/[^/]+\/state\//.test(address) && !env.TFLEDGER_URL
    : user === 'tfledger';
}
