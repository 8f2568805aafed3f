/** Where the engine finds a state on a server. */
export function backendAddress(url: string, state: string): string {
  return `${url}/state/${state.split('/').map(encodeURIComponent).join('/')}`;
}

/** The environment that points an empty `backend "http" {}` at a state. The engine stores none of it. */
export function backendEnvironment(url: string, state: string, token: string): Record<string, string> {
  const address = backendAddress(url, state);
  return {
    TF_HTTP_ADDRESS: address,
    TF_HTTP_LOCK_ADDRESS: address,
    TF_HTTP_UNLOCK_ADDRESS: address,
    // Another service's settings may be left in the shell.
    TF_HTTP_UPDATE_METHOD: 'POST',
    TF_HTTP_LOCK_METHOD: 'LOCK',
    TF_HTTP_UNLOCK_METHOD: 'UNLOCK',
    TF_HTTP_USERNAME: 'tfledger',
    TF_HTTP_PASSWORD: token,
  };
}

/** What discovery tells an engine of the server at `url`, for the `cloud` block, the `remote` backend and `login`. */
export function cloudServices(url: string): Record<string, unknown> {
  const api = `${url}/cloud/`;
  const login = { authz: `${url}/ui/authorize`, token: `${api}oauth/token` };
  return {
    ...{ 'tfe.v2': api, 'tfe.v2.1': api, 'state.v2': api },
    'login.v1': { client: 'terraform-cli', grant_types: ['authz_code'], ...login },
  };
}
