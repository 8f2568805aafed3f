import { isIP } from 'node:net';
import { snakeCase } from './names.js';

const MAX_LENGTH = 2048;
const MAX_WORD_LENGTH = 24;

const AWS_ID =
  /^(acl|ami|cgw|dopt|eigw|eipalloc|eipassoc|eni|fs|fsap|i|igw|lt|nat|pcx|pl|rtb|rtbassoc|sg|sgr|snap|subnet|tgw|tgw-attach|tgw-rtb|vgw|vol|vpc|vpce|vpce-svc|vpn)-([0-9a-f]{8}|[0-9a-f]{17})$/;
const AWS_ACCOUNT = /^\d{12}$/;
const ARN = /^arn:aws[\w-]*:[\w-]+:[\w*-]*:(\d{12}|aws)?:\S+$/;
const AZURE_ID = /^\/subscriptions\/[0-9a-f-]{36}(\/\S+)?$/i;
const GOOGLE_ID = /^projects\/[a-z0-9-]+\/[a-zA-Z]+\/\S+$/;

const DIRECTION = '(north|south|east|west|central|northeast|northwest|southeast|southwest)';
const AWS_REGION = new RegExp(`^(af|ap|ca|cn|eu|il|me|mx|sa|us|us-gov)-${DIRECTION}-\\d[a-z]?$`);
const GOOGLE_REGION = new RegExp(
  `^(africa|asia|australia|europe|me|northamerica|southamerica|us)-${DIRECTION}\\d\\d?(-[a-z])?$`,
);
const AZURE_PLACE =
  '(asia|australia|brazil|canada|europe|france|germany|india|italy|japan|korea|norway|poland|southafrica|spain|sweden|switzerland|uae|uk|us)';
const AZURE_REGION = new RegExp(`^(${DIRECTION}{1,2}${AZURE_PLACE}|${AZURE_PLACE}${DIRECTION}{1,2})\\d?$`);

/** Words joined by dots may be a passphrase, so the ending must be one that host names have. */
const HOST_NAME =
  /^([a-z0-9*][a-z0-9-]{0,62}\.){1,10}(com|net|org|io|dev|app|cloud|aws|gov|edu|internal|local|lan|corp|test|example|(co|com|org|net)\.[a-z]{2})\.?(:\d{1,5})?$/;

const PATTERNS = [
  AWS_ID,
  AWS_ACCOUNT,
  ARN,
  AZURE_ID,
  GOOGLE_ID,
  AWS_REGION,
  GOOGLE_REGION,
  AZURE_REGION,
  HOST_NAME,
];

function isPlainItem(text: string): boolean {
  return PATTERNS.some((pattern) => pattern.test(text)) || isIP(text.replace(/\/\d{1,3}$/, '')) !== 0;
}

/** An id that a cloud gave, an ARN, a CIDR, a region or a host, or a list of those with commas. */
export function isPlainValue(text: string): boolean {
  return text.length <= MAX_LENGTH && text.split(',').every(isPlainItem);
}

/** docs/security.md lists these. */
const PLAIN_FIELD =
  /(^|_)(account|account_id|action|cluster|database|db|dbname|driver|effect|engine|env|environment|group|host|hostname|identifier|image|level|name|namespace|port|prefix|project|project_id|protocol|region|schema|scheme|service|sid|sslmode|stage|type|user|username|version)$/;

/** Words and short numbers, as names and images have, and as no generated password does. */
function looksLikeName(text: string): boolean {
  const isWord = (word: string): boolean => /^([a-z]*([A-Z][a-z]{2,})*|[A-Z]+)\d{0,4}$|^\d+$/.test(word);
  return (
    text.length <= MAX_LENGTH &&
    text.split(/[-_./: ]/).every((word) => word.length <= MAX_WORD_LENGTH && isWord(word))
  );
}

/**
 * A field that says where a document's credential is used, and is none itself. A map of passwords may have a key `db`
 * too, so unless another field is plainly the credential, the value must also look like a name.
 */
export function isPlainField(name: string, text: string, documentNamesCredential: boolean): boolean {
  return PLAIN_FIELD.test(snakeCase(name)) && (documentNamesCredential || looksLikeName(text));
}
