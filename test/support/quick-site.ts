import { restObject } from './rules-workload.js';

/** The provider then puts no outside change back, and shows it only in `api_data`. */
export const OWN_FIELDS = 'ignore_server_additions = true';
export const zoneOf = (name: string) => `lookup(restapi_object.${name}.api_data, "zone", "none")`;

/** `app` needs `net` through a local. `other` and `spare` stand alone. */
export const site = (size: number | string = 1, spare = 1) => `locals { zone = ${zoneOf('net')} }
${restObject('net', 'port = 443', OWN_FIELDS)}
${restObject('app', `size = ${size}, zone = local.zone`)}
${restObject('other', 'port = 443')}
${restObject('spare', `n = ${spare}`)}`;
