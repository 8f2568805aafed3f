import { OLDER_ENGINES } from '../tools.js';

export const toolSets = process.env.TFLEDGER_TEST_FULL
  ? ['base', 'pipelines', 'heavy', 'terragrunt', 'firefox', ...Object.keys(OLDER_ENGINES)]
  : ['base', 'pipelines'];
